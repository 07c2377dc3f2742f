#pragma once

#include "base/lists.hpp"
#include "world/shared_array.hpp"

#include <instep/core/handles.hpp>

#include <algorithm>

namespace instep::physics {

/// What every slot begins with.
struct SlotHeader {
    std::uint32_t generation = 0;
    bool alive = false;
    /// The next free slot, while this one is free.
    std::uint32_t next_free = none;
};

/// Things that handles name. A freed slot is the next to be filled, under a new generation.
template <class Slot, class Id>
struct Slots : SharedArray<Slot> {
    std::uint32_t first_free = none;
    /// Follows from the slots.
    std::uint32_t living = 0;

    [[nodiscard]] bool holds(Id id) const {
        return id.index < this->size() && (*this)[id.index].alive &&
               (*this)[id.index].generation == id.generation;
    }

    [[nodiscard]] Id id(std::uint32_t index) const {
        return index == none ? Id{} : Id{index, (*this)[index].generation};
    }

    /// The handles of all that is alive, ascending.
    [[nodiscard]] std::vector<Id> ids() const {
        std::vector<Id> all;
        all.reserve(living);
        for (std::uint32_t index = 0; index < this->size(); ++index) {
            if ((*this)[index].alive) {
                all.push_back(id(index));
            }
        }
        return all;
    }

    [[nodiscard]] std::vector<Id> ids(const std::vector<std::uint32_t>& indices) const {
        std::vector<Id> some(indices.size());
        std::ranges::transform(indices, some.begin(), [&](std::uint32_t index) { return id(index); });
        return some;
    }

    /// Fills a slot, and returns its index.
    std::uint32_t insert(const Slot& slot) {
        const std::uint32_t index = first_free == none ? this->size() : first_free;
        Slot& entry = first_free == none ? this->append() : this->edit(index);
        first_free = entry.next_free;
        const SlotHeader header{std::max(entry.generation + 1, 1U), true, none};
        entry = slot;
        static_cast<SlotHeader&>(entry) = header;
        ++living;
        return index;
    }

    /// Makes the slot's handles stale.
    void kill(std::uint32_t index) {
        this->edit(index).alive = false;
        --living;
    }

    /// Empties a killed slot and offers it for reuse.
    void release(std::uint32_t index) {
        Slot& entry = this->edit(index);
        const SlotHeader vacant{entry.generation, false, first_free};
        entry = {};
        static_cast<SlotHeader&>(entry) = vacant;
        first_free = index;
    }
};

}  // namespace instep::physics

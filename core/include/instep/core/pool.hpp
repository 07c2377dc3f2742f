#pragma once
#include <instep/core/detail/push_macros.hpp>

#include <instep/core/fields.hpp>
#include <instep/core/handles.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

namespace instep {

/// Entities that come and go, named by handles that go stale instead of naming another. It is accepted by
/// `fields`, and a copy or a loaded one gives out the same handles from then on.
///
///     const Handle<Arrow> id = arrows.insert({...});
///     for (auto [each, arrow] : arrows) { ... }
///     if (Arrow* arrow = arrows.find(id)) { ... }
template <class T>
class Pool {
    template <class Owner, class Item>
    class Iterator;

public:
    /// Adds an item in the slot that was freed last, or else in a new one. References to items do not survive
    /// it.
    Handle<T> insert(T item) {
        if (free_.empty()) {
            free_.push_back(static_cast<std::uint32_t>(slots_.size()));
            slots_.emplace_back();
        }
        const std::uint32_t index = free_.back();
        free_.pop_back();
        Slot& slot = slots_[index];
        slot.generation += slot.generation == UINT32_MAX ? 2 : 1;
        slot.item.emplace(std::move(item));
        return {index, slot.generation};
    }

    /// Returns false, and does nothing, for a stale handle.
    bool erase(Handle<T> id) {
        const bool found = contains(id);
        if (found) {
            slots_[id.index].item.reset();
            free_.push_back(id.index);
        }
        return found;
    }

    [[nodiscard]] bool contains(Handle<T> id) const {
        return id.index < slots_.size() && slots_[id.index].item &&
               slots_[id.index].generation == id.generation;
    }

    /// Null for a stale handle.
    [[nodiscard]] T* find(Handle<T> id) { return contains(id) ? &*slots_[id.index].item : nullptr; }
    [[nodiscard]] const T* find(Handle<T> id) const {
        return contains(id) ? &*slots_[id.index].item : nullptr;
    }

    [[nodiscard]] std::size_t size() const { return slots_.size() - free_.size(); }

    /// Pairs of a handle and a reference, ordered by index. A loop may erase any item, and insert items; it
    /// meets those that take a later slot.
    [[nodiscard]] Iterator<Pool, T> begin() { return Iterator<Pool, T>(*this); }
    [[nodiscard]] Iterator<const Pool, const T> begin() const { return Iterator<const Pool, const T>(*this); }
    [[nodiscard]] std::nullptr_t end() const { return nullptr; }

private:
    friend struct Codec<Pool>;

    struct Slot {
        std::uint32_t generation = 0;
        std::optional<T> item;

        static void fields(auto& self, auto& f) {
            f("generation", self.generation);
            f("item", self.item);
        }
    };

    template <class Owner, class Item>
    class Iterator {
    public:
        explicit Iterator(Owner& pool) : pool_(&pool) { skip_free_slots(); }

        std::pair<Handle<T>, Item&> operator*() const {
            auto& slot = pool_->slots_[index_];
            return {{index_, slot.generation}, *slot.item};
        }
        Iterator& operator++() {
            ++index_;
            skip_free_slots();
            return *this;
        }
        bool operator==(std::nullptr_t /*end*/) const { return index_ >= pool_->slots_.size(); }

    private:
        void skip_free_slots() {
            while (index_ < pool_->slots_.size() && !pool_->slots_[index_].item) {
                ++index_;
            }
        }

        Owner* pool_;
        std::uint32_t index_ = 0;
    };

    static void fields(auto& self, auto& f) {
        f("slots", self.slots_);
        f("free", self.free_);
    }

    /// Whether the free list names each empty slot once, and every slot has been filled.
    [[nodiscard]] bool is_sound() const {
        std::vector<bool> listed(slots_.size());
        for (const std::uint32_t index : free_) {
            if (index >= slots_.size() || listed[index]) {
                return false;
            }
            listed[index] = true;
        }
        for (std::size_t index = 0; index < slots_.size(); ++index) {
            if (slots_[index].generation == 0 || slots_[index].item.has_value() == listed[index]) {
                return false;
            }
        }
        return true;
    }

    std::vector<Slot> slots_;
    std::vector<std::uint32_t> free_;
};

template <class T>
struct Codec<Pool<T>> {
    static void write(Writer& writer, const Pool<T>& pool) { Pool<T>::fields(pool, writer); }
    static void read(Reader& reader, Pool<T>& pool) {
        Pool<T>::fields(pool, reader);
        if (reader.ok() && !pool.is_sound()) {
            reader.fail("a pool's free list does not match its slots");
        }
        if (!reader.ok()) {
            pool = {};
        }
    }
    static void describe(Describer& describer, Label label, const Pool<T>& pool) {
        describer.begin(label);
        Pool<T>::fields(pool, describer);
        describer.end();
    }
};

}  // namespace instep

#include <instep/core/detail/pop_macros.hpp>

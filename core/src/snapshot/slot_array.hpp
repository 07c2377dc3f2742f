#pragma once

#include "base/inline.hpp"
#include "snapshot/encodings.hpp"
#include "world/model.hpp"

#include <algorithm>

namespace instep::physics {

/// The encoding of all bodies, shapes or joints. Their schemas are `fields(slot, f, index, model)`, and have:
///
///     limit                           the most slots
///     awake(model)                    optional: the awake array, whose entries hold what their slots lack
///     borrowed(writer, slot, model)   optional: writes what a slot at rest describes from other slots. That
///                                     must not change unless the slot is edited
template <class Array>
struct SlotArray {
    static constexpr bool is_encoding = true;
    using Slot = std::remove_cvref_t<decltype(std::declval<Array&>()[0])>;

    Array& slots;
    const Model& model;

    void write(const SchemaWriter& f) const {
        f({}, SlotIndex{slots.first_free});
        slots.write(f.writer, slot_writer(f.version()));
    }

    void read(const SchemaReader& f) const {
        Reader& reader = f.reader;
        SlotIndex{slots.first_free}.read(f);
        const std::size_t count = reader.count(Schema<Slot>::limit, /*least_bytes_each=*/3);
        if (!reader.enter_list(count, sizeof(Slot))) {
            return;
        }
        for (std::uint32_t index = 0; index < count && reader.ok(); ++index) {
            Slot& slot = slots.append();
            Schema<Slot>::fields(slot, f, index, model);
            slots.living += slot.alive ? 1 : 0;
            if (!reader.ok()) {
                reader.blame(index);
            }
        }
        reader.leave_list();
    }

    /// Leaves out each table and page that the describer turns down.
    void describe(const SchemaDescriber& f, Label label) const {
        const std::vector<std::uint32_t> awake = awake_slots();
        f.describer.begin(label);
        for (std::uint32_t table = 0; table < slots.size(); table += Array::per_table) {
            if (!wanted(f, awake, table, Array::per_table)) {
                continue;
            }
            for (std::uint32_t page = table; page < end_of(table, Array::per_table);
                 page += Array::page_size) {
                if (wanted(f, awake, page, Array::page_size)) {
                    describe_page(f, page);
                }
            }
        }
        f.describer.end();
    }

private:
    [[nodiscard]] std::uint32_t end_of(std::uint32_t first, std::uint32_t length) const {
        return std::min(slots.size(), first + length);
    }

    [[nodiscard]] auto slot_writer(std::uint32_t version) const {
        return [this, version](Writer& writer, std::uint32_t index, const Slot& slot) INSTEP_FLATTEN {
            const SchemaWriter f(version, writer);
            Schema<Slot>::fields(slot, f, index, model);
        };
    }

    /// Ascending.
    [[nodiscard]] std::vector<std::uint32_t> awake_slots() const {
        std::vector<std::uint32_t> indices;
        if constexpr (requires { Schema<Slot>::awake(model); }) {
            for (const auto& entry : Schema<Slot>::awake(model)) {
                indices.push_back(entry.slot);
            }
            std::ranges::sort(indices);
        }
        return indices;
    }

    /// Offers a table or a page to the describer, unless it holds something awake.
    [[nodiscard]] bool wanted(const SchemaDescriber& f, const std::vector<std::uint32_t>& awake,
                              std::uint32_t first, std::uint32_t length) const {
        if (const auto next = std::ranges::lower_bound(awake, first);
            next != awake.end() && *next < first + length) {
            return true;
        }
        const bool table = length == Array::per_table;
        const auto content = [&](Writer& writer) {
            table ? slots.write_table(writer, first, slot_writer(f.version()))
                  : slots.write_page(writer, first, slot_writer(f.version()));
            if constexpr (requires { Schema<Slot>::borrowed(writer, slots[0], model); }) {
                for (std::uint32_t index = first; index < end_of(first, length); ++index) {
                    Schema<Slot>::borrowed(writer, slots[index], model);
                }
            }
        };
        return f.describer.wants_block(
            first, table ? slots.described_table(first) : slots.described_page(first), content);
    }

    void describe_page(const SchemaDescriber& f, std::uint32_t first) const {
        for (std::uint32_t index = first; index < end_of(first, Array::page_size); ++index) {
            f.describer.begin(Label::index(index));
            Schema<Slot>::fields(slots[index], f, index, model);
            f.describer.end();
        }
    }
};
template <class Array>
SlotArray(Array&, const Model&) -> SlotArray<Array>;

}  // namespace instep::physics

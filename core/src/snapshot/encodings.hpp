#pragma once

#include "snapshot/visitors.hpp"
#include "world/overlap_set.hpp"
#include "world/records.hpp"

#include <algorithm>
#include <limits>

// Members whose bytes or description are not those of their type. Each of these is a view for a schema to
// hand to its visitor, as in f("tag", Compact{body.tag}). docs/world-format.md describes the bytes.
namespace instep::physics {

/// Stands for the awake index of a body or joint that was loaded as awake, until the awake array gives it.
inline constexpr std::uint32_t unknown_awake_index = none - 1;

inline std::uint32_t read_u32(Reader& reader) {
    return static_cast<std::uint32_t>(reader.number(std::numeric_limits<std::uint32_t>::max()));
}

/// Small numbers of either sign, as small counts: 0, -1, 1, -2 become 0, 1, 2, 3.
constexpr std::uint64_t zigzag(std::int64_t number) {
    return (bits_of(number) << 1) ^ bits_of(number >> 63);
}

constexpr std::int64_t unzigzag(std::uint64_t count) {
    return static_cast<std::int64_t>((count >> 1) ^ (0 - (count & 1)));
}

inline void write_compact(Writer& writer, std::uint32_t value) {
    writer.count(value);
}
inline void write_compact(Writer& writer, std::uint64_t value) {
    writer.count(zigzag(static_cast<std::int64_t>(value)));
}
inline void write_compact(Writer& writer, Fixed value) {
    writer.count(zigzag(value.raw()));
}
inline void write_compact(Writer& writer, Vec2 value) {
    write_compact(writer, value.x);
    write_compact(writer, value.y);
}

inline void read_compact(Reader& reader, std::uint32_t& value) {
    value = read_u32(reader);
}
inline void read_compact(Reader& reader, std::uint64_t& value) {
    value = bits_of(unzigzag(reader.number()));
}
inline void read_compact(Reader& reader, Fixed& value) {
    value = Fixed::from_raw(static_cast<std::int32_t>(unzigzag(read_u32(reader))));
}
inline void read_compact(Reader& reader, Vec2& value) {
    read_compact(reader, value.x);
    read_compact(reader, value.y);
}

/// A number that is often zero or small, in few bytes: the format's `count`, `bits` or `small`.
template <class T>
struct Compact {
    static constexpr bool is_encoding = true;
    T& value;

    void write(const SchemaWriter& f) const { write_compact(f.writer, value); }
    void read(const SchemaReader& f) const { read_compact(f.reader, value); }
    void describe(const SchemaDescriber& f, Label label) const { f(label, value); }
};
template <class T>
Compact(T&) -> Compact<T>;

/// The index of a slot plus one, so that `none` takes one byte.
template <class T>
struct SlotIndex {
    static constexpr bool is_encoding = true;
    T& index;

    void write(const SchemaWriter& f) const { f.writer.count(std::uint32_t{index + 1}); }
    void read(const SchemaReader& f) const { index = read_u32(f.reader) - 1; }
    void describe(const SchemaDescriber& f, Label label) const { f(label, index); }
};
template <class T>
SlotIndex(T&) -> SlotIndex<T>;

/// An awake index, of which only a flag is stored: whether it is `when_at_rest`.
template <class T>
struct AtRest {
    static constexpr bool is_encoding = true;
    T& awake_index;
    std::uint32_t when_at_rest;

    void write(const SchemaWriter& f) const { f.writer.value(awake_index == when_at_rest); }
    void read(const SchemaReader& f) const {
        awake_index = f.reader.read<bool>() ? when_at_rest : unknown_awake_index;
    }
};
template <class T>
AtRest(T&, std::uint32_t) -> AtRest<T>;

/// The vertices that define a hull, whose form and count have come before.
template <class T>
struct Vertices {
    static constexpr bool is_encoding = true;
    T& hull;

    [[nodiscard]] auto used() const {
        const std::size_t others = hull.form == Form::link ? 4 : 1;
        return std::span(hull.vertices)
            .first(hull.form == Form::convex ? std::min<std::size_t>(hull.count, Hull::capacity) : others);
    }
    void write(const SchemaWriter& f) const {
        for (const Vec2 vertex : used()) {
            write_compact(f.writer, vertex);
        }
    }
    void read(const SchemaReader& f) const {
        for (Vec2& vertex : used()) {
            read_compact(f.reader, vertex);
        }
    }
    void describe(const SchemaDescriber& f, Label label) const { f.describer.list(label, used()); }
};
template <class T>
Vertices(T&) -> Vertices<T>;

/// Contacts that are described under their pairs, so that one more or less does not shift all the others.
template <class T>
struct ByPair {
    static constexpr bool is_encoding = true;
    T& contacts;

    void write(const SchemaWriter& f) const { f({}, contacts); }
    void read(const SchemaReader& f) const { f.read(contacts); }
    void describe(const SchemaDescriber& f, Label label) const {
        f.describer.begin(label);
        for (const auto& contact : contacts) {
            const std::string pair = std::to_string(std::min(contact.shape_a, contact.shape_b))
                                         .append("-")
                                         .append(std::to_string(std::max(contact.shape_a, contact.shape_b)));
            f(Label::key(pair), contact);
        }
        f.describer.end();
    }
};
template <class T>
ByPair(T&) -> ByPair<T>;

/// The overlaps, active or resting. They load as active.
template <class T>
struct AsOneList {
    static constexpr bool is_encoding = true;
    T& overlaps;

    void write(const SchemaWriter& f) const {
        f.writer.count(overlaps.size());
        overlaps.for_each_run([&](std::span<const SensorEvent> run) { f.writer.elements(run); });
    }
    void read(const SchemaReader& f) const { f.read(overlaps.active); }
    void describe(const SchemaDescriber& f, Label label) const {
        std::vector<SensorEvent> all;
        overlaps.for_each_run(
            [&](std::span<const SensorEvent> run) { all.insert(all.end(), run.begin(), run.end()); });
        f(label, all);
    }
};
template <class T>
AsOneList(T&) -> AsOneList<T>;

/// The awake bodies, without the ground at index 0.
template <class T>
struct AfterGround {
    static constexpr bool is_encoding = true;
    T& awake;

    void write(const SchemaWriter& f) const { f({}, std::span(awake).subspan(1)); }
    void read(const SchemaReader& f) const { f.read(awake); }
};
template <class T>
AfterGround(T&) -> AfterGround<T>;

/// A shared record that never changes, as a block with a cached hash. It is described without a group around
/// it.
template <class Pointer>
struct SharedBlock {
    static constexpr bool is_encoding = true;
    using Record = std::remove_const_t<typename Pointer::element_type>;
    Pointer& pointer;

    void write(const SchemaWriter& f) const {
        f.writer.block(pointer->digest,
                       [&](Writer& inner) { SchemaWriter(f.version(), inner)({}, *pointer); });
    }
    void read(const SchemaReader& f) const {
        Record record;
        f.read(record);
        pointer = std::make_shared<const Record>(std::move(record));
    }
    void describe(const SchemaDescriber& f, Label /*label*/) const { Schema<Record>::fields(*pointer, f); }
};
template <class Pointer>
SharedBlock(Pointer&) -> SharedBlock<Pointer>;

}  // namespace instep::physics

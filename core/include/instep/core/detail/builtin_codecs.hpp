#pragma once
#include <instep/core/detail/push_macros.hpp>

#include <iterator>
#include <memory>

#include <instep/core/describer.hpp>
#include <instep/core/detail/field_kinds.hpp>

namespace instep::detail {

/// Reads a byte that must be 0 or 1.
bool read_flag(Reader& reader);

template <class Range>
void read_each(Reader& reader, Range& items) {
    std::size_t position = 0;
    for (auto& item : items) {
        if (!reader.ok()) {
            return;
        }
        reader.value(item);
        if (!reader.ok()) {
            reader.blame(position);
        }
        ++position;
    }
}

template <class Item>
void write_element(Writer& writer, const Item& item) {
    writer.value(item);
}

/// The entry of a map.
template <class Key, class Value>
void write_element(Writer& writer, const std::pair<const Key, Value>& entry) {
    writer.value(entry.first);
    writer.value(entry.second);
}

/// How many elements of a list are offered to a describer as one block: about a kilobyte's worth, or more if
/// that would make over 1,024 blocks.
constexpr std::size_t elements_per_block(std::size_t size, std::size_t element_bytes) {
    constexpr std::size_t most_blocks = 1024;
    std::size_t length = 1024 / element_bytes + 1;
    while (size / length >= most_blocks) {
        length *= 2;
    }
    return length;
}

/// Opens a group and calls `describe(position, element)` for each element of a container. A long one is
/// offered to the describer block by block; see `Describer::wants_block`.
template <class Item, class Range, class Describe>
void describe_each(Describer& describer, Label label, const Range& items, const Describe& describe) {
    const std::size_t size = std::size(items);
    const std::size_t length = elements_per_block(size, sizeof(Item));
    describer.begin(label);
    // NOLINTBEGIN(readability-qualified-auto): only some containers' iterators are pointers
    auto first = std::begin(items);
    for (std::size_t position = 0; position < size; position += length) {
        const std::size_t count = size - position < length ? size - position : length;
        const auto last = std::next(first, static_cast<std::ptrdiff_t>(count));
        const auto content = [&](Writer& writer) {
            if constexpr (std::contiguous_iterator<decltype(first)>) {
                writer.elements(std::span<const Item>(std::to_address(first), count));
            } else {
                for (auto item = first; item != last; ++item) {
                    write_element(writer, static_cast<const Item&>(*item));
                }
            }
        };
        if (size <= length || describer.wants_block(position, BlockDigest(), content)) {
            for (std::size_t at = position; first != last; ++first) {
                describe(at++, *first);
            }
        }
        first = last;
    }
    // NOLINTEND(readability-qualified-auto)
    describer.end();
}

/// Describes a container of `Item` whose positions count from 0.
template <class Item, class Range>
void describe_list(Describer& describer, Label label, const Range& items) {
    // Naming the type turns the proxies of a vector of bool into values.
    describe_each<Item>(describer, label, items, [&](std::size_t position, const Item& item) {
        describer(Label::index(position), item);
    });
}

template <FieldKind Kind>
struct KindTag {
    static constexpr FieldKind builtin_kind = Kind;
};

template <class T, FieldKind Kind>
struct Builtin : KindTag<FieldKind::refused> {
    static_assert(!std::is_floating_point_v<T>,
                  "instep: floating point rounds differently between machines; use Fixed or Wide");
    static_assert(
        !VagueCharacter<T>,
        "instep: the sign of char and the size of wchar_t differ between machines; use std::int8_t, "
        "std::uint8_t or std::string");
    static_assert(
        !PointerLike<T>,
        "instep: an address means nothing on another machine or in a copy; keep an index or the value");
    static_assert(
        !Unordered<T>,
        "instep: an unordered container's order differs between machines; use std::map or std::set");
    static_assert(!std::is_enum_v<T>,
                  "instep: this enum's size is the compiler's choice; give it an underlying type, as in "
                  "'enum class Team : std::uint8_t'");
    static_assert(
        std::is_floating_point_v<T> || VagueCharacter<T> || PointerLike<T> || Unordered<T> ||
            std::is_enum_v<T>,
        "instep: this type does not list its fields; give it a public 'static void fields(auto& self, "
        "auto& f)' or specialise instep::Codec");

    // Present so that the reason above is the only error.
    static void write(Writer& /*writer*/, const T& /*item*/) {}
    static void read(Reader& /*reader*/, T& /*item*/) {}
    static void describe(Describer& /*describer*/, Label /*label*/, const T& /*item*/) {}
};

template <class T>
struct Builtin<T, FieldKind::boolean> : KindTag<FieldKind::boolean> {
    static void write(Writer& writer, bool item) { writer.word(static_cast<std::uint8_t>(item)); }
    static void read(Reader& reader, bool& item) { item = read_flag(reader); }
    static void describe(Describer& describer, Label label, bool item) { describer.boolean(label, item); }
};

template <class T>
struct Builtin<T, FieldKind::integer> : KindTag<FieldKind::integer> {
    using Word = std::make_unsigned_t<T>;

    static void write(Writer& writer, T item) { writer.word(static_cast<Word>(item)); }
    static void read(Reader& reader, T& item) { item = static_cast<T>(reader.word<Word>()); }
    static void describe(Describer& describer, Label label, T item) {
        if constexpr (std::is_signed_v<T>) {
            describer.signed_integer(label, item);
        } else {
            describer.unsigned_integer(label, item);
        }
    }
};

template <class T>
struct Builtin<T, FieldKind::enumeration> : KindTag<FieldKind::enumeration> {
    using Number = std::underlying_type_t<T>;

    static void write(Writer& writer, T item) { writer.value(static_cast<Number>(item)); }
    static void read(Reader& reader, T& item) { item = static_cast<T>(reader.read<Number>()); }
    static void describe(Describer& describer, Label label, T item) {
        describer(label, static_cast<Number>(item));
    }
};

template <class T>
struct Builtin<T, FieldKind::fixed> : KindTag<FieldKind::fixed> {
    using Raw = std::remove_cvref_t<decltype(std::declval<T>().raw())>;
    // Q16.16 and Q32.32 both give half their bits to the fraction.
    static constexpr int fraction_bits = 4 * sizeof(Raw);

    static void write(Writer& writer, T item) { writer.value(item.raw()); }
    static void read(Reader& reader, T& item) { item = T::from_raw(reader.read<Raw>()); }
    static void describe(Describer& describer, Label label, T item) {
        describer.fixed(label, item.raw(), fraction_bits);
    }
};

template <class T>
struct Builtin<T, FieldKind::record> : KindTag<FieldKind::record> {
    static void write(Writer& writer, const T& item) { T::fields(item, writer); }
    static void read(Reader& reader, T& item) { T::fields(item, reader); }
    static void describe(Describer& describer, Label label, const T& item) {
        describer.begin(label);
        T::fields(item, describer);
        describer.end();
    }
};

template <class T>
struct Builtin<T, FieldKind::text> : KindTag<FieldKind::text> {
    static void write(Writer& writer, const T& item) {
        writer.count(item.size());
        writer.raw(item.data(), item.size());
    }
    static void read(Reader& reader, T& item) {
        const ByteView bytes = reader.raw(reader.count());
        item.assign(bytes.begin(), bytes.end());
    }
    static void describe(Describer& describer, Label label, const T& item) { describer.text(label, item); }
};

template <class T>
struct Builtin<T, FieldKind::array> : KindTag<FieldKind::array> {
    using Item = std::remove_reference_t<decltype(std::declval<T&>()[0])>;

    static void write(Writer& writer, const T& items) { writer.elements(std::span<const Item>(items)); }
    static void read(Reader& reader, T& items) { reader.elements(std::span<Item>(items)); }
    static void describe(Describer& describer, Label label, const T& items) {
        describe_list<Item>(describer, label, items);
    }
};

template <class T>
struct Builtin<T, FieldKind::list> : KindTag<FieldKind::list> {
    using Item = typename T::value_type;

    static void write(Writer& writer, const T& items) {
        writer.count(items.size());
        if constexpr (Contiguous<T>) {
            writer.elements(std::span<const Item>(items.data(), items.size()));
        } else {
            for (const Item& item : items) {
                writer.value(item);
            }
        }
    }
    static void read(Reader& reader, T& items) { reader.list(items); }
    static void describe(Describer& describer, Label label, const T& items) {
        describe_list<Item>(describer, label, items);
    }
};

template <class T>
struct Builtin<T, FieldKind::optional> : KindTag<FieldKind::optional> {
    static void write(Writer& writer, const T& item) {
        writer.value(item.has_value());
        if (item) {
            writer.value(*item);
        }
    }
    static void read(Reader& reader, T& item) {
        if (read_flag(reader)) {
            item = reader.read<typename T::value_type>();
        } else {
            item.reset();
        }
    }
    static void describe(Describer& describer, Label label, const T& item) {
        if (item) {
            describer(label, *item);
        } else {
            describer.none(label);
        }
    }
};

template <class T>
struct Builtin<T, FieldKind::variant> : KindTag<FieldKind::variant> {
    static void write(Writer& writer, const T& item) {
        writer.count(item.index());
        std::visit([&](const auto& choice) { writer.value(choice); }, item);
    }
    static void read(Reader& reader, T& item) {
        constexpr std::size_t choices = std::variant_size_v<T>;
        read_choice(reader, item, reader.number(choices - 1), std::make_index_sequence<choices>());
    }
    static void describe(Describer& describer, Label label, const T& item) {
        describer.begin(label);
        describer.unsigned_integer("index", item.index());
        std::visit([&](const auto& choice) { describer("value", choice); }, item);
        describer.end();
    }

private:
    template <std::size_t... Index>
    static void read_choice(Reader& reader, T& item, std::uint64_t chosen,
                            std::index_sequence<Index...> /*all*/) {
        ((Index == chosen ? reader.value(item.template emplace<Index>()) : void()), ...);
    }
};

template <class T>
struct Builtin<T, FieldKind::nothing> : KindTag<FieldKind::nothing> {
    static void write(Writer& /*writer*/, T /*item*/) {}
    static void read(Reader& /*reader*/, T& /*item*/) {}
    static void describe(Describer& describer, Label label, T /*item*/) { describer.none(label); }
};

template <class T>
struct Builtin<T, FieldKind::pair> : KindTag<FieldKind::pair> {
    static void write(Writer& writer, const T& item) {
        writer.value(item.first);
        writer.value(item.second);
    }
    static void read(Reader& reader, T& item) {
        reader("first", item.first);
        reader("second", item.second);
    }
    static void describe(Describer& describer, Label label, const T& item) {
        describer.begin(label);
        describer("first", item.first);
        describer("second", item.second);
        describer.end();
    }
};

/// Reads the entries of a map or a set. Demanding ascending keys gives each value one encoding.
template <class Entry, class T>
void read_ordered(Reader& reader, T& items) {
    items.clear();
    const std::size_t size = reader.count();
    if (!reader.enter_list(size, sizeof(Entry) + 4 * sizeof(void*))) {
        return;
    }
    for (std::size_t i = 0; i < size && reader.ok(); ++i) {
        auto placed = items.emplace_hint(items.end(), reader.read<Entry>());
        if (items.size() != i + 1 || ++placed != items.end()) {
            reader.fail("the keys do not ascend");
        }
        if (!reader.ok()) {
            reader.blame(i);
        }
    }
    reader.leave_list();
}

template <class T>
struct Builtin<T, FieldKind::map> : KindTag<FieldKind::map> {
    using Key = typename T::key_type;

    static void write(Writer& writer, const T& items) {
        writer.count(items.size());
        for (const auto& entry : items) {
            write_element(writer, entry);
        }
    }
    static void read(Reader& reader, T& items) {
        read_ordered<std::pair<Key, typename T::mapped_type>>(reader, items);
    }
    static void describe(Describer& describer, Label label, const T& items) {
        describe_each<typename T::value_type>(
            describer, label, items, [&]([[maybe_unused]] std::size_t position, const auto& entry) {
                if constexpr (std::is_integral_v<Key> || std::is_enum_v<Key>) {
                    describer(Label::index(entry.first), entry.second);
                } else if constexpr (std::is_convertible_v<const Key&, std::string_view>) {
                    describer(Label::key(entry.first), entry.second);
                } else {
                    describer.begin(Label::index(position));
                    describer("key", entry.first);
                    describer("value", entry.second);
                    describer.end();
                }
            });
    }
};

template <class T>
struct Builtin<T, FieldKind::set> : KindTag<FieldKind::set> {
    static void write(Writer& writer, const T& items) {
        writer.count(items.size());
        for (const auto& item : items) {
            writer.value(item);
        }
    }
    static void read(Reader& reader, T& items) { read_ordered<typename T::key_type>(reader, items); }
    static void describe(Describer& describer, Label label, const T& items) {
        describe_list<typename T::key_type>(describer, label, items);
    }
};

}  // namespace instep::detail

#include <instep/core/detail/pop_macros.hpp>

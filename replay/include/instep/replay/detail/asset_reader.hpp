#pragma once
#include <instep/core/detail/push_macros.hpp>

// Reads a Context from its bytes. A Context need only be hashed, so its `fields` may take only a const self
// or list computed values, and its types may lack default constructors. `Reader::value` would not compile for
// such a one; this fails at run time instead.

#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>

#include <instep/replay/detail/field_type.hpp>

namespace instep::detail {

/// Whether a Context is known by its fields, and can be made from them.
template <class T>
concept CarriedContext = HasFields<T> && DefaultMade<T> && !requires(const T& context) {
    context.assets();
}
&&!requires(const T& context) {
    context.content_hash();
};

template <class T>
concept Remade = DefaultMade<T> && std::is_move_constructible_v<T> && std::is_move_assignable_v<T>;

inline void refuse_asset(Reader& reader) {
    reader.fail("it cannot be made from its bytes");
}

template <class T>
void read_asset(Reader& reader, T& item);

/// Reads the members of one struct.
struct AssetReader {
    Reader* reader;
    std::uintptr_t owner;
    std::size_t owner_bytes;

    template <class T>
    void operator()(std::string_view /*name*/, const T& item) const {
        if (reinterpret_cast<std::uintptr_t>(std::addressof(item)) - owner < owner_bytes) {
            // It lies within a struct that is not const and, being assignable, has no const member.
            read_asset(*reader, const_cast<T&>(item));
        } else {
            refuse_asset(*reader);
        }
    }
};

/// Reads one element of a container, and hands it to `add`.
template <class Item, class Add>
void read_asset_element(Reader& reader, [[maybe_unused]] const Add& add) {
    if constexpr (Remade<Item>) {
        auto item = Item();
        read_asset(reader, item);
        add(item);
    } else {
        refuse_asset(reader);
    }
}

template <class Item, class T>
void read_asset_list(Reader& reader, T& items) {
    const std::size_t size = reader.count();
    if (!reader.enter_list(size, sizeof(Item) + (Ordered<T> ? 4 * sizeof(void*) : 0))) {
        return;
    }
    items.clear();
    for (std::size_t i = 0; i < size && reader.ok(); ++i) {
        read_asset_element<Item>(reader, [&](auto& item) {
            if constexpr (Ordered<T>) {
                items.insert(std::move(item));
            } else {
                items.push_back(std::move(item));
            }
        });
    }
    reader.leave_list();
}

template <class T, std::size_t Index = 0>
void read_asset_choice(Reader& reader, T& variant, std::uint64_t chosen) {
    if (chosen == Index) {
        read_asset_element<std::variant_alternative_t<Index, T>>(
            reader, [&](auto& item) { variant.template emplace<Index>(std::move(item)); });
    } else if constexpr (Index + 1 < std::variant_size_v<T>) {
        read_asset_choice<T, Index + 1>(reader, variant, chosen);
    }
}

template <class T>
void read_asset(Reader& reader, [[maybe_unused]] T& item) {
    constexpr FieldKind kind = codec_kind<std::remove_const_t<T>>();
    if constexpr (kind == FieldKind::array) {
        for (auto& element : item) {
            read_asset(reader, element);
        }
    } else if constexpr (!std::is_move_assignable_v<T> || (Opaque<T> && !WholeCodec<T>)) {
        refuse_asset(reader);
    } else if constexpr (kind == FieldKind::record && !Opaque<T>) {
        AssetReader members{&reader, reinterpret_cast<std::uintptr_t>(std::addressof(item)), sizeof(T)};
        T::fields(std::as_const(item), members);
    } else if constexpr (kind == FieldKind::pair) {
        read_asset(reader, item.first);
        read_asset(reader, item.second);
    } else if constexpr (kind == FieldKind::list || kind == FieldKind::set) {
        read_asset_list<typename T::value_type>(reader, item);
    } else if constexpr (kind == FieldKind::map) {
        read_asset_list<std::pair<typename T::key_type, typename T::mapped_type>>(reader, item);
    } else if constexpr (kind == FieldKind::optional) {
        item.reset();
        if (read_flag(reader)) {
            read_asset_element<typename T::value_type>(reader,
                                                       [&](auto& value) { item.emplace(std::move(value)); });
        }
    } else if constexpr (kind == FieldKind::variant) {
        read_asset_choice(reader, item, reader.number(std::variant_size_v<T> - 1));
    } else {
        reader.value(item);
    }
}

/// Reads a whole Context, and calls its `restored` hook. Any failure is the reader's.
template <class Context>
std::unique_ptr<Context> read_context(Reader& reader) {
    auto context = std::make_unique<Context>();
    read_asset(reader, *context);
    reader.expect_end();
    if constexpr (requires { context->restored(); }) {
        if (const Status status = reader.ok() ? call_hook([&] { return context->restored(); }) : Status();
            !status) {
            reader.fail(status.error().message);
        }
    }
    return context;
}

}  // namespace instep::detail

#include <instep/core/detail/pop_macros.hpp>

#pragma once
#include <instep/core/detail/push_macros.hpp>

// Sorts the types that a field may have. Containers are known by their members, so that no header of theirs
// is needed here and look-alikes of the standard ones work too.

#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>
#include <variant>

#include <instep/core/bytes.hpp>
#include <instep/core/fixed.hpp>

namespace instep::detail {

enum class FieldKind : std::uint8_t {
    custom,
    refused,
    boolean,
    integer,
    enumeration,
    fixed,
    record,
    text,
    array,
    list,
    optional,
    variant,
    nothing,
    pair,
    map,
    set,
};

template <class T, template <class...> class Template>
inline constexpr bool is_instance = false;
template <template <class...> class Template, class... Arguments>
inline constexpr bool is_instance<Template<Arguments...>, Template> = true;

template <class T>
inline constexpr bool is_std_array = false;
template <class T, std::size_t Size>
inline constexpr bool is_std_array<std::array<T, Size>> = true;

template <class T>
concept HasFields = requires(const T& value, Writer& writer) {
    T::fields(value, writer);
};

template <class T>
concept Contiguous = requires(T& items) {
    { items.data() } -> std::same_as<typename T::value_type*>;
};

template <class T>
concept Growable = requires(T& items, typename T::value_type item) {
    items.push_back(std::move(item));
    items.clear();
};

template <class T>
concept Ordered = requires(T& items, typename T::value_type item) {
    typename T::key_compare;
    items.insert(std::move(item)).second;
};

template <class T>
concept PointerLike = std::is_pointer_v<T> || std::is_member_pointer_v<T> || std::is_null_pointer_v<T> ||
    std::same_as<T, std::string_view> || requires {
    typename T::element_type;
};

template <class T>
concept Unordered = requires {
    typename T::hasher;
};

template <class T>
concept VagueCharacter = std::same_as<T, char> || std::same_as<T, wchar_t>;

// Only an enum with a fixed underlying type can be list-initialised from a number.
template <class T>
concept FixedEnum = std::is_enum_v<T> && requires {
    T{std::underlying_type_t<T>{}};
};

template <class T>
constexpr FieldKind container_kind() {
    if constexpr (std::is_bounded_array_v<T> || is_std_array<T>) {
        return FieldKind::array;
    } else if constexpr (Growable<T>) {
        constexpr bool text = std::is_convertible_v<const T&, std::string_view>;
        return text ? FieldKind::text : FieldKind::list;
    } else if constexpr (is_instance<T, std::optional>) {
        return FieldKind::optional;
    } else if constexpr (is_instance<T, std::variant>) {
        return FieldKind::variant;
    } else if constexpr (std::same_as<T, std::monostate>) {
        return FieldKind::nothing;
    } else if constexpr (is_instance<T, std::pair>) {
        return FieldKind::pair;
    } else if constexpr (Ordered<T>) {
        return requires {
            typename T::mapped_type;
        }
        ? FieldKind::map : FieldKind::set;
    } else {
        return FieldKind::refused;
    }
}

template <class T>
constexpr FieldKind kind_of() {
    if constexpr (std::same_as<T, bool>) {
        return FieldKind::boolean;
    } else if constexpr (std::is_integral_v<T>) {
        return VagueCharacter<T> || sizeof(T) > 8 ? FieldKind::refused : FieldKind::integer;
    } else if constexpr (FixedEnum<T>) {
        return FieldKind::enumeration;
    } else if constexpr (std::same_as<T, Fixed> || std::same_as<T, Wide>) {
        return FieldKind::fixed;
    } else if constexpr (HasFields<T>) {
        return FieldKind::record;
    } else {
        return container_kind<T>();
    }
}

/// The kind of a type, or `custom` if its Codec is specialised.
template <class T>
constexpr FieldKind codec_kind() {
    if constexpr (requires { Codec<T>::builtin_kind; }) {
        return Codec<T>::builtin_kind;
    } else {
        return FieldKind::custom;
    }
}

/// Checks that a value's fields lie back to back, in the order listed. With everything inlined, as in an
/// optimised build, it folds to a constant.
template <bool Reading>
struct MemoryProbe {
    const unsigned char* next;
    bool portable = true;

    template <class T>
    void operator()(std::string_view /*name*/, const T& item) {
        constexpr FieldKind kind = codec_kind<T>();
        // A bool is read by itself, since most bytes are not a valid one.
        if constexpr (kind == FieldKind::integer || kind == FieldKind::fixed ||
                      (kind == FieldKind::boolean && !Reading)) {
            portable = portable && static_cast<const void*>(&item) == next;
            next += portable ? sizeof(T) : 0;
        } else if constexpr (kind == FieldKind::enumeration) {
            portable = portable && static_cast<const void*>(&item) == next &&
                       !std::same_as<std::underlying_type_t<T>, bool>;
            next += portable ? sizeof(T) : 0;
        } else if constexpr (kind == FieldKind::record) {
            T::fields(item, *this);
        } else if constexpr (kind == FieldKind::array) {
            for (const auto& element : item) {
                (*this)({}, element);
            }
        } else {
            portable = false;
        }
    }
};

/// True if an array of values like this one is, byte for byte, its own portable form.
template <bool Reading, class T>
bool is_portable_in_memory(const T& item) {
    if constexpr ((std::endian::native == std::endian::little || sizeof(T) == 1) &&
                  std::has_unique_object_representations_v<T>) {
        const auto* start = static_cast<const unsigned char*>(static_cast<const void*>(&item));
        MemoryProbe<Reading> probe{start};
        probe({}, item);
        return probe.portable && probe.next == start + sizeof(T);
    } else {
        return false;
    }
}

}  // namespace instep::detail

#include <instep/core/detail/pop_macros.hpp>

#pragma once
#include <instep/core/detail/push_macros.hpp>

// A field's type as data, so that the code that loads by name is compiled once and not for every game.

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>
#include <utility>

#include <instep/core/fields.hpp>

namespace instep {

class Character;
class SavedFields;
class World;
struct CharacterDef;
struct SceneAction;
template <class T>
class CopyOnWrite;
template <class T>
class Pool;

namespace detail {

struct FieldType;

/// A value of any type that `fields` accepts. It borrows the value and the name.
struct Field {
    std::string_view name;
    const FieldType* type = nullptr;
    const void* value = nullptr;
};

/// Something callable with a Field, borrowed for the length of a call. A `fields` function can take it.
class FieldVisitor {
public:
    template <std::invocable<const Field&> Callable>
    FieldVisitor(const Callable& callable)
        : callable_(&callable), call_([](const void* target, const Field& field) {
              (*static_cast<const Callable*>(target))(field);
          }) {}

    template <class T>
    void operator()(std::string_view name, const T& item) const;

private:
    const void* callable_;
    void (*call_)(const void*, const Field&);
};

struct FieldType {
    enum class Kind : std::uint8_t {
        boolean,
        signed_integer,
        unsigned_integer,
        fixed,
        text,
        nothing,
        record,  ///< a struct or a pair
        array,
        list,  ///< or a set
        map,
        optional,
        nested_optional,  ///< its description is `none` in more than one case
        variant,
        pool,
        holder,
        opaque,  ///< only its codec knows its bytes
        world,
    };

    Kind kind = Kind::opaque;
    /// The bytes of a number, or how many choices a variant has.
    std::uint16_t size = 0;
    void (*write)(Writer& writer, const void* value) = nullptr;
    /// Visits the members of a record, the elements of an array, or what a holder holds. For a variant it
    /// visits a default-made value of one choice, and for other containers a default-made element.
    void (*visit_parts)(const void* value, std::size_t choice, FieldVisitor visitor) = nullptr;
    /// For an opaque type or a world: reads a value and, if that succeeds, describes it.
    void (*describe_next)(Reader& reader, Label label, Describer& describer) = nullptr;
    /// For a record with the hook: reads a value, upgrades it and writes it.
    Status (*upgrade)(Reader& reader, SavedFields& saved, Writer& writer) = nullptr;
};

/// Unlike the standard's traits, this is right for a struct that was named while its outer class was
/// incomplete.
template <class T>
concept DefaultMade = requires {
    T();
};

/// Besides types with a codec, those of the library whose list of fields depends on their values.
template <class T>
concept Opaque = codec_kind<T>()
== FieldKind::custom || std::same_as<T, Character> || std::same_as<T, CharacterDef> ||
    std::same_as<T, SceneAction>;

/// A Context's types need only be hashed, so they may lack the rest of a codec.
template <class T>
concept WholeCodec = DefaultMade<T> && requires(T& item, Reader& reader, Describer& describer, Label label) {
    Codec<T>::read(reader, item);
    Codec<T>::describe(describer, label, item);
};

/// The braces keep a game's own template of that name from matching.
template <class T>
concept HasUpgrade = requires(T& item, SavedFields& saved) {
    item.upgrade({saved});
};

/// Calls a hook that returns either nothing or a Status.
template <class Hook>
Status call_hook(const Hook& hook) {
    if constexpr (std::is_void_v<decltype(hook())>) {
        hook();
        return {};
    } else {
        return hook();
    }
}

/// Visits nothing if T has no default constructor.
template <class T>
void visit_default([[maybe_unused]] FieldVisitor visitor) {
    constexpr std::size_t most_on_stack = 256;
    if constexpr (DefaultMade<T> && sizeof(T) <= most_on_stack) {
        visitor({}, T());
    } else if constexpr (DefaultMade<T>) {
        visitor({}, *std::make_unique<T>());
    }
}

template <class T>
void visit_default_item(const Pool<T>& /*pool*/, FieldVisitor visitor) {
    visit_default<T>(visitor);
}

template <class... Choices>
void visit_default_choice(const std::variant<Choices...>& /*item*/, std::size_t choice,
                          FieldVisitor visitor) {
    ((choice-- == 0 ? visit_default<Choices>(visitor) : void()), ...);
}

template <class T>
inline constexpr bool may_be_none = codec_kind<T>() == FieldKind::nothing
                                    || codec_kind<T>() == FieldKind::optional;
template <class T>
inline constexpr bool may_be_none<CopyOnWrite<T>> = may_be_none<T>;

/// The functions of a FieldType.
template <class T>
struct Erased {
    static void write(Writer& writer, const void* value) { writer.value(*static_cast<const T*>(value)); }

    static void visit_parts(const void* value, [[maybe_unused]] std::size_t choice, FieldVisitor visitor) {
        constexpr FieldKind kind = codec_kind<T>();
        [[maybe_unused]] const T& item = *static_cast<const T*>(value);
        if constexpr (is_instance<T, Pool>) {
            visit_default_item(item, visitor);
        } else if constexpr (is_instance<T, CopyOnWrite>) {
            visitor({}, *item);
        } else if constexpr (kind == FieldKind::record) {
            T::fields(item, visitor);
        } else if constexpr (kind == FieldKind::pair) {
            visitor("first", item.first);
            visitor("second", item.second);
        } else if constexpr (kind == FieldKind::array) {
            for (const auto& element : item) {
                visitor({}, element);
            }
        } else if constexpr (kind == FieldKind::variant) {
            visit_default_choice(item, choice, visitor);
        } else if constexpr (kind == FieldKind::map) {
            visit_default<std::pair<typename T::key_type, typename T::mapped_type>>(visitor);
        } else {
            visit_default<typename T::value_type>(visitor);
        }
    }

    static void describe_next(Reader& reader, Label label, Describer& describer) {
        const auto item = std::make_unique<T>();
        reader.value(*item);
        if (reader.ok()) {
            describer(label, *item);
        }
    }

    static Status upgrade(Reader& reader, SavedFields& saved, Writer& writer) {
        const auto item = std::make_unique<T>();
        reader.value(*item);
        if (!reader.ok()) {
            return Error{reader.message()};
        }
        Status status = call_hook([&] { return item->upgrade(saved); });
        writer.value(*item);
        return status;
    }
};

template <class T>
constexpr FieldType::Kind erased_kind() {
    using Kind = FieldType::Kind;
    constexpr FieldKind kind = codec_kind<T>();
    if constexpr (is_instance<T, Pool> || is_instance<T, CopyOnWrite>) {
        return is_instance<T, Pool> ? Kind::pool : Kind::holder;
    } else if constexpr (Opaque<T> || kind == FieldKind::refused) {
        return std::same_as<T, World> ? Kind::world : Kind::opaque;
    } else if constexpr (kind == FieldKind::enumeration) {
        return erased_kind<std::underlying_type_t<T>>();
    } else if constexpr (kind == FieldKind::integer) {
        return std::is_signed_v<T> ? Kind::signed_integer : Kind::unsigned_integer;
    } else if constexpr (kind == FieldKind::optional) {
        return may_be_none<typename T::value_type> ? Kind::nested_optional : Kind::optional;
    }
    switch (kind) {
        case FieldKind::boolean:
            return Kind::boolean;
        case FieldKind::fixed:
            return Kind::fixed;
        case FieldKind::text:
            return Kind::text;
        case FieldKind::nothing:
            return Kind::nothing;
        case FieldKind::array:
            return Kind::array;
        case FieldKind::list:
        case FieldKind::set:
            return Kind::list;
        case FieldKind::map:
            return Kind::map;
        case FieldKind::variant:
            return Kind::variant;
        default:
            return Kind::record;
    }
}

template <class T>
constexpr FieldType make_field_type() {
    using Kind = FieldType::Kind;
    constexpr Kind kind = erased_kind<T>();
    FieldType type{.kind = kind, .write = &Erased<T>::write};
    if constexpr (kind == Kind::opaque || kind == Kind::world) {
        if constexpr (WholeCodec<T>) {
            type.describe_next = &Erased<T>::describe_next;
        }
    } else if constexpr (kind >= Kind::record) {
        type.visit_parts = &Erased<T>::visit_parts;
    } else if constexpr (kind <= Kind::fixed) {
        type.size = sizeof(T);
    }
    if constexpr (kind == Kind::variant) {
        type.size = std::variant_size_v<T>;
    } else if constexpr (kind == Kind::record) {
        if constexpr (HasUpgrade<T>) {
            type.upgrade = &Erased<T>::upgrade;
        }
    }
    return type;
}

template <class T>
inline constexpr FieldType field_type = make_field_type<T>();

template <class T>
void FieldVisitor::operator()(std::string_view name, const T& item) const {
    call_(callable_, {name, &field_type<T>, std::addressof(item)});
}

}  // namespace detail
}  // namespace instep

#include <instep/core/detail/pop_macros.hpp>

#pragma once
#include <instep/core/detail/push_macros.hpp>

// Facts that follow from a type's list of fields alone.

#include <algorithm>
#include <string>
#include <vector>

#include <instep/core/fields.hpp>

namespace instep::detail {

/// Its address stands for the type. It is not const, so that no linker folds two of them into one.
template <class T>
inline char type_marker = 0;  // NOLINT(cppcoreguidelines-avoid-non-const-global-variables): never written

template <class T>
using ArrayItem = std::remove_reference_t<decltype(std::declval<T&>()[0])>;

/// Writes the names and types of a type's fields as text, such as "{x:i8,fire:bool}", and finds the newest
/// rules of the codecs among them.
struct LayoutWriter {
    std::string text;
    std::uint32_t newest_rules = 0;
    std::vector<const void*> open_records;

    template <class T>
    void operator()(std::string_view name, const T& /*item*/) {
        if (!text.ends_with('{')) {
            text += ',';
        }
        text += name;
        text += ':';
        write<T>();
    }

    template <class T>
    void write() {
        constexpr FieldKind kind = codec_kind<T>();
        if constexpr (kind == FieldKind::boolean) {
            text += "bool";
        } else if constexpr (kind == FieldKind::integer) {
            text += std::is_signed_v<T> ? 'i' : 'u';
            text += std::to_string(8 * sizeof(T));
        } else if constexpr (kind == FieldKind::enumeration) {
            write<std::underlying_type_t<T>>();
        } else if constexpr (kind == FieldKind::fixed) {
            text += std::same_as<T, Fixed> ? "fixed" : "wide";
        } else if constexpr (kind == FieldKind::text) {
            text += "string";
        } else if constexpr (kind == FieldKind::nothing) {
            text += "{}";
        } else if constexpr (kind == FieldKind::record) {
            write_record<T>();
        } else if constexpr (kind == FieldKind::custom || kind == FieldKind::refused) {
            text += "custom";
            if constexpr (requires { Codec<T>::newest_rules; }) {
                newest_rules = std::max<std::uint32_t>(newest_rules, Codec<T>::newest_rules);
            } else if constexpr (requires(const T& item) { Codec<T>::rules(item); }) {
                newest_rules = std::max<std::uint32_t>(newest_rules, Codec<T>::rules(T{}));
            }
        } else {
            write_container<T, kind>();
        }
    }

private:
    template <class T>
    void write_record() {
        if (std::find(open_records.begin(), open_records.end(), &type_marker<T>) != open_records.end()) {
            text += "recursive";
            return;
        }
        open_records.push_back(&type_marker<T>);
        text += '{';
        // On the heap, since a game's state can be larger than a thread's stack.
        const std::vector<T> sample(1);
        T::fields(sample.front(), *this);
        text += '}';
        open_records.pop_back();
    }

    template <class T, FieldKind Kind>
    void write_container() {
        if constexpr (Kind == FieldKind::array) {
            write_arguments<ArrayItem<T>>("array" + std::to_string(sizeof(T) / sizeof(ArrayItem<T>)));
        } else if constexpr (Kind == FieldKind::optional) {
            write_arguments<typename T::value_type>("optional");
        } else if constexpr (Kind == FieldKind::variant) {
            write_variant(static_cast<const T*>(nullptr));
        } else if constexpr (Kind == FieldKind::pair) {
            write_arguments<typename T::first_type, typename T::second_type>("pair");
        } else if constexpr (Kind == FieldKind::map) {
            write_arguments<typename T::key_type, typename T::mapped_type>("map");
        } else {
            write_arguments<typename T::value_type>(Kind == FieldKind::set ? "set" : "list");
        }
    }

    template <class... Choices>
    void write_variant(const std::variant<Choices...>* /*type*/) {
        write_arguments<Choices...>("variant");
    }

    template <class... Arguments>
    void write_arguments(std::string_view container) {
        text += container;
        text += '<';
        ((write<Arguments>(), text += ','), ...);
        text.back() = '>';
    }
};

/// Adds up the most bytes that an input can take.
struct InputMeasurer {
    std::size_t bytes = 0;

    template <class T>
    void operator()(std::string_view /*name*/, const T& item) {
        constexpr FieldKind kind = codec_kind<T>();
        static_assert(kind != FieldKind::text && kind != FieldKind::list && kind != FieldKind::map &&
                          kind != FieldKind::set,
                      "instep: an Input has a fixed size, since it is sent on every tick; put strings and "
                      "lists in a Command");
        if constexpr (kind == FieldKind::record) {
            T::fields(item, *this);
        } else if constexpr (kind == FieldKind::array) {
            for (const auto& element : item) {
                (*this)({}, element);
            }
        } else if constexpr (kind == FieldKind::optional) {
            bytes += 1 + most_bytes<typename T::value_type>();
        } else if constexpr (kind == FieldKind::variant) {
            bytes += 1 + widest_choice(item);
        } else if constexpr (kind == FieldKind::pair) {
            (*this)({}, item.first);
            (*this)({}, item.second);
        } else if constexpr (kind == FieldKind::custom) {
            bytes += to_bytes(item).size();
        } else if constexpr (kind != FieldKind::nothing) {
            bytes += sizeof(T);
        }
    }

    template <class T>
    static std::size_t most_bytes() {
        InputMeasurer measurer;
        measurer({}, T{});
        return measurer.bytes;
    }

    template <class... Choices>
    static std::size_t widest_choice(const std::variant<Choices...>& /*item*/) {
        static_assert(sizeof...(Choices) <= 128, "instep: a variant in an Input has at most 128 choices");
        return std::max({most_bytes<Choices>()...});
    }
};

/// Fills a buffer from its start, and drops what does not fit.
class SpanSink final : public Sink {
public:
    explicit SpanSink(std::span<std::uint8_t> target) : left_(target) {}

    void append(ByteView bytes) override {
        const std::size_t size = std::min(bytes.size(), left_.size());
        std::copy_n(bytes.begin(), size, left_.begin());
        left_ = left_.subspan(size);
    }

private:
    std::span<std::uint8_t> left_;
};

}  // namespace instep::detail

#include <instep/core/detail/pop_macros.hpp>

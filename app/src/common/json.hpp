#pragma once

#include <nlohmann/json_fwd.hpp>

#include <concepts>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace instep::app {

/// A JSON value to be printed. It keeps nlohmann's large header to one source file.
class Json {
public:
    /// One member of an object.
    struct Member;

    /// Null.
    Json();
    Json(bool truth);
    Json(double number);
    template <std::integral Integer>
    Json(Integer number) : Json() {
        set_integer(
            static_cast<std::conditional_t<std::is_signed_v<Integer>, std::int64_t, std::uint64_t>>(number));
    }
    /// Bytes that are not UTF-8 are printed as U+FFFD.
    Json(std::string_view text);
    Json(const std::string& text) : Json(std::string_view(text)) {}
    Json(const char* text) : Json(std::string_view(text)) {}
    template <class T>
    Json(const std::optional<T>& value) : Json(value ? Json(*value) : Json()) {}

    static Json list(const std::vector<Json>& items);
    static Json object(std::initializer_list<Member> members);

    /// Adds a member to an object.
    void add(std::string_view key, const Json& value);

    /// One line, without its break.
    [[nodiscard]] std::string text() const;

private:
    void set_integer(std::int64_t number);
    void set_integer(std::uint64_t number);

    // Copies share it.
    std::shared_ptr<nlohmann::ordered_json> value_;
};

struct Json::Member {
    std::string_view key;
    Json value;
};

inline constexpr int max_json_nesting = 32;

/// The string that a JSON pointer names in a document; nothing if there is none, or the text is no JSON or is
/// nested more deeply than that.
std::optional<std::string> json_string_at(std::string_view text, const std::string& pointer);

}  // namespace instep::app

#include "common/json.hpp"

#include <nlohmann/json.hpp>

#include <stdexcept>

namespace instep::app {

Json::Json() : value_(std::make_shared<nlohmann::ordered_json>()) {}

Json::Json(bool truth) : Json() {
    *value_ = truth;
}

Json::Json(double number) : Json() {
    *value_ = number;
}

Json::Json(std::string_view text) : Json() {
    *value_ = text;
}

void Json::set_integer(std::int64_t number) {
    *value_ = number;
}

void Json::set_integer(std::uint64_t number) {
    *value_ = number;
}

Json Json::list(const std::vector<Json>& items) {
    Json result;
    *result.value_ = nlohmann::ordered_json::array();
    for (const Json& item : items) {
        result.value_->push_back(*item.value_);
    }
    return result;
}

Json Json::object(std::initializer_list<Member> members) {
    Json result;
    *result.value_ = nlohmann::ordered_json::object();
    for (const Member& member : members) {
        result.add(member.key, member.value);
    }
    return result;
}

void Json::add(std::string_view key, const Json& value) {
    (*value_)[std::string(key)] = *value.value_;
}

std::string Json::text() const {
    return value_->dump(-1, ' ', /*ensure_ascii=*/true, nlohmann::ordered_json::error_handler_t::replace);
}

std::optional<std::string> json_string_at(std::string_view text, const std::string& pointer) {
    // Only an exception stops the parser early.
    const auto limit_nesting = [](int depth, auto /*event*/, const auto& /*value*/) {
        if (depth > max_json_nesting) {
            throw std::length_error("it is nested too deeply");
        }
        return true;
    };
    nlohmann::ordered_json document;
    try {
        document = nlohmann::ordered_json::parse(text, limit_nesting, /*allow_exceptions=*/false);
    } catch (const std::length_error&) {
        return std::nullopt;
    }
    const nlohmann::ordered_json::json_pointer path(pointer);
    if (!document.contains(path) || !document.at(path).is_string()) {
        return std::nullopt;
    }
    return document.at(path).get<std::string>();
}

}  // namespace instep::app

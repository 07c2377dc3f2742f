#include "common/json.hpp"

#include <nlohmann/json.hpp>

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
    const auto document = nlohmann::ordered_json::parse(text, nullptr, /*allow_exceptions=*/false);
    const nlohmann::ordered_json::json_pointer path(pointer);
    if (!document.contains(path) || !document.at(path).is_string()) {
        return std::nullopt;
    }
    return document.at(path).get<std::string>();
}

}  // namespace instep::app

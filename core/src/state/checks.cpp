#include <instep/core/detail/checks.hpp>

namespace instep::detail {
namespace {

/// A number that came from a `Fixed` reads best as one: 0.1, not 0.100006104.
std::string spelled(Wide value) {
    return Wide{value.to_fixed()} == value ? to_string(value.to_fixed()) : to_string(value);
}

}  // namespace

Error refusal(std::initializer_list<std::string_view> pieces) {
    Error error;
    for (const std::string_view piece : pieces) {
        error.message.append(piece);
    }
    return error;
}

Status check_integer(std::string_view name, std::int64_t value, std::int64_t low, std::int64_t high,
                     std::string_view unit) {
    if (value >= low && value <= high) {
        return {};
    }
    return refusal({name, " is ", std::to_string(value), unit, "; it must be ", std::to_string(low), " to ",
                    std::to_string(high), unit});
}

Status check_range(std::string_view name, Wide value, Wide low, Wide high) {
    if (value < low) {
        return refusal({name, " is ", spelled(value), "; it must be at least ", spelled(low)});
    }
    if (value > high) {
        return refusal({name, " is ", spelled(value), "; it must be at most ", spelled(high)});
    }
    return {};
}

Status check_range(std::string_view name, WideVec2 value, Wide limit) {
    if (abs(value.x) > limit || abs(value.y) > limit) {
        return refusal({name, " is (", spelled(value.x), ", ", spelled(value.y),
                        "); each part must be from -", spelled(limit), " to ", spelled(limit)});
    }
    return {};
}

Status first_failure(std::initializer_list<Status> checks) {
    for (const Status& check : checks) {
        if (!check) {
            return check;
        }
    }
    return {};
}

}  // namespace instep::detail

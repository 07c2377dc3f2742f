#pragma once
#include <instep/core/detail/push_macros.hpp>

#include <instep/core/result.hpp>
#include <instep/core/vec2.hpp>

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>

// Range checks, and the wording of their errors, for all modules. Each message begins with the name of the
// offending value.
namespace instep::detail {

/// The error that these pieces spell.
Error refusal(std::initializer_list<std::string_view> pieces);

/// Fails unless low <= value <= high: "the delay is 61 ticks; it must be 0 to 60 ticks".
Status check_integer(std::string_view name, std::int64_t value, std::int64_t low, std::int64_t high,
                     std::string_view unit);

/// The same for integers of any types. `unit` begins with its space.
template <std::integral Value, std::integral Low, std::integral High>
Status check_range(std::string_view name, Value value, Low low, High high, std::string_view unit = {}) {
    return check_integer(name, static_cast<std::int64_t>(value), static_cast<std::int64_t>(low),
                         static_cast<std::int64_t>(high), unit);
}

/// The same for fixed-point numbers. It names only the broken bound, since the other is often just the end of
/// the type: "radius is 0; it must be at least 0.004".
Status check_range(std::string_view name, Wide value, Wide low, Wide high);

/// Fails unless both parts are within ±limit.
Status check_range(std::string_view name, WideVec2 value, Wide limit);

/// The first of these that failed, if any.
Status first_failure(std::initializer_list<Status> checks);

}  // namespace instep::detail

#include <instep/core/detail/pop_macros.hpp>

#pragma once

#include <instep/core/result.hpp>
#include <instep/core/vec2.hpp>

#include <initializer_list>
#include <string>
#include <string_view>

// The wording of refusals. Each message begins with the name of the offending member.
namespace instep::physics {

/// The error that these pieces spell.
Error refusal(std::initializer_list<std::string_view> pieces);

/// Fails unless low <= value <= high.
Status check_range(std::string_view name, Wide value, Wide low, Wide high);

/// Fails unless both parts are within ±limit.
Status check_range(std::string_view name, WideVec2 value, Wide limit);

/// The first of these that failed, if any.
Status first_failure(std::initializer_list<Status> checks);

}  // namespace instep::physics

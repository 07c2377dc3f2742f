#pragma once

#include "world/rules.hpp"

#include <array>

// Every version of the rules. Each is put together in a file of its own, from the code of the other folders.
namespace instep::physics {

extern const Rules rules_1;
extern const Rules rules_2;

/// Rules N are at index N - 1.
inline constexpr std::array known_rules{&rules_1, &rules_2};
static_assert(known_rules.size() == newest_rules);

}  // namespace instep::physics

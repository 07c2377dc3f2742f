#pragma once
#include <instep/core/detail/push_macros.hpp>

#include <string_view>

namespace instep {

/// The version of the library, as "major.minor.patch".
std::string_view version();

}  // namespace instep

#include <instep/core/detail/pop_macros.hpp>

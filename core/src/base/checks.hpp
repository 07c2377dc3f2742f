#pragma once

#include <instep/core/detail/checks.hpp>

// The shared checks, under short names.
namespace instep::physics {

using detail::check_range;
using detail::first_failure;
using detail::refusal;

}  // namespace instep::physics

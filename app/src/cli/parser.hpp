#pragma once

#include "common/arguments.hpp"

#include <string_view>
#include <variant>

namespace instep::app {

/// The arguments; or the exit status, once help, the version or a usage error has been printed.
std::variant<Arguments, int> parse_arguments(int argc, const char* const* argv, std::string_view game);

}  // namespace instep::app

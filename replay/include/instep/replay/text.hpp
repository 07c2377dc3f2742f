#pragma once
#include <instep/core/detail/push_macros.hpp>

#include <cstddef>
#include <string>
#include <string_view>

namespace instep {

/// Text from a file or a peer, made safe to print: control characters, backslashes and bytes that are not
/// UTF-8 become escapes such as \x1b. Beyond `limit` bytes of the text, the rest becomes "...".
[[nodiscard]] std::string printable(std::string_view text, std::size_t limit = 200);

/// The same within double quotes, which are escaped inside it.
[[nodiscard]] std::string in_quotes(std::string_view text, std::size_t limit = 200);

}  // namespace instep

#include <instep/core/detail/pop_macros.hpp>

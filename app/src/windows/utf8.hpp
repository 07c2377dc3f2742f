#pragma once

// Text is UTF-8 throughout the program, as on other systems. Windows has UTF-16, and gives a C program the
// user's code page, which differs between machines and lacks most characters.

#ifdef _WIN32

#include <cstdio>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace instep::app::windows {

/// The arguments in UTF-8. A game may have dropped or added some: one that the command line lacks is taken
/// to be UTF-8 already, if it can be.
std::vector<std::string> utf8_arguments(int argc, const char* const* argv);

std::optional<std::string> environment_variable(const wchar_t* name);

/// Returns false, with nothing written, if the stream is not a console.
bool write_to_console(std::FILE* stream, std::string_view text);

}  // namespace instep::app::windows

#endif

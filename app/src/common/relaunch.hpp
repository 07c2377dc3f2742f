#pragma once

// Running this program again. It gets the command line of the process, and not the arguments of `run_cli`,
// since a game's `main` may take some for itself.

#include <instep/core/result.hpp>

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace instep::app {

/// Whether the process's own command line has this word. False where the system does not tell.
bool was_launched_with(std::string_view word);

/// Runs the program with one more environment variable and without standard input and output, and waits.
/// Gives how it ended, such as "exit status 0" or "signal 11".
Result<std::string> relaunch(const std::string& variable, const std::filesystem::path& value);

/// The value that `relaunch` gave this process, if it did.
std::optional<std::filesystem::path> relaunch_value(const std::string& variable);

}  // namespace instep::app

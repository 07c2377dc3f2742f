#pragma once

// How commands print and how they fail.

#include "common/arguments.hpp"
#include "common/json.hpp"
#include "common/paths.hpp"

#include <instep/core/result.hpp>
#include <instep/replay/file.hpp>

#include <chrono>
#include <string>
#include <string_view>

namespace instep::app {

inline constexpr int exit_ok = 0;
inline constexpr int exit_states_differ = 1;
inline constexpr int exit_bad_input = 2;
inline constexpr int exit_network = 3;

/// Thrown to end a command. The message is safe to print.
struct CommandError {
    std::string message;
    int status = exit_bad_input;
};

/// The value of a result, or else a CommandError with its message. Do not call it, or anything else that
/// throws, within a braced initialiser: GCC 12 can then destroy a nested member twice.
template <class T>
T value_or_throw(Result<T> result, int status = exit_bad_input) {
    if (!result) {
        throw CommandError{result.error().message, status};
    }
    return std::move(*result);
}

inline void throw_if_failed(const Status& status) {
    if (!status) {
        throw CommandError{status.error().message};
    }
}

/// A user's path, safe to print.
std::string path_text(std::string_view path);

/// Such as "1 tick" and "2 ticks".
std::string counted(std::uint64_t count, std::string_view noun, std::string_view plural = {});

/// Results go to standard output, as text or as JSON, and messages to standard error.
class Console {
public:
    explicit Console(const Arguments& arguments) : program_(arguments.program), json_(arguments.json) {}

    [[nodiscard]] bool json() const { return json_; }

    /// Prints one form or the other, and flushes it. Empty text prints nothing.
    void print(const Json& object, std::string_view text);
    /// Prints a message on standard error.
    void warn(std::string_view message) const;

    /// Why standard output could not be written; empty while it could.
    [[nodiscard]] const std::string& output_error() const { return output_error_; }

private:
    std::string program_;
    bool json_;
    std::string output_error_;
};

/// A line on standard error, if that is a terminal, for a job that turns out to be long.
class ProgressLine {
public:
    explicit ProgressLine(std::string job);
    ProgressLine(const ProgressLine&) = delete;
    ProgressLine& operator=(const ProgressLine&) = delete;
    ~ProgressLine() { clear(); }

    void update(std::uint64_t done, std::uint64_t total, std::uint32_t tick);
    /// The same for the replay module. It must not outlive this line.
    [[nodiscard]] ProgressCallback callback();
    /// Erases the line, before other output.
    void clear();

private:
    std::string job_;
    bool terminal_;
    std::size_t shown_ = 0;
    std::chrono::steady_clock::time_point due_;
};

}  // namespace instep::app

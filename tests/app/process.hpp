#pragma once

// Running the program as a user does, in a scratch folder and with no display.

#include <nlohmann/json.hpp>

#include <sys/types.h>

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace app_test {

using Json = nlohmann::json;
using Words = std::vector<std::string>;

/// Splits at spaces.
Words words(std::string_view line);

bool contains(std::string_view text, std::string_view part);

/// Waits until a condition holds; false if it still does not after a long while.
bool eventually(const std::function<bool()>& condition);

/// A scratch folder.
class Folder {
public:
    Folder();
    Folder(const Folder&) = delete;
    Folder& operator=(const Folder&) = delete;
    ~Folder();

    [[nodiscard]] std::filesystem::path path(const std::string& name = {}) const { return path_ / name; }
    void write(const std::string& name, std::string_view content) const;
    [[nodiscard]] std::string read(const std::string& name) const;

private:
    std::filesystem::path path_;
};

struct Launch {
    std::string program = INSTEP_PROGRAM;
    /// As "NAME=VALUE".
    Words environment;
    /// The largest file that it may write, in bytes.
    std::optional<std::size_t> file_limit;
    /// Whether standard error is a terminal.
    bool terminal = false;
    /// Whether it starts with SIGHUP ignored, as under nohup.
    bool ignore_hangup = false;
};

/// A child process. One that still runs at the end is killed.
class Process {
public:
    Process(const Folder& folder, const Words& arguments, const Launch& launch = {});
    Process(const Folder& folder, std::string_view arguments, const Launch& launch = {})
        : Process(folder, words(arguments), launch) {}
    Process(const Process&) = delete;
    Process& operator=(const Process&) = delete;
    ~Process();

    /// Waits for the end. Gives the exit status, or minus the signal.
    int wait();
    bool running();
    void signal(int number);
    /// Closes the other end of its standard output and standard error.
    void close_streams();

    /// What it has printed so far.
    const std::string& output();
    const std::string& errors();
    std::vector<Json> lines();
    std::vector<Json> events(std::string_view name);
    /// Waits for the first event of that name, for which `accept`, if given, is true.
    Json event(std::string_view name, const std::function<bool(const Json&)>& accept = {});

private:
    void drain();

    pid_t id_ = 0;
    std::optional<int> status_;
    int output_pipe_ = -1;
    int error_pipe_ = -1;
    std::string output_;
    std::string errors_;
};

/// Runs a command with --json, requires that exit status, and gives its last line.
Json result_of(const Folder& folder, const std::string& arguments, int status = 0, const Launch& launch = {});

/// Requires that a command exits with that status and names `cause` on standard error.
void require_refusal(const Folder& folder, const std::string& arguments, const std::string& cause,
                     int status = 2, const Launch& launch = {});

/// Launches one of the games in games/main.cpp.
inline Launch test_game() {
    return {.program = INSTEP_TEST_GAMES};
}

}  // namespace app_test

#include "common/relaunch.hpp"

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <system_error>
#include <vector>

#ifdef _WIN32
#include <windows.h>
#else
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>
#endif
#ifdef __APPLE__
#include <crt_externs.h>
#include <mach-o/dyld.h>
#elif !defined(_WIN32) && !defined(_GNU_SOURCE)
extern char** environ;
#endif

namespace instep::app {

#ifdef _WIN32

bool was_launched_with(std::string_view word) {
    return std::wstring_view(GetCommandLineW()).find(std::wstring(word.begin(), word.end())) !=
           std::wstring_view::npos;
}

Result<std::string> relaunch(const std::string& variable, const std::filesystem::path& value) {
    constexpr DWORD longest_path = 32768;
    std::wstring program(longest_path, L'\0');
    program.resize(GetModuleFileNameW(nullptr, program.data(), longest_path));
    std::wstring line = GetCommandLineW();
    const std::wstring name(variable.begin(), variable.end());
    STARTUPINFOW startup{};
    startup.cb = sizeof(startup);
    startup.dwFlags = STARTF_USESTDHANDLES;
    startup.hStdError = GetStdHandle(STD_ERROR_HANDLE);
    PROCESS_INFORMATION child{};
    const bool started = SetEnvironmentVariableW(name.c_str(), value.c_str()) != 0 &&
                         CreateProcessW(program.c_str(), line.data(), nullptr, nullptr, TRUE, 0, nullptr,
                                        nullptr, &startup, &child) != 0;
    const DWORD error = GetLastError();
    SetEnvironmentVariableW(name.c_str(), nullptr);
    if (!started) {
        return Error{std::system_category().message(static_cast<int>(error))};
    }
    DWORD status = 0;
    WaitForSingleObject(child.hProcess, INFINITE);
    GetExitCodeProcess(child.hProcess, &status);
    CloseHandle(child.hThread);
    CloseHandle(child.hProcess);
    return "exit status " + std::to_string(status);
}

std::optional<std::filesystem::path> relaunch_value(const std::string& variable) {
    const wchar_t* value = _wgetenv(std::wstring(variable.begin(), variable.end()).c_str());
    return value != nullptr ? std::optional<std::filesystem::path>(value) : std::nullopt;
}

#else

namespace {

struct OwnLaunch {
    std::string program;
    std::vector<std::string> words;
    char** environment = nullptr;
};

OwnLaunch own_launch() {
#ifdef __APPLE__
    std::uint32_t size = 0;
    _NSGetExecutablePath(nullptr, &size);
    OwnLaunch launch{
        std::string(size, '\0'), {*_NSGetArgv(), *_NSGetArgv() + *_NSGetArgc()}, *_NSGetEnviron()};
    _NSGetExecutablePath(launch.program.data(), &size);
#else
    // Under Valgrind or an emulator, only the link's text names the program.
    std::error_code error;
    OwnLaunch launch{std::filesystem::read_symlink("/proc/self/exe", error).string(), {}, environ};
    std::ifstream line("/proc/self/cmdline");
    for (std::string word; std::getline(line, word, '\0');) {
        launch.words.push_back(word);
    }
#endif
    return launch;
}

}  // namespace

bool was_launched_with(std::string_view word) {
    const std::vector<std::string> words = own_launch().words;
    return std::find(words.begin(), words.end(), word) != words.end();
}

Result<std::string> relaunch(const std::string& variable, const std::filesystem::path& value) {
    OwnLaunch launch = own_launch();
    std::vector<char*> words(launch.words.size() + 1);
    std::transform(launch.words.begin(), launch.words.end(), words.begin(),
                   [](std::string& word) { return word.data(); });
    std::string setting = variable + '=' + value.string();
    std::vector<char*> environment{setting.data()};
    for (char** entry = launch.environment; entry != nullptr && *entry != nullptr; ++entry) {
        environment.push_back(*entry);
    }
    environment.push_back(nullptr);

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    pid_t child = 0;
    const int error =
        posix_spawn(&child, launch.program.c_str(), &actions, nullptr, words.data(), environment.data());
    posix_spawn_file_actions_destroy(&actions);
    if (error != 0) {
        return Error{std::generic_category().message(error)};
    }
    int status = 0;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
    }
    return WIFSIGNALED(status) ? "signal " + std::to_string(WTERMSIG(status))
                               : "exit status " + std::to_string(WEXITSTATUS(status));
}

std::optional<std::filesystem::path> relaunch_value(const std::string& variable) {
    const char* value = std::getenv(variable.c_str());
    return value != nullptr ? std::optional<std::filesystem::path>(value) : std::nullopt;
}

#endif

}  // namespace instep::app

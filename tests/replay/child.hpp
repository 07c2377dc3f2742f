#pragma once

// Running code that should abort, in a child process. POSIX only.

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <functional>
#include <string>

#include "support/catch.hpp"

namespace instep::test {

/// Requires that the code aborts, and gives what it printed on standard error.
inline std::string abort_message_of(const std::function<void()>& code) {
    std::array<int, 2> ends{};
    REQUIRE(pipe(ends.data()) == 0);
    const pid_t child = fork();
    if (child == 0) {
        const rlimit no_core_dump{};
        setrlimit(RLIMIT_CORE, &no_core_dump);
        static_cast<void>(std::signal(SIGABRT, SIG_DFL));
        dup2(ends[1], STDERR_FILENO);
        code();
        _exit(0);
    }
    close(ends[1]);
    std::string text;
    std::array<char, 256> block{};
    for (ssize_t size = 0; (size = read(ends[0], block.data(), block.size())) > 0;) {
        text.append(block.data(), static_cast<std::size_t>(size));
    }
    close(ends[0]);
    int status = 0;
    REQUIRE(waitpid(child, &status, 0) == child);
    REQUIRE((WIFSIGNALED(status) && WTERMSIG(status) == SIGABRT));
    return text;
}

}  // namespace instep::test

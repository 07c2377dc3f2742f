#include "process.hpp"

#include "support/catch.hpp"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <fstream>
#include <iterator>
#include <sstream>
#include <system_error>
#include <thread>
#include <utility>

namespace app_test {
namespace {

/// The end to read from, and the end to write to.
std::array<int, 2> open_channel(bool terminal) {
    std::array<int, 2> ends{-1, -1};
    if (terminal) {
        ends[0] = posix_openpt(O_RDWR | O_NOCTTY);
        REQUIRE((ends[0] >= 0 && grantpt(ends[0]) == 0 && unlockpt(ends[0]) == 0));
        ends[1] = open(ptsname(ends[0]), O_WRONLY | O_NOCTTY);
    } else {
        REQUIRE(pipe(ends.data()) == 0);
    }
    fcntl(ends[0], F_SETFL, O_NONBLOCK);
    for (const int end : ends) {
        fcntl(end, F_SETFD, FD_CLOEXEC);
    }
    return ends;
}

void read_available(int source, std::string& text) {
    std::array<char, 16384> block{};
    for (ssize_t size = 0; (size = read(source, block.data(), block.size())) > 0;) {
        text.append(block.data(), static_cast<std::size_t>(size));
    }
}

std::vector<char*> pointers_to(Words& list) {
    std::vector<char*> pointers(list.size() + 1);
    std::transform(list.begin(), list.end(), pointers.begin(), [](std::string& word) { return word.data(); });
    return pointers;
}

}  // namespace

Words words(std::string_view line) {
    std::istringstream stream{std::string(line)};
    return {std::istream_iterator<std::string>(stream), {}};
}

bool contains(std::string_view text, std::string_view part) {
    return text.find(part) != std::string_view::npos;
}

bool eventually(const std::function<bool()>& condition) {
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(90);
    while (!condition()) {
        if (std::chrono::steady_clock::now() > deadline) {
            return false;
        }
        std::this_thread::sleep_for(std::chrono::milliseconds(3));
    }
    return true;
}

Folder::Folder() {
    std::string pattern = std::filesystem::temp_directory_path() / "instep-test-XXXXXX";
    REQUIRE(mkdtemp(pattern.data()) != nullptr);
    path_ = pattern;
}

Folder::~Folder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
}

void Folder::write(const std::string& name, std::string_view content) const {
    std::ofstream(path(name), std::ios::binary) << content;
}

std::string Folder::read(const std::string& name) const {
    std::ostringstream content;
    content << std::ifstream(path(name), std::ios::binary).rdbuf();
    return content.str();
}

Process::Process(const Folder& folder, const Words& arguments, const Launch& launch) {
    Words command{launch.program};
    command.insert(command.end(), arguments.begin(), arguments.end());
    // Little is inherited, so that the user's display and password play no part.
    Words environment = launch.environment;
    for (const char* name : {"PATH", "HOME", "LD_LIBRARY_PATH", "ASAN_OPTIONS", "UBSAN_OPTIONS"}) {
        if (const char* value = std::getenv(name)) {
            environment.push_back(std::string(name) + "=" + value);
        }
    }
    environment.emplace_back("LSAN_OPTIONS=print_suppressions=0:suppressions='" INSTEP_SOURCE
                             "/tests/app/leaks.supp'");
    const std::vector<char*> argv = pointers_to(command);
    const std::vector<char*> envp = pointers_to(environment);
    const std::string directory = folder.path();
    const rlimit limit{launch.file_limit.value_or(0), launch.file_limit.value_or(0)};
    const std::array<int, 2> out = open_channel(false);
    const std::array<int, 2> err = open_channel(launch.terminal);

    id_ = fork();
    if (id_ == 0) {
        static_cast<void>(std::signal(SIGHUP, launch.ignore_hangup ? SIG_IGN : SIG_DFL));
        static_cast<void>(std::signal(SIGPIPE, SIG_DFL));
        if (dup2(out[1], STDOUT_FILENO) >= 0 && dup2(err[1], STDERR_FILENO) >= 0 &&
            chdir(directory.c_str()) == 0 && (!launch.file_limit || setrlimit(RLIMIT_FSIZE, &limit) == 0)) {
            execve(argv[0], argv.data(), envp.data());
        }
        _exit(127);
    }
    close(out[1]);
    close(err[1]);
    output_pipe_ = out[0];
    error_pipe_ = err[0];
    REQUIRE(id_ > 0);
}

Process::~Process() {
    if (running()) {
        kill(id_, SIGKILL);
        waitpid(id_, nullptr, 0);
    }
    close_streams();
}

void Process::close_streams() {
    for (int* end : {&output_pipe_, &error_pipe_}) {
        if (*end >= 0) {
            close(std::exchange(*end, -1));
        }
    }
}

void Process::drain() {
    read_available(output_pipe_, output_);
    read_available(error_pipe_, errors_);
}

bool Process::running() {
    if (int raw = 0; !status_ && waitpid(id_, &raw, WNOHANG) == id_) {
        status_ = WIFEXITED(raw) ? WEXITSTATUS(raw) : -WTERMSIG(raw);
    }
    drain();
    return !status_;
}

int Process::wait() {
    if (!eventually([&] { return !running(); })) {
        FAIL("the process still runs; it printed:\n" << output_ << errors_);
    }
    UNSCOPED_INFO("standard error: " << errors_);
    return *status_;
}

void Process::signal(int number) {
    if (running()) {
        kill(id_, number);
    }
}

const std::string& Process::output() {
    drain();
    return output_;
}

const std::string& Process::errors() {
    drain();
    return errors_;
}

std::vector<Json> Process::lines() {
    std::vector<Json> result;
    const std::string& text = output();
    for (std::size_t start = 0, end = 0; (end = text.find('\n', start)) != std::string::npos;
         start = end + 1) {
        result.push_back(Json::parse(text.substr(start, end - start)));
    }
    return result;
}

std::vector<Json> Process::events(std::string_view name) {
    std::vector<Json> result = lines();
    std::erase_if(result, [&](const Json& line) { return line.at("event").get<std::string>() != name; });
    return result;
}

Json Process::event(std::string_view name, const std::function<bool(const Json&)>& accept) {
    Json found;
    eventually([&] {
        const bool more_may_come = running();
        for (const Json& each : events(name)) {
            if (!accept || accept(each)) {
                found = each;
                return true;
            }
        }
        return !more_may_come;
    });
    if (found.is_null()) {
        FAIL("no such " << name << " event came; the process printed:\n" << output_ << errors_);
    }
    return found;
}

Json result_of(const Folder& folder, const std::string& arguments, int status, const Launch& launch) {
    INFO(arguments);
    Process process(folder, arguments + " --json", launch);
    REQUIRE(process.wait() == status);
    const std::vector<Json> lines = process.lines();
    REQUIRE(!lines.empty());
    return lines.back();
}

void require_refusal(const Folder& folder, const std::string& arguments, const std::string& cause, int status,
                     const Launch& launch) {
    Process process(folder, arguments, launch);
    const int got = process.wait();
    INFO(arguments << " should name " << cause << ", and printed: " << process.errors());
    REQUIRE(got == status);
    REQUIRE(contains(process.errors(), cause));
}

}  // namespace app_test

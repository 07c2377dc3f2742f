#include "common/console.hpp"

#include <instep/replay/text.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <system_error>

#ifdef _WIN32
#include <io.h>
#include "windows/utf8.hpp"
#else
#include <unistd.h>
#endif

namespace instep::app {
namespace {

constexpr std::chrono::milliseconds progress_interval{250};

bool put_text(std::FILE* stream, std::string_view text) {
#ifdef _WIN32
    if (windows::write_to_console(stream, text)) {
        return true;
    }
#endif
    return std::fwrite(text.data(), 1, text.size(), stream) == text.size() && std::fflush(stream) == 0;
}

std::string as_line(std::string_view text) {
    return text.ends_with('\n') ? std::string(text) : std::string(text) + '\n';
}

}  // namespace

std::string path_text(std::string_view path) {
#ifdef _WIN32
    // A backslash would be printed twice, and Windows takes either.
    std::string generic(path);
    std::replace(generic.begin(), generic.end(), '\\', '/');
    path = generic;
#endif
    return printable(path, 1000);
}

std::string counted(std::uint64_t count, std::string_view noun, std::string_view plural) {
    if (count != 1 && !plural.empty()) {
        return fmt::format("{} {}", count, plural);
    }
    return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

void Console::print(const Json& object, std::string_view text) {
    if ((json_ || !text.empty()) && !put_text(stdout, json_ ? as_line(object.text()) : as_line(text))) {
        output_error_ = std::generic_category().message(errno);
    }
}

void Console::warn(std::string_view message) const {
    put_text(stderr, program_ + ": " + as_line(message));
}

ProgressLine::ProgressLine(std::string job)
    : job_(std::move(job)),
      terminal_(isatty(fileno(stderr)) != 0),
      due_(std::chrono::steady_clock::now() + progress_interval) {}

void ProgressLine::update(std::uint64_t done, std::uint64_t total, std::uint32_t tick) {
    if (!terminal_ || std::chrono::steady_clock::now() < due_) {
        return;
    }
    due_ = std::chrono::steady_clock::now() + progress_interval;
    const std::string line = fmt::format("{}: {}%, tick {}", job_, total == 0 ? 0 : done * 100 / total, tick);
    put_text(stderr, fmt::format("\r{:{}}", line, std::max<std::size_t>(shown_, 1)));
    shown_ = std::max(shown_, line.size());
}

ProgressCallback ProgressLine::callback() {
    return [this](const Progress& progress) {
        update(progress.bytes_done, progress.bytes_total, progress.tick);
        return true;
    };
}

void ProgressLine::clear() {
    if (shown_ != 0) {
        put_text(stderr, '\r' + std::string(std::exchange(shown_, 0), ' ') + '\r');
    }
}

}  // namespace instep::app

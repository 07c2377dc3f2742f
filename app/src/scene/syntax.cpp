// From text to TOML tables.

#include "scene/table.hpp"

#include <instep/app/scene.hpp>
#include <instep/replay/text.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace instep::app {
namespace {

[[noreturn]] void fail_at(std::string_view text, std::size_t position, std::string message) {
    const auto breaks = std::count(text.begin(), text.begin() + static_cast<std::ptrdiff_t>(position), '\n');
    throw SceneError{static_cast<std::size_t>(breaks) + 1, std::move(message)};
}

/// The position after the string that opens at `start`.
std::size_t skip_string(std::string_view text, std::size_t start) {
    const char quote = text[start];
    const bool multiline = text.substr(start, 3) == std::string(3, quote);
    const std::string closing(multiline ? 3 : 1, quote);
    std::size_t at = start + closing.size();
    while (at < text.size() && !text.substr(at).starts_with(closing) && (multiline || text[at] != '\n')) {
        at += quote == '"' && text[at] == '\\' ? 2 : 1;
    }
    at += closing.size();
    // A multi-line string may end in quotes of its own.
    while (multiline && at < text.size() && text[at] == quote) {
        ++at;
    }
    return at;
}

/// toml++ sets no limit on the parts of a dotted key, and frees the tables that they make by recursion.
void check_nesting(std::string_view text) {
    int depth = 0;
    int dots = 0;
    for (std::size_t at = 0; at < text.size();) {
        const char letter = text[at];
        if (letter == '"' || letter == '\'') {
            at = skip_string(text, at);
            continue;
        }
        if (letter == '#') {
            at = text.find('\n', at);
            continue;
        }
        if (letter == '[' || letter == '{') {
            ++depth;
        } else if (letter == ']' || letter == '}') {
            depth = std::max(depth - 1, 0);
        } else if (letter == '.') {
            ++dots;
        } else if (letter == ',' || letter == '=' || letter == '\n') {
            dots = 0;
        }
        if (depth > max_scene_nesting || dots >= max_scene_nesting) {
            fail_at(text, at, fmt::format("brackets or dotted keys nest deeper than {}", max_scene_nesting));
        }
        ++at;
    }
}

std::string_view line_of(std::string_view text, std::size_t number) {
    for (; number > 1 && !text.empty(); --number) {
        text.remove_prefix(std::min(text.find('\n'), text.size() - 1) + 1);
    }
    text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
    return text.substr(0, text.find_first_of("\r\n"));
}

}  // namespace

toml::table parse_toml(std::string_view text) {
    if (text.size() > max_scene_bytes) {
        throw SceneError{0, fmt::format("a scene may have at most {} MiB", max_scene_bytes >> 20)};
    }
    if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff")) {
        throw SceneError{0, "the file is in UTF-16; save it as UTF-8"};
    }
    if (const std::size_t zero = text.find('\0'); zero != std::string_view::npos) {
        fail_at(text, zero, "the file has a zero byte; a scene is text in UTF-8");
    }
    check_nesting(text);
    try {
        return toml::parse(text);
    } catch (const toml::parse_error& error) {
        const std::size_t line = error.source().begin.line;
        const std::string_view shown = line_of(text, line);
        throw SceneError{
            line, printable(shown, 100) + (shown.empty() ? "" : ": ") + printable(error.description())};
    }
}

}  // namespace instep::app

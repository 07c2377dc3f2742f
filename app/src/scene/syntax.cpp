#include "scene/syntax.hpp"

#include <instep/app/scene.hpp>
#include <instep/replay/text.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace instep::app {
namespace {

std::string_view line_of(std::string_view text, std::size_t number) {
    for (; number > 1 && !text.empty(); --number) {
        text.remove_prefix(std::min(text.find('\n'), text.size() - 1) + 1);
    }
    text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
    return text.substr(0, text.find_first_of("\r\n"));
}

}  // namespace

std::size_t line_at(std::string_view text, std::size_t position) {
    const std::string_view before = text.substr(0, position);
    return static_cast<std::size_t>(std::count(before.begin(), before.end(), '\n')) + 1;
}

void fail_on_line(std::string_view text, std::size_t line, std::string_view reason) {
    const std::string_view shown = line_of(text, line);
    throw SceneError{line, fmt::format("{}{}{}", printable(shown, 100), shown.empty() ? "" : ": ", reason)};
}

toml::table parse_toml(std::string_view text) {
    if (text.size() > max_scene_bytes) {
        throw SceneError{0, fmt::format("a scene may have at most {} MiB", max_scene_bytes >> 20)};
    }
    if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff")) {
        throw SceneError{0, "the file is in UTF-16; save it as UTF-8"};
    }
    if (const std::size_t zero = text.find('\0'); zero != std::string_view::npos) {
        throw SceneError{line_at(text, zero), "the file has a zero byte; a scene is text in UTF-8"};
    }
    precheck_toml(text);
    try {
        return toml::parse(text);
    } catch (const toml::parse_error& error) {
        fail_on_line(text, error.source().begin.line, printable(error.description()));
    }
}

}  // namespace instep::app

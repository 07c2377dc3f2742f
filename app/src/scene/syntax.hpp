#pragma once

// From text to TOML tables.

#include <toml++/toml.h>

#include <cstddef>
#include <string>
#include <string_view>

namespace instep::app {

/// Thrown for the first error in a scene, and caught by `parse_scene`.
struct SceneError {
    /// From 1; 0 if the error has no place.
    std::size_t line = 0;
    std::string message;
};

/// The number of the line in which a byte of the text lies.
std::size_t line_at(std::string_view text, std::size_t position);

/// Throws an error that quotes a line of the text.
[[noreturn]] void fail_on_line(std::string_view text, std::size_t line, std::string_view reason);

/// Throws for text that toml++ must not be given.
void precheck_toml(std::string_view text);

/// Parses TOML, within the limits of scene.hpp.
toml::table parse_toml(std::string_view text);

}  // namespace instep::app

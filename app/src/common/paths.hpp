#pragma once

// The program keeps paths as UTF-8. On Windows, std::filesystem::path would read a std::string in a code
// page, so every path goes through these.

#include <filesystem>
#include <string>
#include <string_view>

namespace instep::app {

inline std::filesystem::path to_path(std::string_view text) {
#ifdef _WIN32
    return std::u8string(text.begin(), text.end());
#else
    return text;
#endif
}

inline std::string from_path(const std::filesystem::path& path) {
#ifdef _WIN32
    const std::u8string text = path.generic_u8string();
    return {text.begin(), text.end()};
#else
    return path.native();
#endif
}

}  // namespace instep::app

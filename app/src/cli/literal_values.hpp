#pragma once

// CLI11 finds syntax of its own in values: "[a,b]" is a list, "{}" an empty one, "%%" a separator and "++"
// the end of a command, and "--flag=" takes the next word as its value. File names and passwords must stay as
// they were typed, so CLI11 is given each value behind a marker, which the option's callback takes off again.

#include <CLI/App.hpp>

#include <string>
#include <string_view>
#include <vector>

namespace instep::app {

inline constexpr char value_marker = '\x1f';

/// A value as it was typed.
inline std::string unmarked(std::string_view value) {
    return std::string(value.substr(value.starts_with(value_marker) ? 1 : 0));
}

/// The words after the program's name, with a marker before every value of a flag or of a command.
inline std::vector<std::string> mark_values(const CLI::App& program, int argc, const char* const* argv) {
    std::vector<std::string> words;
    const CLI::App* command = &program;
    bool flags_ended = false;
    for (int i = 1; i < argc; ++i) {
        const std::string word = argv[i];
        if (word == "--" && !flags_ended && command != &program) {
            flags_ended = true;
        } else if (word.starts_with('-') && !flags_ended) {
            const std::size_t equals = word.starts_with("--") ? word.find('=') : std::string::npos;
            const CLI::Option* flag = command->get_option_no_throw(word.substr(0, equals));
            const bool has_value = flag != nullptr && flag->get_items_expected_max() > 0 &&
                                   (equals != std::string::npos || i + 1 < argc);
            words.push_back(has_value ? word.substr(0, equals) : word);
            if (has_value) {
                words.push_back(value_marker +
                                (equals != std::string::npos ? word.substr(equals + 1) : argv[++i]));
            }
        } else if (command == &program) {
            const auto named =
                program.get_subcommands([&](const CLI::App* app) { return app->check_name(word); });
            command = named.empty() ? command : named.front();
            words.push_back(word);
        } else {
            words.push_back(value_marker + word);
        }
    }
    return words;
}

}  // namespace instep::app

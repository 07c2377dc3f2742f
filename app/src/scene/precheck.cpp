// Refuses the text that toml++ cannot be given. Its parser (3.3 and 3.4) takes some things about its input
// for granted, and on other input fails an assertion or, with assertions off, has undefined behaviour. It
// also sets no limit on the parts of a dotted key, and frees the tables that they make by recursion.

#include "scene/syntax.hpp"

#include <instep/app/scene.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <string>

namespace instep::app {
namespace {

constexpr std::string_view blanks = " \t";
constexpr std::string_view whitespace = " \t\r\n";

bool is_ascii(char letter) {
    return static_cast<unsigned char>(letter) < 0x80;
}

bool is_digit(char letter) {
    return letter >= '0' && letter <= '9';
}

bool is_bare_key_letter(char letter) {
    return is_digit(letter) || (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') ||
           letter == '_' || letter == '-';
}

/// One pass over the text, which knows of strings, comments and brackets and leaves all else to toml++.
class Prechecker {
public:
    explicit Prechecker(std::string_view text) : text_(text) {}

    void run() {
        at_ = text_.starts_with("\xef\xbb\xbf") ? 3 : 0;
        while (at_ < text_.size()) {
            const char letter = text_[at_];
            if (letter == '"' || letter == '\'') {
                skip_string(letter);
            } else if (letter == '#') {
                at_ = text_.find('\n', at_);
            } else {
                check_letter(letter);
                ++at_;
            }
        }
    }

private:
    [[noreturn]] void fail(std::string_view reason) const {
        fail_on_line(text_, line_at(text_, at_), reason);
    }

    /// The letter at a position; 0 beyond the end.
    [[nodiscard]] char peek(std::size_t position) const {
        return position < text_.size() ? text_[position] : '\0';
    }

    void skip_string(char quote) {
        const bool multiline = text_.substr(at_, 3) == std::string(3, quote);
        const std::string closing(multiline ? 3 : 1, quote);
        at_ += closing.size();
        while (at_ < text_.size() && !text_.substr(at_).starts_with(closing) &&
               (multiline || text_[at_] != '\n')) {
            const bool escape = quote == '"' && text_[at_] == '\\';
            if (escape && multiline && !is_ascii(peek(text_.find_first_not_of(whitespace, at_ + 1)))) {
                fail("the first character after a backslash must be ASCII; write it as \\uXXXX");
            }
            at_ += escape ? 2 : 1;
        }
        at_ += closing.size();
        // A multi-line string may end in quotes of its own.
        while (multiline && peek(at_) == quote) {
            ++at_;
        }
    }

    void check_letter(char letter) {
        if (!is_ascii(letter)) {
            fail(
                "only ASCII may stand outside quotes and comments; look for a curly quote, a long dash or a "
                "no-break space");
        } else if (letter == '[' || letter == '{') {
            if (letter == '[' && open_.empty() && !in_value_) {
                check_heading();
            }
            open_ += letter;
        } else if (letter == ']' || letter == '}') {
            if (letter == '}' && open_.ends_with('[')) {
                fail("expected a closing ']' before this '}'");
            }
            open_.resize(open_.empty() ? 0 : open_.size() - 1);
        } else if (letter == '.') {
            ++dots_;
        } else if (letter == ',' || letter == '=' || letter == '\n') {
            dots_ = 0;
            in_value_ = letter != '\n' || !open_.empty();
        } else if ((is_digit(letter) || letter == '+' || letter == '-') &&
                   (at_ == 0 || !is_bare_key_letter(text_[at_ - 1]))) {
            check_number();
        }
        if (std::ssize(open_) > max_scene_nesting || dots_ >= max_scene_nesting) {
            throw SceneError{line_at(text_, at_),
                             fmt::format("brackets or dotted keys nest deeper than {}", max_scene_nesting)};
        }
    }

    void check_heading() const {
        const std::size_t inside = at_ + (peek(at_ + 1) == '[' ? 2 : 1);
        const char first = peek(text_.find_first_not_of(blanks, inside));
        if (!is_bare_key_letter(first) && first != '"' && first != '\'') {
            fail("a heading is a name in one or two brackets, such as [world] or [[body]]");
        }
    }

    /// To find a number's type, toml++ reads ahead to the end of its word, through any quotes. If the word
    /// looks like a date, it then counts on a well-formed time.
    void check_number() const {
        constexpr std::size_t longest_word = 128;
        std::string_view word = text_.substr(at_, longest_word);
        word = word.substr(0, word.find_first_of(" \t\r\n,]}#"));
        if (word.find_first_of("'\"") != std::string_view::npos) {
            fail("a quote follows a number");
        }
        if (std::count(word.begin() + 1, word.end(), '-') >= 2) {
            fail("a scene has no dates");
        }
    }

    std::string_view text_;
    std::size_t at_ = 0;
    /// The brackets that are open, the innermost last.
    std::string open_;
    /// Dots since the last comma, equals sign or line break.
    int dots_ = 0;
    /// Whether a bracket here opens a list, and not a heading.
    bool in_value_ = false;
};

}  // namespace

void precheck_toml(std::string_view text) {
    Prechecker(text).run();
}

}  // namespace instep::app

#include "relay/room_code.hpp"

#include <sodium.h>

#include <instep/replay/text.hpp>

namespace instep::net::relay {
namespace {

// Without 0 O Q, 1 I L, 2 Z, 5 S, 8 B, U V, and the G that resembles 6.
constexpr std::string_view code_alphabet = "34679ACDEFHJKMNPRTWXY";
constexpr std::size_t code_length = 9;
constexpr std::size_t code_group = 3;

constexpr Code code_count = [] {
    Code count = 1;
    for (std::size_t i = 0; i < code_length; ++i) {
        count *= code_alphabet.size();
    }
    return count;
}();

// The length of the space or dash that the text starts with, or 0. Chat programs and editors put in those of
// Unicode: the no-break space, U+2000 to U+2015, the minus sign, the wide space and the byte order mark.
std::size_t separator_length(std::string_view text) {
    if (std::string_view("- \t\r\n").find(text.front()) != std::string_view::npos) {
        return 1;
    }
    for (const std::string_view other : {"\xC2\xA0", "\xE2\x88\x92", "\xE3\x80\x80", "\xEF\xBB\xBF"}) {
        if (text.starts_with(other)) {
            return other.size();
        }
    }
    const std::string_view three = text.substr(0, 3);
    return three.size() == 3 && three >= "\xE2\x80\x80" && three <= "\xE2\x80\x95" ? 3 : 0;
}

}  // namespace

Code code_of(const Token& secret) {
    Token hash{};
    crypto_generichash(hash.data(), hash.size(), secret.data(), secret.size(), nullptr, 0);
    return Reader(hash).word<std::uint64_t>() % code_count;
}

std::string code_text(Code code) {
    std::string text;
    for (std::size_t i = 0; i < code_length; ++i, code /= code_alphabet.size()) {
        if (i != 0 && i % code_group == 0) {
            text.insert(text.begin(), '-');
        }
        text.insert(text.begin(), code_alphabet[code % code_alphabet.size()]);
    }
    return text;
}

Result<Code> read_code(std::string_view text) {
    Code code = 0;
    std::size_t length = 0;
    for (std::string_view rest = text; !rest.empty();) {
        if (const std::size_t skipped = separator_length(rest)) {
            rest.remove_prefix(skipped);
            continue;
        }
        const char typed = rest.front();
        const std::size_t digit =
            code_alphabet.find(typed >= 'a' && typed <= 'z' ? static_cast<char>(typed - 'a' + 'A') : typed);
        if (digit == std::string_view::npos) {
            return Error{in_quotes(text) + " is no room code: a code has only the characters " +
                         std::string(code_alphabet)};
        }
        code = code * code_alphabet.size() + digit;
        ++length;
        rest.remove_prefix(1);
    }
    if (length != code_length) {
        return Error{in_quotes(text) + " is no room code: it has " + std::to_string(length) +
                     " characters, and a code has " + std::to_string(code_length)};
    }
    return code;
}

}  // namespace instep::net::relay

#include <instep/replay/text.hpp>

#include <cstdint>

namespace instep {
namespace {

/// The length of the printable UTF-8 character at the start of the text, or 0 if there is none.
std::size_t printable_length(std::string_view text) {
    const auto lead = static_cast<std::uint8_t>(text.front());
    if (lead < 0x80) {
        return lead >= 0x20 && lead != 0x7F ? 1 : 0;
    }
    const std::size_t length = 2U + (lead >= 0xE0 ? 1U : 0U) + (lead >= 0xF0 ? 1U : 0U);
    if (lead < 0xC2 || lead > 0xF4 || text.size() < length) {
        return 0;
    }
    std::uint32_t point = lead & (0x7FU >> length);
    for (const char character : text.substr(1, length - 1)) {
        const auto byte = static_cast<std::uint8_t>(character);
        if ((byte & 0xC0) != 0x80) {
            return 0;
        }
        point = point << 6 | (byte & 0x3FU);
    }
    const bool overlong = (length == 3 && point < 0x800) || (length == 4 && point < 0x10000);
    const bool invalid = overlong || (point >= 0xD800 && point <= 0xDFFF) || point > 0x10FFFF;
    // The C1 controls, and the marks that break lines or reorder the text around them.
    const bool control =
        point < 0xA0 || (point >= 0x2028 && point <= 0x202E) || (point >= 0x2066 && point <= 0x2069);
    return invalid || control ? 0 : length;
}

std::string escaped(std::string_view text, std::size_t limit, bool escape_quotes) {
    constexpr std::string_view digits = "0123456789abcdef";
    std::string result;
    std::size_t at = 0;
    while (at < text.size() && at < limit) {
        const std::size_t length = printable_length(text.substr(at));
        if (length == 0) {
            const auto byte = static_cast<std::uint8_t>(text[at++]);
            result += {'\\', 'x', digits[byte >> 4U], digits[byte & 0xFU]};
            continue;
        }
        if (text[at] == '\\' || (escape_quotes && text[at] == '"')) {
            result += '\\';
        }
        result += text.substr(at, length);
        at += length;
    }
    return at < text.size() ? result + "..." : result;
}

}  // namespace

std::string printable(std::string_view text, std::size_t limit) {
    return escaped(text, limit, false);
}

std::string in_quotes(std::string_view text, std::size_t limit) {
    std::string result(1, '"');
    result += escaped(text, limit, true);
    result += '"';
    return result;
}

}  // namespace instep

#include <instep/core/fixed.hpp>

namespace instep {
namespace {

// Writes digits of size / 2^bits until the text is within `slack` / 2^(bits + 1) of it.
std::string write_decimal(std::int64_t raw, int bits, std::uint64_t slack) {
    const std::uint64_t size = detail::magnitude(raw);
    const std::uint64_t one = std::uint64_t{2} << bits;
    std::string text = raw < 0 ? "-" : "";
    text += std::to_string(size >> bits);
    std::uint64_t rest = (size * 2) % one;
    if (rest != 0) {
        text += '.';
    }
    while (rest != 0) {
        std::uint64_t digit = rest * 10 / one;
        rest = rest * 10 % one;
        slack *= 10;
        // Rounding up never carries: had a 9 been near enough to 10, the digit before would have ended it.
        if (rest < slack || one - rest < slack) {
            digit += 2 * rest > one ? 1 : 0;
            rest = 0;
        }
        text += static_cast<char>('0' + digit);
    }
    return text;
}

// The start of the text, with anything that could upset a terminal replaced.
std::string quote_number(std::string_view text) {
    constexpr std::size_t shown = 40;
    std::string quoted = "\"";
    for (const char c : text.substr(0, shown)) {
        quoted += c >= ' ' && c <= '~' ? c : '?';
    }
    return quoted + (text.size() > shown ? "...\"" : "\"");
}

}  // namespace

template <class Raw>
Result<FixedPoint<Raw>> FixedPoint<Raw>::parse(std::string_view text) {
    const detail::Decimal number = detail::read_decimal(text, fraction_bits);
    if (!number.valid) {
        return Error{quote_number(text) + " is not a decimal number"};
    }
    if (number.size > detail::magnitude(number.negative ? min().raw_ : max().raw_)) {
        return Error{quote_number(text) + " is outside the range " + to_string(min()) + " to " +
                     to_string(max())};
    }
    return nearest(detail::with_sign(number.size, number.negative));
}

template Result<Fixed> FixedPoint<std::int32_t>::parse(std::string_view text);
template Result<Wide> FixedPoint<std::int64_t>::parse(std::string_view text);

std::string to_string(Fixed x) {
    return write_decimal(x.raw(), Fixed::fraction_bits, 1);
}

std::string to_string(Wide x) {
    return write_decimal(x.raw(), Wide::fraction_bits, 1);
}

std::string to_exact_string(Wide x) {
    return write_decimal(x.raw(), Wide::fraction_bits, 0);
}

}  // namespace instep

#pragma once
#include <instep/core/detail/push_macros.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

// Exact reading of decimal text, for literals at compile time and for parsing at run time.
namespace instep::detail {

/// A decimal number as a count of 2^-bits, rounded half away from zero.
struct Decimal {
    bool valid = false;
    bool negative = false;
    std::uint64_t size = 0;  ///< All ones if it does not fit.
};

/// Removes a leading sign, and says whether it was a minus.
constexpr bool take_sign(std::string_view& text) {
    const bool negative = text.starts_with('-');
    if (negative || text.starts_with('+')) {
        text.remove_prefix(1);
    }
    return negative;
}

constexpr bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

/// Removes and returns a leading run of digits, which may have ' between them.
constexpr std::string_view take_digits(std::string_view& text) {
    std::size_t end = 0;
    while (end < text.size() && is_digit(text[end])) {
        ++end;
        if (end + 1 < text.size() && text[end] == '\'' && is_digit(text[end + 1])) {
            ++end;
        }
    }
    const std::string_view digits = text.substr(0, end);
    text.remove_prefix(end);
    return digits;
}

/// Sums digits from the least significant up, so that any number of them is rounded only once.
class DigitSum {
public:
    /// `place` is the power of ten of the first digit to be added.
    constexpr DigitSum(std::int64_t place, int bits) : place_(place), bits_(bits) {}

    constexpr void add(std::string_view digits) {
        for (std::size_t i = digits.size(); i-- > 0;) {
            if (is_digit(digits[i])) {
                add_digit(static_cast<std::uint64_t>(digits[i] - '0'));
            }
        }
    }

    constexpr std::uint64_t finish() {
        while (place_ < 0 && halves_ != 0) {
            add_digit(0);
        }
        return whole_ > whole_limit ? ~std::uint64_t{0} : (whole_ << bits_) + (halves_ + 1) / 2;
    }

private:
    static constexpr std::uint64_t whole_limit = std::uint64_t{1} << 31;

    constexpr void add_digit(std::uint64_t digit) {
        if (place_ < 0) {
            halves_ = (halves_ + (digit << (bits_ + 1))) / 10;
        } else if (whole_ <= whole_limit) {
            for (std::int64_t i = 0; i < place_ && digit != 0 && digit <= whole_limit; ++i) {
                digit *= 10;
            }
            whole_ += digit;
        }
        ++place_;
    }

    std::int64_t place_;
    int bits_;
    std::uint64_t whole_ = 0;
    std::uint64_t halves_ = 0;  // The fraction, in units of 2^-(bits + 1), rounded down.
};

/// Reads [sign] digits [. digits] [e [sign] digits], with at most 32 fraction bits.
constexpr Decimal read_decimal(std::string_view text, int bits) {
    const bool negative = take_sign(text);
    const std::string_view whole = take_digits(text);
    std::string_view fraction;
    if (text.starts_with('.')) {
        text.remove_prefix(1);
        fraction = take_digits(text);
    }
    std::int64_t place = 0;
    if (text.starts_with('e') || text.starts_with('E')) {
        text.remove_prefix(1);
        const bool below_one = take_sign(text);
        const std::string_view exponent = take_digits(text);
        if (exponent.empty()) {
            return {};
        }
        for (const char c : exponent) {
            place = is_digit(c) && place < (std::int64_t{1} << 48) ? place * 10 + (c - '0') : place;
        }
        place = below_one ? -place : place;
    }
    if (!text.empty() || (whole.empty() && fraction.empty())) {
        return {};
    }
    for (const char c : fraction) {
        place -= is_digit(c) ? 1 : 0;
    }
    DigitSum sum(place, bits);
    sum.add(fraction);
    sum.add(whole);
    return {.valid = true, .negative = negative, .size = sum.finish()};
}

/// Never defined: calling it at compile time puts its name in the compiler's message.
void literal_must_be_a_decimal_within_the_range_of_its_type();

template <std::size_t Size>
constexpr std::int64_t read_literal(const std::array<char, Size>& text, int bits) {
    const Decimal number = read_decimal({text.data(), Size}, bits);
    if (!number.valid || (number.size >> (2 * bits - 1)) != 0) {
        literal_must_be_a_decimal_within_the_range_of_its_type();
    }
    return static_cast<std::int64_t>(number.size);
}

/// The raw value of a literal. A constant, since Clang 14 refuses a consteval call in a default argument.
template <int Bits, char... Text>
inline constexpr std::int64_t literal = read_literal(std::array<char, sizeof...(Text)>{Text...}, Bits);

}  // namespace instep::detail

#include <instep/core/detail/pop_macros.hpp>

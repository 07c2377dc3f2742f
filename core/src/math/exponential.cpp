#include <instep/core/fixed.hpp>

#include <bit>

namespace instep {
namespace {

// Logarithms are worked out in Q7.56.
constexpr int log_bits = 56;
constexpr std::int64_t log_one = std::int64_t{1} << log_bits;

// ln m = 2 atanh((m - 1) / (m + 1)), for m in [1, 2].
constexpr std::int64_t log_series(std::int64_t m) {
    std::int64_t term = detail::mul_div(m - log_one, log_one, m + log_one);
    const std::int64_t square = detail::mul_shift(term, term, log_bits);
    std::int64_t sum = 0;
    for (std::int64_t power = 1; term != 0; power += 2) {
        sum += detail::round_div(2 * term, power);
        term = detail::mul_shift(term, square, log_bits);
    }
    return sum;
}

constexpr std::int64_t log_two = log_series(2 * log_one);

// The logarithm of a positive raw Fixed.
std::int64_t log_of_raw(std::uint64_t raw) {
    const int top = 63 - std::countl_zero(raw);
    return (top - Fixed::fraction_bits) * log_two +
           log_series(static_cast<std::int64_t>(raw << (log_bits - top)));
}

// ±e^x = ±2^k e^r, with |r| at most ln 2 / 2.
Fixed signed_exp(std::int64_t x, bool negative) {
    // Beyond ±16 the result is saturated or zero.
    constexpr std::int64_t reach = 16 * log_one;
    if (x > reach) {
        return negative ? Fixed::min() : Fixed::max();
    }
    if (x < -reach) {
        return {};
    }
    const std::int64_t k = detail::round_div(x, log_two);
    const std::int64_t r = x - k * log_two;
    std::int64_t term = negative ? -log_one : log_one;
    std::int64_t sum = 0;
    for (std::int64_t power = 1; term != 0; ++power) {
        sum += term;
        term = detail::mul_shift(term, r, log_bits) / power;
    }
    const int shift = log_bits - Fixed::fraction_bits - static_cast<int>(k);
    return Fixed::from_raw(detail::saturate32(detail::round_shift(sum, shift)));
}

}  // namespace

Fixed exp(Fixed x) {
    return signed_exp(detail::mul_shift(x.raw(), log_one, Fixed::fraction_bits), false);
}

Fixed log(Fixed x) {
    if (x <= 0) {
        return Fixed::min();
    }
    const std::int64_t raw =
        detail::round_shift(log_of_raw(detail::magnitude(x.raw())), log_bits - Fixed::fraction_bits);
    return Fixed::from_raw(static_cast<std::int32_t>(raw));
}

Fixed pow(Fixed base, Fixed exponent) {
    if (exponent == 0) {
        return 1;
    }
    if (base == 0) {
        return exponent > 0 ? Fixed{} : Fixed::max();
    }
    if (base < 0 && floor(exponent) != exponent) {
        return {};
    }
    const std::int64_t logarithm = log_of_raw(detail::magnitude(base.raw()));
    return signed_exp(detail::mul_shift(logarithm, exponent.raw(), Fixed::fraction_bits),
                      base < 0 && exponent % 2 != 0);
}

}  // namespace instep

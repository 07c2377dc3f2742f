#include <instep/core/rotation.hpp>

#include <array>
#include <utility>

namespace instep {
namespace {

// The sine (first power 1) or cosine (first power 0) of at most a quarter turn, from Q0.64 turns to Q3.60.
constexpr std::int64_t sine_series(std::int64_t turns, int first_power) {
    const std::int64_t x = detail::mul_shift(turns, detail::radians_per_turn, 64);
    const std::int64_t square = detail::mul_shift(x, x, 60);
    std::int64_t term = first_power == 1 ? x : std::int64_t{1} << 60;
    std::int64_t sum = 0;
    for (std::int64_t power = first_power; term != 0; power += 2) {
        sum += term;
        term = -detail::mul_shift(term, square, 60) / ((power + 1) * (power + 2));
    }
    return sum;
}

// Sines in Q1.36 at every 1024th of a turn, over the first quarter.
constexpr int sine_step_bits = 22;
constexpr std::uint32_t sine_steps = 256;

// Each entry is a constant of its own, since compilers limit the steps of one constant evaluation.
template <std::int64_t Step>
constexpr std::int64_t sine_entry = detail::round_shift(sine_series(Step << (32 + sine_step_bits), 1), 24);

template <std::int64_t... Steps>
constexpr std::array<std::int64_t, sizeof...(Steps)> sine_entries(
    std::integer_sequence<std::int64_t, Steps...> /*steps*/) {
    return {sine_entry<Steps>...};
}

constexpr auto sine_table = sine_entries(std::make_integer_sequence<std::int64_t, sine_steps + 1>());

}  // namespace

Rotation Rotation::from(Angle angle) {
    // Folding into the first eighth of a turn makes every symmetry exact.
    constexpr std::uint32_t quarter = 1U << 30;
    const std::uint32_t raw = angle.raw();
    const std::uint32_t within = raw % quarter;
    const std::uint32_t folded = within > quarter / 2 ? quarter - within : within;
    const std::uint32_t index = (folded + (1U << (sine_step_bits - 1))) >> sine_step_bits;
    const std::int64_t sine = sine_table[index];
    const std::int64_t cosine = sine_table[sine_steps - index];

    // The rest, d, is within ±0.0031 rad, where sin d = d - d^3 / 6 and 1 - cos d = d^2 / 2 to 4e-12. All
    // Q.34.
    const std::int64_t rest = std::int64_t{folded} - (std::int64_t{index} << sine_step_bits);
    const std::int64_t d = (rest * (detail::radians_per_turn >> 28) + (1 << 29)) >> 30;
    const std::int64_t versine = (d * d + (std::int64_t{1} << 34)) >> 35;
    const std::int64_t rest_sine = d - d * versine / (std::int64_t{3} << 34);
    const auto larger =
        static_cast<std::int32_t>((cosine - ((sine * rest_sine + cosine * versine) >> 34) + 32) >> 6);
    const auto smaller =
        static_cast<std::int32_t>((sine + ((cosine * rest_sine - sine * versine) >> 34) + 32) >> 6);

    // Masks, since branches on an angle are not predictable.
    const std::int32_t steep = static_cast<std::int32_t>((raw + quarter / 2) << 1) >> 31;
    const std::int32_t left = static_cast<std::int32_t>(raw + quarter) >> 31;
    const std::int32_t down = static_cast<std::int32_t>(raw) >> 31;
    const std::int32_t exchange = (larger ^ smaller) & steep;
    return {(larger ^ exchange ^ left) - left, (smaller ^ exchange ^ down) - down};
}

Fixed sin(Fixed radians) {
    return Rotation::from(Angle::from_radians(radians)).sin();
}

Fixed cos(Fixed radians) {
    return Rotation::from(Angle::from_radians(radians)).cos();
}

Fixed tan(Fixed radians) {
    // The slope reaches 2^30 before the result saturates, so this needs 64-bit turns and 80 bits of 1 / 2π.
    constexpr std::uint64_t further_bits = 0x7f09;
    const std::uint64_t size = detail::magnitude(radians.raw());
    const detail::TwoWords product =
        detail::multiply(size, detail::turns_per_radian) + detail::TwoWords{0, (size * further_bits) >> 16};
    // Dropping the top bit leaves the angle within a quarter turn of zero, the period being half a turn.
    const std::int64_t turns =
        static_cast<std::int64_t>(((product.high << 48) | (product.low >> 16)) << 1) / 2;
    return Fixed::ratio(radians < 0 ? -sine_series(turns, 1) : sine_series(turns, 1), sine_series(turns, 0));
}

}  // namespace instep

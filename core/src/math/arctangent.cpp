#include <instep/core/rotation.hpp>

#include <algorithm>
#include <array>
#include <bit>

namespace instep {
namespace {

// Directions are worked out in Q3.60 radians.
constexpr int direction_bits = 60;
constexpr std::int64_t straight_angle = detail::radians_per_turn / 2;

// atan(y / x) by its Taylor series, for |y / x| well under 1.
constexpr std::int64_t arctangent_series(std::int64_t y, std::int64_t x, std::int64_t last_power) {
    std::int64_t term = detail::mul_div(y, std::int64_t{1} << direction_bits, x);
    const std::int64_t square = detail::mul_shift(term, term, direction_bits);
    std::int64_t sum = 0;
    for (std::int64_t power = 1; power <= last_power; power += 2) {
        sum += term / power;
        term = -detail::mul_shift(term, square, direction_bits);
    }
    return sum;
}

// atan(k / 16), summed from the small turns between neighbours.
constexpr std::int64_t slope_steps = 16;
constexpr auto arctangent_table = [] {
    std::array<std::int64_t, slope_steps + 1> table{};
    for (std::uint32_t k = 1; k <= slope_steps; ++k) {
        table[k] = table[k - 1] +
                   arctangent_series(slope_steps, slope_steps * slope_steps + std::int64_t{k} * (k - 1), 15);
    }
    return table;
}();

std::int64_t direction_of(std::int64_t x, std::int64_t y) {
    const std::uint64_t width = detail::magnitude(x);
    const std::uint64_t height = detail::magnitude(y);
    const int excess = std::max(0, 8 - std::countl_zero(width | height));
    const auto run = static_cast<std::int64_t>(std::max(width, height) >> excess);
    const auto rise = static_cast<std::int64_t>(std::min(width, height) >> excess);
    if (run == 0) {
        return 0;
    }
    // Turning back by the nearest tabled slope leaves at most 1 / 32, where four terms are good to 4e-15.
    const std::int64_t k = (rise * slope_steps + run / 2) / run;
    std::int64_t angle = arctangent_table[static_cast<std::size_t>(k)] +
                         arctangent_series(rise * slope_steps - run * k, run * slope_steps + rise * k, 7);
    angle = height > width ? straight_angle / 2 - angle : angle;
    angle = x < 0 ? straight_angle - angle : angle;
    return y < 0 ? -angle : angle;
}

Fixed radians_of(std::int64_t x, std::int64_t y) {
    const std::int64_t raw = detail::round_shift(direction_of(x, y), direction_bits - Fixed::fraction_bits);
    return Fixed::from_raw(static_cast<std::int32_t>(raw));
}

// The other leg of a right triangle whose hypotenuse is 1.
Wide other_leg(Wide leg) {
    return sqrt(1 - leg * leg);
}

}  // namespace

Angle Angle::of(Vec2 direction) {
    const std::int64_t radians = direction_of(direction.x.raw(), direction.y.raw());
    return wrapped(detail::mul_shift(radians, detail::turns_per_radian, direction_bits + 32));
}

Fixed atan2(Fixed y, Fixed x) {
    return radians_of(x.raw(), y.raw());
}

Fixed atan(Fixed x) {
    return atan2(x, 1);
}

Fixed asin(Fixed x) {
    const Wide leg = clamp(x, -1, 1);
    return radians_of(other_leg(leg).raw(), leg.raw());
}

Fixed acos(Fixed x) {
    const Wide leg = clamp(x, -1, 1);
    return radians_of(leg.raw(), other_leg(leg).raw());
}

Fixed angle_between(Vec2 a, Vec2 b) {
    return radians_of(dot(a, b).raw(), cross(a, b).raw());
}

}  // namespace instep

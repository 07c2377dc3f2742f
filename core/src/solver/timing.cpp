#include "solver/timing.hpp"

#include <algorithm>

namespace instep::physics {

Timing make_timing(std::int64_t tick_rate, std::int64_t substeps) {
    constexpr Wide contact_damping = 10;
    constexpr Wide push_speed = 3;
    const std::int64_t rate = tick_rate * substeps;
    // A spring is only stable well below the rate at which it is stepped.
    const Wide hertz = instep::min(Wide{30}, Wide::ratio(rate, 8));
    return {.tick_rate = tick_rate,
            .substeps = substeps,
            .rate = rate,
            .tick = exact(Wide::ratio(1, tick_rate)),
            .substep = exact(Wide::ratio(1, rate)),
            .turns_per_metre = to<62>(Q<64>{detail::turns_per_radian} / rate),
            .contact_softness = make_contact_softness(hertz, contact_damping, push_speed, rate),
            .static_softness = make_contact_softness(2 * hertz, contact_damping, push_speed, rate),
            .joint_softness = make_joint_softness({.hertz = Fixed::ratio(rate, 4), .damping = 2}, rate),
            .max_rotation_speed = to<20>(radians_in_turn * tick_rate / 8),
            .max_approach = whole<20>(std::min<std::int64_t>(100, 400 / substeps)) / tick_rate};
}

}  // namespace instep::physics

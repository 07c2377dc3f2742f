#include "solver/timing.hpp"

#include "joints/joint_batch.hpp"

#include <algorithm>

namespace instep::physics {
namespace {

constexpr Wide radians_in_turn = to_wide(Q<60>{detail::radians_per_turn});
constexpr Wide contact_damping = 10;
/// The fastest that an overlap is pushed out, m/s.
constexpr Wide push_speed = 3;

Softness contact_softness(Wide hertz, std::int64_t rate) {
    const Wide x = radians_in_turn * hertz / rate;
    const Wide c = x * (2 * contact_damping + x);
    const Wide mass_scale = c / (1 + c);
    return {pack(to<31>(mass_scale)), pack(to<31>(x / (2 * contact_damping + x))),
            pack(to<20>(-push_speed / mass_scale))};
}

}  // namespace

Timing::Timing(std::uint32_t ticks_per_second, std::uint32_t substeps_per_tick)
    : tick_rate(ticks_per_second),
      substeps(substeps_per_tick),
      rate(tick_rate * substeps),
      tick(exact(Wide::ratio(1, tick_rate))),
      substep(exact(Wide::ratio(1, rate))),
      turns_per_metre(to<62>(Q<64>{detail::turns_per_radian} / rate)),
      fastest_turn(to<20>(radians_in_turn * tick_rate / 8)),
      fastest_closing(whole<20>(std::min<std::int64_t>(100, 400 / substeps)) / tick_rate) {
    // A spring is only stable well below the rate at which it is stepped.
    const Wide hertz = instep::min(Wide{30}, Wide::ratio(rate, 8));
    yielding = contact_softness(hertz, rate);
    firm = contact_softness(2 * hertz, rate);
    joint = spring({.hertz = Fixed::ratio(rate, 4), .damping = 2});
}

Springiness Timing::spring(const Spring& spring) const {
    const Wide per_second = radians_in_turn * spring.hertz;
    const Wide x = per_second / rate;
    const Wide c = x * (2 * Wide{spring.damping} + x);
    const Wide stiffness = per_second * x / (1 + c);
    const std::int32_t coarse = stiffness.to_int() + 1;
    return {pack(to<31>(c / (1 + c))),
            pack(to<31>(stiffness / coarse)),
            {coarse},
            pack(min(quotient<20>(max_pull, exact(stiffness)), whole<20>(2000) / coarse))};
}

}  // namespace instep::physics

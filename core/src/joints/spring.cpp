#include "joints/spring.hpp"

#include "solver/softness.hpp"

namespace instep::physics {

SpringSim SpringSim::of(const Spring& spring, std::int64_t rate) {
    // y / x = sin(x / 2) / (x / 2), by its series. Beyond x = π / 2, where y² = 2, it stays as it is there.
    const Wide omega = radians_in_turn * spring.hertz;
    const Wide x = omega / rate;
    const Wide angle = instep::min(x, radians_in_turn / 4) / 2;
    const Wide square = angle * angle;
    const Wide sinc = 1 - square / 6 * (1 - square / 20 * (1 - square / 42));
    const Wide tuned = omega * sinc;
    return {exact(tuned * tuned / rate), exact(2 * Wide{spring.damping} * x)};
}

SpringSim SpringSim::under(Q<16> load, std::int64_t rate) const {
    constexpr Q<16> max_explicit_load = whole<16>(2);
    if (load <= max_explicit_load) {
        return *this;
    }
    return {stiffness,
            max(damping, long_product<32>(stiffness / rate, quotient<30>(load - max_explicit_load, load)))};
}

SpringSim SpringSim::iterated(Q<16> crowding, std::int64_t rate) const {
    const Q<16> counted = min(max(crowding, whole<16>(2)), whole<16>(1000));
    const Q<32> most = quotient<32>(whole<16>(8) * rate, to<16>(counted * counted));
    return stiffness <= most ? *this
                             : SpringSim{most, long_product<32>(damping, quotient<30>(most, stiffness))};
}

}  // namespace instep::physics

#include "solver/softness.hpp"

namespace instep::physics {

ContactSoftness make_contact_softness(Wide hertz, Wide damping, Wide push_speed, std::int64_t rate) {
    const Wide x = radians_in_turn * hertz / rate;
    const Wide a = x * (2 * damping + x);
    const Wide mass_scale = a / (1 + a);
    return {pack(to<31>(mass_scale)), pack(to<31>(x / (2 * damping + x))),
            pack(to<20>(-push_speed / mass_scale))};
}

JointSoftness make_joint_softness(const Spring& spring, std::int64_t rate) {
    const Wide omega = radians_in_turn * spring.hertz;
    const Wide x = omega / rate;
    const Wide a = x * (2 * Wide{spring.damping} + x);
    const Wide stiffness = omega * x / (1 + a);
    const std::int32_t coarse = stiffness.to_int() + 1;
    return {pack(to<31>(a / (1 + a))),
            pack(to<31>(stiffness / coarse)),
            {coarse},
            pack(min(quotient<20>(max_joint_bias, exact(stiffness)), whole<20>(2000) / coarse))};
}

}  // namespace instep::physics

#pragma once

#include "solver/softness.hpp"

namespace instep::physics {

/// What follows from the tick rate and the number of substeps.
struct Timing {
    std::int64_t tick_rate = 0;
    std::int64_t substeps = 0;
    /// Substeps per second.
    std::int64_t rate = 0;
    /// Seconds, for estimates only. State advances by dividing by `rate`, so that no rounded time step adds
    /// up.
    Q<32> tick{};
    Q<32> substep{};
    /// 1 / (2π rate).
    Q<62> turns_per_metre{};
    /// Between dynamic bodies; against a static or kinematic one; and of a rigid joint.
    ContactSoftness contact_softness{};
    ContactSoftness static_softness{};
    JointSoftness joint_softness{};
    /// An eighth of a turn in a tick, rad/s.
    Speed max_rotation_speed{};
    /// How far two shapes may approach in a tick and still be stopped by a contact, whose impulses are
    /// bounded.
    Length max_approach{};

    /// How far a body turns in substeps whose rim speeds have this sum.
    [[nodiscard]] Turns turn(Speed sum, int rim_log2) const {
        return {detail::mul_shift(sum.raw, turns_per_metre.raw, 62 + 20 - 32 + rim_log2)};
    }
};

Timing make_timing(std::int64_t tick_rate, std::int64_t substeps);

}  // namespace instep::physics

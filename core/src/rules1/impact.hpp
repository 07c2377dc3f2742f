#pragma once

#include "solver/contact.hpp"
#include "solver/rows.hpp"
#include "step/step_data.hpp"

namespace instep::physics::rules1 {

/// Solves the impact at one contact, once in a tick and in 64 bits. Its normal rows run from A to B.
class ImpactSolver {
public:
    ImpactSolver(const ContactState& contact, const ContactSim& sim, const Inertia& a, const Inertia& b);

    /// Makes each point part at `restitution` times its closing speed, where that was above `threshold`;
    /// a point whose closing speed is not positive is left alone. Returns the impulse added.
    Speed apply_restitution(Velocity& a, Velocity& b, std::array<Speed, 2> closing, Speed threshold) const;

    /// Applies the friction that goes with a normal impulse.
    void apply_friction(Velocity& a, Velocity& b, Speed normal_impulse) const;

private:
    const ContactState* contact_;
    const ContactSim* sim_;
    PairMass pair_mass_;
    std::array<LineRow, 2> rows_;
};

/// Reports the faster of a contact's points as a hit, if it is fast enough. The bodies must not have been
/// moved yet.
inline void report_hit(const Config& config, const BodySet& bodies, const std::vector<Pose>& poses,
                       const ContactState& contact, const ContactSim& sim, std::array<Speed, 2> closing,
                       std::vector<HitEvent>& hits) {
    const std::size_t point = closing[1] > closing[0] ? 1 : 0;
    if (closing[point] < to<20>(config.settings.hit_speed)) {
        return;
    }
    const RelativePose now = RelativePose::of(poses[sim.body_a], poses[sim.body_b]);
    const Point center = to<20>(bodies.awake[sim.body_a].motion.center) -
                         PoseDelta::between(contact.relative_pose, now).offset;
    hits.push_back({bodies.pair_of(contact), to_position(center + contact.points[point]),
                    to_vec2(contact.normal), to_fixed(closing[point])});
}

}  // namespace instep::physics::rules1

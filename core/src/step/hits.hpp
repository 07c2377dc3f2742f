#pragma once

#include "step/step_data.hpp"

// What the solve and the sweep have in common about impacts.
namespace instep::physics {

/// Whether a body moves so far in a tick that it could get halfway through something.
inline bool is_fast(const BodySim& body, const Displacement& displacement) {
    return body.dynamic &&
           (rough_length(displacement.translation) + displacement.arc_length(body.max_extent)) * 2 >
               body.min_extent;
}

/// An overlap deeper than this is more than a contact should allow a shape of this thickness.
inline Length deep_overlap(Length thickness) {
    return scaled(thickness, -2);
}

inline void add_to_total(ContactState& contact, Speed impulse) {
    contact.total_impulse = pack(contact.total_impulse + impulse / total_scale);
}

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

}  // namespace instep::physics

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

/// How fast the bodies of a contact close at a point, m/s.
inline Speed closing_speed(const ContactState& contact, const ContactSim& sim, std::size_t point,
                           const Velocity& a, const Velocity& b, const Inertia& inertia_a,
                           const Inertia& inertia_b) {
    return along(contact.normal, b.linear() - a.linear()) +
           to<20>(to<24>(sim.lever_b[point] * inertia_b.inv_rim) * b.spin -
                  to<24>(sim.lever_a[point] * inertia_a.inv_rim) * a.spin);
}

}  // namespace instep::physics

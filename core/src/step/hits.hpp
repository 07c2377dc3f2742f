#pragma once

#include "world/engine.hpp"

// What the solve and the sweep have in common about impacts.
namespace instep::physics {

/// Whether a body moves so far in a tick that it could get halfway through something.
inline bool is_fast(const BodyCache& body, const Stride& stride) {
    return body.dynamic && (rough_length(stride.travel) + stride.swing(body.swing)) * 2 > body.thickness;
}

/// An overlap deeper than this is more than a contact should allow a shape of this thickness.
inline Length deep_overlap(Length thickness) {
    return scaled(thickness, -2);
}

inline void add_to_total(ContactState& contact, Speed impulse) {
    contact.total = pack(contact.total + impulse / total_scale);
}

/// Reports the faster of a contact's points as a hit, if it is fast enough. The bodies must not have been
/// moved yet.
inline void report_hit(Engine& engine, const ContactState& contact, const ContactLink& link,
                       std::array<Speed, 2> closing) {
    const std::size_t point = closing[1] > closing[0] ? 1 : 0;
    if (closing[point] < to<20>(engine.settings.hit_speed)) {
        return;
    }
    const Stance now = Stance::of(engine.scratch.poses[link.body_a], engine.scratch.poses[link.body_b]);
    const Point center =
        to<20>(engine.awake[link.body_a].motion.center) - Departure::between(contact.stance, now).offset;
    engine.events.hits.push_back({engine.pair_of(contact), to_place(center + contact.points[point]),
                                  to_vec2(contact.normal), to_fixed(closing[point])});
}

}  // namespace instep::physics

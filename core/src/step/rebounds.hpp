#pragma once

#include "step/step_data.hpp"

// What the stages that find, defer and resolve impacts have in common.
namespace instep::physics {

/// What gravity and forces add to an awake body's velocity in a tick.
inline Vector<20> pull_on(const BodySet& bodies, std::uint32_t body) {
    const BodySim& sim = bodies.sims[body];
    return sim.dynamic ? sim.gravity_dv + bodies.awake[body].force_dv : Vector<20>{};
}

/// The most of that along a contact's normal, for either body. A slower bounce would be over within the tick.
inline Speed pull_along(const BodySet& bodies, const ContactState& contact, const ContactSim& sim) {
    return max(abs(along(contact.normal, pull_on(bodies, sim.body_a))),
               abs(along(contact.normal, pull_on(bodies, sim.body_b))));
}

/// The closing speed from which two shapes bounce, or stop on a hit. If they do neither, none reaches it.
inline Speed rebound_speed(const Config& config, const ShapeSlot& a, const ShapeSlot& b) {
    const Fixed bounce = max(a.restitution, b.restitution) > 0 ? config.settings.bounce_speed : Fixed::max();
    return to<20>(a.stop_on_hit || b.stop_on_hit ? min(bounce, config.settings.hit_speed) : bounce);
}

/// No slower blow of a heavy body on a light one is an impact.
inline constexpr Speed min_blow_speed = whole<20>(1) / 4;

/// The hit at a point of a contact, when its bodies have come this far from where the tick began.
HitEvent make_hit(const BodySet& bodies, const ContactState& contact, std::size_t point, Speed speed,
                  const Displacement& a, const Displacement& b);

}  // namespace instep::physics

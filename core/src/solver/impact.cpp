#include "solver/impact.hpp"

namespace instep::physics {
namespace {

/// Two points that bounce together must agree, or a box that lands flat would leave spinning.
constexpr int bounce_passes = 8;
/// Enough to turn back the fastest meeting.
constexpr Impulse max_bounce = whole<28>(4000);

}  // namespace

Impact::Impact(const ContactState& contact, const ContactLink& link, const Inertia& a, const Inertia& b)
    : contact_(&contact),
      link_(&link),
      couple_(Couple::of(link.share_b, a, b)),
      rows_{LineRow::of(couple_, -contact.normal, -link.lever_a[0], -link.lever_b[0]),
            LineRow::of(couple_, -contact.normal, -link.lever_a[1], -link.lever_b[1])} {}

Speed Impact::bounce(Velocity& a, Velocity& b, std::array<Speed, 2> closing, Speed threshold) const {
    Bodies bodies(a, b, couple_.share_b);
    std::array<Impulse, 2> added{};
    for (int pass = 0; pass < (contact_->count == 2 ? bounce_passes : 1); ++pass) {
        for (std::size_t point = 0; point < contact_->count; ++point) {
            if (closing[point] > Speed{}) {
                const Speed goal =
                    closing[point] > threshold ? to<20>(closing[point] * exact(link_->restitution)) : Speed{};
                settle(rows_[point], bodies, added[point], goal, Impulse{}, max_bounce);
            }
        }
    }
    bodies.store(a, b);
    return to<20>(added[0] + added[1]);
}

void Impact::rub(Velocity& a, Velocity& b, Speed normal_impulse) const {
    const std::size_t point = contact_->deepest();
    const LineRow row =
        LineRow::through(couple_, left_of(contact_->normal), contact_->points[point], contact_->arm_b(point));
    const Impulse grip = to<28>(normal_impulse * exact(link_->friction));
    Bodies bodies(a, b, couple_.share_b);
    Impulse impulse{};
    settle(row, bodies, impulse, to<20>(link_->surface_speed), -grip, grip);
    bodies.store(a, b);
}

}  // namespace instep::physics

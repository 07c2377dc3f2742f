#include "step/narrow_phase.hpp"

#include "collision/precision.hpp"
#include "step/smooth_seams.hpp"

namespace instep::physics {
namespace {

Length radii_of(const SweptShape& a, const SweptShape& b) {
    return to<20>(a.shape->hull.radius + b.shape->hull.radius);
}

bool has_one_way_shape(const SweptPair& pair) {
    return pair.a.shape->one_way != Vec2{} || pair.b.shape->one_way != Vec2{};
}

/// Whether each one-way shape is met from its solid side.
bool from_solid_side(const Tolerances& tolerances, const SweptPair& pair, Direction normal) {
    const auto solid = [&](const SweptShape& shape, Direction outward) {
        return shape.shape->one_way == Vec2{} ||
               to<30>(dot(rotated<30>(shape.sweep.rotation, polar(exact(shape.shape->one_way)).direction),
                          outward)) >= tolerances.one_way_cosine;
    };
    return solid(pair.a, -normal) && solid(pair.b, normal);
}

/// How far a manifold may be reused. A face's holds until the shapes have turned far or slid off it. The
/// normal between two corners turns as soon as they move, the faster the sharper they are.
Q<12, std::uint8_t> reuse_distance_of(const Tolerances& tolerances, const Manifold& manifold,
                                      const SweptShape& a, const SweptShape& b) {
    const Length size =
        to<20>(b.body->is_static() ? a.shape->hull.reach : min(a.shape->hull.reach, b.shape->hull.reach));
    const Length rounding = radii_of(a, b) / 24;
    const Length allowed =
        manifold.axis.owner == Owner::neither
            ? rounding
            : min(size / 8, max(manifold.face_overlap, Length{}) + rounding + tolerances.release_gap);
    return {static_cast<std::uint8_t>(
        to<12>(min(tolerances.max_reuse_distance, tolerances.min_reuse_distance + allowed)).raw)};
}

ContactState contact_from(const Tolerances& tolerances, const Manifold& manifold, const SweptPair& pair,
                          TickFraction fraction) {
    const Sweep& sweep = pair.a.sweep;
    const Point center = sweep.center + sweep.displacement.until(fraction).translation;
    ContactState contact{.shape_a = pair.a.index,
                         .shape_b = pair.b.index,
                         .relative_pose = pair.pose_at(fraction),
                         .normal = wrap(manifold.axis.normal),
                         .count = static_cast<std::uint8_t>(manifold.count),
                         .reuse_distance = reuse_distance_of(tolerances, manifold, pair.a, pair.b)};
    for (std::size_t point = 0; point < manifold.count; ++point) {
        contact.points[point] = pack(manifold.points[point] - center);
        contact.gaps[point] = pack(manifold.gaps[point]);
    }
    return contact;
}

SpeculativeContact speculate(const CollisionView& view, const SweptPair& pair, bool had_contact) {
    const Tolerances& tolerances = view.tolerances;
    const Sweep& a = pair.a.sweep;
    const Sweep& b = pair.b.sweep;
    const Point translation = a.displacement.translation - b.displacement.translation;
    const Length arcs =
        a.displacement.arc_length(max_extent_of(a)) + b.displacement.arc_length(max_extent_of(b));
    const Length motion = rough_length(translation) + arcs;
    PlacedHull placed_a = a.start();
    PlacedHull placed_b = b.start();
    Manifold manifold = collide(placed_a, placed_b, tolerances.contact_margin);
    const Separation axis = manifold.axis;
    if (b.hull->form == Form::link && !in_front(placed_a, placed_b)) {
        return {axis};
    }

    // A speculative contact acts as an endless plane, which over a long motion would turn a near miss into a
    // hit. So such a pair is swept, and its manifold is made for the time of impact, if there is one.
    const Length short_motion =
        axis.owner == Owner::neither
            ? min(tolerances.contact_margin, tolerances.min_reuse_distance * 4 + radii_of(pair.a, pair.b) / 8)
            : tolerances.contact_margin;
    const Length closing = -along(axis.normal, translation);
    const Length room = max(axis.gap - tolerances.touch_gap, axis.gap / 2);
    TickFraction fraction{};
    if (motion > short_motion && axis.gap > sweep_tolerance && closing + arcs > room) {
        if (const std::optional<TickFraction> impact = time_of_impact(a, b, Length{})) {
            fraction = *impact;
            placed_a = a.at(fraction);
            placed_b = b.at(fraction);
            manifold = collide(placed_a, placed_b, tolerances.contact_margin);
        } else if (closing > room) {
            return {axis};
        }
    }
    if (manifold.count == 0 || smooth_pair(manifold, view, pair, placed_a, placed_b) == Smoothed::passed_on) {
        return {axis};
    }
    if (has_one_way_shape(pair) && (!from_solid_side(tolerances, pair, manifold.axis.normal) ||
                                    (!had_contact && manifold.gap() < -tolerances.one_way_depth))) {
        return {axis};
    }
    return {axis, contact_from(tolerances, manifold, pair, fraction)};
}

std::optional<ContactState> contact_at(const CollisionView& view, const SweptPair& pair,
                                       TickFraction fraction) {
    const Tolerances& tolerances = view.tolerances;
    const PlacedHull a = pair.a.sweep.at(fraction);
    const PlacedHull b = pair.b.sweep.at(fraction);
    Manifold manifold = collide(a, b, whole<20>(100));
    if (manifold.count == 0) {
        manifold = collide_with_line(a, a.origin, manifold.axis.normal);
        manifold.gaps[0] = gap_along(a, b, manifold.axis.normal);
    }
    smooth_pair(manifold, view, pair, a, b);
    if (has_one_way_shape(pair)) {
        const bool had_contact = view.contacts.find(pair_key(pair.a.index, pair.b.index)) != none;
        if (!from_solid_side(tolerances, pair, manifold.axis.normal) ||
            (!had_contact &&
             separate(pair.a.sweep.start(), pair.b.sweep.start()).gap < -tolerances.one_way_depth)) {
            return std::nullopt;
        }
    }
    return contact_from(tolerances, manifold, pair, fraction);
}

void inherit(const Tolerances& tolerances, ContactState& contact, const ContactState& old) {
    contact.touching = old.touching;
    contact.colour = old.colour;
    contact.overloaded = old.overloaded;
    if (contact.shape_a != old.shape_a ||
        to<30>(dot(contact.normal, old.normal)) < tolerances.warm_start_cosine) {
        return;
    }
    contact.friction_impulse = old.friction_impulse;
    contact.rolling_impulse = old.rolling_impulse;
    if (contact.count == old.count) {
        contact.impulses = old.impulses;
    } else if (contact.count == 1) {
        contact.impulses[0] = wrap(min(old.impulses[0] + old.impulses[1], max_impulse));
    } else {
        const bool second =
            rough_length(contact.points[1] - old.points[0]) < rough_length(contact.points[0] - old.points[0]);
        contact.impulses[second ? 1 : 0] = old.impulses[0];
    }
}

}  // namespace

constinit const NarrowPhase narrow_phase{
    .speculate = speculate, .contact_at = contact_at, .inherit = inherit};

}  // namespace instep::physics

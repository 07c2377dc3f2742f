#include "step/encounter.hpp"

#include "collision/seams.hpp"
#include "world/joint_list.hpp"

#include <tuple>

namespace instep::physics {
namespace {

/// The cosine of 29°.
constexpr Ratio same_contact = to<30>(0.875_fx);

/// The least that any manifold may be reused for.
constexpr Length least_leeway = to<20>(0.0005_fx);

bool filters_pass(const Filter& one, const Filter& other) {
    return (one.group == 0 || one.group != other.group) && (one.category & other.mask) != 0 &&
           (other.category & one.mask) != 0;
}

Length skins_of(const Party& a, const Party& b) {
    return to<20>(a.shape->hull.radius + b.shape->hull.radius);
}

/// Calls `visit(index, placed)` for the shapes that are fixed to B and may touch a point of it.
template <class Visit>
void for_each_neighbour(const Engine& engine, const Party& b, const Placed& placed, Point corner,
                        const Visit& visit) {
    if (b.body->is_static()) {
        engine.broad.statics.query(Extent::between(corner, corner), [&](const Entry& entry) {
            const ShapeSlot& shape = engine.shapes[entry.id];
            if (entry.id != b.index && shape.alive && engine.bodies[shape.body.index].is_static()) {
                visit(entry.id, engine.placed(shape));
            }
        });
        return;
    }
    engine.for_each_shape(*b.body, [&](std::uint32_t index, const ShapeSlot& shape) {
        if (index != b.index) {
            visit(index, Placed{&shape.hull, placed.point(shape.hull.origin - placed.hull->origin),
                                placed.rotation});
        }
    });
}

/// Of the surfaces that carry on from a corner of B, the one that lies highest.
std::optional<Seam> highest_seam(const Engine& engine, const Encounter& encounter, const Placed& a,
                                 const Placed& b, std::size_t corner, std::size_t face) {
    std::optional<Seam> best;
    std::tuple<std::int64_t, std::uint32_t> best_rank;
    for_each_neighbour(
        engine, encounter.b, b, b.vertex(corner), [&](std::uint32_t index, const Placed& neighbour) {
            const ShapeSlot& shape = engine.shapes[index];
            const bool solid = !shape.sensor && filters_pass(shape.filter, encounter.a.shape->filter);
            if (const std::optional<Seam> seam =
                    solid ? find_seam(a, b, corner, face, neighbour) : std::nullopt) {
                const std::tuple rank{convexity(b, *seam).raw, index};
                if (!best || rank < best_rank) {
                    best = seam;
                    best_rank = rank;
                }
            }
        });
    return best;
}

Smoothed smooth_seams(Manifold& manifold, const Engine& engine, const Encounter& encounter, const Placed& a,
                      const Placed& b) {
    if (b.hull->form == Form::link) {
        return smooth_link(manifold, a, b);
    }
    const BodySlot& body = *encounter.b.body;
    if (body.is_dynamic() || (!body.is_static() && body.shape_count == 1) || b.hull->form == Form::plane ||
        b.hull->radius != 0) {
        return Smoothed::kept;
    }
    if (const std::optional<std::size_t> corner = nearby_corner(manifold, a, b)) {
        for (const std::size_t face : {*corner, b.hull->previous(*corner)}) {
            if (leans_over(manifold, b, *corner, face)) {
                if (const std::optional<Seam> seam = highest_seam(engine, encounter, a, b, *corner, face)) {
                    return smooth(manifold, a, b, *seam);
                }
            }
        }
    }
    return Smoothed::kept;
}

bool has_one_way(const Encounter& encounter) {
    return encounter.a.shape->one_way != Vec2{} || encounter.b.shape->one_way != Vec2{};
}

/// Whether each one-way shape is met from its solid side.
bool from_solid_side(const Encounter& encounter, Direction normal) {
    const auto solid = [](const Party& party, Direction outward) {
        return party.shape->one_way == Vec2{} ||
               to<30>(dot(turned<30>(party.path.rotation, polar(exact(party.shape->one_way)).direction),
                          outward)) >= one_way_cone;
    };
    return solid(encounter.a, -normal) && solid(encounter.b, normal);
}

/// A face holds while the shapes have not turned far or slid off it. The normal between two corners turns as
/// soon as they move, the faster the sharper they are.
Q<12, std::uint8_t> leeway_of(const Manifold& manifold, const Party& a, const Party& b) {
    const Length size =
        to<20>(b.body->is_static() ? a.shape->hull.reach : min(a.shape->hull.reach, b.shape->hull.reach));
    const Length rounding = skins_of(a, b) / 24;
    const Length allowed = manifold.axis.owner == Owner::neither
                               ? rounding
                               : min(size / 8, max(manifold.purchase, Length{}) + rounding + release_gap);
    return {static_cast<std::uint8_t>(to<12>(min(reuse_distance, least_leeway + allowed)).raw)};
}

ContactState contact_from(const Manifold& manifold, const Encounter& encounter, Moment moment) {
    const Path& path = encounter.a.path;
    const Point center = path.center + path.stride.until(moment).travel;
    ContactState contact{.shape_a = encounter.a.index,
                         .shape_b = encounter.b.index,
                         .stance = stance_at(encounter.a, encounter.b, moment),
                         .normal = wrap(manifold.axis.normal),
                         .count = static_cast<std::uint8_t>(manifold.count),
                         .leeway = leeway_of(manifold, encounter.a, encounter.b)};
    for (std::size_t point = 0; point < manifold.count; ++point) {
        contact.points[point] = pack(manifold.points[point] - center);
        contact.gaps[point] = pack(manifold.gaps[point]);
    }
    return contact;
}

}  // namespace

Relation relation_of(const Engine& engine, std::uint32_t one, std::uint32_t other) {
    const ShapeSlot& a = engine.shapes[one];
    const ShapeSlot& b = engine.shapes[other];
    if (!a.alive || !b.alive || a.body == b.body || (a.sensor && b.sensor) ||
        !filters_pass(a.filter, b.filter)) {
        return Relation::ignore;
    }
    const BodySlot& body_a = engine.bodies[a.body.index];
    const BodySlot& body_b = engine.bodies[b.body.index];
    if (a.sensor || b.sensor) {
        return body_a.is_static() && body_b.is_static() ? Relation::ignore : Relation::sensing;
    }
    const bool excused =
        body_a.joint_count > 0 && body_b.joint_count > 0 && joined(engine, a.body.index, b.body.index);
    return (body_a.is_dynamic() || body_b.is_dynamic()) && !excused ? Relation::solid : Relation::ignore;
}

Stance stance_at(const Party& a, const Party& b, Moment moment) {
    const auto pose = [&](const Party& party) {
        const Stride part = party.path.stride.until(moment);
        return party.body->is_static()
                   ? Pose{}
                   : Pose{wrap(party.path.center + part.travel), party.path.angle + angle_of(part.turn), {}};
    };
    return Stance::of(pose(a), pose(b));
}

ContactLink link_between(const Party& a, const Party& b, const ContactState& contact) {
    const Fixed friction_a = a.shape->friction;
    const Fixed friction_b = b.shape->friction;
    ContactLink link{
        .body_a = a.body->awake,
        .body_b = b.body->awake,
        .swing_a = pack(swing_of(a.path)),
        .swing_b = pack(b.body->is_static() ? Length{} : swing_of(b.path)),
        .share_b = wrap(share_of_b(a.body->build.mass, b.body->build.mass)),
        .friction = friction_a == friction_b ? friction_a : sqrt(Wide{friction_a} * friction_b).to_fixed(),
        .restitution = max(a.shape->restitution, b.shape->restitution),
        .surface_speed = a.shape->surface_speed + b.shape->surface_speed};
    set_levers(link, contact, a.body->build.inertia, b.body->build.inertia);
    return link;
}

Foresight foresee(const Engine& engine, const Encounter& encounter, bool held) {
    const Path& a = encounter.a.path;
    const Path& b = encounter.b.path;
    const Point travel = a.stride.travel - b.stride.travel;
    const Length swings = a.stride.swing(swing_of(a)) + b.stride.swing(swing_of(b));
    const Length way = rough_length(travel) + swings;
    Placed placed_a = a.start();
    Placed placed_b = b.start();
    Manifold manifold = collide(placed_a, placed_b, contact_margin);
    const Separation axis = manifold.axis;
    if (b.hull->form == Form::link && !in_front(placed_a, placed_b)) {
        return {axis};
    }

    // A contact acts as an endless plane. For a long way, that would turn a near miss into a hit.
    const Length short_way =
        axis.owner == Owner::neither
            ? min(contact_margin, least_leeway * 4 + skins_of(encounter.a, encounter.b) / 8)
            : contact_margin;
    const Length closing = -along(axis.normal, travel);
    const Length room = max(axis.gap - touch_gap, axis.gap / 2);
    Moment moment{};
    if (way > short_way && axis.gap > sweep_tolerance && closing + swings > room) {
        if (const std::optional<Moment> meeting = first_approach(a, b, Length{})) {
            moment = *meeting;
            placed_a = a.at(moment);
            placed_b = b.at(moment);
            manifold = collide(placed_a, placed_b, contact_margin);
        } else if (closing > room) {
            return {axis};
        }
    }
    if (manifold.count == 0 ||
        smooth_seams(manifold, engine, encounter, placed_a, placed_b) == Smoothed::passed_on) {
        return {axis};
    }
    if (has_one_way(encounter) &&
        (!from_solid_side(encounter, manifold.axis.normal) || (!held && manifold.gap() < -one_way_depth))) {
        return {axis};
    }
    return {axis, contact_from(manifold, encounter, moment)};
}

std::optional<ContactState> contact_at(const Engine& engine, const Encounter& encounter, Moment moment) {
    const Placed a = encounter.a.path.at(moment);
    const Placed b = encounter.b.path.at(moment);
    Manifold manifold = collide(a, b, whole<20>(100));
    if (manifold.count == 0) {
        manifold = collide_with_line(a, a.origin, manifold.axis.normal);
        manifold.gaps[0] = gap_along(a, b, manifold.axis.normal);
    }
    smooth_seams(manifold, engine, encounter, a, b);
    if (has_one_way(encounter)) {
        const bool held = engine.find_contact(pair_key(encounter.a.index, encounter.b.index)) != none;
        if (!from_solid_side(encounter, manifold.axis.normal) ||
            (!held && separate(encounter.a.path.start(), encounter.b.path.start()).gap < -one_way_depth)) {
            return std::nullopt;
        }
    }
    return contact_from(manifold, encounter, moment);
}

bool too_fast(const Engine& engine, const ContactState& contact, const ContactLink& link, const Stride& a,
              const Stride& b) {
    const Departure whole_tick = departure_of(a, b);
    const Length opening = min(link.opening(contact.normal, 0, whole_tick),
                               link.opening(contact.normal, contact.count - 1, whole_tick));
    return -opening > engine.timing.fastest_closing;
}

void inherit(ContactState& contact, const ContactState& old) {
    contact.touching = old.touching;
    contact.colour = old.colour;
    if (contact.shape_a != old.shape_a || to<30>(dot(contact.normal, old.normal)) < same_contact) {
        return;
    }
    contact.friction_impulse = old.friction_impulse;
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

}  // namespace instep::physics

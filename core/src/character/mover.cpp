// What a character meets, how it gets out of overlaps, and how it pushes.
#include "character/mover.hpp"

#include "step/engine.hpp"

namespace instep::physics::character {
namespace {

/// Few characters go farther in a tick, m.
constexpr Fixed usual_stride = 0.15_fx;

}  // namespace

Vec2 clip_to_surface(Vec2 vector, Vec2 normal) {
    const Vec2 tangent = perpendicular(normal);
    return dot(vector, normal) < 0 ? (tangent * (dot(vector, tangent) / length_squared(tangent))).to_vec2()
                                   : vector;
}

Mover::Mover(World& world, const CharacterDef& def, BodyId own, Vec2 start)
    : position(start),
      world_(&world),
      def_(&def),
      frame_(frame_of(def)),
      filter_(filter_of(def, own)),
      queries_(model_of(world), probe_of(def, frame_), filter_, to<20>(def.snap_distance + usual_stride)),
      origin_(start),
      min_ground_cosine_(cos(def.max_slope) - Fixed::from_raw(4)),
      tick_rate_(world.settings().tick_rate),
      ignored_(world.excluded(own)) {
    for (const JointId id : world.joints(own)) {
        const JointState joint = *world.joint(id);
        const BodyId other = joint.body_a == own ? joint.body_b : joint.body_a;
        // A rope that hangs from the level must not let it through the level.
        if (!joint.collide && other && type_of(world, other) == BodyType::dynamic_body) {
            ignored_.push_back(other);
        }
    }
}

Vec2 Mover::offset(Vec2 from, Vec2 displacement) const {
    return within_range(from + to_world(displacement));
}

Hit Mover::hit_of(const CastHit& hit) const {
    return {.contact = {hit.shape, hit.body, hit.point, hit.normal},
            .normal = to_local(hit.normal),
            .position = hit.position,
            .distance = hit.distance.to_fixed(),
            .rest = 1 - hit.fraction};
}

std::optional<Hit> Mover::sweep(Vec2 from, Vec2 displacement) const {
    return sweep(from, displacement, [](const Hit&) { return true; });
}

Vec2 Mover::end_of_sweep(Vec2 from, Vec2 displacement) const {
    const std::optional<Hit> hit = sweep(from, displacement);
    return hit ? offset(hit->position, hit->normal * clearance) : offset(from, displacement);
}

bool Mover::is_one_way(ShapeId shape) const {
    return character::is_one_way(*world_, shape);
}

bool Mover::ignores(ShapeId shape, BodyId body) const {
    return (dropping && is_one_way(shape)) ||
           std::find(ignored_.begin(), ignored_.end(), body) != ignored_.end();
}

bool Mover::has_passed(ShapeId shape) const {
    return std::find(passed_.begin(), passed_.end(), shape) != passed_.end();
}

// The gap between its body and a shape.
Wide Mover::gap_to(ShapeId shape) const {
    const Probe body{.geometry = capsule_of(*def_, def_->skin, frame_), .position = origin_};
    return proximity(*world_, shape, body)->distance + def_->skin;
}

// Whether the hit is of something that lies on its head and is light enough to lift.
bool Mover::carries(const Hit& hit) const {
    if (def_->top_down || hit.normal.y >= -ceiling_sine) {
        return false;
    }
    const Wide mass = world_->mass(hit.contact.body)->mass;
    if (mass == 0 || mass * length(world_->settings().gravity) > def_->push_force) {
        return false;
    }
    const Wide gap = gap_to(hit.contact.shape);
    return gap > -wedged_depth && gap < def_->skin / 2;
}

void Mover::record_contact(const Hit& hit) {
    (!def_->top_down && hit.normal.y < -ceiling_sine ? ceiling : wall) = hit.contact;
}

bool Mover::cuts_corner(Vec2 from) const {
    const Vec2 chord = to_local(position - from);
    const auto reaches_body = [&](const Hit& hit) {
        return !has_passed(hit.contact.shape) && -dot(chord, hit.normal) * hit.rest > def_->skin * 3 / 4;
    };
    return sweep(from, chord, reaches_body).has_value();
}

bool Mover::is_passing_one_way() const {
    return std::ranges::any_of(queries_.nearby(position, def_->skin, filter_), [&](const Proximity& found) {
        return (found.facing || to_local(found.normal).y > 0) && is_one_way(found.shape);
    });
}

bool Mover::is_behind_one_way(Fixed reach) const {
    return !(ground && is_one_way(ground->shape)) &&
           std::ranges::any_of(queries_.nearby(position, reach, filter_), [&](const Proximity& found) {
               return !found.facing && is_one_way(found.shape);
           });
}

std::optional<Proximity> Mover::deepest(Vec2 place, const QueryFilter& filter) const {
    for (const Proximity& found : queries_.nearby(within_range(place), -Wide{Fixed::epsilon()}, filter)) {
        // Of two characters in a pile, it is the upper one that gets out of the other.
        const bool rider = !def_->top_down && to_local(found.normal).y < -ceiling_sine &&
                           is_kinematic_character(*world_, found.body);
        if (found.facing && !rider && !ignores(found.shape, found.body)) {
            return found;
        }
    }
    return std::nullopt;
}

bool Mover::depenetrate(Fixed tolerance) {
    // The solver parts it from dynamic bodies.
    QueryFilter immovable = filter_;
    immovable.dynamic_bodies = false;
    std::optional<Proximity> overlap = deepest(position, immovable);
    if (overlap && overlap->distance >= -tolerance) {
        return true;
    }
    for (int pass = 0; overlap && pass < max_recoveries; ++pass) {
        const Vec2 before = position;
        slide(to_local(overlap->normal) * (clearance - overlap->distance.to_fixed()), [&](const Hit& hit) {
            const BodyType type = type_of(*world_, hit.contact.body);
            const bool floor = type == BodyType::kinematic_body && ground && ground->body == hit.contact.body;
            return hit.contact.shape != overlap->shape && (type == BodyType::static_body || floor);
        });
        overlap = deepest(position, immovable);
        if (position == before) {
            break;
        }
    }
    if (!overlap || overlap->distance >= -def_->skin) {
        return true;
    }
    immovable.kinematic_bodies = false;
    overlap = deepest(position, immovable);
    return overlap && overlap->distance < -def_->skin && find_free_position();
}

// Depenetration fails deep inside shapes that lie side by side, since each pushes the capsule into the other.
// So this tries positions on rings around it, and takes the nearest that is free.
bool Mover::find_free_position() {
    constexpr int rings = 16;
    constexpr std::array<Vec2, 8> headings{
        {{0, 1}, {-1, 0}, {1, 0}, {-1, 1}, {1, 1}, {0, -1}, {-1, -1}, {1, -1}}};
    QueryFilter immovable = filter_;
    immovable.dynamic_bodies = false;
    const bool buried = !overlap_point(*world_, position, immovable).empty();
    for (int ring = 1; ring <= rings; ++ring) {
        for (const Vec2 heading : headings) {
            const Vec2 target = offset(position, heading * (def_->height * ring / rings));
            if (!deepest(target, immovable) && (buried || !cast_ray(*world_, position, target, immovable))) {
                position = end_of_sweep(target, to_local(position - target));
                return true;
            }
        }
    }
    return false;
}

// Speeds a dynamic body's point up along a direction, toward a speed. Returns the speed that the point then
// has; that of any other body counts as 0.
Fixed Mover::push(const Hit& hit, Vec2 direction, Fixed speed) {
    const CharacterContact& contact = hit.contact;
    if (type_of(*world_, contact.body) != BodyType::dynamic_body ||
        (ground && ground->body == contact.body)) {
        return 0;
    }
    for (const auto& [id, reached] : pushed_) {
        if (id == contact.body) {
            return min(reached, speed);
        }
    }
    direction = to_world(direction);
    const BodyState body = *world_->body(contact.body);
    const Mass mass = *world_->mass(contact.body);
    const Wide arm = cross(contact.point - body.center, direction);
    // The effective mass at the point: 1 / (1 / m + arm² / I).
    const Wide effective_mass = body.fixed_rotation || mass.inertia == 0
                                    ? mass.mass
                                    : mass.mass / (1 + arm * arm / (mass.inertia / mass.mass));
    const Wide present = dot(body.velocity_at(contact.point), direction);
    const Wide needed = (speed - present) * effective_mass;
    const Wide impulse = clamp(needed, Wide{}, def_->push_force / tick_rate_);
    // As a force, or a body that friction should hold would slip a little in every tick.
    world_->apply_force(contact.body, direction * (impulse * tick_rate_), contact.point);
    pushed_.emplace_back(
        contact.body, impulse >= needed ? speed : max(present + impulse / effective_mass, Wide{}).to_fixed());
    return pushed_.back().second;
}

}  // namespace instep::physics::character

#include "rules1/mover.hpp"

#include <algorithm>
#include <utility>

namespace instep::physics::rules1::walking {
namespace {

/// The gap left beyond the skin after a hit. It is more than rounding takes, so flush seams are never met.
constexpr Fixed clearance = Fixed::from_raw(8);
/// The most surfaces that one move slides along, and the most overlaps that one recovery undoes.
constexpr int max_slides = 8;
/// A surface whose normal points down by more than this sine is a ceiling.
constexpr Fixed overhang = 0.5_fx;

CharacterContact contact_of(const CastHit& hit, Vec2 normal) {
    return {hit.shape, hit.body, hit.point, normal};
}

/// The vector less the part of it that leads into a surface.
Vec2 clip_to_surface(Vec2 displacement, Vec2 normal) {
    const Vec2 tangent = perpendicular(normal);
    return dot(displacement, normal) < 0
               ? (tangent * (dot(displacement, tangent) / length_squared(tangent))).to_vec2()
               : displacement;
}

/// The same for a wall or a slope that is too steep, where horizontal motion must not turn into height.
Vec2 clip_to_steep(Vec2 displacement, Vec2 normal) {
    if (displacement.y > 0) {
        return dot(displacement, normal) < 0
                   ? Vec2{(Wide{-displacement.y} * normal.y / normal.x).to_fixed(), displacement.y}
                   : displacement;
    }
    return clip_to_surface({sign(displacement.x) == sign(normal.x) ? displacement.x : 0, displacement.y},
                           normal);
}

Vec2 within_range(Vec2 target) {
    constexpr Fixed edge = limits::max_coordinate;
    return {clamp(target.x, -edge, edge), clamp(target.y, -edge, edge)};
}

Vec2 remainder_of(Vec2 displacement, const CastHit& hit) {
    return (displacement * (1 - hit.fraction)).to_vec2();
}

}  // namespace

Geometry capsule_of(const CharacterDef& def, Fixed margin) {
    const Vec2 foot = foot_offset(def);
    if (-foot.y < limits::min_size) {
        return Circle{def.height / 2 + margin};
    }
    return Capsule{foot, -foot, def.radius + margin};
}

Mover::Mover(World& world, const CharacterDef& def, BodyId own, Vec2 start)
    : position(start),
      world_(&world),
      def_(&def),
      filter_(filter_of(def, own)),
      probe_{.geometry = capsule_of(def, def.skin)},
      min_ground_cosine_(cos(def.max_slope) - Fixed::from_raw(4)),
      tick_rate_(world.settings().tick_rate) {}

bool Mover::drops_through(ShapeId shape) const {
    return dropping && world_->shape(shape)->def.one_way != Vec2{};
}

template <class Accept>
std::optional<CastHit> Mover::sweep(Vec2 from, Vec2 displacement, const Accept& accept) const {
    const auto counts = [&](const CastHit& hit) { return !drops_through(hit.shape) && accept(hit); };
    probe_.position = within_range(from);
    const Vec2 goal = within_range(from + displacement);
    const std::optional<CastHit> first = *cast_shape(*world_, probe_, goal, filter_);
    if (!first || counts(*first)) {
        return first;
    }
    const std::vector<CastHit> all = *cast_shape_all(*world_, probe_, goal, filter_);
    const auto found = std::ranges::find_if(all, counts);
    return found != all.end() ? std::optional{*found} : std::nullopt;
}

std::optional<CastHit> Mover::sweep(Vec2 from, Vec2 displacement) const {
    return sweep(from, displacement, [](const CastHit&) { return true; });
}

template <class Accept>
void Mover::slide(Vec2 displacement, const Accept& accept) {
    const Vec2 wanted = displacement;
    for (int pass = 0; pass < max_slides && dot(displacement, wanted) > 0; ++pass) {
        const std::optional<CastHit> hit = sweep(position, displacement, accept);
        if (!hit) {
            position = within_range(position + displacement);
            return;
        }
        stop_at(*hit);
        displacement = clip_to_surface(remainder_of(displacement, *hit), hit->normal);
    }
}

void Mover::stop_at(const CastHit& hit) {
    position = within_range(hit.position + hit.normal * clearance);
}

void Mover::stand_on(const CastHit& hit, Vec2 normal) {
    // Straight up, or standing on a slope would creep down it.
    const Vec2 target = within_range(hit.position + Vec2{0, clearance / max(hit.normal.y, 0.125_fx)});
    position = distance(target, position) <= clearance / 4 ? position : target;
    ground = contact_of(hit, normal);
}

void Mover::record_contact(const CastHit& hit) {
    (!def_->top_down && hit.normal.y < -overhang ? ceiling : wall) = contact_of(hit, hit.normal);
}

void Mover::follow_platform(Vec2 displacement, BodyId platform) {
    const Vec2 velocity = displacement * tick_rate_;
    slide(displacement, [&](const CastHit& hit) {
        // A body that rides along, or draws away as fast, will have moved out of the way by the end of the
        // step.
        const Vec2 other = world_->body(hit.body)->velocity_at(hit.point);
        return hit.body != platform && (other == Vec2{} || dot(velocity - other, hit.normal) < -0.1_wide);
    });
}

std::optional<Proximity> Mover::deepest(Vec2 target, const QueryFilter& filter) const {
    probe_.position = within_range(target);
    for (const Proximity& near : *nearby(*world_, probe_, -Wide{Fixed::epsilon()}, filter)) {
        if (near.facing && !drops_through(near.shape)) {
            return near;
        }
    }
    return std::nullopt;
}

bool Mover::touches_one_way() const {
    probe_.position = position;
    return std::ranges::any_of(*nearby(*world_, probe_, def_->skin, filter_), [&](const Proximity& near) {
        return near.facing && drops_through(near.shape);
    });
}

bool Mover::depenetrate() {
    // The solver moves dynamic bodies out of the character, never the reverse.
    QueryFilter immovable = filter_;
    immovable.dynamic_bodies = false;
    std::optional<Proximity> overlap = deepest(position, immovable);
    for (int pass = 0; overlap && pass < max_slides; ++pass) {
        const Vec2 before = position;
        slide(overlap->normal * (clearance - overlap->distance.to_fixed()), [&](const CastHit& hit) {
            return hit.shape != overlap->shape && world_->body(hit.body)->type == BodyType::static_body;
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
            const Vec2 target = within_range(position + heading * (def_->height * ring / rings));
            if (!deepest(target, immovable) && (buried || !cast_ray(*world_, position, target, immovable))) {
                const std::optional<CastHit> hit = sweep(target, position - target);
                position = hit ? within_range(hit->position + hit->normal * clearance) : target;
                return true;
            }
        }
    }
    return false;
}

bool Mover::walkable(Vec2 normal) const {
    return !def_->top_down && normal.y >= min_ground_cosine_;
}

// The normal of the ground that a hit stands on, if it does.
std::optional<Vec2> Mover::ground_normal(const CastHit& hit) const {
    if (walkable(hit.normal)) {
        return hit.normal;
    }
    if (def_->top_down || hit.normal.y <= 0) {
        return std::nullopt;
    }
    // On the edge of a step the capsule's round end makes the normal steep. It stands there all the same, if
    // the step's top is walkable and there is more ground close below.
    const Vec2 inside = hit.point - Vec2{sign(hit.normal.x) * def_->skin / 4, 0};
    const Vec2 depth{0, def_->skin};
    const std::optional<CastHit> top = cast_ray(*world_, inside + depth, inside - depth, filter_);
    const Vec2 foot = hit.position + foot_offset(*def_);
    const Vec2 below{0, def_->radius + 2 * def_->skin + max(def_->step_height, def_->snap_distance)};
    if (top && walkable(top->normal) && cast_ray(*world_, foot, foot - below, filter_)) {
        return top->normal;
    }
    return std::nullopt;
}

// Stands where a hit from above leaves it: on walkable ground, also at the foot of a steep slope, or in the
// crack between two steep ones.
bool Mover::land(const CastHit& hit) {
    if (const std::optional<Vec2> normal = ground_normal(hit)) {
        stand_on(hit, *normal);
        return true;
    }
    if (def_->top_down || hit.normal.y <= 0) {
        return false;
    }
    const Vec2 downhill = perpendicular(hit.normal) * (sign(hit.normal.x) * def_->skin / -4);
    const std::optional<CastHit> other = sweep(hit.position + hit.normal * clearance, downhill);
    if (other && walkable(other->normal)) {
        stand_on(*other, other->normal);
        return true;
    }
    if (other && sign(other->normal.x) != sign(hit.normal.x)) {
        stop_at(hit);
        ground = contact_of(hit, {0, 1});
        return true;
    }
    return false;
}

void Mover::snap_to_ground() {
    ground.reset();
    if (const std::optional<CastHit> hit = sweep(position, {0, -max(def_->snap_distance, def_->skin)})) {
        land(*hit);
    }
}

// Three sweeps: up by the step height, forward, and down onto the step.
bool Mover::step_up(Fixed distance) {
    const Fixed level = ground->point.y;
    const auto end_of = [&](Vec2 from, Vec2 displacement) {
        const std::optional<CastHit> hit = sweep(from, displacement);
        return within_range(hit ? hit->position + hit->normal * clearance : from + displacement);
    };
    const Vec2 raised = end_of(position, {0, def_->step_height + def_->skin});
    const Vec2 ahead = end_of(raised, {distance, 0});
    if ((ahead.x - position.x) * sign(distance) <= 0) {
        return false;
    }
    const std::optional<CastHit> hit = sweep(ahead, {0, position.y - ahead.y - def_->skin});
    if (!hit || hit->point.y - level > def_->step_height + clearance) {
        return false;
    }
    const std::optional<Vec2> normal = ground_normal(*hit);
    if (normal) {
        stand_on(*hit, *normal);
    }
    return normal.has_value();
}

// Speeds a dynamic body's point up along a direction, toward a speed. Returns the speed that the point then
// has; that of any other body counts as 0.
Fixed Mover::push(const CastHit& hit, Vec2 direction, Fixed speed) {
    const BodyState body = *world_->body(hit.body);
    if (body.type != BodyType::dynamic_body || (ground && ground->body == hit.body)) {
        return 0;
    }
    const Mass mass = *world_->mass(hit.body);
    const Wide arm = cross(hit.point - body.center, direction);
    // The effective mass at the point: 1 / (1 / m + arm² / I).
    const Wide effective_mass = body.fixed_rotation || mass.inertia == 0
                                    ? mass.mass
                                    : mass.mass / (1 + arm * arm / (mass.inertia / mass.mass));
    const Wide present = dot(body.velocity_at(hit.point), direction);
    const Wide needed = (speed - present) * effective_mass;
    const Wide impulse = clamp(needed, Wide{}, def_->push_force / tick_rate_);
    // As a force, or a body that friction should hold would slip a little in every tick.
    world_->apply_force(hit.body, direction * (impulse * tick_rate_), hit.point);
    return impulse >= needed ? speed : max(present + impulse / effective_mass, Wide{}).to_fixed();
}

void Mover::walk(Fixed distance, Vec2& velocity) {
    const int heading = sign(distance);
    for (int pass = 0; pass < max_slides && distance != 0; ++pass) {
        const Vec2 displacement = -perpendicular(ground->normal) * distance;
        const std::optional<CastHit> hit = sweep(position, displacement);
        if (!hit) {
            position = within_range(position + displacement);
            break;
        }
        stop_at(*hit);
        distance = (distance * (1 - hit->fraction)).to_fixed();
        if (walkable(hit->normal)) {
            ground = contact_of(*hit, hit->normal);
            continue;
        }
        // What is light enough to be pushed along at full speed is not stepped on.
        const Fixed speed = max(velocity.x * heading, Fixed{});
        const Fixed pushed_speed = push(*hit, {heading, 0}, speed);
        if ((pushed_speed > 0 && pushed_speed == speed) || def_->step_height == 0 || !step_up(distance)) {
            record_contact(*hit);
            velocity.x = speed > 0 ? pushed_speed * heading : velocity.x;
        }
        break;
    }
    snap_to_ground();
}

Fixed Mover::board_rising_ground(Fixed own_rise) {
    QueryFilter lifts = filter_;
    lifts.static_bodies = false;
    lifts.dynamic_bodies = false;
    probe_.position = position;
    const Vec2 below = within_range(position - Vec2{0, limits::max_speed / tick_rate_});
    const Fixed to_come = ground ? own_rise : 0;
    for (const CastHit& hit : *cast_shape_all(*world_, probe_, below, lifts)) {
        const Fixed rise = world_->body(hit.body)->velocity_at(hit.point).y;
        if (walkable(hit.normal) && !drops_through(hit.shape) && (!ground || ground->body != hit.body) &&
            rise > max(own_rise, Fixed{}) && hit.distance < (rise - to_come) / tick_rate_) {
            ground = contact_of(hit, hit.normal);
            return hit.distance.to_fixed() - clearance;
        }
    }
    return 0;
}

Vec2 Mover::deflect(const CastHit& hit, Vec2 displacement, Vec2& velocity) {
    const Vec2 normal = hit.normal;
    if (walkable(normal)) {
        return clip_to_surface(displacement, normal);
    }
    record_contact(hit);
    const Fixed pushed_speed = push(hit, -normal, max(-dot(velocity, normal), Wide{}).to_fixed());
    if (def_->top_down || normal.y <= 0) {
        velocity = clip_to_surface(velocity, normal) - normal * pushed_speed;
        return clip_to_surface(displacement, normal);
    }
    // The fall goes on: g t along a slope of angle a leaves the g t sin(a) of a frictionless slide.
    velocity.x = sign(velocity.x) == sign(normal.x) ? velocity.x : -normal.x * pushed_speed;
    return clip_to_steep(displacement, normal);
}

void Mover::move_in_air(Vec2& velocity, bool carried) {
    const Vec2 wanted = velocity;
    // A kinematic body that draws away is met only if the character catches up within the tick.
    const auto met = [&](const CastHit& hit) {
        const BodyState body = *world_->body(hit.body);
        const Wide retreat = -dot(body.velocity_at(hit.point), hit.normal);
        return carried || body.type != BodyType::kinematic_body || retreat <= 0 ||
               retreat < -dot(wanted, hit.normal) * (1 - hit.fraction);
    };
    ground.reset();
    Vec2 displacement = velocity / tick_rate_;
    Vec2 last_normal;
    for (int pass = 0; pass < max_slides; ++pass) {
        const std::optional<CastHit> hit = sweep(position, displacement, met);
        if (!hit) {
            position = within_range(position + displacement);
            return;
        }
        displacement = remainder_of(displacement, *hit);
        if (wanted.y <= 0 && land(*hit)) {
            walk(displacement.x, velocity);
            return;
        }
        stop_at(*hit);
        displacement = deflect(*hit, displacement, velocity);
        // If sliding leads back into the previous surface, it is in a corner.
        if (dot(displacement, std::exchange(last_normal, hit->normal)) < -clearance) {
            velocity = {0, def_->top_down ? 0 : min(velocity.y, Fixed{})};
            return;
        }
    }
}

}  // namespace instep::physics::rules1::walking

#include "character/mover.hpp"

#include <algorithm>
#include <utility>

namespace instep::physics::walking {
namespace {

/// The gap left beyond the skin after a hit. It is more than rounding takes, so flush seams are never met.
constexpr Fixed clearance = Fixed::from_raw(8);
/// The most surfaces that one move slides along, and the most overlaps that one recovery undoes.
constexpr int most_slides = 8;
/// A surface whose normal points down by more than this sine is a ceiling.
constexpr Fixed overhang = 0.5_fx;

CharacterContact contact_of(const CastHit& hit, Vec2 normal) {
    return {hit.shape, hit.body, hit.point, normal};
}

/// The vector less the part of it that leads into a surface.
Vec2 along_surface(Vec2 way, Vec2 normal) {
    const Vec2 tangent = perpendicular(normal);
    return dot(way, normal) < 0 ? (tangent * (dot(way, tangent) / length_squared(tangent))).to_vec2() : way;
}

/// The same for a wall or a slope that is too steep, up which running gets nothing.
Vec2 along_steep(Vec2 way, Vec2 normal) {
    if (way.y > 0) {
        return dot(way, normal) < 0 ? Vec2{(Wide{-way.y} * normal.y / normal.x).to_fixed(), way.y} : way;
    }
    return along_surface({sign(way.x) == sign(normal.x) ? way.x : 0, way.y}, normal);
}

Vec2 within_range(Vec2 place) {
    constexpr Fixed edge = limits::max_coordinate;
    return {clamp(place.x, -edge, edge), clamp(place.y, -edge, edge)};
}

Vec2 rest_of(Vec2 way, const CastHit& hit) {
    return (way * (1 - hit.fraction)).to_vec2();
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
      least_up_(cos(def.max_slope) - Fixed::from_raw(4)),
      tick_rate_(world.settings().tick_rate) {}

bool Mover::passes(ShapeId shape) const {
    return dropping && world_->shape(shape)->def.one_way != Vec2{};
}

template <class Accept>
std::optional<CastHit> Mover::sweep(Vec2 from, Vec2 way, const Accept& accept) const {
    const auto counts = [&](const CastHit& hit) { return !passes(hit.shape) && accept(hit); };
    probe_.position = within_range(from);
    const Vec2 goal = within_range(from + way);
    const std::optional<CastHit> first = *cast_shape(*world_, probe_, goal, filter_);
    if (!first || counts(*first)) {
        return first;
    }
    const std::vector<CastHit> all = *cast_shape_all(*world_, probe_, goal, filter_);
    const auto found = std::ranges::find_if(all, counts);
    return found != all.end() ? std::optional{*found} : std::nullopt;
}

std::optional<CastHit> Mover::sweep(Vec2 from, Vec2 way) const {
    return sweep(from, way, [](const CastHit&) { return true; });
}

template <class Accept>
void Mover::slide(Vec2 way, const Accept& accept) {
    const Vec2 wanted = way;
    for (int pass = 0; pass < most_slides && dot(way, wanted) > 0; ++pass) {
        const std::optional<CastHit> hit = sweep(position, way, accept);
        if (!hit) {
            position = within_range(position + way);
            return;
        }
        stop_at(*hit);
        way = along_surface(rest_of(way, *hit), hit->normal);
    }
}

void Mover::stop_at(const CastHit& hit) {
    position = within_range(hit.position + hit.normal * clearance);
}

void Mover::stand_on(const CastHit& hit, Vec2 normal) {
    // Straight up, or standing on a slope would creep down it.
    const Vec2 place = within_range(hit.position + Vec2{0, clearance / max(hit.normal.y, 0.125_fx)});
    position = distance(place, position) <= clearance / 4 ? position : place;
    ground = contact_of(hit, normal);
}

void Mover::note(const CastHit& hit) {
    (!def_->top_down && hit.normal.y < -overhang ? ceiling : wall) = contact_of(hit, hit.normal);
}

void Mover::ride(Vec2 way, BodyId platform) {
    const Vec2 velocity = way * tick_rate_;
    slide(way, [&](const CastHit& hit) {
        // What rides along, or draws away as fast, will not be there.
        const Vec2 other = world_->body(hit.body)->velocity_at(hit.point);
        return hit.body != platform && (other == Vec2{} || dot(velocity - other, hit.normal) < -0.1_wide);
    });
}

std::optional<Proximity> Mover::deepest(Vec2 place, const QueryFilter& filter) const {
    probe_.position = within_range(place);
    for (const Proximity& near : *nearby(*world_, probe_, -Wide{Fixed::epsilon()}, filter)) {
        if (near.facing && !passes(near.shape)) {
            return near;
        }
    }
    return std::nullopt;
}

bool Mover::touches_one_way() const {
    probe_.position = position;
    return std::ranges::any_of(*nearby(*world_, probe_, def_->skin, filter_),
                               [&](const Proximity& near) { return near.facing && passes(near.shape); });
}

bool Mover::recover() {
    // The solver moves dynamic bodies out of the character, never the reverse.
    QueryFilter firm = filter_;
    firm.dynamic_bodies = false;
    std::optional<Proximity> overlap = deepest(position, firm);
    for (int pass = 0; overlap && pass < most_slides; ++pass) {
        const Vec2 before = position;
        slide(overlap->normal * (clearance - overlap->distance.to_fixed()), [&](const CastHit& hit) {
            return hit.shape != overlap->shape && world_->body(hit.body)->type == BodyType::static_body;
        });
        overlap = deepest(position, firm);
        if (position == before) {
            break;
        }
    }
    if (!overlap || overlap->distance >= -def_->skin) {
        return true;
    }
    firm.kinematic_bodies = false;
    overlap = deepest(position, firm);
    return overlap && overlap->distance < -def_->skin && escape();
}

// Shapes that lie side by side each send a deep intruder into the other, so a free place is sought instead.
bool Mover::escape() {
    constexpr int rings = 16;
    constexpr std::array<Vec2, 8> headings{
        {{0, 1}, {-1, 0}, {1, 0}, {-1, 1}, {1, 1}, {0, -1}, {-1, -1}, {1, -1}}};
    QueryFilter firm = filter_;
    firm.dynamic_bodies = false;
    const bool buried = !overlap_point(*world_, position, firm).empty();
    for (int ring = 1; ring <= rings; ++ring) {
        for (const Vec2 heading : headings) {
            const Vec2 place = within_range(position + heading * (def_->height * ring / rings));
            if (!deepest(place, firm) && (buried || !cast_ray(*world_, position, place, firm))) {
                const std::optional<CastHit> hit = sweep(place, position - place);
                position = hit ? within_range(hit->position + hit->normal * clearance) : place;
                return true;
            }
        }
    }
    return false;
}

bool Mover::walkable(Vec2 normal) const {
    return !def_->top_down && normal.y >= least_up_;
}

// The normal of the ground that a hit stands on, if it does.
std::optional<Vec2> Mover::footing(const CastHit& hit) const {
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
    if (const std::optional<Vec2> normal = footing(hit)) {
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

void Mover::settle() {
    ground.reset();
    if (const std::optional<CastHit> hit = sweep(position, {0, -max(def_->snap_distance, def_->skin)})) {
        land(*hit);
    }
}

// Up, forward and down again.
bool Mover::climb(Fixed distance) {
    const Fixed level = ground->point.y;
    const auto end_of = [&](Vec2 from, Vec2 way) {
        const std::optional<CastHit> hit = sweep(from, way);
        return within_range(hit ? hit->position + hit->normal * clearance : from + way);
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
    const std::optional<Vec2> normal = footing(*hit);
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
    // The mass that the point seems to have: 1 / (1 / m + arm² / I).
    const Wide seeming = body.fixed_rotation || mass.inertia == 0
                             ? mass.mass
                             : mass.mass / (1 + arm * arm / (mass.inertia / mass.mass));
    const Wide present = dot(body.velocity_at(hit.point), direction);
    const Wide needed = (speed - present) * seeming;
    const Wide impulse = clamp(needed, Wide{}, def_->push_force / tick_rate_);
    // As a force, or a body that friction should hold would slip a little in every tick.
    world_->apply_force(hit.body, direction * (impulse * tick_rate_), hit.point);
    return impulse >= needed ? speed : max(present + impulse / seeming, Wide{}).to_fixed();
}

void Mover::walk(Fixed distance, Vec2& velocity) {
    const int heading = sign(distance);
    for (int pass = 0; pass < most_slides && distance != 0; ++pass) {
        const Vec2 way = -perpendicular(ground->normal) * distance;
        const std::optional<CastHit> hit = sweep(position, way);
        if (!hit) {
            position = within_range(position + way);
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
        const Fixed yielded = push(*hit, {heading, 0}, speed);
        if ((yielded > 0 && yielded == speed) || def_->step_height == 0 || !climb(distance)) {
            note(*hit);
            velocity.x = speed > 0 ? yielded * heading : velocity.x;
        }
        break;
    }
    settle();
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
        if (walkable(hit.normal) && !passes(hit.shape) && (!ground || ground->body != hit.body) &&
            rise > max(own_rise, Fixed{}) && hit.distance < (rise - to_come) / tick_rate_) {
            ground = contact_of(hit, hit.normal);
            return hit.distance.to_fixed() - clearance;
        }
    }
    return 0;
}

Vec2 Mover::deflect(const CastHit& hit, Vec2 way, Vec2& velocity) {
    const Vec2 normal = hit.normal;
    if (walkable(normal)) {
        return along_surface(way, normal);
    }
    note(hit);
    const Fixed yielded = push(hit, -normal, max(-dot(velocity, normal), Wide{}).to_fixed());
    if (def_->top_down || normal.y <= 0) {
        velocity = along_surface(velocity, normal) - normal * yielded;
        return along_surface(way, normal);
    }
    // The fall goes on: g t along a slope of angle a leaves the g t sin(a) of a frictionless slide.
    velocity.x = sign(velocity.x) == sign(normal.x) ? velocity.x : -normal.x * yielded;
    return along_steep(way, normal);
}

void Mover::fly(Vec2& velocity, bool carried) {
    const Vec2 wanted = velocity;
    // A kinematic body that draws away is met only if the character catches up within the tick.
    const auto met = [&](const CastHit& hit) {
        const BodyState body = *world_->body(hit.body);
        const Wide retreat = -dot(body.velocity_at(hit.point), hit.normal);
        return carried || body.type != BodyType::kinematic_body || retreat <= 0 ||
               retreat < -dot(wanted, hit.normal) * (1 - hit.fraction);
    };
    ground.reset();
    Vec2 way = velocity / tick_rate_;
    Vec2 last_normal;
    for (int pass = 0; pass < most_slides; ++pass) {
        const std::optional<CastHit> hit = sweep(position, way, met);
        if (!hit) {
            position = within_range(position + way);
            return;
        }
        way = rest_of(way, *hit);
        if (wanted.y <= 0 && land(*hit)) {
            walk(way.x, velocity);
            return;
        }
        stop_at(*hit);
        way = deflect(*hit, way, velocity);
        // Turned back into the surface before, it is in a corner.
        if (dot(way, std::exchange(last_normal, hit->normal)) < -clearance) {
            velocity = {0, def_->top_down ? 0 : min(velocity.y, Fixed{})};
            return;
        }
    }
}

}  // namespace instep::physics::walking

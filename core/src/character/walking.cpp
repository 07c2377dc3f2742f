// How a character finds the ground, and moves on it.
#include "character/mover.hpp"

namespace instep::physics::character {
namespace {

/// After this many changes of slope in one move, the ground is taken for a finely divided hollow.
constexpr int max_exact_slopes = 4;
/// A hollow is crossed in chords that rise from it by one in this many, and so skip most of its pieces.
constexpr int chord_gradient = 32;

/// To the right along a surface.
Vec2 tangent_of(Vec2 normal) {
    return -perpendicular(normal);
}

/// The vertical speed that keeps pace with a slope at a horizontal one. It stops growing at about 45°.
Fixed climb_rate(Vec2 normal, Fixed run) {
    return -run * normal.x / max(normal.y, 0.69_fx);
}

}  // namespace

bool Mover::walkable(Vec2 normal) const {
    return !def_->top_down && normal.y >= min_ground_cosine_;
}

// The normal of the surface just beyond a hit from above. On an edge, it is not that of the hit.
std::optional<Vec2> Mover::top_normal(const Hit& hit) const {
    const Fixed inward = -sign(hit.normal.x) * def_->skin / 4;
    const std::optional<CastHit> top = cast_ray(*world_, offset(hit.contact.point, {inward, def_->skin}),
                                                offset(hit.contact.point, {inward, -def_->skin}), filter_);
    return top ? std::optional{to_local(top->normal)} : std::nullopt;
}

// The normal of the ground that a hit stands on, if it does.
std::optional<Vec2> Mover::standing_normal(const Hit& hit) const {
    if (walkable(hit.normal)) {
        return hit.normal;
    }
    if (def_->top_down || hit.normal.y <= 0) {
        return std::nullopt;
    }
    // On the edge of a step the capsule's round end makes the normal steep. It stands there all the same, if
    // the step's top is walkable and there is more ground close below.
    const std::optional<Vec2> top = top_normal(hit);
    const Vec2 from = offset(hit.position, foot_offset(*def_));
    const Fixed reach = def_->radius + 2 * def_->skin + max(def_->step_height, def_->snap_distance);
    return top && walkable(*top) && cast_ray(*world_, from, offset(from, {0, -reach}), filter_)
               ? top
               : std::nullopt;
}

void Mover::stand_on(const Hit& hit, Vec2 normal) {
    // Straight up, or standing on a slope would creep down it.
    const Fixed height = clearance / max(hit.normal.y, 0.125_fx);
    const Vec2 target = offset(hit.position, {0, height});
    position = distance(target, position) <= height / 2 ? position : target;
    ground = hit.contact;
    ground->normal = normal == hit.normal ? hit.contact.normal : to_world(normal);
}

// Stands where a hit from above leaves it: on walkable ground, also at the foot of a steep slope, or in the
// crack between two steep ones.
bool Mover::land(const Hit& hit) {
    if (const std::optional<Vec2> normal = standing_normal(hit)) {
        stand_on(hit, *normal);
        return true;
    }
    if (def_->top_down || hit.normal.y <= 0) {
        return false;
    }
    const Vec2 downhill = tangent_of(hit.normal) * (sign(hit.normal.x) * corner_size);
    const std::optional<Hit> other =
        sweep(offset(hit.position, hit.normal * clearance), downhill,
              [&](const Hit& found) { return found.contact.shape != hit.contact.shape; });
    if (other && walkable(other->normal)) {
        stand_on(*other, other->normal);
        return true;
    }
    if (other && sign(other->normal.x) != sign(hit.normal.x)) {
        // Straight up, since the way out of either slope leads into the other.
        const Vec2 target = offset(hit.position, {0, clearance});
        position = distance(target, position) <= clearance * 4 ? position : target;
        ground = hit.contact;
        ground->normal = to_world({0, 1});
        return true;
    }
    return false;
}

void Mover::snap_to_ground() {
    const BodyId former = ground ? ground->body : BodyId{};
    ground.reset();
    // A body that leans on it does not take it off the ground.
    const auto supports = [&](const Hit& hit) {
        return hit.distance > 0 || walkable(hit.normal) || hit.contact.body == former ||
               type_of(*world_, hit.contact.body) == BodyType::static_body;
    };
    if (const std::optional<Hit> hit =
            sweep(position, {0, -max(def_->snap_distance, def_->skin)}, supports)) {
        land(*hit);
    }
}

// Ends a straight stride on the ground. Where that curves away, coming down to it makes the stride longer or
// shorter, which a second one makes up for.
void Mover::follow_crest(Vec2 from, Fixed stride) {
    const Vec2 normal = ground_normal();
    const Vec2 end = position;
    snap_to_ground();
    if (!ground) {
        return;
    }
    const Fixed excess = distance(from, position) - abs(stride);
    const bool curves = distance(end, position) <= abs(cross(normal, ground_normal()) * stride) * 2;
    if (curves && abs(excess) > abs(stride) / 64 + clearance) {
        position = end_of_sweep(position, tangent_of(ground_normal()) * (-sign(stride) * excess));
        snap_to_ground();
    }
}

// Three sweeps: up by the step height, forward, and down onto the step. Takes the way made off `distance`.
bool Mover::step_up(Fixed& distance) {
    const Vec2 raised = end_of_sweep(position, {0, def_->step_height + def_->skin});
    const Vec2 ahead = end_of_sweep(raised, {distance, 0});
    const Vec2 made = to_local(ahead - position);
    if (made.x * sign(distance) < min(abs(distance) / 2, clearance * 8)) {
        return false;
    }
    const std::optional<Hit> hit = sweep(ahead, {0, -made.y - def_->skin});
    if (!hit || to_local(hit->contact.point - ground->point).y > def_->step_height + clearance) {
        return false;
    }
    const std::optional<Vec2> normal = standing_normal(*hit);
    if (normal) {
        stand_on(*hit, *normal);
        distance = abs(distance) - abs(made.x) > clearance ? distance - made.x : 0;
    }
    return normal.has_value();
}

// Pushes what is too steep to walk on, or steps onto it. Returns whether the walk goes on.
bool Mover::meet_obstacle(const Hit& hit, Fixed& distance, Vec2& velocity) {
    const int heading = sign(distance);
    const Fixed speed = max(velocity.x * heading, Fixed{});
    const Fixed pushed_speed = push(hit, {heading, 0}, speed);
    // What is light enough to be pushed along at full speed is not stepped on.
    const bool gives_way = pushed_speed > 0 && pushed_speed == speed;
    if (!gives_way && def_->step_height > 0 && step_up(distance)) {
        return true;
    }
    record_contact(hit);
    velocity.x = speed > 0 ? pushed_speed * heading : velocity.x;
    return false;
}

void Mover::walk(Fixed distance, Vec2& velocity) {
    int slopes = 0;
    for (int pass = 0; pass < max_slides && distance != 0; ++pass) {
        const Vec2 from = position;
        const Fixed rise = slopes < max_exact_slopes ? 0 : abs(distance) / chord_gradient;
        const Vec2 stride = tangent_of(ground_normal()) * distance + ground_normal() * rise;
        const std::optional<Hit> hit = sweep(from, stride);
        if (!hit) {
            position = offset(from, stride);
            follow_crest(from, distance);
            return;
        }
        const bool on_ground = walkable(hit->normal);
        // Pressed against a wall, it stays exactly where it is.
        if (on_ground || hit->distance > clearance * 4) {
            position = offset(hit->position, hit->normal * clearance);
        }
        distance = (distance * hit->rest).to_fixed();
        if (on_ground) {
            ground = hit->contact;
            ++slopes;
        } else if (!meet_obstacle(*hit, distance, velocity)) {
            break;
        }
    }
    snap_to_ground();
}

// Uphill, the slope may rise faster than the jump. It then gets enough to outrun that by half of its speed.
void Mover::jump(Vec2& velocity) const {
    velocity.y = max(velocity.y, climb_rate(ground_normal(), velocity.x) + velocity.y / 2);
}

// Downhill, it must fall as fast as the slope does.
void Mover::drop(Vec2& velocity) const {
    velocity.y += min(climb_rate(ground_normal(), velocity.x), Fixed{});
}

}  // namespace instep::physics::character

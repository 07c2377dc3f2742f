// How a character moves through the air, or in a game seen from above.
//
// A game that holds a key gives the same horizontal speed in every tick, and hands the vertical one back. So
// no surface may turn the first into the second, or the character would gain speed tick after tick.
#include "character/mover.hpp"

namespace instep::physics::character {
namespace {

/// A ceiling within 30° of level, by this cosine, is slid along. A steeper one stops a run as a wall does.
constexpr Fixed level_ceiling_cosine = 0.866_fx;

/// Whether a displacement leads into a surface by more than rounding.
bool leads_into(Vec2 displacement, Vec2 normal) {
    return dot(displacement, normal) < -(length(displacement) / 512 + Fixed::epsilon());
}

/// The vector with the x at which its y follows a surface.
Vec2 keep_height(Vec2 vector, Vec2 normal) {
    return {(Wide{-vector.y} * normal.y / normal.x).to_fixed(), vector.y};
}

/// The vector without an x that leads into a surface.
Vec2 without_run_into(Vec2 vector, Vec2 normal) {
    return {sign(vector.x) == -sign(normal.x) ? 0 : vector.x, vector.y};
}

}  // namespace

// What a surface leaves of a displacement.
Vec2 Mover::along_surface(Vec2 vector, Vec2 normal) const {
    if (dot(vector, normal) >= 0) {
        return vector;
    }
    if (def_->top_down || walkable(normal) || normal.y < -level_ceiling_cosine) {
        return clip_to_surface(vector, normal);
    }
    // Falling onto a steep slope, or rising into a steep ceiling, glances off it.
    const bool glances = vector.y > 0 ? normal.y < -ceiling_sine : normal.y > 0;
    return glances ? clip_to_surface(without_run_into(vector, normal), normal) : keep_height(vector, normal);
}

// What a surface leaves of the velocity, once the character has pushed it.
Vec2 Mover::deflect(const Hit& hit, Vec2 velocity) {
    const Vec2 normal = hit.normal;
    if (walkable(normal)) {
        return velocity;
    }
    record_contact(hit);
    const Vec2 pushed = -normal * push(hit, -normal, max(-dot(velocity, normal), Wide{}).to_fixed());
    if (def_->top_down) {
        return clip_to_surface(velocity, normal) + pushed;
    }
    if (velocity.y > 0 && normal.y < -ceiling_sine) {
        const Vec2 left = along_surface(velocity, normal) + pushed;
        return {left.x, clamp(left.y, Fixed{}, velocity.y)};
    }
    // The fall goes on: g t along a slope of angle a leaves the g t sin(a) of a frictionless slide.
    const bool stopped = normal.y >= -level_ceiling_cosine && sign(velocity.x) == -sign(normal.x);
    return {stopped ? pushed.x : velocity.x, velocity.y};
}

bool Mover::land_from_air(const Hit& hit, Vec2 velocity) {
    if (velocity.y <= 0) {
        return land(hit);
    }
    if (!walkable(hit.normal)) {
        return false;
    }
    // A jump that grazes the edge of a ledge goes on. One that runs into a slope is over.
    const std::optional<Vec2> top = top_normal(hit);
    if (top && dot(velocity, *top) >= 0) {
        return false;
    }
    stand_on(hit, hit.normal);
    return true;
}

// In a very wide corner the clearance lets a slide overshoot unnoticed. The surface ahead then leads back.
bool Mover::has_crossed_corner(Vec2 heading, Vec2 slid) const {
    const std::optional<Hit> ahead = sweep(position, normalize(heading) * corner_size);
    return ahead && dot(clip_to_surface(heading, ahead->normal), slid) < 0;
}

void Mover::stop_in_corner(const Hit& one, const Hit& other, Vec2& velocity) {
    const bool falling = !def_->top_down && velocity.y <= 0;
    const Hit& lower = one.normal.y > other.normal.y ? one : other;
    if (falling && lower.normal.y > 0) {
        ground = lower.contact;
        ground->normal = to_world({0, 1});
    }
    velocity = {0, falling ? velocity.y : 0};
}

void Mover::fly(Vec2& velocity, bool carried) {
    const Vec2 wanted = velocity;
    const Vec2 start = position;
    Vec2 displacement = velocity / tick_rate_;
    // A kinematic body that draws away is met only if the character catches up within the tick.
    const auto met = [&](const Hit& hit) {
        const BodyState body = *world_->body(hit.contact.body);
        const Wide retreat = -dot(body.velocity_at(hit.contact.point), hit.contact.normal);
        if (carried || body.type != BodyType::kinematic_body || retreat <= 0 ||
            retreat < -dot(displacement, hit.normal) * hit.rest * tick_rate_) {
            return true;
        }
        passed_.push_back(hit.contact.shape);
        return false;
    };
    ground.reset();
    takeoff_ = start;
    Wide time_left = Wide{1} / tick_rate_;
    std::optional<Hit> previous;
    for (int pass = 0; pass < max_slides; ++pass) {
        const std::optional<Hit> hit = sweep(position, displacement, met);
        if (!hit) {
            position = offset(position, displacement);
            break;
        }
        time_left *= hit->rest;
        if (land_from_air(*hit, velocity)) {
            walk((velocity.x * time_left).to_fixed(), velocity);
            return;
        }
        // Each surface gets the whole intent, not what the one before left of it, or a wide corner would pass
        // the character from one side to the other.
        const Vec2 heading = def_->top_down ? wanted : velocity;
        const bool adjoins = previous && hit->distance <= corner_size;
        position = offset(hit->position, (hit->normal + (adjoins ? previous->normal : Vec2{})) * clearance);
        displacement = along_surface((heading * time_left).to_vec2(), hit->normal);
        velocity = deflect(*hit, heading);
        if (adjoins && leads_into(displacement, previous->normal)) {
            position = distance(start, position) <= corner_size ? start : position;
            stop_in_corner(*previous, *hit, velocity);
            return;
        }
        previous = hit;
    }
    if (def_->top_down && previous && distance(start, position) <= corner_size &&
        has_crossed_corner(wanted, to_local(position - start))) {
        position = start;
        velocity = {};
    }
}

}  // namespace instep::physics::character

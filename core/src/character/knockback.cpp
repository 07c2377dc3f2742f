#include "character/knockback.hpp"

namespace instep::physics::character {
namespace {

/// It leaves the ground when it is taken this far from it, m, or this fast, m/s.
constexpr Fixed lift_distance = 0.001_fx;
constexpr Fixed lift_speed = 0.1_fx;

/// A knockback that held a run in check must end with that run, or letting go would throw the character back.
Fixed after_release(Fixed knockback, Fixed run_before, Fixed run) {
    if (sign(knockback) != -sign(run_before)) {
        return knockback;
    }
    const Fixed released = clamp((run_before - run) * sign(run_before), Fixed{}, abs(run_before));
    return knockback - sign(knockback) * min(released, abs(knockback));
}

/// The velocity with which the last move left the character.
Vec2 intended_velocity(const CharacterState& self, const World& world, const Mover& mover) {
    const Vec2 sum = self.velocity + self.knockback;
    return mover.ground ? mover.to_local(surface_velocity(world, *mover.ground)) -
                              perpendicular(mover.ground_normal()) * sum.x
                        : sum;
}

}  // namespace

Disturbance disturbance_of(const CharacterState& self, const World& world, const Mover& mover, Vec2 lag) {
    const BodyState body = *world.body(self.body);
    Disturbance result{.velocity = mover.to_local(body.velocity - self.body_velocity)};
    if (distance(body.position, self.position) > clearance / 2) {
        result.displacement = mover.to_local(body.position - self.position);
        // A move that lands, steps up or is blocked gives the body another velocity than the character ends
        // with. What only made up that difference is no knock.
        const Vec2 direction = normalize(result.velocity);
        const Vec2 difference = intended_velocity(self, world, mover) - mover.to_local(self.body_velocity);
        result.velocity -=
            direction * clamp(dot(difference, direction).to_fixed(), Fixed{}, length(result.velocity));
    }
    if (mover.ground) {
        const Vec2 normal = mover.ground_normal();
        const Vec2 parting = mover.to_local(body.velocity - surface_velocity(world, *mover.ground));
        const Wide height = dot(result.displacement, normal);
        result.lifts = min(height, height - dot(lag, normal)) > lift_distance ||
                       min(dot(result.velocity, normal), dot(parting, normal)) > lift_speed;
    }
    return result;
}

Vec2 add_knockback(const CharacterState& self, const Mover& mover, const Disturbance& disturbance,
                   Vec2 velocity, std::uint32_t tick_rate) {
    Vec2& knockback = self.knockback;
    const bool walks = mover.ground && !disturbance.lifts && velocity.y <= 0;
    if (self.def.top_down) {
        knockback += disturbance.velocity;
        knockback.y = after_release(knockback.y, self.velocity.y, velocity.y);
    } else if (walks) {
        knockback.x += cross(disturbance.velocity, mover.ground_normal()).to_fixed();
    } else {
        knockback.x += disturbance.velocity.x;
        velocity.y += disturbance.velocity.y;
    }
    knockback = within_speed({after_release(knockback.x, self.velocity.x, velocity.x), knockback.y});
    if (walks || self.def.top_down) {
        knockback -= clamp_length(knockback, self.def.deceleration / tick_rate);
    }
    return within_speed(velocity + knockback);
}

Vec2 remove_knockback(const CharacterState& self, const Mover& mover, Vec2 sum) {
    if (mover.wall) {
        const Vec2 normal = mover.to_local(mover.wall->normal);
        const Vec2 inward = self.def.top_down ? -normal : Vec2{-sign(normal.x), 0};
        const Wide excess = dot(self.knockback, inward) - max(dot(sum, inward), Wide{});
        self.knockback -= inward * max(excess, Wide{}).to_fixed();
    }
    return sum - self.knockback;
}

}  // namespace instep::physics::character

// A move has four parts. The character catches up with what the last step did, makes its own way through the
// world as it stands, goes along with what the next step will do, and has that step bring its body there.
#include "character/move.hpp"

#include "character/knockback.hpp"

namespace instep::physics::character {
namespace {

/// A character weighs on a body with at most this many times the body's own mass, or it would shoot debris
/// away.
constexpr int max_load_ratio = 10;

/// How far the ground went beyond its forecast.
Vec2 lag_of(const CharacterState& self, const World& world, const Mover& mover) {
    const Vec2 foot = self.position + mover.to_world(foot_offset(self.def));
    const Vec2 lag = world.body(mover.ground->body)->to_world(self.foothold) - foot;
    return length(lag) > clearance / 2 ? mover.to_local(lag) : Vec2{};
}

/// Returns where the body should set out from. It is put there if that is far, since getting out of a shape,
/// or following a platform that was put elsewhere, must not strike dynamic bodies.
Vec2 catch_up(const CharacterState& self, Mover& mover, Vec2 lag, const Disturbance& disturbance) {
    const Vec2 origin = mover.position;
    if (mover.ground) {
        // The ground may have pushed a dynamic body some of the way already.
        const Vec2 normal = mover.ground_normal();
        const Wide pushed = max(min(dot(disturbance.displacement, normal), dot(lag, normal)), Wide{});
        mover.ride(lag - normal * pushed.to_fixed(), CharacterContact(*mover.ground), /*ahead=*/false);
    }
    const Vec2 carried = mover.position - origin;
    // A load presses a dynamic body through its skin, and the solver holds it there.
    self.crushed = !mover.depenetrate(self.def.dynamic ? self.def.skin + wedged_depth / 2 : 0);
    return self.def.dynamic || length(carried) > self.def.radius ? mover.position : mover.position - carried;
}

void make_own_way(const World& world, Mover& mover, Vec2& velocity, bool lifted) {
    if (!mover.ground) {
        mover.fly(velocity, false);
        return;
    }
    const ShapeId surface = mover.ground->shape;
    if (velocity.y > 0) {
        mover.jump(velocity);
    } else if (mover.dropping && is_one_way(world, surface)) {
        mover.drop(velocity);
    } else if (!lifted) {
        velocity.y = 0;
        mover.walk((velocity.x + surface_speed_of(world, surface)) / world.settings().tick_rate, velocity);
        return;
    }
    mover.fly(velocity, true);
}

/// How far the next step will carry the character on a platform.
Vec2 carry_of(const CharacterDef& def, const World& world, const Mover& mover,
              const CharacterContact& platform) {
    const BodyState body = *world.body(platform.body);
    const Vec2 carry = Forecast(body, world.settings().tick_rate).after(mover.foot()) - mover.foot();
    if (def.dynamic || body.type != BodyType::dynamic_body) {
        return carry;
    }
    // A dynamic body may stop at any time, and a kinematic one would then drive it on with no limit of force.
    // So it is followed down a tick late.
    return carry + platform.normal * max(-dot(carry, platform.normal) - def.skin / 2, Wide{}).to_fixed();
}

/// Rides `platform`, if there is one, and makes way for all else. Returns the foothold on its ground.
Vec2 go_along(const CharacterDef& def, const World& world, Mover& mover,
              const std::optional<CharacterContact>& platform) {
    const Vec2 from = mover.position;
    const Vec2 foot = mover.foot();
    Vec2 carry;
    if (platform) {
        carry = mover.to_local(carry_of(def, world, mover, *platform));
        mover.ride(carry, *platform, /*ahead=*/true);
    }
    const Vec2 ridden = mover.position;
    mover.make_way(from);
    if (!mover.ground) {
        return {};
    }
    const BodyState body = *world.body(mover.ground->body);
    const bool rode = platform && platform->body == mover.ground->body;
    if (rode && (body.type == BodyType::dynamic_body ||
                 (mover.position == ridden && ridden == from + mover.to_world(carry)))) {
        return body.to_local(foot + (mover.position - from - mover.to_world(carry)));
    }
    return body.to_local(Forecast(body, world.settings().tick_rate).before(mover.foot()));
}

void apply_weight(World& world, const Mover& mover, Wide mass) {
    const Wide load = min(mass, world.mass(mover.ground->body)->mass * max_load_ratio);
    const Vec2 gravity = mover.to_world({0, -length(world.settings().gravity)});
    world.apply_force(mover.ground->body, gravity * load, mover.ground->point);
}

/// Has the next step bring the body to the character's position.
Status drive_body(const CharacterState& self, World& world, Vec2 start) {
    const std::uint32_t rate = world.settings().tick_rate;
    const Fixed slack = self.def.dynamic ? self.def.skin / 2 : self.def.skin * 2;
    Vec2 from = world.body(self.body)->position;
    from = distance(from, start) > slack ? within_range(start) : from;
    const Vec2 velocity = within_speed((self.position - from) * rate);
    if (velocity != (self.position - from) * rate) {
        from = self.position - velocity / rate;
    }
    self.body_velocity = self.def.dynamic ? velocity : Vec2{};
    const Status placed = world.set_position(self.body, from);
    return placed ? world.set_velocity(self.body, velocity) : placed;
}

bool keeps_standing(const CharacterState& self, const World& world) {
    return self.ground && !self.def.top_down && world.contains(self.ground->body) &&
           world.contains(self.ground->shape) && can_touch(world, self.body, self.ground->body);
}

}  // namespace

Status move_one_tick(const CharacterState& self, World& world, Vec2 velocity, const MoveOptions& options) {
    const CharacterDef& def = self.def;
    const Vec2 actual = within_range(world.body(self.body)->position);
    const bool displaced = def.dynamic && distance(actual, self.position) > clearance / 2;
    Mover mover(world, def, self.body, displaced ? actual : self.position);
    mover.dropping = self.dropping || options.drop_through;
    mover.ground = keeps_standing(self, world) ? self.ground : std::nullopt;

    const Vec2 lag = mover.ground ? lag_of(self, world, mover) : Vec2{};
    Disturbance disturbance;
    if (def.dynamic) {
        disturbance = disturbance_of(self, world, mover, lag);
        velocity = add_knockback(self, mover, disturbance, velocity, world.settings().tick_rate);
    }
    Vec2 start = catch_up(self, mover, lag, disturbance);

    const std::optional<CharacterContact> old_ground = mover.ground;
    make_own_way(world, mover, velocity, disturbance.lifts);
    // A dynamic body goes in a straight line, and would strike the step or the crest that the move went
    // round.
    if (def.dynamic && mover.cuts_corner(start)) {
        start = mover.position;
    }
    // Before riding, so that it is where the shapes are now.
    const bool passing = mover.dropping && !mover.ground && mover.is_passing_one_way();
    // The pieces of a one-way surface would catch a dynamic body that goes sideways through them.
    const bool slips =
        def.dynamic && (mover.dropping || mover.is_behind_one_way(distance(start, mover.position)));
    self.foothold = go_along(def, world, mover, mover.ground ? mover.ground : old_ground);

    velocity = def.dynamic ? remove_knockback(self, mover, velocity) : velocity;
    if (mover.ground) {
        const Fixed ground_speed = old_ground ? 0 : mover.to_local(surface_velocity(world, *mover.ground)).x;
        velocity = {velocity.x - ground_speed, 0};
        apply_weight(world, mover, def.mass);
    } else if (old_ground) {
        velocity += mover.to_local(surface_velocity(world, *old_ground));
    }
    self.dropping = passing && !mover.ground;
    self.position = mover.position;
    self.velocity = within_speed(velocity);
    self.ground = mover.ground;
    self.wall = mover.wall;
    self.ceiling = mover.ceiling;
    set_dropping(world, self.body, slips);
    return drive_body(self, world, start);
}

}  // namespace instep::physics::character

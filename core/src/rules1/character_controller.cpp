#include "base/checks.hpp"
#include "rules1/mover.hpp"
#include "rules1/rules1.hpp"

namespace instep::physics::rules1 {
namespace walking {
namespace {

/// A character weighs on a body with at most this many times the body's own mass, or it would shoot debris
/// away.
constexpr int max_load_ratio = 10;

Status check_character(const CharacterDef& def) {
    const CharacterDef plain;
    return first_failure(
        {check_range("radius", def.radius, 0.05_fx, 100),
         check_range("height", def.height, def.radius * 2 - Fixed::epsilon(), 400),
         check_range("skin", def.skin, 0.002_fx, def.radius),
         check_range("max_slope", def.max_slope, 0, 1.5_fx),
         check_range("step_height", def.step_height, 0, def.height),
         check_range("snap_distance", def.snap_distance, 0, def.height),
         check_range("push_force", def.push_force, 0, Wide::max()),
         check_range("mass", def.mass, 0, limits::max_mass),
         def.up != plain.up ? Error{"up needs rules 2"} : Status{},
         def.dynamic ? Error{"dynamic needs rules 2"} : Status{},
         def.deceleration != plain.deceleration ? Error{"deceleration needs rules 2"} : Status{}});
}

ShapeDef shape_of(const CharacterDef& def) {
    return {.geometry = capsule_of(def, 0), .filter = def.filter, .tag = def.tag};
}

/// How far the next step will carry a point that is fixed to a body.
Vec2 next_displacement(const World& world, BodyId id, Vec2 point) {
    const BodyState body = *world.body(id);
    const std::uint32_t rate = world.settings().tick_rate;
    const Wide turns = Wide{body.angular_velocity} / 6.283185307179586_wide / rate;
    const Vec2 arm = point - body.center;
    return body.velocity / rate +
           rotate(Rotation::from(Angle::from_raw(static_cast<std::uint32_t>(turns.raw()))), arm) - arm;
}

Fixed surface_speed(const World& world, const CharacterContact& ground) {
    return world.shape(ground.shape)->def.surface_speed;
}

Vec2 velocity_of(const World& world, const CharacterContact& ground) {
    return world.body(ground.body)->velocity_at(ground.point) -
           perpendicular(ground.normal) * surface_speed(world, ground);
}

void apply_weight(World& world, const CharacterContact& ground, Wide mass) {
    const Wide load = min(mass, world.mass(ground.body)->mass * max_load_ratio);
    world.apply_force(ground.body, world.settings().gravity * load, ground.point);
}

Vec2 within_speed(Vec2 velocity) {
    constexpr Fixed top = limits::max_speed;
    return {clamp(velocity.x, -top, top), clamp(velocity.y, -top, top)};
}

/// Has the next step bring a body to a goal. It jumps to `start` first if that is far, since getting out of a
/// shape must not strike dynamic bodies.
Status drive_body(World& world, BodyId body, Vec2 start, Vec2 goal, Fixed slack) {
    const std::uint32_t rate = world.settings().tick_rate;
    Vec2 from = world.body(body)->position;
    from = distance(from, start) > slack ? start : from;
    const Vec2 velocity = within_speed((goal - from) * rate);
    if (velocity != (goal - from) * rate) {
        from = goal - velocity / rate;
    }
    const Status placed = world.set_position(body, from);
    return placed ? world.set_velocity(body, velocity) : placed;
}

Status create_character(const CharacterState& self, World& world, Vec2 position, const CharacterDef& def) {
    if (Status status = check_character(def); !status) {
        return status;
    }
    const Result<BodyId> body = world.create_body({.type = BodyType::kinematic_body,
                                                   .position = position,
                                                   .fixed_rotation = true,
                                                   .tag = def.tag,
                                                   .shapes = {shape_of(def)}});
    if (!body) {
        return body.error();
    }
    self.def = def;
    self.body = *body;
    self.shape = world.shapes(*body).front();
    self.position = position;
    return {};
}

Status move_character(const CharacterState& self, World& world, Vec2 velocity, const MoveOptions& options) {
    const Result<BodyState> own = world.body(self.body);
    // The character may have come from a snapshot, so nothing of it is taken on trust.
    Status status = first_failure({own ? Status{} : own.error(), check_character(self.def),
                                   check_range("position", self.position, limits::max_coordinate),
                                   check_range("velocity", velocity, limits::max_speed)});
    if (!status) {
        return status;
    }
    const Vec2 foot = foot_offset(self.def);
    Mover mover(world, self.def, self.body, self.position);
    mover.dropping = self.dropping || options.drop_through;
    const bool was_grounded =
        self.ground && world.contains(self.ground->body) && world.contains(self.ground->shape);
    if (was_grounded) {
        // The last move predicted the ground's motion. This catches up with what it really did.
        const Vec2 lag = world.body(self.ground->body)->to_world(self.foothold) - foot - self.position;
        mover.follow_platform(length(lag) > Fixed::from_raw(2) ? lag : Vec2{}, self.ground->body);
        mover.ground = self.ground;
    }
    self.crushed = !mover.depenetrate();
    const Vec2 start = mover.position;

    if (was_grounded && velocity.y <= 0) {
        velocity.y = 0;
        mover.walk((velocity.x + surface_speed(world, *self.ground)) / world.settings().tick_rate, velocity);
    } else {
        mover.move_in_air(velocity, was_grounded);
    }
    Vec2 hover;
    if (!self.def.top_down && (mover.ground || !was_grounded)) {
        hover.y = mover.board_rising_ground(mover.ground ? velocity_of(world, *mover.ground).y : velocity.y);
    }

    if (mover.ground) {
        velocity = {was_grounded ? velocity.x : velocity.x - velocity_of(world, *mover.ground).x, 0};
        self.foothold = world.body(mover.ground->body)->to_local(mover.position + foot - hover);
    } else if (was_grounded) {
        velocity += velocity_of(world, *self.ground);
    }
    if (mover.ground || was_grounded) {
        const BodyId platform = (mover.ground ? mover.ground : self.ground)->body;
        mover.follow_platform(next_displacement(world, platform, mover.position + foot - hover) - hover,
                              platform);
    }
    if (mover.ground) {
        apply_weight(world, *mover.ground, self.def.mass);
    }
    self.dropping = mover.dropping && !mover.ground && mover.touches_one_way();
    self.position = mover.position;
    self.velocity = within_speed(velocity);
    self.ground = mover.ground;
    self.wall = mover.wall;
    self.ceiling = mover.ceiling;
    return drive_body(world, self.body, start, self.position, self.def.skin * 2);
}

Status teleport(const CharacterState& self, World& world, Vec2 position) {
    Status placed = world.set_position(self.body, position);
    if (!placed) {
        return placed;
    }
    self.position = position;
    self.velocity = {};
    self.ground.reset();
    self.wall.reset();
    self.ceiling.reset();
    self.foothold = {};
    self.dropping = false;
    self.crushed = false;
    return world.set_velocity(self.body, {});
}

Status redefine(const CharacterState& self, World& world, const CharacterDef& def) {
    const Result<BodyState> own = world.body(self.body);
    Result<ShapeState> shape = world.shape(self.shape);
    Status status =
        first_failure({own ? Status{} : own.error(), shape ? Status{} : shape.error(), check_character(def)});
    if (!status) {
        return status;
    }
    const Vec2 shift{0, def.top_down ? 0 : def.height / 2 - self.def.height / 2};
    const Result<std::vector<Proximity>> overlaps = nearby(
        world, Probe{capsule_of(def, 0), self.position + shift, 0}, -def.skin / 2, filter_of(def, self.body));
    if (!overlaps) {
        return overlaps.error();
    }
    for (const Proximity& overlap : *overlaps) {
        if (overlap.facing && (def.height > self.def.height || def.radius > self.def.radius)) {
            return refusal({"capsule of height ", to_string(def.height), " and radius ",
                            to_string(def.radius), " would overlap shape ",
                            std::to_string(overlap.shape.index)});
        }
    }
    // What the game has set of the shape's material stays.
    shape->def.geometry = capsule_of(def, 0);
    shape->def.offset = {};
    shape->def.filter = def.filter;
    shape->def.tag = def.tag;
    status = world.set_position(self.body, own->position + shift);
    if (!status) {
        return status;
    }
    if (const Result<BodyState> platform = world.body(self.ground ? self.ground->body : BodyId{})) {
        self.foothold += unrotate(platform->rotation, shift + foot_offset(def) - foot_offset(self.def));
    }
    self.def = def;
    self.position += shift;
    self.ground = def.top_down ? std::nullopt : self.ground;
    return first_failure({world.set_shape(self.shape, shape->def), world.set_tag(self.body, def.tag)});
}

}  // namespace
}  // namespace walking

constinit const CharacterController character_controller{.create = walking::create_character,
                                                         .move = walking::move_character,
                                                         .teleport = walking::teleport,
                                                         .redefine = walking::redefine};

}  // namespace instep::physics::rules1

#include "character/mover.hpp"
#include "geometry/checks.hpp"

namespace instep {
namespace physics::walking {
namespace {

/// A character weighs on a body with at most this many times the body's own mass, or it would shoot debris
/// away.
constexpr int heaviest_load = 10;

Status check_character(const CharacterDef& def) {
    return first_failure({check_range("radius", def.radius, 0.05_fx, 100),
                          check_range("height", def.height, def.radius * 2 - Fixed::epsilon(), 400),
                          check_range("skin", def.skin, 0.002_fx, def.radius),
                          check_range("max_slope", def.max_slope, 0, 1.5_fx),
                          check_range("step_height", def.step_height, 0, def.height),
                          check_range("snap_distance", def.snap_distance, 0, def.height),
                          check_range("push_force", def.push_force, 0, Wide::max()),
                          check_range("mass", def.mass, 0, limits::max_mass)});
}

ShapeDef shape_of(const CharacterDef& def) {
    return {.geometry = capsule_of(def, 0), .filter = def.filter, .tag = def.tag};
}

/// How far the next step will carry a point that is fixed to a body.
Vec2 next_stride(const World& world, BodyId id, Vec2 point) {
    const BodyState body = *world.body(id);
    const std::uint32_t rate = world.settings().tick_rate;
    const Wide turns = Wide{body.angular_velocity} / 6.283185307179586_wide / rate;
    const Vec2 arm = point - body.center;
    return body.velocity / rate +
           rotate(Rotation::from(Angle::from_raw(static_cast<std::uint32_t>(turns.raw()))), arm) - arm;
}

Fixed belt_speed(const World& world, const CharacterContact& ground) {
    return world.shape(ground.shape)->def.surface_speed;
}

Vec2 velocity_of(const World& world, const CharacterContact& ground) {
    return world.body(ground.body)->velocity_at(ground.point) -
           perpendicular(ground.normal) * belt_speed(world, ground);
}

void weigh_on(World& world, const CharacterContact& ground, Wide mass) {
    const Wide load = min(mass, world.mass(ground.body)->mass * heaviest_load);
    world.apply_force(ground.body, world.settings().gravity * load, ground.point);
}

Vec2 within_speed(Vec2 velocity) {
    constexpr Fixed top = limits::max_speed;
    return {clamp(velocity.x, -top, top), clamp(velocity.y, -top, top)};
}

/// Has the next step bring a body to a goal. It jumps to `start` first if that is far, since getting out of a
/// shape must not strike dynamic bodies.
Status steer(World& world, BodyId body, Vec2 start, Vec2 goal, Fixed slack) {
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

}  // namespace
}  // namespace physics::walking

Result<Character> Character::create(World& world, Vec2 position, const CharacterDef& def) {
    if (const Status sound = physics::walking::check_character(def); !sound) {
        return sound.error();
    }
    const Result<BodyId> body = world.create_body({.type = BodyType::kinematic_body,
                                                   .position = position,
                                                   .fixed_rotation = true,
                                                   .tag = def.tag,
                                                   .shapes = {physics::walking::shape_of(def)}});
    if (!body) {
        return body.error();
    }
    Character character;
    character.def_ = def;
    character.body_ = *body;
    character.shape_ = world.shapes(*body).front();
    character.position_ = position;
    return character;
}

Status Character::move(World& world, Vec2 velocity, const MoveOptions& options) {
    using namespace physics::walking;
    const Result<BodyState> own = world.body(body_);
    // The character may have come from a snapshot, so nothing of it is taken on trust.
    Status sound =
        physics::first_failure({own ? Status{} : own.error(), check_character(def_),
                                physics::check_range("position", position_, limits::max_coordinate),
                                physics::check_range("velocity", velocity, limits::max_speed)});
    if (!sound) {
        return sound;
    }
    const Vec2 foot = foot_offset(def_);
    Mover mover(world, def_, body_, position_);
    mover.dropping = dropping_ || options.drop_through;
    const bool stood = ground_ && world.contains(ground_->body) && world.contains(ground_->shape);
    if (stood) {
        // Whatever the ground did that was not foreseen.
        const Vec2 lag = world.body(ground_->body)->to_world(foothold_) - foot - position_;
        mover.ride(length(lag) > Fixed::from_raw(2) ? lag : Vec2{}, ground_->body);
        mover.ground = ground_;
    }
    crushed_ = !mover.recover();
    const Vec2 start = mover.position;

    if (stood && velocity.y <= 0) {
        velocity.y = 0;
        mover.walk((velocity.x + belt_speed(world, *ground_)) / world.settings().tick_rate, velocity);
    } else {
        mover.fly(velocity, stood);
    }
    Vec2 hover;
    if (!def_.top_down && (mover.ground || !stood)) {
        hover.y = mover.board_rising_ground(mover.ground ? velocity_of(world, *mover.ground).y : velocity.y);
    }

    if (mover.ground) {
        velocity = {stood ? velocity.x : velocity.x - velocity_of(world, *mover.ground).x, 0};
        foothold_ = world.body(mover.ground->body)->to_local(mover.position + foot - hover);
    } else if (stood) {
        velocity += velocity_of(world, *ground_);
    }
    if (mover.ground || stood) {
        const BodyId platform = (mover.ground ? mover.ground : ground_)->body;
        mover.ride(next_stride(world, platform, mover.position + foot - hover) - hover, platform);
    }
    if (mover.ground) {
        weigh_on(world, *mover.ground, def_.mass);
    }
    dropping_ = mover.dropping && !mover.ground && mover.touches_one_way();
    position_ = mover.position;
    velocity_ = within_speed(velocity);
    ground_ = mover.ground;
    wall_ = mover.wall;
    ceiling_ = mover.ceiling;
    return steer(world, body_, start, position_, def_.skin * 2);
}

Status Character::teleport(World& world, Vec2 position) {
    Status placed = world.set_position(body_, position);
    if (!placed) {
        return placed;
    }
    Character fresh;
    fresh.def_ = def_;
    fresh.body_ = body_;
    fresh.shape_ = shape_;
    fresh.position_ = position;
    *this = fresh;
    return world.set_velocity(body_, {});
}

Status Character::redefine(World& world, const CharacterDef& def) {
    using namespace physics::walking;
    const Result<BodyState> own = world.body(body_);
    Result<ShapeState> shape = world.shape(shape_);
    Status sound = physics::first_failure(
        {own ? Status{} : own.error(), shape ? Status{} : shape.error(), check_character(def)});
    if (!sound) {
        return sound;
    }
    const Vec2 shift{0, def.top_down ? 0 : def.height / 2 - def_.height / 2};
    const Result<std::vector<Proximity>> overlaps =
        nearby(world, Probe{capsule_of(def, 0), position_ + shift, 0}, -def.skin / 2, filter_of(def, body_));
    if (!overlaps) {
        return overlaps.error();
    }
    for (const Proximity& overlap : *overlaps) {
        if (overlap.facing && (def.height > def_.height || def.radius > def_.radius)) {
            return physics::refusal({"capsule of height ", to_string(def.height), " and radius ",
                                     to_string(def.radius), " would overlap shape ",
                                     std::to_string(overlap.shape.index)});
        }
    }
    // What the game has set of the shape's material stays.
    shape->def.geometry = capsule_of(def, 0);
    shape->def.offset = {};
    shape->def.filter = def.filter;
    shape->def.tag = def.tag;
    sound = world.set_position(body_, own->position + shift);
    if (!sound) {
        return sound;
    }
    if (const Result<BodyState> platform = world.body(ground_ ? ground_->body : BodyId{})) {
        foothold_ += unrotate(platform->rotation, shift + foot_offset(def) - foot_offset(def_));
    }
    def_ = def;
    position_ += shift;
    ground_ = def.top_down ? std::nullopt : ground_;
    return physics::first_failure({world.set_shape(shape_, shape->def), world.set_tag(body_, def.tag)});
}

}  // namespace instep

// Makes, checks and changes characters.
#include "character/controller.hpp"

#include "base/checks.hpp"
#include "character/body_marks.hpp"
#include "character/capsule.hpp"
#include "character/move.hpp"

namespace instep::physics {
namespace character {
namespace {

/// A dynamic character can be pressed through its skin, and must then still be held by a one-way platform.
constexpr Fixed max_dynamic_skin = 0.01_fx;

Status check_character(const CharacterDef& def) {
    return first_failure(
        {check_range("radius", def.radius, 0.05_fx, 100),
         check_range("height", def.height, def.radius * 2 - Fixed::epsilon(), 400),
         check_range("skin", def.skin, 0.002_fx, def.radius),
         check_range("max_slope", def.max_slope, 0, 1.5_fx),
         check_range("step_height", def.step_height, 0, def.height),
         check_range("snap_distance", def.snap_distance, 0, def.height),
         check_range("push_force", def.push_force, 0, Wide::max()),
         check_range("mass", def.mass, 0, limits::max_mass),
         def.up == Vec2{} ? Error{"up is (0, 0); it must have a direction"} : Status{},
         check_range("deceleration", def.deceleration, 0, Fixed::max()),
         def.dynamic ? check_range("skin of a dynamic character", def.skin, 0, max_dynamic_skin) : Status{},
         def.dynamic
             ? check_range("mass of a dynamic character", def.mass, limits::min_mass, limits::max_mass)
             : Status{}});
}

/// The solver must not rub a dynamic body against the ground that its character walks on.
Fixed friction_of(const CharacterDef& def) {
    return def.dynamic ? 0 : ShapeDef{}.friction;
}

std::optional<Mass> mass_of(const CharacterDef& def) {
    return def.dynamic ? std::optional{Mass{.mass = def.mass, .inertia = def.mass}} : std::nullopt;
}

Status create_character(const CharacterState& self, World& world, Vec2 position, const CharacterDef& def) {
    if (Status status = check_character(def); !status) {
        return status;
    }
    BodyDef body_def = body_of(def);
    body_def.position = position;
    body_def.shapes = {{.geometry = capsule_of(def, 0, {}),
                        .friction = friction_of(def),
                        .filter = def.filter,
                        .tag = def.tag}};
    const Result<BodyId> body = world.create_body(body_def);
    if (!body) {
        return body.error();
    }
    mark_as_character(world, *body);
    self.def = def;
    self.body = *body;
    self.shape = world.shapes(*body).front();
    self.position = position;
    return def.dynamic ? world.set_mass(*body, mass_of(def)) : Status{};
}

Status move_character(const CharacterState& self, World& world, Vec2 velocity, const MoveOptions& options) {
    const Result<BodyState> own = world.body(self.body);
    // The character may have come from a snapshot, so nothing of it is taken on trust.
    const Status status = first_failure(
        {own ? Status{} : own.error(),
         own && !own->enabled ? Error{"the character's body is disabled"} : Status{},
         check_character(self.def), check_range("position", self.position, limits::max_coordinate),
         check_range("velocity", velocity, limits::max_speed)});
    return status ? move_one_tick(self, world, velocity, options) : status;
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
    self.knockback = {};
    self.body_velocity = {};
    return world.set_velocity(self.body, {});
}

/// Whether the character still stands on its ground under a new definition.
bool keeps_ground(const CharacterState& self, const CharacterDef& def) {
    return self.ground && !def.top_down &&
           (def.up == self.def.up || unrotate(frame_of(def), self.ground->normal).y >= cos(def.max_slope));
}

/// How far a new definition moves the middle. On its ground the capsule turns about the centre of its lower
/// end, and elsewhere about its middle.
Vec2 shift_of(const CharacterState& self, const CharacterDef& def) {
    if (def.top_down) {
        return {};
    }
    const Vec2 growth{0, def.height / 2 - self.def.height / 2};
    if (!keeps_ground(self, def)) {
        return rotate(frame_of(self.def), growth);
    }
    const Vec2 foot = foot_offset(self.def);
    return rotate(frame_of(self.def), foot) + rotate(frame_of(def), growth - foot);
}

Status check_room(const CharacterState& self, const World& world, const CharacterDef& def, Vec2 position) {
    const Result<std::vector<Proximity>> overlaps =
        nearby(world, Probe{capsule_of(def, 0, frame_of(def)), position, 0}, -def.skin / 2,
               filter_of(def, self.body));
    if (!overlaps) {
        return overlaps.error();
    }
    for (const Proximity& overlap : *overlaps) {
        if (overlap.facing && can_touch(world, self.body, overlap.body) &&
            (def.height > self.def.height || def.radius > self.def.radius)) {
            return refusal({"capsule of height ", to_string(def.height), " and radius ",
                            to_string(def.radius), " would overlap shape ",
                            std::to_string(overlap.shape.index)});
        }
    }
    return {};
}

/// Makes the body and the shape those of a new definition. What the game has set of the material stays.
Status reshape_body(const CharacterState& self, World& world, const CharacterDef& def, Vec2 shift) {
    const BodyDef body = body_of(def);
    Status status = world.set_transform(self.body, world.body(self.body)->position + shift, body.angle);
    if (!status) {
        return status;
    }
    ShapeDef shape = world.shape(self.shape)->def;
    shape.geometry = capsule_of(def, 0, {});
    shape.offset = {};
    shape.friction = def.dynamic == self.def.dynamic ? shape.friction : friction_of(def);
    shape.filter = def.filter;
    shape.tag = def.tag;
    return first_failure(
        {world.set_shape(self.shape, shape), world.set_tag(self.body, def.tag),
         def.dynamic == self.def.dynamic ? Status{} : world.set_type(self.body, body.type),
         def.dynamic || self.def.dynamic ? world.set_mass(self.body, mass_of(def)) : Status{}});
}

Status redefine(const CharacterState& self, World& world, const CharacterDef& def) {
    const Result<BodyState> own = world.body(self.body);
    const Result<ShapeState> shape = world.shape(self.shape);
    Status status =
        first_failure({own ? Status{} : own.error(), shape ? Status{} : shape.error(), check_character(def)});
    if (!status) {
        return status;
    }
    const Vec2 shift = shift_of(self, def);
    status = check_room(self, world, def, self.position + shift);
    status = status ? reshape_body(self, world, def, shift) : status;
    if (!status) {
        return status;
    }
    if (!def.dynamic || !self.def.dynamic) {
        self.knockback = {};
        self.body_velocity = def.dynamic ? world.body(self.body)->velocity : Vec2{};
    }
    const Rotation before = frame_of(self.def);
    const Rotation after = frame_of(def);
    if (!keeps_ground(self, def)) {
        // It goes on as it was going in the world.
        self.ground.reset();
        const Vec2 knockback = unrotate(after, rotate(before, self.knockback));
        self.knockback = {knockback.x, def.top_down ? knockback.y : 0};
        self.velocity =
            within_speed(unrotate(after, rotate(before, self.velocity)) + knockback - self.knockback);
    } else if (const Result<BodyState> platform = world.body(self.ground->body)) {
        self.foothold += unrotate(platform->rotation, shift + rotate(after, foot_offset(def)) -
                                                          rotate(before, foot_offset(self.def)));
    }
    self.def = def;
    self.position += shift;
    return {};
}

}  // namespace
}  // namespace character

constinit const CharacterController character_controller{.create = character::create_character,
                                                         .move = character::move_character,
                                                         .teleport = character::teleport,
                                                         .redefine = character::redefine};

}  // namespace instep::physics

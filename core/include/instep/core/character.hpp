#pragma once
#include <instep/core/detail/push_macros.hpp>

#include <instep/core/world.hpp>

#include <concepts>
#include <cstdint>
#include <optional>

namespace instep {

namespace physics {
struct CharacterState;
}  // namespace physics

/// An upright capsule that walks.
struct CharacterDef {
    /// m, from 0.05 to 100; and from end to end, m, from twice the radius to 400.
    Fixed radius = 0.3_fx;
    Fixed height = 1.8_fx;
    /// The gap that it keeps to everything, m, from 0.002 to the radius.
    Fixed skin = 0.01_fx;
    /// The steepest ground that it stands on, rad, from 0 to 1.5.
    Fixed max_slope = 0.8_fx;
    /// The highest step that it walks up, and the deepest drop that it follows down, m, from 0 to the height.
    Fixed step_height = 0.3_fx;
    Fixed snap_distance = 0.3_fx;
    /// The hardest that it pushes a dynamic body, N; and how much it weighs on one, kg. Either may be 0,
    /// but a `dynamic` character needs a mass.
    Wide push_force = 500;
    Wide mass = 70;
    /// For a game seen from above: nothing is ground, and it slides along everything.
    bool top_down = false;
    /// What it is and what it meets.
    Filter filter;
    /// The game's own number, given to its body and shape.
    std::uint64_t tag = 0;
    /// Where its head points, of any length but 0. Its velocities are in its own frame, with y along this and
    /// x to its right. Any other than the default needs rules 2, as do the two members below.
    Vec2 up{0, 1};
    /// Gives it a dynamic body, which impulses, forces, joints and other bodies move. Its skin must then be
    /// at most 0.01.
    bool dynamic = false;
    /// How quickly its feet stop a knockback, m/s², 0 or more.
    Fixed deceleration = 20;

    /// `up`, `dynamic` and `deceleration` are listed only if one of them is not its default.
    static void fields(auto& self, auto& f) {
        f("radius", self.radius);
        f("height", self.height);
        f("skin", self.skin);
        f("max_slope", self.max_slope);
        f("step_height", self.step_height);
        f("snap_distance", self.snap_distance);
        f("push_force", self.push_force);
        f("mass", self.mass);
        if constexpr (std::same_as<decltype(f), Writer&>) {
            write_flags(self, f);
        } else if constexpr (std::same_as<decltype(f), Reader&>) {
            read_flags(self, f);
        } else {
            f("top_down", self.top_down);
            if (is_extended(self)) {
                extended_fields(self, f);
            }
        }
        f("filter", self.filter);
        f("tag", self.tag);
    }

private:
    static bool is_extended(const CharacterDef& def);
    static void write_flags(const CharacterDef& def, Writer& writer);
    static void read_flags(CharacterDef& def, Reader& reader);
    static void extended_fields(auto& self, auto& f) {
        f("up", self.up);
        f("dynamic", self.dynamic);
        f("deceleration", self.deceleration);
    }
};

/// Where a character met a shape in its last move.
struct CharacterContact {
    ShapeId shape;
    BodyId body;
    /// On the shape, m; and the unit normal, out of it.
    Vec2 point;
    Vec2 normal;

    static void fields(auto& self, auto& f) {
        f("shape", self.shape);
        f("body", self.body);
        f("point", self.point);
        f("normal", self.normal);
    }
};

/// What a character does besides moving.
struct MoveOptions {
    /// Lets go of the one-way platform that it stands on, or is about to land on.
    bool drop_through = false;
};

/// Moves a capsule by sliding it along what is in its way. It is a value: keep it in the game's `fields`,
/// beside its world. There it has a body, which sensors, queries and dynamic bodies meet.
class Character {
public:
    /// A character of no world, which cannot move.
    Character() = default;
    /// A character with its middle at a position, m, or what is wrong with the definition.
    static Result<Character> create(World& world, Vec2 position, const CharacterDef& def = {});

    /// Moves for one tick at a velocity, m/s, each part within `limits::max_speed`. Call it once before each
    /// `World::step`, which brings the body along. Gravity is the caller's to add.
    ///
    /// On the ground the velocity is relative to the ground: x is the speed along it, and any y above 0
    /// jumps.
    Status move(World& world, Vec2 velocity, const MoveOptions& options = {});
    /// Puts the middle somewhere at once, at rest and off the ground.
    Status teleport(World& world, Vec2 position);
    /// Changes the definition, as for crouching or turning. The feet stay where they are, unless it is
    /// `top_down` or turns away from its ground. Fails if the capsule would grow into something.
    Status redefine(World& world, const CharacterDef& def);

    /// The middle of the capsule once the world has stepped, and its lowest point, m. What the step does
    /// to a `dynamic` character shows here after the next move, and in its body at once.
    [[nodiscard]] Vec2 position() const { return position_; }
    [[nodiscard]] Vec2 feet() const { return position_ - normalize(def_.up) * (def_.height / 2); }
    /// What is left of the last move's velocity, m/s: the one to add gravity to for the next. Leaving moving
    /// ground adds the ground's velocity, and landing takes it off.
    [[nodiscard]] Vec2 velocity() const { return velocity_; }
    /// What the physics has added to the velocity of a `dynamic` character, m/s, and `move` adds to the one
    /// that it is given. Unless it is `top_down`, y is 0: that part is in `velocity`.
    [[nodiscard]] Vec2 knockback() const { return def_.dynamic ? knockback_ : Vec2{}; }

    /// What it stands on, and what it last ran into at its side or with its head.
    [[nodiscard]] const std::optional<CharacterContact>& ground() const { return ground_; }
    [[nodiscard]] const std::optional<CharacterContact>& wall() const { return wall_; }
    [[nodiscard]] const std::optional<CharacterContact>& ceiling() const { return ceiling_; }
    /// True if the last move found it inside a static or kinematic shape, with no way out.
    [[nodiscard]] bool crushed() const { return crushed_; }

    /// Its definition.
    [[nodiscard]] const CharacterDef& def() const { return def_; }
    /// Its body and shape. Destroy the body to remove the character; leave moving it to the character.
    [[nodiscard]] BodyId body() const { return body_; }
    [[nodiscard]] ShapeId shape() const { return shape_; }

    static void fields(auto& self, auto& f) {
        f("def", self.def_);
        f("body", self.body_);
        f("shape", self.shape_);
        f("position", self.position_);
        f("velocity", self.velocity_);
        f("ground", self.ground_);
        f("wall", self.wall_);
        f("ceiling", self.ceiling_);
        f("foothold", self.foothold_);
        f("dropping", self.dropping_);
        f("crushed", self.crushed_);
        if (self.def_.dynamic) {
            f("knockback", self.knockback_);
            f("body_velocity", self.body_velocity_);
        }
    }

private:
    friend struct physics::CharacterState;

    CharacterDef def_;
    BodyId body_;
    ShapeId shape_;
    Vec2 position_;
    Vec2 velocity_;
    std::optional<CharacterContact> ground_;
    std::optional<CharacterContact> wall_;
    std::optional<CharacterContact> ceiling_;
    /// The centre of the capsule's lower end, in the frame of the ground's body.
    Vec2 foothold_;
    bool dropping_ = false;
    bool crushed_ = false;
    /// Only of a dynamic character. The second is the velocity that the last move gave its body.
    Vec2 knockback_;
    Vec2 body_velocity_;
};

}  // namespace instep

#include <instep/core/detail/pop_macros.hpp>

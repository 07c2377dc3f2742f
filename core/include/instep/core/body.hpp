#pragma once
#include <instep/core/detail/push_macros.hpp>

#include <instep/core/rotation.hpp>
#include <instep/core/shape.hpp>

#include <cstdint>
#include <vector>

namespace instep {

/// What moves a body.
enum class BodyType : std::uint8_t {
    /// Gravity, forces, contacts and joints.
    dynamic_body,
    /// Its velocity alone. It pushes dynamic bodies, and nothing pushes it.
    kinematic_body,
    /// Nothing.
    static_body,
};

/// A rigid body. The ranges are in limits.hpp.
struct BodyDef {
    BodyType type = BodyType::dynamic_body;
    /// The body's origin, m; and its angle, anticlockwise, rad.
    Vec2 position;
    Fixed angle;
    /// Of the centre of mass, m/s; and anticlockwise, rad/s. Both are zero for a static body.
    Vec2 velocity;
    Fixed angular_velocity;
    /// Speed decays about as e^(-damping t), 1/s.
    Fixed linear_damping;
    Fixed angular_damping;
    /// How much of the world's gravity it feels.
    Fixed gravity_scale = 1;
    /// It never turns.
    bool fixed_rotation = false;
    /// Always swept against moving bodies, as every fast body is against static ones.
    bool bullet = false;
    /// If false, it keeps all that it touches or is joined to awake.
    bool can_sleep = true;
    /// If false, it starts asleep and at rest, where sleep is allowed.
    bool awake = true;
    /// The game's own number.
    std::uint64_t tag = 0;
    /// Its first shapes. A dynamic body whose shapes weigh nothing moves like a 1 kg disc 1 m across.
    std::vector<ShapeDef> shapes;

    // The rest need rules 2.
    /// How hard the floor of a top-down game brakes its sliding and spinning, m/s². That is μ g: about 5 for
    /// a crate on concrete. A weaker push does not move it.
    Fixed floor_friction;
    /// Its centre of mass never moves along that axis of the world.
    bool lock_x = false;
    bool lock_y = false;
    /// If false, it keeps its pose and velocity but takes no part: nothing moves, touches, senses, finds or
    /// draws it, and its joints hold nothing.
    bool enabled = true;

    static void fields(auto& self, auto& f) {
        f("type", self.type);
        f("position", self.position);
        f("angle", self.angle);
        f("velocity", self.velocity);
        f("angular_velocity", self.angular_velocity);
        f("linear_damping", self.linear_damping);
        f("angular_damping", self.angular_damping);
        f("gravity_scale", self.gravity_scale);
        f("fixed_rotation", self.fixed_rotation);
        f("bullet", self.bullet);
        f("can_sleep", self.can_sleep);
        f("awake", self.awake);
        f("tag", self.tag);
        f("shapes", self.shapes);
        f("floor_friction", self.floor_friction);
        f("lock_x", self.lock_x);
        f("lock_y", self.lock_y);
        f("enabled", self.enabled);
    }
};

/// How heavy a body is, and how that weight is spread.
struct Mass {
    /// kg.
    Wide mass;
    /// About the centre of mass, kg m².
    Wide inertia;
    /// The centre of mass in the body's frame, m.
    Vec2 center;

    static void fields(auto& self, auto& f) {
        f("mass", self.mass);
        f("inertia", self.inertia);
        f("center", self.center);
    }
};

/// A body as it is now. The members are those of `BodyDef`, with these additions.
struct BodyState {
    BodyType type = BodyType::dynamic_body;
    Vec2 position;
    /// Within ±π; `rotation` is the same, finer.
    Fixed angle;
    Rotation rotation;
    /// The centre of mass in the world, m.
    Vec2 center;
    Vec2 velocity;
    Fixed angular_velocity;
    Fixed linear_damping;
    Fixed angular_damping;
    Fixed gravity_scale;
    bool fixed_rotation = false;
    bool bullet = false;
    bool can_sleep = true;
    /// False for static, sleeping and disabled bodies.
    bool awake = false;
    std::uint64_t tag = 0;
    Fixed floor_friction;
    bool lock_x = false;
    bool lock_y = false;
    bool enabled = true;

    /// A point of the body's frame in the world, and the reverse, m.
    [[nodiscard]] constexpr Vec2 to_world(Vec2 local) const { return position + rotate(rotation, local); }
    [[nodiscard]] constexpr Vec2 to_local(Vec2 point) const { return unrotate(rotation, point - position); }

    /// The velocity of the body's material at a point of the world, m/s.
    [[nodiscard]] constexpr Vec2 velocity_at(Vec2 point) const {
        const Vec2 arm = point - center;
        return velocity + Vec2{-arm.y, arm.x} * angular_velocity;
    }
};

}  // namespace instep

#include <instep/core/detail/pop_macros.hpp>

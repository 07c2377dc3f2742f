#pragma once

#include "geometry/hull.hpp"
#include "joints/joint.hpp"
#include "solver/contact.hpp"
#include "world/slots.hpp"

#include <instep/core/body.hpp>

// What a world keeps of each body, shape and joint. Derived members are neither saved nor hashed.
namespace instep::physics {

struct Motion {
    /// The centre of mass. Its low 16 bits are the remainder that keeps slow motion from being rounded away.
    Vector<32> center{};
    Angle angle;
    Vec2 velocity;
    Fixed angular_velocity;

    static void fields(auto& self, auto& f) {
        f("center", self.center);
        f("angle", self.angle);
        f("velocity", self.velocity);
        f("angular_velocity", self.angular_velocity);
    }
};

/// A group of bodies that fell asleep together, with its contacts in order. It never changes.
struct Island {
    std::vector<std::uint32_t> bodies;
    std::vector<ContactState> contacts;
    BlockDigest digest;
};

/// What follows from a body's type, shapes and joints.
struct Build {
    /// The centre of mass in the body's frame.
    Vec2 center;
    /// The largest swing, and the least thickness, of its shapes.
    Packed<20> swing{};
    Packed<20> thickness{};
    Inertia inertia;
    /// Zero unless the body is dynamic.
    Wide mass;
    /// Inertia over mass, m²: as the shapes give it, and as the body turns, which is zero if it cannot.
    Wide gyration;
    Wide turning;
};

/// In both kinds of slot, what the narrow phase reads lies in the first cache lines.
struct alignas(64) BodySlot : Tenancy {
    BodyType type = BodyType::static_body;
    bool fixed_rotation = false;
    bool bullet = false;
    bool can_sleep = true;
    /// Derived: its place among the awake bodies, or 0; and how many joints it has.
    std::uint32_t awake = 0;
    std::uint32_t joint_count = 0;
    /// Derived.
    Build build;
    Fixed linear_damping;
    Fixed angular_damping;
    Fixed gravity_scale;
    /// No joint's anchor is farther from the centre of mass.
    Fixed longest_arm;
    std::uint64_t tag = 0;
    std::optional<Mass> own_mass;
    /// Where it lies, unless it is awake; and, derived, the same angle.
    Motion rest;
    Rotation rest_rotation;
    /// While it sleeps: the lowest body of its island, whose slot alone holds the island.
    std::uint32_t island = none;
    std::shared_ptr<const Island> members;
    /// Derived: linked lists, in an order that nothing may depend on.
    std::uint32_t first_shape = none;
    std::uint32_t shape_count = 0;
    std::uint32_t first_joint = none;

    [[nodiscard]] bool is_static() const { return type == BodyType::static_body; }
    [[nodiscard]] bool is_dynamic() const { return type == BodyType::dynamic_body; }
};

struct Neighbours {
    std::uint32_t previous = none;
    std::uint32_t next = none;
};

struct alignas(64) ShapeSlot : Tenancy {
    /// It outlasts the shape until the next step, for the events that end its contacts.
    BodyId body;
    bool sensor = false;
    Vec2 one_way;
    Hull hull;
    Filter filter;
    Fixed density;
    Fixed friction;
    Fixed restitution;
    Fixed surface_speed;
    std::uint64_t tag = 0;
    /// Derived.
    Neighbours siblings;
};

struct JointSlot : Tenancy {
    /// Slots of bodies; A is `none` for the world itself.
    std::array<std::uint32_t, 2> bodies{none, none};
    JointSetup setup;
    /// While it is not awake.
    StoredImpulses impulses{};

    /// Derived: its place among the awake joints, or `none`; and its neighbours in each body's list.
    std::uint32_t awake = none;
    std::array<Neighbours, 2> siblings;

    [[nodiscard]] std::size_t end_of(std::uint32_t body) const { return bodies[1] == body ? 1 : 0; }
    [[nodiscard]] std::uint32_t other_than(std::uint32_t body) const { return bodies[1 - end_of(body)]; }
};

struct AwakeBody {
    Motion motion;
    /// What forces will add to its velocity over the next step, m/s and rad/s.
    PackedVector<20> push{};
    Packed<20> twist{};
    /// `none` once the body has left, until the gap is closed.
    std::uint32_t slot = none;
    /// Ticks for which it has hardly moved.
    std::uint32_t still = 0;
    /// Each 0 or 1: whether its contacts must be made again; and whether it is stopped at the range's edge.
    std::uint16_t edited = 0;
    std::uint16_t at_edge = 0;

    static void fields(auto& self, auto& f) {
        f("motion", self.motion);
        f("push", self.push);
        f("twist", self.twist);
        f("slot", self.slot);
        f("still", self.still);
        f("edited", self.edited);
        f("at_edge", self.at_edge);
    }
};

/// What a step needs of an awake body's slot, close at hand. All of it is derived.
struct BodyCache {
    Rotation rotation;
    Inertia inertia;
    /// What gravity adds in a tick, and the share of each speed that damping leaves.
    PackedVector<20> gravity{};
    Packed<30> linear_keep{};
    Packed<30> angular_keep{};
    Packed<20> fastest_spin{};
    Packed<20> swing{};
    Packed<20> thickness{};
    /// One bit for each colour among its contacts.
    std::uint32_t colours = 0;
    std::uint32_t first_proxy = none;
    bool dynamic = false;
    bool bullet = false;
    bool jointed = false;
    bool can_sleep = false;
};

struct AwakeJoint {
    std::uint32_t slot = 0;
    StoredImpulses impulses{};

    static void fields(auto& self, auto& f) {
        f("slot", self.slot);
        f("impulses", self.impulses);
    }
};

}  // namespace instep::physics

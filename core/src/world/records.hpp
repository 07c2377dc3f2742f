#pragma once

#include "geometry/hull.hpp"
#include "joints/joint.hpp"
#include "solver/contact.hpp"
#include "world/contact_index.hpp"
#include "world/slots.hpp"

#include <instep/core/body.hpp>

#include <algorithm>

// What a world keeps of each body, shape and joint. A member is either listed in snapshot/schema.hpp, or
// derived: worked out again when a snapshot is loaded.
namespace instep::physics {

struct Motion {
    /// The centre of mass. Its low 16 bits are the remainder that keeps slow motion from being rounded away.
    Vector<32> center{};
    Angle angle;
    Vec2 velocity;
    Fixed angular_velocity;
};

/// A group of bodies that fell asleep together, with its contacts in order. It never changes.
struct Island {
    std::vector<std::uint32_t> bodies;
    std::vector<ContactState> contacts;
    BlockDigest digest;
    /// Derived.
    ContactIndex contact_index;
};

/// A body's mass and size, which follow from its type, shapes and joints.
struct MassData {
    /// The centre of mass in the body's frame.
    Vec2 center;
    /// How far the cores of its shapes reach from the centre of mass, and the thickness of the thinnest
    /// shape.
    Packed<20> max_extent{};
    Packed<20> min_extent{};
    Inertia inertia;
    /// Zero unless the body is dynamic.
    Wide mass;
    /// Inertia over mass, m²: as the shapes give it, and as the solver takes it, which is zero if the body
    /// cannot turn.
    Wide gyration;
    Wide solver_gyration;
};

/// In both kinds of slot, what the narrow phase reads lies in the first cache lines.
struct alignas(64) BodySlot : SlotHeader {
    BodyType type = BodyType::static_body;
    bool fixed_rotation = false;
    bool bullet = false;
    bool can_sleep = true;
    /// Derived: its awake index, or 0; and how many joints and shapes it has.
    std::uint32_t awake = 0;
    std::uint32_t joint_count = 0;
    std::uint32_t shape_count = 0;
    /// Derived.
    MassData mass_data;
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
    std::shared_ptr<const Island> island_data;
    /// Derived: the heads of its lists of shapes and joints, in an order that nothing may depend on.
    std::uint32_t first_shape = none;
    std::uint32_t first_joint = none;
    /// Whether it is a character's; and whether that is dropping through one-way shapes, which it then
    /// ignores.
    bool character = false;
    bool dropping = false;
    bool lock_x = false;
    bool lock_y = false;
    /// A disabled body is not awake, in no island and not in the broad phase. `rest` keeps its velocity too.
    bool enabled = true;
    Fixed floor_friction;
    /// The slots of the bodies that it does not collide with, ascending. Each of them lists this one.
    std::vector<std::uint32_t> excluded;

    [[nodiscard]] bool is_static() const { return type == BodyType::static_body; }
    [[nodiscard]] bool is_dynamic() const { return type == BodyType::dynamic_body; }
    /// Whether it is awake or asleep.
    [[nodiscard]] bool is_simulated() const { return enabled && !is_static(); }
    [[nodiscard]] bool excludes(std::uint32_t body) const {
        return std::binary_search(excluded.begin(), excluded.end(), body);
    }
};

/// A vector without its parts along the locked axes of a body's slot or sim.
template <class Body, class V>
constexpr V along_free_axes(const Body& body, V vector) {
    return {body.lock_x ? decltype(vector.x){} : vector.x, body.lock_y ? decltype(vector.y){} : vector.y};
}

struct ListNode {
    std::uint32_t previous = none;
    std::uint32_t next = none;
};

struct alignas(64) ShapeSlot : SlotHeader {
    /// It outlasts the shape until the next step, for the events that end its contacts.
    BodyId body;
    bool sensor = false;
    bool stop_on_hit = false;
    Vec2 one_way;
    Hull hull;
    Filter filter;
    Fixed density;
    Fixed friction;
    Fixed restitution;
    Fixed surface_speed;
    Fixed rolling_resistance;
    std::uint64_t tag = 0;
    /// Derived.
    ListNode siblings;

    /// Whether a fast contact with it is an impact, to be resolved at its instant.
    [[nodiscard]] bool rebounds() const { return !sensor && (restitution > 0 || stop_on_hit); }
};

struct JointSlot : SlotHeader {
    /// Slots of bodies; A is `none` for the world itself.
    std::array<std::uint32_t, 2> bodies{none, none};
    JointSetup setup;
    /// While it is not awake.
    JointSolverState solver;

    /// Derived: its awake index, or `none`; and its neighbours in each body's list.
    std::uint32_t awake = none;
    std::array<ListNode, 2> siblings;

    [[nodiscard]] std::size_t end_of(std::uint32_t body) const { return bodies[1] == body ? 1 : 0; }
    [[nodiscard]] std::uint32_t other_than(std::uint32_t body) const { return bodies[1 - end_of(body)]; }
};

struct AwakeBody {
    Motion motion;
    /// What forces will add to its velocity over the next step, m/s and rad/s.
    PackedVector<20> force_dv{};
    Packed<20> torque_dw{};
    /// `none` once the body has left, until the gap is closed.
    std::uint32_t slot = none;
    /// Ticks for which it has hardly moved.
    std::uint32_t still_ticks = 0;
    /// Each 0 or 1: whether an edit has made its contacts stale; and whether it is stopped at the range's
    /// edge.
    std::uint16_t edited = 0;
    std::uint16_t at_edge = 0;
};

/// What a step needs of an awake body's slot, in one cache line. All of it is derived.
struct alignas(16) BodySim {
    Rotation rotation;
    Inertia inertia;
    /// What gravity adds in a tick, and the factors by which damping scales each speed in a tick.
    PackedVector<20> gravity_dv{};
    Packed<30> linear_decay{};
    Packed<30> angular_decay{};
    /// The fastest that its rim may move.
    Packed<20> max_spin{};
    Packed<20> max_extent{};
    Packed<20> min_extent{};
    std::uint32_t first_proxy = none;
    bool dynamic = false;
    bool bullet = false;
    bool jointed = false;
    bool can_sleep = false;
    /// These are false unless it is dynamic.
    bool lock_x = false;
    bool lock_y = false;
    bool rubs_floor = false;
};

struct AwakeJoint {
    std::uint32_t slot = 0;
    JointSolverState solver;
};

}  // namespace instep::physics

#pragma once

#include "collision/sweep.hpp"
#include "joints/joint_schedule.hpp"
#include "solver/colours.hpp"
#include "world/records.hpp"

#include <instep/core/world.hpp>

namespace instep::physics {

/// All that a later step depends on. It is saved and hashed. What seldom changes lies in shared arrays, so
/// that static and sleeping things cost a copy or a hash next to nothing; what is awake lies in flat ones.
struct State {
    WorldDef settings;
    std::uint64_t tick = 0;
    Slots<BodySlot, BodyId> bodies;
    Slots<ShapeSlot, ShapeId> shapes;
    Slots<JointSlot, JointId> joints;

    /// Entry 0 is the ground, which stands for every static body.
    std::vector<AwakeBody> awake{1};
    /// A joint is awake if one of its bodies is.
    std::vector<AwakeJoint> awake_joints;
    /// The contacts of awake bodies, strictly ascending by key.
    std::vector<ContactState> contacts;
    /// Strictly ascending by the sensor's index, then the visitor's.
    std::vector<SensorEvent> overlaps;
    Events events;

    // Edits whose cost would grow with the contact array wait here, to be done in one pass by the next step.
    /// The contacts of islands that woke.
    std::vector<ContactState> arrivals;
    std::vector<std::uint32_t> removed_shapes;
    bool statics_edited = false;
};

/// What follows from the state and is too dear to work out in every step. Copies take it along.
struct Caches {
    Timing timing;
    Kernel kernel = Kernel::portable;
    const Kernels* kernels = nullptr;
    /// Beside `awake`, `awake_joints` and `contacts`.
    std::vector<BodyCache> cached{1};
    SharedArray<JointLink> joint_links;
    std::vector<ContactLink> links;
    std::array<Colour, colour_count> colours;
    BroadPhase broad;
    std::uint32_t sensor_count = 0;
    /// False only if no awake body is edited and no contact awaits remaking.
    bool any_edited = false;
};

/// A contact on its way into the array.
struct NewContact {
    ContactState state;
    ContactLink link;
};

/// Two shapes that meet within a tick, found by sweeping them.
struct Collision {
    /// Whether they merely close too fast for a contact, would sink deep into each other, or already have.
    enum class Kind : std::uint8_t { fast, deep, sunk };

    Moment moment;
    std::uint32_t shape_a;
    std::uint32_t shape_b;
    Kind kind = Kind::fast;
};

/// What a breakable joint, by its place among the awake ones, bears over a tick.
struct JointLoad {
    std::uint32_t place;
    StoredImpulses mean;
};

/// Memory that a step reuses. It carries nothing from one step to the next, and is never copied.
struct Scratch {
    /// Beside `awake`. Strides are the expected ones before the solve, and the real ones after it.
    std::vector<Pose> poses;
    std::vector<Stride> strides;
    std::vector<Velocity> initial;
    std::vector<Velocity> velocities;
    std::vector<Velocity> moved;
    std::vector<Drift> drifts;
    std::vector<Velocity> joint_places;
    std::vector<Velocity> joint_axes;
    std::vector<Vector<32>> travels;
    std::vector<Moment> stops;
    std::vector<std::uint32_t> places;
    std::vector<std::uint32_t> groups;
    /// Beside the proxies.
    std::vector<Extent> swept;

    JointSchedule schedule;

    std::vector<ContactState> suspects;
    std::vector<NewContact> newcomers;
    std::vector<Collision> fast_pairs;
    std::vector<Collision> collisions;
    std::vector<Collision> sensor_crossings;
    std::vector<std::pair<std::uint32_t, Point>> carried;
    std::vector<SensorEvent> overlaps;
    std::vector<std::uint32_t> indices;
    /// The places of the bodies to be swept, perhaps more than once: fast ones, and those sunk in static
    /// shapes.
    std::vector<std::uint32_t> fast_bodies;
    std::vector<JointLoad> loads;
    std::vector<std::pair<std::uint64_t, std::uint32_t>> order;
    BroadPhase::Scratch broad;
    bool statics_were_edited = false;
};

/// The inside of a world.
struct Engine : State, Caches {
    Scratch scratch;

    [[nodiscard]] const Motion& motion_of(const BodySlot& body) const {
        return body.awake != 0 ? awake[body.awake].motion : body.rest;
    }
    [[nodiscard]] Rotation rotation_of(const BodySlot& body) const {
        return body.awake != 0 ? cached[body.awake].rotation : body.rest_rotation;
    }

    [[nodiscard]] Frame frame_of(const BodySlot& body) const {
        const Motion& motion = motion_of(body);
        return {to<20>(motion.center), rotation_of(body), motion.angle};
    }

    /// The body's origin, exactly.
    [[nodiscard]] Vector<32> origin_of(const BodySlot& body) const {
        return motion_of(body).center - turned<32>(rotation_of(body), exact(body.build.center));
    }

    /// A shape, which must be alive, standing still where it is.
    [[nodiscard]] Path path_of(const ShapeSlot& shape, const BodySlot& body) const {
        const Frame frame = frame_of(body);
        return {&shape.hull, frame.center, frame.angle, frame.rotation, shape.hull.origin - body.build.center,
                {}};
    }
    [[nodiscard]] Placed placed(const ShapeSlot& shape) const {
        return path_of(shape, bodies[shape.body.index]).start();
    }

    /// The indices of a body's shapes or joints, ascending.
    [[nodiscard]] std::vector<std::uint32_t> shapes_of(std::uint32_t body) const;
    [[nodiscard]] std::vector<std::uint32_t> joints_of(std::uint32_t body) const;

    /// Calls `visit(index, slot)` for each of a body's shapes or joints, in no stated order.
    template <class Visit>
    void for_each_shape(const BodySlot& body, const Visit& visit) const {
        for (std::uint32_t index = body.first_shape; index != none; index = shapes[index].siblings.next) {
            visit(index, shapes[index]);
        }
    }
    template <class Visit>
    void for_each_joint(std::uint32_t body, const Visit& visit) const {
        for (std::uint32_t index = bodies[body].first_joint; index != none;) {
            const JointSlot& joint = joints[index];
            visit(index, joint);
            index = joint.siblings[joint.end_of(body)].next;
        }
    }

    /// The place of a pair's contact in the array, or `none`.
    [[nodiscard]] std::uint32_t find_contact(std::uint64_t key) const;
    [[nodiscard]] ShapePair pair_of(const ContactState& contact) const;
};

/// The way in for code outside `World`.
struct Access {
    static const Engine& engine(const World& world) { return *world.engine_; }
    static Engine& engine(World& world) { return *world.engine_; }
};

/// How far the core of a shape reaches from its body's centre of mass. Turning moves no other part of it.
inline Length swing_of(const Path& path) {
    const Length arm = path.arm == Vec2{} ? Length{} : rough_length(to<20>(path.arm));
    return arm + to<20>(path.hull->reach - path.hull->radius);
}

/// What two bodies' strides add up to.
inline Departure departure_of(const Stride& a, const Stride& b) {
    return {a.travel - b.travel, radians_of(a.turn), radians_of(b.turn)};
}

/// The refusal of a handle that names nothing.
Error stale(BodyId id);
Error stale(ShapeId id);
Error stale(JointId id);

Status check(const WorldDef& def);
/// Makes an engine with no bodies ready for its settings.
void configure(Engine& engine, const WorldDef& def);

}  // namespace instep::physics

#pragma once
#include <instep/core/detail/push_macros.hpp>

#include <instep/core/body.hpp>
#include <instep/core/bytes.hpp>
#include <instep/core/describer.hpp>
#include <instep/core/events.hpp>
#include <instep/core/joint.hpp>
#include <instep/core/limits.hpp>
#include <instep/core/result.hpp>

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

namespace instep {

class JobSystem;
class Profiler;

namespace physics {
struct Engine;
struct Access;
}  // namespace physics

/// The newest version of the physics' behaviour. Worlds of equal rules step alike in every release.
inline constexpr std::uint32_t newest_rules = 2;

/// The settings of a world. The ranges are in limits.hpp.
struct WorldDef {
    /// m/s².
    Vec2 gravity{0, -9.81_fx};
    /// Steps per second.
    std::uint32_t tick_rate = 60;
    /// Passes of the solver in a step. More make stacks and joints stiffer.
    std::uint32_t substeps = 4;
    /// Whether a group of touching bodies sleeps after half a second of stillness.
    bool sleep = true;
    /// The slowest impact that is reported as a hit, m/s, above 0.
    Fixed hit_speed = 1;
    /// Slower impacts do not bounce, m/s, above 0.
    Fixed bounce_speed = 1;
    /// The version of the physics' behaviour, from 1 to `newest_rules`. The default is 1 in every release, so
    /// that upgrading the library never changes a game. A new game should name the newest, as a number.
    std::uint32_t rules = 1;

    static void fields(auto& self, auto& f) {
        f("gravity", self.gravity);
        f("tick_rate", self.tick_rate);
        f("substeps", self.substeps);
        f("sleep", self.sleep);
        f("hit_speed", self.hit_speed);
        f("bounce_speed", self.bounce_speed);
        f("rules", self.rules);
    }
};

/// The code that solves contacts. All kernels give the same bits.
enum class Kernel : std::uint8_t { portable, avx2, neon, simd128 };

/// "portable", "avx2", "neon" or, in WebAssembly, "simd128".
std::string_view to_string(Kernel kernel);

/// The fastest kernel of this machine; the portable one if the environment has INSTEP_SIMD=off.
Kernel best_kernel();

/// A 2D rigid-body world in metres, kilograms, seconds and radians, with y up.
///
/// It is a value: a copy is a saved state, and assigning it back restores it. Copies share their static and
/// sleeping parts, yet each may be used on a thread of its own. `to_bytes` and `from_bytes` of fields.hpp
/// save and load it portably. A call that fails changes nothing. An edit wakes the bodies that it concerns.
class World {
public:
    /// An empty world with the default settings, and so with rules 1.
    World();
    /// An empty world, or what is wrong with the settings.
    static Result<World> create(const WorldDef& def);

    World(const World& other);
    /// Never allocates. What is left behind is an empty world with the default settings.
    World(World&& other) noexcept;
    World& operator=(const World& other);
    World& operator=(World&& other) noexcept;
    ~World();

    /// Advances by one tick.
    void step();
    /// The same, as the zone "step" of a profiler, with a zone in it for each phase. It may be null.
    void profiled_step(Profiler* profiler);
    /// The same, bit for bit, on the threads of a job system; see job_system.hpp. It returns when all is
    /// done. The profiler is called on this thread alone.
    void parallel_step(JobSystem& jobs, Profiler* profiler = nullptr);
    /// The number of steps taken.
    [[nodiscard]] std::uint64_t tick() const;
    /// What happened in the last step. Editing the world while reading it is safe.
    [[nodiscard]] const Events& events() const;

    /// The settings, with the present gravity.
    [[nodiscard]] const WorldDef& settings() const;
    /// Changes gravity, m/s², and wakes every body.
    Status set_gravity(Vec2 gravity);

    /// The kernel that this world steps with. It is no part of the state, but a copy takes it along.
    [[nodiscard]] Kernel kernel() const;
    /// Fails if this machine or build lacks the kernel.
    Status set_kernel(Kernel kernel);

    /// Whether the handle names something that exists.
    [[nodiscard]] bool contains(BodyId id) const;
    [[nodiscard]] bool contains(ShapeId id) const;
    [[nodiscard]] bool contains(JointId id) const;

    /// Makes a body with its shapes.
    Result<BodyId> create_body(const BodyDef& def);
    /// Destroys a body with its shapes and joints.
    Status destroy_body(BodyId id);
    /// A body as it is now.
    [[nodiscard]] Result<BodyState> body(BodyId id) const;
    /// All bodies, ordered by index.
    [[nodiscard]] std::vector<BodyId> bodies() const;
    /// How many bodies there are, and how many of them are awake.
    [[nodiscard]] std::size_t body_count() const;
    [[nodiscard]] std::size_t awake_count() const;
    /// The bodies that the last step may have moved, ordered by index: those that are awake, and those of
    /// `Events::fell_asleep`. It costs nothing for the others.
    [[nodiscard]] std::vector<BodyId> moved_bodies() const;

    /// Moves a body's origin at once, m, without a sweep; the second form also sets its angle, rad.
    Status set_position(BodyId id, Vec2 position);
    Status set_transform(BodyId id, Vec2 position, Fixed angle);
    /// Sets the velocity of a dynamic or kinematic body: m/s at its centre of mass; rad/s.
    Status set_velocity(BodyId id, Vec2 velocity);
    Status set_angular_velocity(BodyId id, Fixed angular_velocity);
    /// Gives a kinematic body the velocities that bring it to a pose in the next step, m and rad, as far as
    /// its limits and locks allow. It turns the short way. It keeps them, so call this in every tick.
    Status drive_to(BodyId id, Vec2 position, Fixed angle);
    /// Changes what `BodyDef` set.
    Status set_type(BodyId id, BodyType type);
    Status set_damping(BodyId id, Fixed linear, Fixed angular);
    Status set_gravity_scale(BodyId id, Fixed scale);
    Status set_fixed_rotation(BodyId id, bool fixed_rotation);
    Status set_bullet(BodyId id, bool bullet);
    Status set_can_sleep(BodyId id, bool can_sleep);
    Status set_tag(BodyId id, std::uint64_t tag);
    Status set_floor_friction(BodyId id, Fixed floor_friction);
    Status set_axis_locks(BodyId id, bool lock_x, bool lock_y);
    Status set_enabled(BodyId id, bool enabled);
    /// Wakes a body and all that it touches or is joined to.
    Status wake(BodyId id);

    /// Keeps two bodies from colliding with and sensing each other, whatever their filters say; or ends that.
    /// Needs rules 2.
    Status set_excluded(BodyId one, BodyId other, bool excluded);
    /// The bodies that are excluded from one, ordered by index; none for a stale handle.
    [[nodiscard]] std::vector<BodyId> excluded(BodyId body) const;

    /// The mass of a body; all zero unless it is dynamic.
    [[nodiscard]] Result<Mass> mass(BodyId id) const;
    /// Gives a body a mass that holds whatever its shapes are; or, given nothing, that of its shapes again.
    Status set_mass(BodyId id, const std::optional<Mass>& mass);

    /// Pushes a dynamic body throughout the next step: N at its centre of mass or at a point of the world;
    /// N m. Other bodies, and disabled ones, ignore it. Speed stops growing at `limits::max_speed`.
    /// A force that depends on position, as for an orbit, pumps energy in. Give it as an impulse instead.
    Status apply_force(BodyId id, WideVec2 force);
    Status apply_force(BodyId id, WideVec2 force, Vec2 point);
    Status apply_torque(BodyId id, Wide torque);
    /// The same at once: N s; N m s.
    Status apply_impulse(BodyId id, WideVec2 impulse);
    Status apply_impulse(BodyId id, WideVec2 impulse, Vec2 point);
    Status apply_angular_impulse(BodyId id, Wide impulse);
    /// The kinetic energy of the dynamic bodies, J, saturated.
    [[nodiscard]] Wide kinetic_energy() const;

    /// Adds a shape to a body, whose mass follows.
    Result<ShapeId> add_shape(BodyId body, const ShapeDef& def);
    /// Adds a `ChainLink` between each two neighbouring points, m, and for a loop from the last to the first.
    /// The links are like `def` in all but its geometry. A clockwise loop is solid from outside.
    Result<std::vector<ShapeId>> add_chain(BodyId body, std::span<const Vec2> points, bool loop = false,
                                           const ShapeDef& def = {});
    /// Takes a shape off its body.
    Status remove_shape(ShapeId id);
    /// Redefines a shape and keeps its handle. Start from the definition that `shape` gives.
    Status set_shape(ShapeId id, const ShapeDef& def);
    /// A shape as it is now.
    [[nodiscard]] Result<ShapeState> shape(ShapeId id) const;
    /// A body's shapes, ordered by index; none for a stale handle.
    [[nodiscard]] std::vector<ShapeId> shapes(BodyId body) const;

    /// Makes a joint.
    Result<JointId> create_joint(const JointDef& def);
    /// Destroys a joint.
    Status destroy_joint(JointId id);
    /// A joint as it is now.
    [[nodiscard]] Result<JointState> joint(JointId id) const;
    /// All joints, or those of one body, ordered by index.
    [[nodiscard]] std::vector<JointId> joints() const;
    [[nodiscard]] std::vector<JointId> joints(BodyId body) const;
    /// Changes what `JointDef` set.
    Status set_limits(JointId id, const std::optional<JointLimits>& limits);
    Status set_motor(JointId id, const std::optional<Motor>& motor);
    Status set_spring(JointId id, const std::optional<Spring>& spring);
    Status set_rest(JointId id, Fixed rest);
    Status set_breaking(JointId id, std::optional<Wide> force, std::optional<Wide> torque);
    /// Moves the target of a target joint, in the world, m, to within `limits::max_joint_length` of its
    /// anchor.
    Status set_target(JointId id, Vec2 target);

    /// All contacts, or those of one body, sleeping ones included. They are strictly
    /// ordered by the lower, then the higher shape index.
    [[nodiscard]] std::vector<Contact> contacts() const;
    [[nodiscard]] std::vector<Contact> contacts(BodyId body) const;
    /// The shapes in a sensor at the end of the last step, ordered by index.
    [[nodiscard]] std::vector<ShapeId> visitors(ShapeId sensor) const;

private:
    friend struct physics::Access;

    /// Null in a world that was moved from, until it is next changed.
    std::unique_ptr<physics::Engine> engine_;
};

/// Lets a `fields` list hold a world.
template <>
struct Codec<World> {
    /// The highest that `rules` can give. A default-made world has rules 1, so it does not tell.
    static constexpr std::uint32_t newest_rules = instep::newest_rules;

    static void write(Writer& writer, const World& world);
    static void read(Reader& reader, World& world);
    static void describe(Describer& describer, Label label, const World& world);
    static std::uint32_t rules(const World& world) { return world.settings().rules; }
};

}  // namespace instep

#include <instep/core/detail/pop_macros.hpp>

#pragma once

#include <instep/core/vec2.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

// One description of a scene, which every engine loads.
namespace bench {

using instep::Fixed;
using instep::Vec2;
using namespace instep::literals;

inline constexpr int tick_rate = 60;
inline constexpr int substeps = 4;
inline constexpr Fixed friction = Fixed::ratio(6, 10);

enum class Form { circle, polygon, capsule, chain, loop };

struct Shape {
    Form form = Form::circle;
    /// None for a circle; left to right for a chain; anticlockwise for a polygon, and for a loop, which is a
    /// chain that keeps bodies in.
    std::vector<Vec2> points;
    Fixed radius;
};

Shape box(Fixed width, Fixed height, Vec2 centre = {});

/// A character is an upright capsule that an engine's controller moves.
enum class Motion { still, kinematic, dynamic, character };

/// How hard a character pushes, N; and the steepest ground that it stands on, rad.
inline constexpr int push_force = 500;
inline constexpr Fixed max_slope = 0.8_fx;
/// The deepest drop that it follows down, m.
inline constexpr Fixed snap_distance = 0.3_fx;

struct Body {
    Motion motion = Motion::dynamic;
    Vec2 position;
    Fixed spin;  ///< rad/s
    bool collides = true;
    std::vector<Shape> shapes;
    // Only Instep and Box2D 3 load the rest.
    Vec2 velocity;
    Fixed density = 1;
    Fixed restitution;
    Fixed friction = bench::friction;
    int group = 0;  ///< Bodies of one group other than 0 pass through each other.
};

struct Motor {
    Fixed speed;  ///< rad/s
    instep::Wide max_torque;
    /// If above 0, it reverses after every so many ticks, counted from `phase` ticks before the start.
    int stroke = 0;
    int phase = 0;
};

/// A rod runs from the anchor to the origin of body B.
enum class Link { hinge, weld, rod };

struct Joint {
    std::size_t a = 0;
    std::size_t b = 0;
    Vec2 anchor;                 ///< In world space.
    std::optional<Fixed> swing;  ///< The limit either way, in radians.
    // Only Instep and Box2D 3 load the rest.
    Link link = Link::hinge;
    std::optional<Fixed> hertz;  ///< Makes a rod an undamped spring.
    std::optional<Motor> motor;  ///< Only for a hinge.
};

struct Ray {
    Vec2 from;
    Vec2 to;
};

/// A round hole in the first body, for an engine that can carve; and for one that cannot, what that does to
/// the body's pieces. They are numbered in the order in which they come, the body's first shapes included.
struct Crater {
    Vec2 centre;
    Fixed radius;
    std::vector<std::size_t> removed;
    std::vector<Shape> added;
};

/// What shows whether an engine did the work well.
enum class Quality { sag, overlap, joint_gap, sinking, ray_length };

struct Scene {
    std::vector<Body> bodies;
    std::vector<Joint> joints;
    std::vector<std::size_t> players;  ///< Bodies that are steered on every tick.
    std::vector<Crater> craters;       ///< None, or one for each tick, the warm-up included.
    std::vector<Ray> rays;             ///< If there are any, casting them is timed instead of the step.
    Fixed gravity = -10;
    bool sleep = false;
    int warm_up = 30;  ///< Ticks before the timing starts.
    int ticks = 200;
    Quality quality = Quality::overlap;
    std::uint32_t threads = 1;  ///< Only for Instep and Box2D 3.
    bool is_mostly_idle = false;
    bool is_basic = true;  ///< If not, only Instep and Box2D 3 can load it.
};

struct NamedScene {
    std::string name;
    std::string description;
    Scene (*make)();
};

/// The scenes of the step-time table.
std::vector<NamedScene> all_scenes();

/// 500 bodies in an arena, eight of them players.
Scene match();

/// 100 shapes in a turning drum, and around it `idle` shapes, half static and half asleep.
Scene landscape(int idle);

/// Mixed shapes dropped 20 deep into a trough.
Scene pile(int count);

/// Fills the first body with the pieces of an outline, and works out the craters that a digger makes in it.
void add_craters(Scene& scene, std::vector<Vec2> outline);

}  // namespace bench

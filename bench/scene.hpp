#pragma once

#include <instep/core/vec2.hpp>

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

// One description of a scene, which every engine loads.
namespace bench {

using instep::Fixed;
using instep::Vec2;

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

enum class Motion { still, kinematic, dynamic };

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
};

struct Motor {
    Fixed speed;  ///< rad/s
    instep::Wide max_torque;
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

/// What shows whether an engine did the work well.
enum class Quality { sag, overlap, joint_gap, ray_length };

struct Scene {
    std::vector<Body> bodies;
    std::vector<Joint> joints;
    std::vector<std::size_t> players;  ///< Bodies that are steered on every tick.
    std::vector<Ray> rays;             ///< If there are any, casting them is timed instead of the step.
    Fixed gravity = -10;
    bool sleep = false;
    int warm_up = 30;  ///< Ticks before the timing starts.
    int ticks = 200;
    Quality quality = Quality::overlap;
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

}  // namespace bench

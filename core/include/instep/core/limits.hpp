#pragma once
#include <instep/core/detail/push_macros.hpp>

#include <instep/core/fixed.hpp>

#include <cstddef>
#include <cstdint>

/// What a world accepts. A definition beyond a limit is refused with the value and the limit.
namespace instep::limits {

/// The farthest that a body's origin or a shape's middle lies from the world's origin along each axis, m.
inline constexpr Fixed max_coordinate = 30000;
/// The fastest that a body moves along each axis, and that its rim turns, m/s.
inline constexpr Fixed max_speed = 400;
/// The fastest that a body turns, rad/s. It also turns at most an eighth of a turn per tick, unless it is a
/// wheel or a ball: nothing but circles and joint anchors on its centre of mass.
inline constexpr Fixed max_angular_speed = 800;
/// The strongest gravity along each axis, m/s².
inline constexpr Fixed max_gravity = 1000;
/// The largest gravity scale, of either sign.
inline constexpr Fixed max_gravity_scale = 100;
/// The strongest damping, 1/s.
inline constexpr Fixed max_damping = 1000;
/// The strongest floor friction, m/s².
inline constexpr Fixed max_floor_friction = 1000;

/// The least radius, length of a side, and distance from a polygon's centroid to its outline, m.
inline constexpr Fixed min_size = 0.004_fx;
/// The farthest that a shape reaches from its own middle, m.
inline constexpr Fixed max_shape_reach = 2000;
/// The farthest that a shape or joint anchor of a dynamic or kinematic body lies from the body's origin, m.
inline constexpr Fixed max_body_reach = 500;
/// The most corners of a polygon.
inline constexpr std::size_t max_polygon_corners = 8;
/// The largest coefficient of friction.
inline constexpr Fixed max_friction = 16;
/// The largest coefficient of rolling resistance.
inline constexpr Fixed max_rolling_resistance = 1;

/// The lightest and the heaviest dynamic body, kg.
inline constexpr Wide min_mass = 0.000001_wide;
inline constexpr Wide max_mass = 1000000000;

/// The stiffest spring, Hz, and its largest damping ratio.
inline constexpr Fixed max_spring_hertz = 1000;
inline constexpr Fixed max_spring_damping = 100;
/// The longest distance joint, and the farthest limit of a sliding joint, m.
inline constexpr Fixed max_joint_length = 2000;
/// The farthest limit or rest angle of a revolute joint, either way, rad; and the same under rules 1.
inline constexpr Fixed max_hinge_angle = 1000;
inline constexpr Fixed max_joint_angle = 3.12_fx;

/// Ticks per second, and substeps per tick.
inline constexpr std::uint32_t min_tick_rate = 10;
inline constexpr std::uint32_t max_tick_rate = 1000;
inline constexpr std::uint32_t max_substeps = 16;

/// The most bodies, shapes and joints of a world.
inline constexpr std::uint32_t max_bodies = 1U << 20;
inline constexpr std::uint32_t max_shapes = 1U << 20;
inline constexpr std::uint32_t max_joints = 1U << 20;
/// The most shapes of one dynamic or kinematic body.
inline constexpr std::uint32_t max_body_shapes = 1024;
/// The most bodies that are excluded from one body.
inline constexpr std::uint32_t max_exclusions = 1024;

/// The most points of an outline, with those of its holes.
inline constexpr std::size_t max_outline_points = 1U << 17;
/// An outline is too intricate if more than this many of its edges pass within one square of 25 cm, or if
/// decomposing it takes this many steps, which is a few seconds' work.
inline constexpr std::size_t max_outline_cell_edges = 512;
inline constexpr std::int64_t max_outline_work = std::int64_t{1} << 29;

/// From rules 2 on: the most impacts that change one body's course in a tick. At the next it stops until the
/// tick ends, and keeps its velocity.
inline constexpr std::uint32_t max_bends = 64;
/// One impact takes in no more contacts and joints once it has this many constraint rows, and ends once it
/// has visited rows this many times. What is left of the blow goes on as further impacts.
inline constexpr std::size_t max_impact_rows = 1024;
inline constexpr std::int64_t max_impact_work = 32768;
/// A step has the work of one such impact, and this much more for each awake body. Once that is spent,
/// bodies bounce in pairs and stop until the tick ends.
inline constexpr std::int64_t impact_work_per_body = 48;

/// The limit on contacts, and apart from them on sensor overlaps, from rules 2. A shape whose swept box
/// overlaps those of more than `max_shape_pairs` others is crowded. Pairs without an uncrowded shape are kept
/// up to `max_crowded_pairs` in all; the rest are dropped, and reported in `Events::crowded`.
inline constexpr std::uint32_t max_shape_pairs = 64;
inline constexpr std::uint32_t max_crowded_pairs = 1U << 16;
/// The most pairs of a sensor and a shape that one step sweeps for fast kinematic bodies. Further pairs are
/// judged only by where they end the tick.
inline constexpr std::uint32_t max_sensor_sweeps = 1U << 16;

/// The most threads that work on one step.
inline constexpr std::uint32_t max_threads = 64;

}  // namespace instep::limits

#include <instep/core/detail/pop_macros.hpp>

#pragma once
#include <instep/core/detail/push_macros.hpp>

#include <instep/core/world.hpp>

#include <cstdint>
#include <optional>
#include <span>

namespace instep {

class BodyViews;

/// What a drawn figure stands for. Later releases may add to the end.
enum class DrawRole : std::uint8_t {
    static_shape,
    kinematic_shape,
    /// A shape of a dynamic body.
    awake_shape,
    /// A shape of a dynamic body that sleeps.
    sleeping_shape,
    sensor,
    /// A line that shows how a circle is turned, or which side of a chain link or one-way shape is solid.
    shape_mark,
    bounds,
    joint,
    velocity,
    contact_point,
    contact_normal,
    contact_impulse,
};

/// What is known of a figure. A simple drawer needs only the colour.
struct DrawStyle {
    DrawRole role = DrawRole::static_shape;
    /// A suggestion for a dark background, as 0xRRGGBB.
    std::uint32_t color = 0;
    /// Whose figure it is, where that applies. A contact gives its A, and a joint its B.
    BodyId body;
    ShapeId shape;
    JointId joint;
    /// The normal impulse of a contact; or, in a heat map, the sum of those on a dynamic shape, N s.
    Wide impulse;
    /// The impulse on a scale from 0 to 1.
    Fixed heat;
};

/// A renderer. All places are in the world, m, with y up. Only `line` must be written.
class Drawer {
public:
    virtual ~Drawer() = default;

    /// A thin line.
    virtual void line(Vec2 from, Vec2 to, const DrawStyle& style) = 0;

    /// All that is within `radius` of a convex polygon, whose corners run anticlockwise. One corner makes a
    /// disc, and two a capsule. The default draws the outline with `line`.
    virtual void solid(std::span<const Vec2> corners, Fixed radius, const DrawStyle& style);

    /// A dot, best a few pixels wide at any zoom. The default draws a cross 10 cm wide with `line`.
    virtual void point(Vec2 position, const DrawStyle& style);
};

/// What to draw.
struct DrawOptions {
    bool shapes = true;
    /// The lines of `DrawRole::shape_mark`.
    bool shape_marks = true;
    /// Whether sleeping bodies are told from awake ones.
    bool sleep = true;
    bool bounds = false;
    bool joints = true;
    /// An arrow from each moving body's centre of mass.
    bool velocities = false;
    /// Of the contacts that touch: a dot on each point, and a line along the normal.
    bool contact_points = false;
    bool contact_normals = false;
    /// Colours dynamic shapes and contacts by impulse, and gives each contact a line as long as its heat.
    bool heat_map = false;

    /// A velocity's arrow is the way travelled in this time, s.
    Fixed velocity_time = 0.1_fx;
    /// The length of a contact's normal, and half that of the hottest contact's line, m.
    Fixed normal_length = 0.25_fx;
    /// The impulse whose heat is 1, N s. If 0, it is the largest among the world's contacts or shapes.
    Wide full_impulse;

    /// If given, what lies wholly outside is left out, and planes end a little beyond it.
    std::optional<Bounds> view;
    /// If given, bodies that it has too are drawn `fraction` of the way from where they are in it.
    const World* previous = nullptr;
    Fixed fraction = 1;
    /// If given, the bodies that it has are drawn where its last update put them, whatever `previous` says.
    const BodyViews* views = nullptr;
};

/// Draws shapes, bounds, joints, velocities and contacts, in that order and each by index. It changes
/// nothing.
void draw(const World& world, Drawer& drawer, const DrawOptions& options = {});

}  // namespace instep

#include <instep/core/detail/pop_macros.hpp>

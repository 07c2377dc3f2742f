#pragma once
#include <instep/core/detail/push_macros.hpp>

// What a game's `draw` hook draws on. The same calls reach a window, a PNG and an SVG. Floating point is
// harmless here, since drawing never touches the state.

#include <instep/core/convert.hpp>
#include <instep/core/shape.hpp>

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string_view>

namespace instep {

/// A colour, each part from 0 to 1. The default is invisible.
struct Paint {
    double red = 0;
    double green = 0;
    double blue = 0;
    double opacity = 0;

    /// From 0xRRGGBB.
    static constexpr Paint rgb(std::uint32_t code, double opacity = 1) {
        return {(code >> 16 & 255) / 255.0, (code >> 8 & 255) / 255.0, (code & 255) / 255.0, opacity};
    }

    /// The same colour, with its opacity multiplied.
    [[nodiscard]] constexpr Paint faded(double factor) const { return {red, green, blue, opacity * factor}; }
};

/// How an outline is filled and traced.
struct Style {
    Paint fill;
    Paint stroke;
    /// In pixels of a picture 720 high.
    double stroke_width = 1.5;
};

/// A place in the world, m. `Vec2` converts to it.
struct Spot {
    double x = 0;
    double y = 0;

    constexpr Spot() = default;
    constexpr Spot(double right, double up) : x(right), y(up) {}
    constexpr Spot(Vec2 point) : x(to_double(point.x)), y(to_double(point.y)) {}
};

/// Where a body is drawn: between its last two ticks, with corrections blended in.
struct Pose {
    Spot position;
    /// Anticlockwise, rad.
    double angle = 0;
};

/// One frame of a game. Later calls paint over earlier ones. Only the viewer implements it, and later
/// versions may add calls.
class Canvas {
public:
    /// Chooses a shape's style, given the one that it would have.
    using Styler = std::function<Style(const ShapeState& shape, const Style& usual)>;

    Canvas() = default;
    Canvas(const Canvas&) = delete;
    Canvas& operator=(const Canvas&) = delete;
    virtual ~Canvas() = default;

    /// How far this frame lies from the previous state to the current one, 0 to 1.
    [[nodiscard]] virtual double fraction() const = 0;
    /// Whether a seat is played on this machine.
    [[nodiscard]] virtual bool is_local(int seat) const = 0;
    /// Where `world` draws a body of the game's world; nothing if there is no such body.
    [[nodiscard]] virtual std::optional<Pose> pose(BodyId body) const = 0;

    /// Fills the picture, with a gradient from top to bottom.
    virtual void background(Paint top, Paint bottom) = 0;
    /// Draws the shapes and joints of the game's world.
    virtual void world(const Styler& styler) = 0;
    void world() { world({}); }

    /// Outlines in the world, m. A line is open, and has no fill.
    virtual void circle(Spot center, double radius, const Style& style) = 0;
    virtual void polygon(std::span<const Spot> corners, const Style& style) = 0;
    virtual void line(std::span<const Spot> points, const Style& style) = 0;

    /// One line of UTF-8 text, centred on a place in the world, with letters `size` m high.
    virtual void label(Spot center, std::string_view text, double size, Paint paint) = 0;
    /// The same on the screen, whatever the camera does. The unit is the picture's height, and (0, 0) is its
    /// middle, so that y = 0.5 is the top edge.
    virtual void caption(Spot center, std::string_view text, double size, Paint paint) = 0;
};

}  // namespace instep

#include <instep/core/detail/pop_macros.hpp>

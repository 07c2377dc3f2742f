#pragma once
#include <instep/core/detail/push_macros.hpp>

#include <instep/core/result.hpp>
#include <instep/core/vec2.hpp>

#include <optional>
#include <span>
#include <variant>
#include <vector>

// All lengths are in metres, within the sizes of limits.hpp.
namespace instep {

/// A disc around the origin.
struct Circle {
    Fixed radius;

    static void fields(auto& self, auto& f) { f("radius", self.radius); }
};

/// A rectangle centred on the origin. `radius` grows a rounded skin around it.
struct Box {
    Fixed width;
    Fixed height;
    Fixed radius;

    static void fields(auto& self, auto& f) {
        f("width", self.width);
        f("height", self.height);
        f("radius", self.radius);
    }
};

/// A convex polygon of 3 to 8 corners, in either winding. `radius` grows a rounded skin around it.
struct Polygon {
    std::vector<Vec2> corners;
    Fixed radius;

    static void fields(auto& self, auto& f) {
        f("corners", self.corners);
        f("radius", self.radius);
    }
};

/// All points within `radius` of the line from a to b.
struct Capsule {
    Vec2 a;
    Vec2 b;
    Fixed radius;

    static void fields(auto& self, auto& f) {
        f("a", self.a);
        f("b", self.b);
        f("radius", self.radius);
    }
};

/// A line of no thickness, solid from both sides. Not for dynamic bodies.
struct Segment {
    Vec2 a;
    Vec2 b;

    static void fields(auto& self, auto& f) {
        f("a", self.a);
        f("b", self.b);
    }
};

/// One link of a chain: solid only from the left of a to b, so that left to right is a floor. It knows the
/// points before and after it, where there are any, and so has no seams. Not for dynamic bodies.
struct ChainLink {
    Vec2 a;
    Vec2 b;
    std::optional<Vec2> before;
    std::optional<Vec2> after;

    static void fields(auto& self, auto& f) {
        f("a", self.a);
        f("b", self.b);
        f("before", self.before);
        f("after", self.after);
    }
};

/// The half of the world behind a line through the origin. The normal points out of it, and may have any
/// length but zero. For static bodies only.
struct Plane {
    Vec2 normal{0, 1};

    static void fields(auto& self, auto& f) { f("normal", self.normal); }
};

/// The outline of a shape, or of a query.
using Geometry = std::variant<Circle, Box, Polygon, Capsule, Segment, ChainLink, Plane>;

/// An upright rectangle in the world, its edges included.
struct Bounds {
    Vec2 lower;
    Vec2 upper;

    friend constexpr bool operator==(const Bounds&, const Bounds&) = default;

    static void fields(auto& self, auto& f) {
        f("lower", self.lower);
        f("upper", self.upper);
    }
};

/// The smallest convex polygon around any number of points, anticlockwise from its lowest leftmost corner.
/// Corners that are nearer than `limits::min_size` are merged. Fails if the points lie on a line, or if the
/// polygon has more than `limits::max_polygon_corners` corners.
Result<Polygon> convex_hull(std::span<const Vec2> points);

}  // namespace instep

#include <instep/core/detail/pop_macros.hpp>

#pragma once
#include <instep/core/detail/push_macros.hpp>

#include <instep/core/world.hpp>

#include <vector>

// Concave shapes, and terrain that is carved and added to in play.
namespace instep {

/// An area of any form, m: all that `points` wind around, less all that a hole winds around. Each loop has at
/// least 3 points, in either winding, and may touch or cross itself and the others.
struct Outline {
    std::vector<Vec2> points;
    std::vector<std::vector<Vec2>> holes;

    /// A regular polygon with its corners on a circle. `corners` is brought within 3 to 256.
    static Outline circle(Vec2 center, Fixed radius, int corners = 16);

    static void fields(auto& self, auto& f) {
        f("points", self.points);
        f("holes", self.holes);
    }
};

/// Convex polygons that cover an outline without overlapping, each of them fit for a shape. Detail that is
/// too fine for a shape is simplified or left out, and is never an error.
Result<std::vector<Polygon>> decompose(const Outline& outline);

/// Takes an outline, in world coordinates, out of a body's boxes and polygons, and returns the area that they
/// lost, m². The shapes near it are replaced by others of the same material. Sensors, round shapes and those
/// with a skin are left alone. On a static body the cost is that of the shapes near the outline.
Result<Wide> carve(World& world, BodyId body, const Outline& outline);

/// Carves likewise, and then fills the outline with shapes that are like `def` in all but its geometry,
/// offset and angle. Returns the area that the body gained, m².
Result<Wide> fill(World& world, BodyId body, const Outline& outline, const ShapeDef& def = {});

}  // namespace instep

#include <instep/core/detail/pop_macros.hpp>

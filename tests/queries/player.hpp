#pragma once

#include "support/rules.hpp"
#include "walker.hpp"

namespace scenes {

/// A walker with more to build levels from.
struct Player : Walker {
    explicit Player(const WorldDef& def = {}) { world = test::make_world(def); }

    /// A plane through a point, whose normal is turned anticlockwise from +y.
    void plane(Vec2 point, Fixed degrees) {
        add_static(world, point, {.geometry = Plane{}}, Angle::from_degrees(degrees).radians());
    }

    BodyId crate(Vec2 lower, Vec2 upper, Fixed mass) {
        const Fixed area = (upper.x - lower.x) * (upper.y - lower.y);
        return block(lower, upper, BodyType::dynamic_body, {.density = mass / area});
    }

    void glide(Vec2 velocity) {
        REQUIRE(hero.move(world, velocity));
        world.step();
    }

    [[nodiscard]] reference::Point at(BodyId body) const {
        return reference::point_of(world.body(body)->position);
    }
    [[nodiscard]] reference::Point at() const { return at(hero.body()); }

    /// The gap between its body and a shape.
    [[nodiscard]] double gap_to(ShapeId shape) const {
        return to_double(proximity(world, shape, hero.shape())->distance);
    }
};

inline double radians(double degrees) {
    return degrees * std::numbers::pi / 180;
}

}  // namespace scenes

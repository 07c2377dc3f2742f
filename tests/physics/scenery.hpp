#pragma once

#include "support/rules.hpp"

#include <instep/core/convert.hpp>
#include <instep/core/fields.hpp>
#include <instep/core/world.hpp>

#include <cmath>
#include <numbers>

// Short ways to build and read worlds, which need no test framework.
namespace instep::test {

inline constexpr double g = 9.81;
inline constexpr double half_turn = std::numbers::pi;

inline Fixed fx(double value) {
    return from_double(value);
}

inline Vec2 at(double x, double y) {
    return {fx(x), fx(y)};
}

/// What to do when a call that must succeed does not. The tests and the figures each define it.
inline void fail(const Error& error);

/// The value of a call that must succeed.
template <class T>
T must(Result<T> result) {
    if (!result) {
        fail(result.error());
    }
    return std::move(*result);
}

inline void must(const Status& status) {
    if (!status) {
        fail(status.error());
    }
}

/// A body's motion in doubles, to hold against formulas.
struct Reading {
    double x;
    double y;
    double angle;
    double vx;
    double vy;
    double spin;
    bool awake;

    [[nodiscard]] double speed() const { return std::hypot(vx, vy); }
};

/// A world, and short ways to fill and read it.
struct Stage : World {
    explicit Stage(const WorldDef& def = {}) : World(make_world(def)) {}
    /// Takes a world as it is, with its own rules.
    template <std::same_as<World> Given>
    explicit Stage(Given world) : World(std::move(world)) {}

    static Stage weightless() { return Stage({.gravity = {}, .sleep = false}); }

    BodyId add(Vec2 position, const ShapeDef& shape, BodyDef def = {}) {
        def.position = position;
        def.shapes.push_back(shape);
        return must(create_body(def));
    }

    BodyId fix(Vec2 position, const ShapeDef& shape) {
        return add(position, shape, {.type = BodyType::static_body});
    }

    /// A slab whose top passes through the given point.
    BodyId ground(Fixed friction = 0.6_fx, Vec2 top = {}) {
        return fix(top - Vec2{0, 1}, {.geometry = Box{400, 2}, .friction = friction});
    }

    /// Rows of squares standing on a point; the last body is the topmost.
    std::vector<BodyId> pyramid(int base, Fixed size = 1, Fixed density = 1, Vec2 foot = {}) {
        std::vector<BodyId> boxes;
        for (int row = 0; row < base; ++row) {
            for (int i = 0; i < base - row; ++i) {
                boxes.push_back(
                    add(foot + Vec2{size * (2 * i + row + 1 - base) / 2, size * (2 * row + 1) / 2},
                        {.geometry = Box{size, size}, .density = density}));
            }
        }
        return boxes;
    }

    void run(int ticks) {
        for (int i = 0; i < ticks; ++i) {
            step();
        }
    }

    [[nodiscard]] Reading read(BodyId id) const {
        const BodyState state = must(body(id));
        return {to_double(state.position.x),
                to_double(state.position.y),
                to_double(state.angle),
                to_double(state.velocity.x),
                to_double(state.velocity.y),
                to_double(state.angular_velocity),
                state.awake};
    }

    /// Replaces the world with what its bytes hold.
    void reload() { World::operator=(must(from_bytes<World>(to_bytes<World>(*this)))); }
};

inline const ShapeDef unit_box{.geometry = Box{1, 1}};
inline const ShapeDef unit_ball{.geometry = Circle{0.5_fx}};

}  // namespace instep::test

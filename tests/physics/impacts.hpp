#pragma once

#include "physics/stage.hpp"

namespace instep::test {

/// A world seen from above, in which even slow impacts bounce.
inline Stage pool_table(bool sleep = false) {
    return Stage({.gravity = {}, .sleep = sleep, .bounce_speed = 0.01_fx, .rules = newest_rules});
}

inline ShapeDef elastic(const Geometry& geometry, double restitution = 1, double density = 1) {
    return {.geometry = geometry, .density = fx(density), .friction = 0, .restitution = fx(restitution)};
}

/// Steps until there is a hit.
inline HitEvent first_hit(Stage& stage) {
    for (int tick = 0; tick < 600 && stage.events().hits.empty(); ++tick) {
        stage.step();
    }
    REQUIRE(!stage.events().hits.empty());
    return stage.events().hits.at(0);
}

}  // namespace instep::test

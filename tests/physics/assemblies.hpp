#pragma once

#include "physics/stage.hpp"

#include <algorithm>

namespace instep::test {

/// Jointed bodies that do not collide with each other, and their energy.
struct Assembly : Stage {
    explicit Assembly(double pull, std::uint32_t substeps = 4)
        : Stage({.gravity = at(0, -pull), .substeps = substeps, .sleep = false, .rules = newest_rules}),
          gravity_size(pull) {}

    BodyId part(Vec2 position, const Geometry& geometry, double density = 1, const BodyDef& def = {}) {
        return add(position, {.geometry = geometry, .density = fx(density), .filter = {.group = 1}}, def);
    }

    JointId join(const JointDef& def) { return must(create_joint(def)); }

    [[nodiscard]] double total_mass() const {
        double total = 0;
        for (const BodyId id : bodies()) {
            total += to_double(mass(id)->mass);
        }
        return total;
    }

    [[nodiscard]] double energy() const {
        double total = to_double(kinetic_energy());
        for (const BodyId id : bodies()) {
            total += gravity_size * to_double(mass(id)->mass) * read(id).y;
        }
        return total;
    }

    /// By how much all hinges, welds, rods and ropes have opened, m.
    [[nodiscard]] double stretch() const {
        double total = 0;
        for (const JointId id : joints()) {
            const JointState state = must(joint(id));
            if (state.type == JointType::distance) {
                total += std::max(0.0, to_double(state.coordinate - state.rest));
            } else if (state.axis == Vec2{}) {
                total += to_double(distance(state.anchor_a, state.anchor_b));
            }
        }
        return total;
    }

    /// The most energy that it has over some ticks.
    double peak_energy(int ticks) {
        double peak = -HUGE_VAL;
        for (int tick = 0; tick < ticks; ++tick) {
            step();
            peak = std::max(peak, energy());
        }
        return peak;
    }

    double gravity_size;
};

}  // namespace instep::test

#pragma once

#include "step/paths.hpp"

#include <span>

namespace instep::physics {

/// Finds the shapes near a body's path. What it finds follows from the state alone, whatever the broad phase
/// has cached.
class Neighbours {
public:
    /// One of the body's shapes, and a shape that it collides with or senses.
    struct Pair {
        std::uint32_t own;
        std::uint32_t other;
        Relation relation;
    };
    enum class Reach : std::uint8_t { now, rest_of_tick };

    void begin(Model& model, Paths& paths);

    /// Must follow every bend of a path.
    void update(std::uint32_t body);

    /// In ascending order. Shapes that can move are left out unless the path is a bullet's. The result lasts
    /// until the next call.
    std::span<const Pair> find(std::uint32_t body, TickFraction time, Reach reach);

private:
    void index_body(std::uint32_t body);

    Model* model_ = nullptr;
    Paths* paths_ = nullptr;
    /// By proxy: the box around its path since the last bend. It is known for the bodies below `indexed_`.
    std::vector<Aabb> boxes_;
    std::uint32_t indexed_ = 0;
    std::vector<Pair> found_;
};

}  // namespace instep::physics

#pragma once

#include <instep/core/random.hpp>
#include <instep/core/world.hpp>

namespace instep::test {

/// Makes, changes and destroys every kind of thing in a world at random. What it does depends on its seed and
/// on the world's handles alone, so that worlds which should step alike can be given the same treatment.
class Chaos {
public:
    /// A wild one goes to the limits of size, mass and speed. Everything happens around `origin`.
    Chaos(std::uint64_t seed, bool wild, Vec2 origin = {}) : random_(seed), wild_(wild), origin_(origin) {}

    /// A world with a floor and some bodies.
    World begin();

    /// A few edits, as a game would make between two steps.
    void meddle(World& world);

private:
    Fixed spread(Fixed limit);
    Vec2 scatter(Fixed limit);
    Fixed magnitude(Fixed low, Fixed high);
    Geometry geometry(BodyType type);
    ShapeDef shape(BodyType type);
    void add_body(World& world);
    void add_joint(World& world, BodyId a, BodyId b);
    void change_body(World& world, BodyId body);
    void change_parts(World& world, BodyId body);
    void change_settings(World& world, BodyId body);
    void change_options(World& world, BodyId body);

    Random random_;
    bool wild_;
    Vec2 origin_;
};

}  // namespace instep::test

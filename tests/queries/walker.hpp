#pragma once

#include "scenes.hpp"
#include "support/rules.hpp"

#include <instep/core/character.hpp>

namespace scenes {

/// The default character's middle stands this high above level ground, and this far from a wall, m.
inline constexpr double standing = 0.91;
inline constexpr double girth = 0.31;

/// A world and a character, played as a platform game would.
struct Walker {
    World world = test::make_world();
    Character hero;

    void spawn(Vec2 position, const CharacterDef& def = {}) {
        hero = *Character::create(world, position, def);
    }

    BodyId block(Vec2 lower, Vec2 upper, BodyType type = BodyType::static_body, ShapeDef def = {}) {
        def.geometry = Box{upper.x - lower.x, upper.y - lower.y};
        return *world.create_body({.type = type, .position = lower / 2 + upper / 2, .shapes = {def}});
    }

    void floor() { block({-100, -1}, {100, 0}); }

    /// A plane through the origin that rises to the right.
    void slope(int degrees) {
        add_static(world, {}, {.geometry = Plane{}}, Angle::from_degrees(degrees).radians());
    }

    void tick(Fixed run, Fixed jump = 0, const MoveOptions& options = {}) {
        const Fixed rise =
            jump > 0 && hero.ground() ? jump : max(hero.velocity().y - 9.81_fx / 60, -limits::max_speed);
        REQUIRE(hero.move(world, {run, rise}, options));
        world.step();
    }

    /// Returns the number of ticks spent off the ground.
    int play(int ticks, Fixed run = 0) {
        int airborne = 0;
        for (int i = 0; i < ticks; ++i) {
            tick(run);
            airborne += hero.ground() ? 0 : 1;
        }
        return airborne;
    }

    /// Spawns just above a point of the ground and waits to land.
    void stand(Vec2 ground, const CharacterDef& def = {}) {
        spawn(ground + Vec2{0, def.height / 2 + 0.2_fx}, def);
        play(20);
        REQUIRE(hero.ground());
    }

    [[nodiscard]] double x() const { return to_double(hero.position().x); }
    [[nodiscard]] double y() const { return to_double(hero.position().y); }

    static void fields(auto& self, auto& f) {
        f("world", self.world);
        f("hero", self.hero);
    }
};

inline Approx about(double value, double margin = 0.002) {
    return Approx(value).epsilon(0).margin(margin);
}

}  // namespace scenes

#pragma once

#include <instep/core/world.hpp>
#include <instep/replay/game.hpp>

#include <map>

namespace cross {

using namespace instep::literals;

/// Each player pushes a ball through the world that the start state holds.
struct Yard {
    static constexpr std::string_view name = "yard/1";

    struct Input {
        std::int8_t push = 0;
        static void fields(auto& self, auto& f) { f("push", self.push); }
    };

    instep::World world;
    std::map<std::uint8_t, instep::BodyId> balls;

    void tick(instep::Tick<Input>& tick) {
        for (const auto& player : tick.players()) {
            if (player.joined) {
                const instep::BodyDef ball{.position = {-3 - player.seat, 1},
                                           .bullet = true,
                                           .shapes = {{.geometry = instep::Circle{0.4_fx}}}};
                const instep::Result<instep::BodyId> made = world.create_body(ball);
                balls[player.seat] = made ? *made : instep::BodyId{};
            }
            world.apply_force(balls[player.seat], {instep::Wide(player.input.push) / 4, 0});
        }
        world.step();
    }

    static void fields(auto& self, auto& f) {
        f("world", self.world);
        f("balls", self.balls);
    }
};

}  // namespace cross

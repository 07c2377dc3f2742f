#pragma once

#include <instep/app/hooks.hpp>
#include <instep/replay/tick.hpp>

#include <algorithm>
#include <map>
#include <string>

using namespace instep::literals;

/// Wrestlers shove each other off a platform. Whoever falls is counted, and comes back.
struct Sumo {
    static constexpr std::string_view name = "sumo/1";

    struct Input {
        std::int8_t push = 0;
        bool hop = false;

        static void fields(auto& self, auto& f) {
            f("push", self.push);
            f("hop", self.hop);
        }
    };

    struct Wrestler {
        instep::BodyId body;
        std::uint32_t falls = 0;

        static void fields(auto& self, auto& f) {
            f("body", self.body);
            f("falls", self.falls);
        }
    };

    instep::World world = instep::World::create({.rules = 2}).value();
    std::map<std::uint8_t, Wrestler> wrestlers;

    static void fields(auto& self, auto& f) {
        f("world", self.world);
        f("wrestlers", self.wrestlers);
    }

    static Sumo create(const instep::MatchStart& /*start*/) {
        Sumo game;
        const instep::ShapeDef ring{.geometry = instep::Box{.width = 12, .height = 1}};
        game.world.create_body({.type = instep::BodyType::static_body, .shapes = {ring}}).value();
        return game;
    }

    void tick(instep::Tick<Input>& tick) {
        for (const auto& player : tick.players()) {
            Wrestler& wrestler = wrestlers[player.seat];
            const instep::Vec2 corner{(player.seat % 2 == 0 ? -1 : 1) * (1 + player.seat / 2 % 4), 3};
            if (player.joined) {
                const instep::ShapeDef belly{.geometry = instep::Circle{0.7_fx}, .restitution = 0.5_fx};
                wrestler.body = world.create_body({.position = corner, .shapes = {belly}}).value();
            }
            // Inputs come from other machines, so any value may arrive.
            world.apply_force(wrestler.body, {std::clamp<int>(player.input.push, -1, 1) * 20, 0});
            if (player.input.hop && !world.contacts(wrestler.body).empty()) {
                world.apply_impulse(wrestler.body, {0, 4});
            }
            if (const auto body = world.body(wrestler.body); body && body->position.y < -6) {
                ++wrestler.falls;
                world.set_position(wrestler.body, corner);
                world.set_velocity(wrestler.body, {});
                world.set_angular_velocity(wrestler.body, 0);
            }
            if (player.left) {
                world.destroy_body(wrestler.body);
                wrestlers.erase(player.seat);
            }
        }
        world.step();
    }

    Input bot(int seat, instep::Random& random) const {
        const auto self = wrestlers.find(static_cast<std::uint8_t>(seat));
        if (self == wrestlers.end() || !world.contains(self->second.body) || random.chance(0.3_fx)) {
            return {.hop = random.chance(0.3_fx)};
        }
        return {.push = static_cast<std::int8_t>(-sign(world.body(self->second.body)->position.x))};
    }

    void draw(instep::Canvas& canvas) const {
        canvas.world();
        for (const auto& [seat, wrestler] : wrestlers) {
            if (const auto pose = canvas.pose(wrestler.body)) {
                const auto paint = instep::Paint::rgb(canvas.is_local(seat) ? 0xffd45c : 0xffffff);
                canvas.label({pose->position.x, pose->position.y + 1.2}, std::to_string(wrestler.falls), 0.6,
                             paint);
            }
        }
    }

    static instep::Bounds view() { return {{-10, -4}, {10, 7}}; }
};

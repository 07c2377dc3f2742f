#pragma once

// King of the hill: each player commands an army, and scores for every unit that stands on the hill.
// There is no physics and no held input. All that a player does is a command.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <instep/core/vec2.hpp>
#include <instep/replay/game.hpp>

struct Hill {
    static constexpr std::string_view name = "hill/1";

    struct Input {
        static void fields(auto& /*self*/, auto& /*f*/) {}
    };

    /// Sends some units to a place.
    struct Command {
        std::vector<std::uint16_t> units;
        instep::Vec2 target;

        static void fields(auto& self, auto& f) {
            f("units", self.units);
            f("target", self.target);
        }
    };

    struct Profile {
        std::string name;

        static void fields(auto& self, auto& f) { f("name", self.name); }
    };

    /// What a real game would read from a balance file. A peer whose figures differ is refused at the door.
    struct Context {
        std::uint32_t army_size = 300;
        /// In metres a tick.
        instep::Fixed speed = 1;
        instep::Fixed hill_radius = 6;
        std::uint32_t winning_score = 6000;

        static void fields(auto& self, auto& f) {
            f("army_size", self.army_size);
            f("speed", self.speed);
            f("hill_radius", self.hill_radius);
            f("winning_score", self.winning_score);
        }
    };

    struct Unit {
        instep::Vec2 position;
        instep::Vec2 target;

        static void fields(auto& self, auto& f) {
            f("position", self.position);
            f("target", self.target);
        }
    };

    struct Army {
        std::string name;
        std::vector<Unit> units;
        std::uint32_t score = 0;

        static void fields(auto& self, auto& f) {
            f("name", self.name);
            f("units", self.units);
            f("score", self.score);
        }
    };

    /// The host chooses it for each match.
    instep::Vec2 hill;
    /// By seat.
    std::vector<Army> armies;
    std::optional<std::uint8_t> winner;

    void tick(instep::Tick<Hill>& tick) {
        const Context& balance = tick.context();
        for (const auto& player : tick.players()) {
            if (player.joined && !player.returned) {
                raise_army(player.seat, player.profile.name, balance);
            }
        }
        for (const auto& [seat, order] : tick.commands()) {
            std::vector<Unit>& units = armies[seat].units;
            for (const std::uint16_t unit : order.units) {
                // An order comes from another machine, and may name any number.
                if (unit < units.size()) {
                    units[unit].target = order.target;
                }
            }
        }
        for (const auto& player : tick.players()) {
            Army& army = armies[player.seat];
            march(army, balance);
            if (army.score >= balance.winning_score && !winner) {
                winner = player.seat;
                tick.finish();
            }
        }
    }

    void raise_army(std::uint8_t seat, const std::string& commander, const Context& balance) {
        const instep::Vec2 camp{seat % 2 == 0 ? -30 : 30, 10 * (seat / 2)};
        armies.resize(std::max<std::size_t>(armies.size(), seat + 1));
        armies[seat] = {commander, std::vector<Unit>(balance.army_size, {camp, camp})};
    }

    void march(Army& army, const Context& balance) const {
        for (Unit& unit : army.units) {
            const instep::Fixed left = distance(unit.position, unit.target);
            unit.position =
                left <= balance.speed ? unit.target : lerp(unit.position, unit.target, balance.speed / left);
            army.score += distance(unit.position, hill) <= balance.hill_radius ? 1 : 0;
        }
    }

    static void fields(auto& self, auto& f) {
        f("hill", self.hill);
        f("armies", self.armies);
        f("winner", self.winner);
    }
};

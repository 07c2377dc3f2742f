#pragma once

#include <instep/replay/game.hpp>

#include <algorithm>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace cross {

using instep::Error;
using instep::Status;
using instep::Tick;

/// A game with every optional piece.
struct Skirmish {
    static constexpr std::string_view name = "skirmish/1";

    struct Input {
        bool fire = false;
        std::optional<std::int16_t> aim;
        static void fields(auto& self, auto& f) {
            f("fire", self.fire);
            f("aim", self.aim);
        }
    };

    struct Command {
        std::vector<std::uint16_t> units;
        std::int32_t target = 0;
        static void fields(auto& self, auto& f) {
            f("units", self.units);
            f("target", self.target);
        }
    };

    struct Profile {
        std::string name;
        static void fields(auto& self, auto& f) { f("name", self.name); }
    };

    struct Context {
        std::int32_t speed = 3;
        std::uint32_t shots_to_win = 1'000'000;
        static void fields(auto& self, auto& f) {
            f("speed", self.speed);
            f("shots_to_win", self.shots_to_win);
        }
    };

    struct Effect {
        std::int16_t aim = 0;
        static void fields(auto& self, auto& f) { f("aim", self.aim); }
    };

    struct Unit {
        std::int32_t position = 0;
        std::deque<std::int32_t> orders;
        static void fields(auto& self, auto& f) {
            f("position", self.position);
            f("orders", self.orders);
        }
    };

    static constexpr std::size_t max_units = 4096;

    std::vector<Unit> units = std::vector<Unit>(8);
    std::map<std::uint8_t, std::string> names;
    std::uint32_t shots = 0;
    /// A cache that `restored` rebuilds.
    std::int32_t speed_seen = 0;

    void tick(Tick<Skirmish>& tick) {
        for (const auto& player : tick.players()) {
            if (player.joined) {
                names[player.seat] = player.profile.name + (player.returned ? " again" : "");
            }
            if (player.left) {
                names.erase(player.seat);
            }
            if (player.input.fire) {
                ++shots;
                tick.emit(player.seat, {player.input.aim.value_or(0)});
            }
        }
        for (const auto& issued : tick.commands()) {
            for (const std::uint16_t index : issued.command.units) {
                if (index < units.size()) {
                    units[index].orders.push_back(issued.command.target);
                }
            }
        }
        for (Unit& unit : units) {
            advance(unit, tick.context().speed);
        }
        if (shots >= tick.context().shots_to_win) {
            tick.finish();
        }
    }

    static void advance(Unit& unit, std::int64_t speed) {
        if (unit.orders.empty()) {
            return;
        }
        const std::int64_t gap = std::int64_t{unit.orders.front()} - unit.position;
        unit.position += static_cast<std::int32_t>(std::clamp(gap, -speed, speed));
        if (unit.position == unit.orders.front()) {
            unit.orders.pop_front();
        }
    }

    Status restored(const Context& context) {
        speed_seen = context.speed;
        return units.size() <= max_units ? Status() : Error{"too many units"};
    }

    static Input predict(const Input& last) { return {.fire = false, .aim = last.aim}; }

    static void fields(auto& self, auto& f) {
        f("units", self.units);
        f("names", self.names);
        f("shots", self.shots);
    }
};

}  // namespace cross

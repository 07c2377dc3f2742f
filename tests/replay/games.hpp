#pragma once

// Games without a World, shared by the tests and the fuzz targets. The sample files were written by
// `Skirmish`, so its fields and behaviour must stay as they are.

#include <deque>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <instep/replay/game.hpp>

namespace instep::test {

/// The smallest kind of game: inputs alone.
struct Walkers {
    static constexpr std::string_view name = "walkers/1";

    struct Input {
        std::int8_t x = 0;
        std::int8_t y = 0;
        static void fields(auto& self, auto& f) {
            f("x", self.x);
            f("y", self.y);
        }
    };

    struct Walker {
        Fixed x;
        Fixed y;
        static void fields(auto& self, auto& f) {
            f("x", self.x);
            f("y", self.y);
        }
    };

    std::vector<Walker> walkers;
    std::uint32_t mix = 0;

    void tick(Tick<Input>& tick) {
        for (const auto& player : tick.players()) {
            if (walkers.size() <= player.seat) {
                walkers.resize(player.seat + 1U);
            }
            Walker& walker = walkers[player.seat];
            walker.x += Fixed::from_raw(player.input.x * 256);
            walker.y += Fixed::from_raw(player.input.y * 256);
            mix = mix * 31 + static_cast<std::uint32_t>(walker.x.raw());
        }
    }

    static void fields(auto& self, auto& f) {
        f("walkers", self.walkers);
        f("mix", self.mix);
    }
};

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

}  // namespace instep::test

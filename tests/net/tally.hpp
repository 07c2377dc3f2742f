#pragma once

#include <string>
#include <vector>

#include <instep/net/session.hpp>

namespace instep::test {

/// A game with every optional piece and no physics. It counts what it is given, so that a test can tell from
/// the state whether an input or a command was lost, doubled or reordered.
struct Tally {
    static constexpr std::string_view name = "tally/1";

    enum class Action : std::uint8_t { none, shoot, cheer, knock_out, block };

    struct Input {
        std::uint8_t move = 0;
        Action action = Action::none;
        static void fields(auto& self, auto& f) {
            f("move", self.move);
            f("action", self.action);
        }
    };

    struct Command {
        std::uint32_t serial = 0;
        std::vector<std::uint16_t> units;
        static void fields(auto& self, auto& f) {
            f("serial", self.serial);
            f("units", self.units);
        }
    };

    struct Profile {
        std::string name;
        static void fields(auto& self, auto& f) { f("name", self.name); }
    };

    struct Effect {
        std::uint8_t seat = 0;
        static void fields(auto& self, auto& f) { f("seat", self.seat); }
    };

    struct Context {
        std::uint32_t balance = 1;
        static void fields(auto& self, auto& f) { f("balance", self.balance); }
    };

    struct Seat {
        std::string name;
        std::uint32_t joins = 0;
        std::uint32_t returns = 0;
        std::uint32_t ticks = 0;
        std::uint32_t moved = 0;
        std::uint32_t commands = 0;
        std::uint32_t units = 0;
        std::uint32_t released_on = 0;
        static void fields(auto& self, auto& f) {
            f("name", self.name);
            f("joins", self.joins);
            f("returns", self.returns);
            f("ticks", self.ticks);
            f("moved", self.moved);
            f("commands", self.commands);
            f("units", self.units);
            f("released_on", self.released_on);
        }
    };

    std::uint32_t now = 0;
    /// Depends on everything that has happened, and on its order.
    std::uint64_t mix = 0;
    std::vector<Seat> seats;
    /// The ids of the last few shots.
    std::vector<std::uint32_t> shots;
    std::uint32_t next_shot = 1;
    /// Never read, so that a fault planted in it stays where it is.
    std::uint32_t glitch = 0;
    /// Makes snapshots large.
    std::vector<std::uint8_t> ballast;
    /// A fault on purpose: it is not in `fields`. From tick `leak_from` on it enters the state.
    std::uint32_t unsaved = 0;
    std::uint32_t leak_from = 0;

    void stir(std::uint64_t value) { mix = (mix ^ value) * 0x100000001b3 + 1; }

    void act(Tick<Tally>& tick, std::uint8_t seat, Action action) {
        if (action == Action::shoot) {
            shots.push_back(next_shot++);
            shots.erase(shots.begin(), shots.end() - std::min<std::ptrdiff_t>(std::ssize(shots), 8));
            tick.emit(seat, {seat});
        } else if (action == Action::cheer) {
            tick.emit(100 + seat, {seat}, {.wait_for_confirmation = true});
        } else if (action == Action::knock_out) {
            tick.finish();
        }
    }

    void tick(Tick<Tally>& tick) {
        now = tick.number();
        const bool blocked =
            std::any_of(tick.players().begin(), tick.players().end(),
                        [](const auto& player) { return player.input.action == Action::block; });
        for (const auto& player : tick.players()) {
            seats.resize(std::max<std::size_t>(seats.size(), player.seat + 1));
            Seat& seat = seats[player.seat];
            if (player.joined) {
                seat.name = player.profile.name;
                ++(player.returned ? seat.returns : seat.joins);
            }
            ++seat.ticks;
            seat.moved += player.input.move * tick.context().balance;
            stir(player.seat * 512U + player.input.move + (player.left ? 256U : 0U));
            act(tick, player.seat, blocked ? Action::none : player.input.action);
        }
        for (const auto& [seat, command] : tick.commands()) {
            ++seats[seat].commands;
            seats[seat].units += static_cast<std::uint32_t>(command.units.size());
            stir(command.serial);
        }
        for (int seat = 0; seat < std::ssize(seats); ++seat) {
            if ((tick.released() & seat_bit(seat)) != 0) {
                seats[seat].released_on = now;
            }
        }
        if (leak_from != 0 && now >= leak_from) {
            glitch = unsaved;
        }
    }

    static void fields(auto& self, auto& f) {
        f("now", self.now);
        f("mix", self.mix);
        f("seats", self.seats);
        f("shots", self.shots);
        f("next_shot", self.next_shot);
        f("glitch", self.glitch);
        f("ballast", self.ballast);
        f("leak_from", self.leak_from);
    }
};

using TallySession = Session<Tally>;

}  // namespace instep::test

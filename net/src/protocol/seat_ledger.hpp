#pragma once

#include <vector>

#include <instep/replay/record.hpp>

namespace instep::net {

/// The `value` of a pause.
enum class PauseCause : std::uint8_t { asked, rejoin };

/// What a match's records add up to, besides its state. Every peer keeps it, so that any can go on with the
/// stream.
struct SeatLedger {
    struct Seat {
        /// The tick on which its latest player first joined, and how many of that player's commands have
        /// landed.
        std::uint32_t joined_tick = 0;
        std::uint32_t commands = 0;

        static void fields(auto& self, auto& f) {
            f("joined_tick", self.joined_tick);
            f("commands", self.commands);
        }
    };

    /// One for each seat of the match.
    std::vector<Seat> seats;
    /// The seats whose players have dropped and may return.
    SeatSet held = 0;
    /// The latest pause was for such a player.
    bool paused_for_rejoin = false;

    /// Takes a record that the coder has passed. `tick` is the confirmed one after it.
    void add(const Record& record, std::uint32_t tick) {
        using Kind = StreamEvent::Kind;
        for (const StreamEvent& event : record.events) {
            if (event.kind == Kind::join && event.value == 0) {
                seats[event.seat] = {.joined_tick = tick};
            }
            if (event.kind == Kind::join || event.kind == Kind::release) {
                held &= ~seat_bit(event.seat);
            } else if (event.kind == Kind::leave &&
                       event.value == static_cast<std::uint32_t>(LeaveReason::dropped)) {
                held |= seat_bit(event.seat);
            } else if (event.kind == Kind::command) {
                ++seats[event.seat].commands;
            } else if (event.kind == Kind::pause) {
                paused_for_rejoin = event.value == static_cast<std::uint32_t>(PauseCause::rejoin);
            }
        }
    }

    static void fields(auto& self, auto& f) {
        f("seats", self.seats);
        f("held", self.held);
        f("paused_for_rejoin", self.paused_for_rejoin);
    }
};

}  // namespace instep::net

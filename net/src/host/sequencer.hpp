#pragma once

#include <deque>
#include <vector>

#include <instep/replay/simulation.hpp>

#include "play/input_queue.hpp"
#include "protocol/notes.hpp"
#include "protocol/seat_ledger.hpp"
#include "protocol/to_host.hpp"

namespace instep::net {

/// Gathers each seat's inputs, commands, coming and going, and fixes from them one tick after another.
class Sequencer {
public:
    enum class Entrance : std::uint8_t {
        opening,    ///< the first tick waits for this player, who plays on if the seat had one in a save
        late,       ///< joins once its inputs begin to arrive
        returning,  ///< the same, and keeps the seat's count of commands
    };

    Sequencer(const MatchSettings& settings, const Bytes& default_input);

    /// Goes on from another host's last tick. The seats in `kept` still belong to those who played in them.
    /// The players of the others have to `depart`.
    void inherit(std::uint32_t tick, const StreamCoder& coder, const SeatLedger& ledger, SeatSet kept);

    /// The last tick fixed.
    [[nodiscard]] std::uint32_t tick() const { return tick_; }

    void arrive(int seat, const Bytes& profile, Entrance entrance);
    /// Discards all of the seat's that is not yet fixed. If it was playing, the next tick is its last.
    /// If it was held, and the reason is no drop, the next tick releases it.
    void depart(int seat, LeaveReason reason);

    /// Lets the players of these seats, who are back before their last tick was fixed, play on as if never
    /// gone.
    void keep(SeatSet seats) {
        const SeatSet back = seats & leaving_ & arriving_;
        leaving_ &= ~back;
        arriving_ &= ~back;
        held_ &= ~back;
    }

    /// Each of these fails if a peer has broken a limit.
    Status open_inputs(int seat, std::uint32_t first_tick);
    Status add_input(int seat, ByteView input);
    Status add_command(int seat, std::uint32_t tick, Bytes command);

    /// How many commands of the seat's player have landed in this match.
    [[nodiscard]] std::uint32_t commands_landed(int seat) const { return seats_[seat].commands_landed; }

    /// Adds the seat's commands that have not landed to the list, as those of this player.
    void list_commands(int seat, std::uint8_t player, std::vector<SubmitCommand>& commands) const;

    /// The seats that have a player on the next tick, unless it is the last.
    [[nodiscard]] SeatSet playing() const { return playing_ & ~leaving_; }
    /// The seats whose players have begun to send inputs.
    [[nodiscard]] SeatSet sending() const { return sending_; }
    /// The seats that the next tick needs an input from and has none.
    [[nodiscard]] SeatSet missing() const;

    /// Fixes the next tick. A missing input is replaced by the last that came.
    const Record& fix_tick();

    /// Overwrites the guesses for which the input has come.
    void correct(std::uint32_t tick, Record& guess) const;

    /// The inputs that have come, are not fixed, and are not what `game` would predict; valid until a change.
    void collect_hints(const Simulation& game, std::vector<Hint>& hints);

private:
    struct Order {
        std::uint32_t tick = 0;
        Bytes command;
    };

    struct Seat {
        InputQueue inputs;
        /// The newest input for a tick that is already fixed.
        Bytes last_input;
        Bytes profile;
        LeaveReason leave_reason = LeaveReason::quit;
        bool has_played = false;
        std::deque<Order> orders;
        std::size_t order_bytes = 0;
        /// The bytes of commands that may still land; the last one may overdraw it.
        double allowance = 0;
        std::uint32_t commands_landed = 0;
    };

    void take_inputs_through(Seat& seat) const;
    void land_commands();

    Bytes default_input_;
    double allowance_per_tick_;
    std::vector<Seat> seats_;
    std::uint32_t tick_ = 0;
    SeatSet playing_ = 0;
    SeatSet leaving_ = 0;
    SeatSet arriving_ = 0;
    SeatSet opening_ = 0;
    SeatSet sending_ = 0;
    // The seats whose players the game has seen drop, or is about to, and those of them that it is to give
    // up.
    SeatSet held_ = 0;
    SeatSet releasing_ = 0;
    Record record_;
    Bytes guess_;
};

}  // namespace instep::net

#pragma once

#include <map>

#include <instep/net/session_base.hpp>

#include "play/input_delay.hpp"
#include "play/input_queue.hpp"
#include "play/peer_state.hpp"

namespace instep::net {

/// Reads the inputs of this machine's seats, each exactly once for each tick. When a delay grows, several
/// ticks are read at once; when it shrinks, none is read until the clock has caught up.
class LocalPlayers {
public:
    explicit LocalPlayers(const PeerState& peer) : peer_(&peer) {}

    /// Reads for these seats from `first_tick` on.
    void open(const std::vector<int>& seats, std::uint32_t first_tick);
    void close() { players_.clear(); }
    [[nodiscard]] bool is_open() const { return !players_.empty(); }

    /// Fixes the delay of a player, by its place in the list given to `open`, or with none lets it follow the
    /// link. This outlasts matches and changes of seat.
    void set_player_delay(std::size_t player, std::optional<std::uint32_t> ticks) { delays_[player] = ticks; }
    /// Sets the delay of the seats that follow the link.
    void follow(double needed, Time now);
    /// Of the seats that are being read.
    [[nodiscard]] std::uint32_t shortest_delay() const { return shortest_delay(automatic_); }
    /// The same after the next step down of the automatic delay, if one is coming. The clock must make room
    /// for that step before it is taken, or the first inputs after it are late.
    [[nodiscard]] std::uint32_t planned_delay() const { return shortest_delay(planned_); }

    /// Reads every seat up to its delay past `clock`, and at least for its first tick.
    void read(std::uint32_t clock, const SessionBase::InputSource& source);

    /// The tick that a command submitted now is meant for: that of the input being read, or of the next.
    [[nodiscard]] std::uint32_t next_tick(int seat) const;

    /// Calls `take(inputs)` for each tick that all seats have now been read for, with `inputs` a record that
    /// has the players in place of seats.
    template <class Take>
    void hand_over(const Take& take) {
        while (next_complete()) {
            take(static_cast<const Record&>(complete_));
        }
    }

    /// Overwrites the guesses for the local seats.
    void correct(std::uint32_t tick, Record& guess) const;

    /// Forgets what is confirmed and handed over.
    void forget_through(std::uint32_t tick);

private:
    struct Seat {
        int seat = 0;
        InputQueue inputs;
    };

    [[nodiscard]] std::uint32_t delay(std::size_t player, std::uint32_t automatic) const;
    [[nodiscard]] std::uint32_t shortest_delay(std::uint32_t automatic) const;
    bool next_complete();

    const PeerState* peer_;
    std::vector<Seat> players_;
    std::uint32_t first_tick_ = 1;
    std::uint32_t handed_over_ = 0;
    // The players that have a setting of their own.
    std::map<std::size_t, std::optional<std::uint32_t>> delays_;
    DelayFollower follower_;
    std::uint32_t automatic_ = 0;
    std::uint32_t planned_ = 0;
    Record complete_;
    Bytes scratch_;
};

}  // namespace instep::net

#pragma once

#include <deque>
#include <vector>

#include "protocol/messages.hpp"

namespace instep::net {

/// Keeps each local player's commands until they show up in the confirmed stream. The host forgets those of a
/// connection that drops, so this is what makes a command land exactly once across an outage.
class CommandOutbox {
public:
    /// Starts on a new connection or match. If `same_seats`, the commands that the host has not confirmed are
    /// kept, to be sent again.
    void begin(const Begin& begin, const std::vector<int>& seats, bool same_seats);

    /// Starts from the commands of a host that has been deposed.
    void inherit(MatchId match, std::uint32_t tick, const std::vector<int>& seats, const SeatLedger& ledger,
                 const std::vector<SubmitCommand>& commands);
    /// Those that have not landed, each player's in order.
    [[nodiscard]] std::vector<SubmitCommand> pending() const;

    Status add(std::size_t player, std::uint32_t tick, ByteView command);

    /// Sends what has not been sent on this connection.
    void send_new(Connection& connection);

    void on_confirmed(const Record& record, std::uint32_t tick);

private:
    struct Queue {
        int seat = 0;
        std::deque<SubmitCommand> orders;
        /// How many of them have been sent.
        std::size_t sent = 0;
        std::size_t bytes = 0;
        /// How many came before them.
        std::uint32_t landed = 0;

        void pop();
    };

    MatchId match_ = 0;
    // The commands of ticks up to this one were counted by the host's `Begin`.
    std::uint32_t counted_tick_ = 0;
    std::vector<Queue> queues_;
};

}  // namespace instep::net

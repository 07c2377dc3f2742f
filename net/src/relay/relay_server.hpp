#pragma once

#include "relay/room_table.hpp"

namespace instep::net::relay {

/// All that a relay decides. It reads no clock, and of the socket it only calls `send`.
class RelayServer {
public:
    RelayServer(DatagramSocket& socket, const RelayOptions& options)
        : members_(socket, options, stats_), rooms_(members_, options, stats_, events_) {}
    RelayServer(const RelayServer&) = delete;
    RelayServer& operator=(const RelayServer&) = delete;

    /// Takes a new reading of the clock, and forgets those who have fallen silent. Times start at 0 and never
    /// fall.
    void update(Time now);
    /// True if the next reading should be taken without waiting.
    [[nodiscard]] bool wants_time() const { return rooms_.has_leases_to_recount(); }
    /// Handles a datagram at the time of the last update.
    void receive(const Datagram& datagram);
    void announce_closing() { members_.answer_all(Refusal{Reason::closing}); }

    [[nodiscard]] const RelayStats& stats() const { return stats_; }
    /// They pile up until the caller clears them.
    std::vector<RelayEvent>& events() { return events_; }

private:
    void forward(Member& sender, MemberId to, std::size_t datagram_bytes);
    void serve(Member& member, std::uint64_t number, const Endpoint& from);

    RelayStats stats_;
    std::vector<RelayEvent> events_;
    MemberTable members_;
    RoomTable rooms_;
    Bytes body_;
    Time now_{};
    Time swept_at_{};
};

}  // namespace instep::net::relay

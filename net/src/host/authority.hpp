#pragma once

#include <map>

#include "protocol/succession.hpp"

namespace instep::net {

/// Decides whether a host in a room may confirm ticks. It may while it holds the relay's lease, since nobody
/// else can then be given the room. Without a lease it may while it knows that no *rival*, a peer that can
/// claim the room, is allowed to take over yet.
class Authority {
public:
    /// The room outlives it.
    Authority(const RoomLink& room, const SessionConfig& config, Time now);

    /// A candidate is connected. `heard_host_at` is when it last heard this host, as far as that is known.
    void watch(PeerId candidate, std::optional<Time> heard_host_at, Time now);
    /// A candidate of an earlier host may be taking over already.
    void suspect(PeerId candidate, Time now);
    /// So may peers of which this host has no record.
    void suspect_strangers(Time now) { suspect(strangers, now); }
    /// The peer is known to have left.
    void forget(PeerId candidate) { rivals_.erase(candidate); }

    /// Comes after the update's packets, and before its ticks.
    void update(Time now);

    [[nodiscard]] bool may_confirm() const { return may_confirm_; }
    /// True once it has been unable to for so long that the others no longer reckon with this host.
    [[nodiscard]] bool has_expired() const { return has_expired_; }
    [[nodiscard]] std::size_t rivals() const { return rivals_.size(); }

private:
    static constexpr PeerId strangers = UINT32_MAX;

    // The span in which a peer may take over.
    struct Rival {
        Time from{};
        Time until{};
    };

    const RoomLink* room_;
    Time window_;
    // Both with a margin for the drift of the other clock.
    Time shortest_delay_;
    Time longest_window_;
    std::map<PeerId, Rival> rivals_;
    std::uint32_t reclaims_;
    Time confirmed_at_;
    bool may_confirm_ = true;
    bool has_expired_ = false;
};

}  // namespace instep::net

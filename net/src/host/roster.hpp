#pragma once

#include "host/member.hpp"
#include "play/peer_state.hpp"

namespace instep::net {

/// Who is in the session, in which seats and states, and with which tickets. It hands out members as
/// constants, so every change goes through it. It tells everyone of those that `PeerInfo` shows.
class Roster {
public:
    using Members = std::map<PeerId, Member>;

    /// Starts with the host alone.
    Roster(PeerState& peer, PeerInfo host, const Token& ticket);
    /// Goes on from an earlier host's registry, which lists this peer. Those who can follow are `expected`.
    Roster(PeerState& peer, Registry registry, Time now);

    [[nodiscard]] const Registry& registry() const { return registry_; }
    /// From now on, members in the room are told of each change to the registry.
    void share_registry() { shares_registry_ = true; }

    [[nodiscard]] const Member& host() const { return *find(peer_->host); }
    /// The id that the next member gets.
    [[nodiscard]] PeerId next_id() const { return registry_.next_id; }

    /// The new member is `held` until it is attached.
    const Member& add(PeerInfo info, const Token& ticket, std::uint32_t match, std::uint32_t tick);
    /// Adds a held member that `is_awaited`, and tells everyone.
    void add_awaited(PeerInfo info, const Token& digest, std::uint32_t match);
    /// Forgets a member that has been detached. A ticket that was lost by fault stays refused.
    void remove(PeerId id, const Goodbye& why, bool tell_others);
    /// Tells the clients that the host itself is gone.
    void announce_departure();

    void attach(const Member& member, std::unique_ptr<Connection> connection, const JoinRequest& request,
                Time now);
    /// Returns null if it had no connection. The others hear of it from `publish` or `remove`.
    std::unique_ptr<Connection> detach(const Member& member, Time now);
    /// The only way in which a member's state changes. An event that has no meaning in its state is ignored.
    void apply(const Member& member, MemberEvent event, Time now);

    /// Replaces a member's `info`, and tells everyone, the host's user included, if that is news.
    void publish(PeerInfo info);
    void set_ready(const Member& member, bool ready);
    void set_delay(const Member& member, std::uint8_t player, std::optional<std::uint32_t> ticks);
    void set_ticket(const Member& member, const Token& ticket);
    /// The time for which a seat is held counts from now.
    void restart_hold(const Member& member, Time now) { edit(member).since = now; }
    void set_wanted_speed(std::uint32_t percent) { amend({.wanted_speed = percent}); }
    void set_own_stats(const Member& member, const OwnStats& stats) { edit(member).own_stats = stats; }

    /// Each is null if there is none.
    [[nodiscard]] const Member* find(PeerId id) const;
    [[nodiscard]] const Member* find_by_connection(ConnectionId connection) const;
    [[nodiscard]] const Member* find_by_ticket(const Token& ticket) const;
    [[nodiscard]] const Member* find_by_seat(int seat) const;

    /// Held seats count as taken.
    [[nodiscard]] SeatSet taken_seats() const;
    [[nodiscard]] SeatSet held_seats() const;
    [[nodiscard]] std::size_t spectators() const;

    [[nodiscard]] const Members& members() const { return members_; }

    /// Calls `visit(member)` for all but the host. It may remove the member that it is given.
    template <class Visit>
    void for_each_client(const Visit& visit) const {
        for (auto next = members_.begin(); next != members_.end();) {
            if (const Member& member = (next++)->second; member.state != MemberState::local) {
                visit(member);
            }
        }
    }

    /// The traffic of all connections that there have been.
    void add_traffic(PeerStats& stats) const;

private:
    Member& edit(const Member& member) { return members_.find(member.info.id)->second; }
    void broadcast(const ToClient& message);
    void amend(const RegistryUpdate& update);
    void record(const Member& member);

    PeerState* peer_;
    Members members_;
    std::map<ConnectionId, const Member*> by_connection_;
    Registry registry_;
    bool shares_registry_ = false;
    std::uint64_t past_bytes_sent_ = 0;
    std::uint64_t past_bytes_received_ = 0;
};

/// Gives a peer's players the lowest seats that are not `taken`, and adds them to those. False if a match of
/// `seats` has too few left.
[[nodiscard]] bool take_free_seats(PeerInfo& peer, SeatSet& taken, std::uint32_t seats);

/// The statistics of a client as the host sees them, but for those about hashes.
PeerStats stats_of(const Member& member);

}  // namespace instep::net

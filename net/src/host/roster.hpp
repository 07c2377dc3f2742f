#pragma once

#include <deque>
#include <map>
#include <memory>

#include "play/peer_state.hpp"
#include "protocol/messages.hpp"

namespace instep::net {

/// What the host knows of one client's hashes.
struct Watch {
    /// Counts the states that the client has been given, so that reports on an older one are passed over.
    std::uint8_t epoch = 0;
    /// The tick of that state. The client has computed all later ones itself.
    std::uint32_t origin = 0;
    /// Set until it reports on this epoch.
    std::optional<Time> loading_since;
    /// The last tick that it has reported, and the last on which it agreed.
    std::uint32_t reported = 0;
    std::uint32_t agreed = 0;
    /// Its latest first difference, as a vote in the cases of others; tick 0 if there is none.
    std::uint32_t odd_tick = 0;
    std::uint64_t odd_hash = 0;
    /// It differs and will not be brought back, so there is nothing more to learn.
    bool given_up = false;
    std::uint32_t desyncs_in_match = 0;
    std::uint32_t desyncs = 0;
};

/// One machine that has been admitted. The host is one too, without a connection.
struct Member {
    PeerInfo info;
    Token ticket{};
    /// Null for the host, and while the seats are held.
    std::unique_ptr<Connection> connection;
    /// When the connection was lost.
    Time dropped_at{};
    /// Set when it has said that it leaves.
    std::optional<Time> leaving_since;
    /// Set to have it removed in this update.
    std::optional<Goodbye> dismissal;
    /// Set to have its connection dropped in this update.
    bool lost = false;
    TokenBucket requests{0, 0};

    /// It is sent the stream of the current match.
    bool following = false;
    /// The match that its input entries are for, and their decoder.
    std::optional<MatchId> inputs_match;
    StreamCoder inputs;
    Watch watch;

    OwnStats own_stats;
    /// On its earlier connections.
    std::uint64_t bytes_sent = 0;
    std::uint64_t bytes_received = 0;

    void dismiss(CloseReason reason, std::string text) {
        if (!dismissal) {
            dismissal = Goodbye{reason, std::move(text)};
        }
    }
};

/// Who is in the session, in which seats, and with which tickets.
class Roster {
public:
    using Members = std::map<PeerId, Member>;

    explicit Roster(PeerState& peer) : peer_(&peer) {}

    /// The id that the next member gets. The first is the host.
    [[nodiscard]] PeerId next_id() const { return next_id_; }
    Member& add(PeerInfo info);
    /// Forgets a member, whose connection has been taken. A ticket that was lost by fault stays refused.
    void remove(PeerId id, const Goodbye& why, bool tell_others);

    void attach(Member& member, std::unique_ptr<Connection> connection);
    /// Null if it has none.
    std::unique_ptr<Connection> detach(Member& member);

    /// Tells everyone, the host's user included, that `info` has changed.
    void publish(const Member& member);

    /// Each is null if there is none.
    [[nodiscard]] Member* find(PeerId id);
    [[nodiscard]] const Member* find(PeerId id) const;
    [[nodiscard]] Member* find_by_connection(ConnectionId connection);
    [[nodiscard]] Member* find_by_ticket(const Token& ticket);
    [[nodiscard]] Member* find_by_seat(int seat);
    [[nodiscard]] const Goodbye* find_ban(const Token& ticket) const;

    /// Held seats count as taken.
    [[nodiscard]] SeatSet taken_seats() const;
    [[nodiscard]] std::size_t spectators() const;

    [[nodiscard]] Members& members() { return members_; }
    [[nodiscard]] const Members& members() const { return members_; }

    /// The traffic of all connections that there have been.
    void add_traffic(PeerStats& stats) const;

private:
    void broadcast(const ToClient& message);

    PeerState* peer_;
    Members members_;
    std::map<ConnectionId, Member*> by_connection_;
    std::deque<std::pair<Token, Goodbye>> bans_;
    PeerId next_id_ = host_peer;
    std::uint64_t past_bytes_sent_ = 0;
    std::uint64_t past_bytes_received_ = 0;
};

/// The statistics of a client, as the host sees them.
PeerStats stats_of(const Member& member);

}  // namespace instep::net

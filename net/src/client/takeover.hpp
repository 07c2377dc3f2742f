#pragma once

#include <tuple>

#include "client/client_match.hpp"
#include "host/inheritance.hpp"
#include "play/session_state.hpp"

namespace instep::net {

/// How far a peer has got. Of two peers, the one with the higher standing makes the better host.
struct Standing {
    std::uint32_t match_number = 0;
    std::uint32_t epoch = 0;
    std::uint64_t records = 0;

    [[nodiscard]] bool is_below(const Standing& other) const {
        return std::tie(match_number, epoch, records) <
               std::tie(other.match_number, other.epoch, other.records);
    }
};

/// A client between being given the room and hosting it. It lets the other members connect, and takes from
/// them the records and the registry that the old host sent to them and not to this peer.
class Takeover {
public:
    /// All three outlive it. `match` is null unless this peer has a match's state.
    Takeover(SessionState& session, Registry& registry, ClientMatch* match, const PasswordKey& password);

    /// Receives, plays and sends. `awaits_members` is false if this peer is known to have all that there is.
    void update(bool awaits_members);

    /// True once there is nothing more to collect.
    [[nodiscard]] bool is_complete() const { return is_complete_; }
    /// True once it has taken so long that the others no longer wait for this peer.
    [[nodiscard]] bool has_expired() const;
    /// A candidate that has what could not be collected, such as a later match. If this peer cannot host, any
    /// that can.
    [[nodiscard]] std::optional<ConnectionId> better_host(bool can_host) const;

    /// Moves the connections and the deadline into it.
    void bequeath(Inheritance& inheritance);

private:
    struct Visitor {
        JoinAttempt attempt;
        bool was_asked = false;
    };

    [[nodiscard]] Standing standing() const;
    /// Null for a newcomer.
    [[nodiscard]] const MemberRecord* member_of(const Visitor& visitor) const;
    [[nodiscard]] bool have_all_come() const;
    [[nodiscard]] StreamQuery query_for(const Visitor& visitor) const;
    [[nodiscard]] bool has_waited_enough();
    [[nodiscard]] bool is_too_late_to_ask() const;
    void receive();
    bool ask_next();
    void read_answer();
    void adopt(StreamTail tail, const JoinRequest& request);

    SessionState* session_;
    Registry* registry_;
    ClientMatch* match_;
    ClosingConnections closing_;
    std::unique_ptr<Handshaker> handshaker_;
    std::vector<Visitor> visitors_;
    Time started_at_;
    /// For the members to come.
    Time deadline_;
    std::uint32_t reclaims_;
    /// Whose answer is awaited, and to which query.
    std::optional<ConnectionId> asked_;
    StreamQuery query_;
    bool is_complete_ = false;
    Arrival arrival_;
};

}  // namespace instep::net

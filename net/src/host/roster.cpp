#include "host/roster.hpp"

#include <algorithm>

namespace instep::net {

Roster::Roster(PeerState& peer, PeerInfo host) : peer_(&peer), next_id_(peer.host) {
    const Member& member = add(std::move(host));
    edit(member).state = MemberState::local;
    publish(member.info);
}

const Member& Roster::add(PeerInfo info) {
    info.id = next_id_++;
    Member& member = members_[info.id];
    member.info = std::move(info);
    member.ticket = random_token();
    return member;
}

void Roster::remove(PeerId id, const Goodbye& why, bool tell_others) {
    constexpr std::size_t max_bans = 1024;
    if (why.reason == CloseReason::kicked || why.reason == CloseReason::desynced ||
        why.reason == CloseReason::protocol) {
        bans_.emplace_back(find(id)->ticket, why);
        if (bans_.size() > max_bans) {
            bans_.pop_front();
        }
    }
    members_.erase(id);
    if (tell_others) {
        broadcast(PeerGone{id, why});
    }
    peer_->remove_peer(id, why.reason, why.text);
}

void Roster::attach(const Member& member, std::unique_ptr<Connection> connection, std::uint32_t newest_rules,
                    Time now) {
    Member& own = edit(member);
    own.newest_rules = newest_rules;
    own.info.connected = true;
    own.info.address = connection->address();
    // Before it is among those who are told, so that the first thing that it hears is its welcome.
    publish(own.info);

    // A client keeps to its own allowance, but an outage can deliver all that it saved up at once.
    const double saved_up = max_messages_per_second * 2 * seconds(peer_->config.timeout());
    own.inbox = std::make_unique<Inbox>(
        Inbox{TokenBucket(1.5 * max_messages_per_second, 2 * max_message_burst + saved_up)});
    connection->set_frame_limit(max_client_frame);
    by_connection_[connection->id()] = &own;
    own.connection = std::move(connection);
    apply(member, MemberEvent::connected, now);
}

std::unique_ptr<Connection> Roster::detach(const Member& member, Time now) {
    Member& own = edit(member);
    if (const Connection* connection = own.connection.get()) {
        by_connection_.erase(connection->id());
        own.bytes_sent += connection->bytes_sent();
        own.bytes_received += connection->bytes_received();
        past_bytes_sent_ += connection->bytes_sent();
        past_bytes_received_ += connection->bytes_received();
    }
    own.info.connected = false;
    own.inbox.reset();
    apply(member, MemberEvent::disconnected, now);
    return std::move(own.connection);
}

void Roster::apply(const Member& member, MemberEvent event, Time now) {
    if (const std::optional<MemberState> next = next_state(member.state, event)) {
        Member& own = edit(member);
        own.state = *next;
        own.since = now;
        if (event == MemberEvent::snapshot_queued || event == MemberEvent::resumed) {
            ++own.epoch;
        }
    }
}

void Roster::broadcast(const ToClient& message) {
    const Bytes bytes = encode(message);
    for (const auto& [id, member] : by_connection_) {
        member->connection->send(StreamId::main, FrameKind::message, bytes);
    }
}

void Roster::publish(PeerInfo info) {
    const PeerInfo* known = peer_->find_peer(info.id);
    if (known == nullptr || *known != info) {
        broadcast(to_update(info));
        peer_->update_peer(info);
    }
    Member& member = members_.find(info.id)->second;
    member.info = std::move(info);
}

void Roster::set_ready(const Member& member, bool ready) {
    PeerInfo info = member.info;
    info.ready = ready;
    publish(std::move(info));
}

const Member* Roster::find(PeerId id) const {
    const auto found = members_.find(id);
    return found != members_.end() ? &found->second : nullptr;
}

const Member* Roster::find_by_connection(ConnectionId connection) const {
    const auto found = by_connection_.find(connection);
    return found != by_connection_.end() ? found->second : nullptr;
}

const Member* Roster::find_by_ticket(const Token& ticket) const {
    for (const auto& [id, member] : members_) {
        if (member.state != MemberState::local && same_token(member.ticket, ticket)) {
            return &member;
        }
    }
    return nullptr;
}

const Member* Roster::find_by_seat(int seat) const {
    for (const auto& [id, member] : members_) {
        if ((seats_of(member.info) & seat_bit(seat)) != 0) {
            return &member;
        }
    }
    return nullptr;
}

const Goodbye* Roster::find_ban(const Token& ticket) const {
    for (const auto& [banned, why] : bans_) {
        if (same_token(banned, ticket)) {
            return &why;
        }
    }
    return nullptr;
}

SeatSet Roster::taken_seats() const {
    SeatSet seats = 0;
    for (const auto& [id, member] : members_) {
        seats |= seats_of(member.info);
    }
    return seats;
}

std::size_t Roster::spectators() const {
    return static_cast<std::size_t>(std::count_if(members_.begin(), members_.end(), [](const auto& entry) {
        return entry.second.state != MemberState::local && entry.second.info.seats.empty();
    }));
}

void Roster::add_traffic(PeerStats& stats) const {
    stats.bytes_sent += past_bytes_sent_;
    stats.bytes_received += past_bytes_received_;
    for (const auto& [id, member] : by_connection_) {
        stats.bytes_sent += member->connection->bytes_sent();
        stats.bytes_received += member->connection->bytes_received();
    }
}

PeerStats stats_of(const Member& member) {
    const OwnStats& own = member.own_stats;
    PeerStats stats{.bytes_sent = member.bytes_sent,
                    .bytes_received = member.bytes_received,
                    .ticks_ahead = own.ticks_ahead / 16.0,
                    .input_delay = own.input_delay,
                    .stalls = own.stalls,
                    .rollbacks = own.rollbacks,
                    .rollback_depth = own.rollback_depth,
                    .deepest_rollback = own.deepest_rollback};
    if (member.connection) {
        add_link_stats(*member.connection, stats);
    }
    return stats;
}

}  // namespace instep::net

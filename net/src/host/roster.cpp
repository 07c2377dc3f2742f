#include "host/roster.hpp"

#include <algorithm>
#include <bit>

namespace instep::net {

Roster::Roster(PeerState& peer, PeerInfo host, const Token& ticket)
    : peer_(&peer), registry_{.host = peer.host, .next_id = peer.host} {
    Member& member = edit(add(std::move(host), ticket, 0, 0));
    member.state = MemberState::local;
    member.newest_rules = peer.identity.newest_rules;
    publish(member.info);
}

Roster::Roster(PeerState& peer, Registry registry, Time now) : peer_(&peer), registry_(std::move(registry)) {
    const PeerId old_host = std::exchange(registry_.host, peer.id);
    peer.host = peer.id;
    for (const PeerInfo& known : std::vector(peer.peers)) {
        if (registry_.find(known.id) == nullptr) {
            peer.remove_peer(known.id, CloseReason::timed_out, "it left while this peer was away");
        }
    }
    for (const MemberRecord& record : registry_.members) {
        Member& member = members_[record.peer.id];
        member = {.info = to_info(record.peer),
                  .ticket_digest = record.ticket_digest,
                  .newest_rules = record.newest_rules,
                  .admitted_match = record.admitted_match,
                  .admitted_tick = record.admitted_tick,
                  .in_room = record.in_room,
                  .is_candidate = record.is_candidate,
                  .since = now,
                  .delays = {record.delays.begin(), record.delays.end()}};
        if (record.peer.id == peer.id) {
            member.state = MemberState::local;
            member.info.connected = true;
        } else if (record.peer.connected && record.in_room && record.peer.id != old_host) {
            member.state = MemberState::expected;
        }
        peer.update_peer(member.info);
    }
    record(host());
}

const Member& Roster::add(PeerInfo info, const Token& ticket, std::uint32_t match, std::uint32_t tick) {
    info.id = registry_.next_id++;
    Member& member = members_[info.id];
    member.info = std::move(info);
    member.ticket_digest = ticket_digest(ticket);
    member.admitted_match = match;
    member.admitted_tick = tick;
    return member;
}

void Roster::add_awaited(PeerInfo info, const Token& digest, std::uint32_t match) {
    Member& member = edit(add({.seats = std::move(info.seats), .connected = false}, {}, match, 0));
    member.ticket_digest = digest;
    member.is_awaited = true;
    publish(member.info);
}

void Roster::remove(PeerId id, const Goodbye& why, bool tell_others) {
    members_.erase(id);
    const RegistryUpdate update{.gone = PeerGone{id, {why.reason, why.text.substr(0, max_reason_bytes)}}};
    if (tell_others) {
        amend(update);
        broadcast(PeerGone{id, why});
    } else {
        registry_.apply(update);
    }
    peer_->remove_peer(id, why.reason, why.text);
}

void Roster::announce_departure() {
    const PeerGone gone{peer_->host, {CloseReason::quit, "it left"}};
    amend({.gone = gone});
    broadcast(gone);
}

void Roster::amend(const RegistryUpdate& update) {
    registry_.apply(update);
    if (!shares_registry_) {
        return;
    }
    const Bytes bytes = encode(update);
    for (const auto& [id, member] : by_connection_) {
        if (member->in_room) {
            member->connection->send(RegistryUpdate::stream, FrameKind::message, bytes);
        }
    }
}

void Roster::record(const Member& member) {
    amend({.member = MemberRecord{.peer = to_update(member.info),
                                  .ticket_digest = member.ticket_digest,
                                  .newest_rules = member.newest_rules,
                                  .admitted_match = member.admitted_match,
                                  .admitted_tick = member.admitted_tick,
                                  .in_room = member.in_room,
                                  .is_candidate = member.is_candidate,
                                  .is_leaving = member.state == MemberState::leaving,
                                  .delays = {member.delays.begin(), member.delays.end()}}});
}

void Roster::attach(const Member& member, std::unique_ptr<Connection> connection, const JoinRequest& request,
                    Time now) {
    Member& own = edit(member);
    own.newest_rules = request.identity.newest_rules;
    own.is_awaited = false;
    own.in_room = request.room.has_value();
    own.is_candidate = shares_registry_ && request.room && request.room->may_host && !own.info.seats.empty();
    own.info.connected = true;
    own.info.address = connection->address();
    // Before it is among those who are told, so that the first thing that it hears is its welcome.
    record(own);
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
        } else if (event == MemberEvent::left) {
            record(own);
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
    Member& member = members_.find(info.id)->second;
    member.info = std::move(info);
    const PeerInfo* known = peer_->find_peer(member.info.id);
    if (known == nullptr || *known != member.info) {
        record(member);
        broadcast(to_update(member.info));
        peer_->update_peer(member.info);
    }
}

void Roster::set_delay(const Member& member, std::uint8_t player, std::optional<std::uint32_t> ticks) {
    edit(member).delays[player] = ticks;
    record(member);
}

void Roster::set_ticket(const Member& member, const Token& ticket) {
    edit(member).ticket_digest = ticket_digest(ticket);
    record(member);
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
    const MemberRecord* found = registry_.find_by_ticket(ticket);
    return found != nullptr && found->peer.id != peer_->host ? find(found->peer.id) : nullptr;
}

const Member* Roster::find_by_seat(int seat) const {
    for (const auto& [id, member] : members_) {
        if ((seats_of(member.info) & seat_bit(seat)) != 0) {
            return &member;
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

SeatSet Roster::held_seats() const {
    SeatSet seats = 0;
    for (const auto& [id, member] : members_) {
        seats |= member.info.connected ? 0 : seats_of(member.info);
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

bool take_free_seats(PeerInfo& peer, SeatSet& taken, std::uint32_t seats) {
    for (SeatInfo& player : peer.seats) {
        player.seat = std::countr_one(taken);
        if (player.seat >= static_cast<int>(seats)) {
            return false;
        }
        taken |= seat_bit(player.seat);
    }
    return true;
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

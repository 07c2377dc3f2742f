#include "client/takeover.hpp"

#include "protocol/succession.hpp"

namespace instep::net {
namespace {

constexpr std::size_t max_tail_bytes = max_stream_log_bytes + max_host_frame;
// A member that is asked may be silent for this long.
constexpr Time answer_silence = 1s;

Standing standing_of(const JoinRequest& request) {
    return {request.room->match_number, request.room->epoch, request.resume ? request.resume->records : 0};
}

// The old host may have given up on this peer, as on all others if it was the one that was cut off.
void keep_own_seats(Registry& newer, const MemberRecord* own) {
    if (own == nullptr || newer.find(own->peer.id) != nullptr) {
        return;
    }
    const bool is_banned = std::any_of(newer.bans.begin(), newer.bans.end(), [&](const Ban& ban) {
        return same_token(ban.ticket_digest, own->ticket_digest);
    });
    SeatSet taken = 0;
    for (const MemberRecord& member : newer.members) {
        taken |= seats_of(to_info(member.peer));
    }
    if (!is_banned && (taken & seats_of(to_info(own->peer))) == 0) {
        newer.apply({.member = *own});
    }
}

}  // namespace

Takeover::Takeover(SessionState& session, Registry& registry, ClientMatch* match, const PasswordKey& password)
    : session_(&session),
      registry_(&registry),
      match_(match),
      handshaker_(std::make_unique<Handshaker>(*session.transport, closing_, password)),
      started_at_(session.now),
      deadline_(session.now + collection_time),
      reclaims_(session.room()->status().reclaims) {}

bool Takeover::has_expired() const {
    return session_->now - started_at_ > takeover_window(session_->peer.config);
}

// The members come through the relay, so their time counts only while the lease shows that it is up.
bool Takeover::has_waited_enough() {
    const RoomStatus& room = session_->room()->status();
    const Time now = session_->now;
    if (std::exchange(reclaims_, room.reclaims) != room.reclaims || room.lease_until < now) {
        deadline_ = now + collection_time;
    }
    return now >= deadline_ && room.lease_until >= deadline_ + lease_time * 2 / 3;
}

Standing Takeover::standing() const {
    if (match_ == nullptr) {
        return {.epoch = registry_->epoch};
    }
    return {match_->number(), registry_->epoch, match_->confirmed_stream().log().end().records};
}

const MemberRecord* Takeover::member_of(const Visitor& visitor) const {
    const JoinRequest& request = visitor.attempt.request;
    return request.room && request.ticket ? registry_->find_by_ticket(*request.ticket) : nullptr;
}

bool Takeover::have_all_come() const {
    std::vector<const MemberRecord*> present;
    for (const Visitor& visitor : visitors_) {
        present.push_back(member_of(visitor));
    }
    return std::all_of(registry_->members.begin(), registry_->members.end(), [&](const MemberRecord& member) {
        const bool is_awaited = member.peer.connected && member.in_room && !member.is_leaving &&
                                member.peer.id != registry_->host && member.peer.id != session_->peer.id;
        return !is_awaited || std::find(present.begin(), present.end(), &member) != present.end();
    });
}

void Takeover::receive() {
    // A flood must not keep the update from returning.
    constexpr int max_arrivals = 1 << 16;
    const Time now = session_->now;
    for (int count = 0; count < max_arrivals && session_->transport->receive(now, arrival_); ++count) {
        const auto visitor = std::find_if(visitors_.begin(), visitors_.end(), [&](const Visitor& each) {
            return each.attempt.connection->id() == arrival_.connection;
        });
        if (visitor != visitors_.end() && arrival_.closed) {
            visitors_.erase(visitor);
        } else if (visitor != visitors_.end()) {
            visitor->attempt.connection->receive(arrival_.bytes, now);
        } else if (!closing_.receive(arrival_, now)) {
            std::optional<JoinAttempt> attempt = handshaker_->receive(arrival_, now);
            if (attempt && visitors_.size() < max_peers + max_handshakes) {
                visitors_.push_back({std::move(*attempt)});
            }
        }
    }
}

StreamQuery Takeover::query_for(const Visitor& visitor) const {
    const JoinRequest& request = visitor.attempt.request;
    StreamQuery query{.wants_registry = std::pair(registry_->epoch, registry_->revision) <
                                        std::pair(request.room->epoch, request.room->revision)};
    if (match_ != nullptr && !match_->playback()->ended() && request.resume) {
        const ResumePoint& end = match_->confirmed_stream().log().end();
        if (request.resume->match == end.match && request.resume->records > end.records) {
            query.after = end;
        }
    }
    return query;
}

// However slowly some answer, time is left to go on without them.
bool Takeover::is_too_late_to_ask() const {
    return session_->now - started_at_ > takeover_window(session_->peer.config) * 3 / 4;
}

// Asks the member that has got furthest, of those that have something to give. Returns false if none has.
bool Takeover::ask_next() {
    Visitor* best = nullptr;
    for (Visitor& visitor : visitors_) {
        if (visitor.was_asked || member_of(visitor) == nullptr) {
            continue;
        }
        const StreamQuery query = query_for(visitor);
        if ((query.after || query.wants_registry) &&
            (best == nullptr ||
             standing_of(best->attempt.request).is_below(standing_of(visitor.attempt.request)))) {
            best = &visitor;
            query_ = query;
        }
    }
    if (best == nullptr || is_too_late_to_ask()) {
        return false;
    }
    Connection& connection = *best->attempt.connection;
    connection.set_transfer_limit(max_tail_bytes);
    send(connection, query_);
    best->was_asked = true;
    asked_ = connection.id();
    return true;
}

void Takeover::read_answer() {
    const auto visitor = std::find_if(visitors_.begin(), visitors_.end(), [&](const Visitor& each) {
        return each.attempt.connection->id() == asked_;
    });
    if (visitor == visitors_.end()) {
        asked_.reset();
        return;
    }
    Connection& connection = *visitor->attempt.connection;
    const std::optional<Frame> frame = connection.next_frame(StreamTail::stream);
    if (!frame && connection.silence(session_->now) < answer_silence && !is_too_late_to_ask()) {
        return;
    }
    asked_.reset();
    if (frame) {
        Result<ToHost> message = decode_to_host(frame->bytes);
        if (!message || !std::holds_alternative<StreamTail>(*message)) {
            // A `Leave`, or nonsense.
            visitors_.erase(visitor);
            return;
        }
        adopt(std::get<StreamTail>(std::move(*message)), visitor->attempt.request);
    }
    connection.set_transfer_limit(0);
}

void Takeover::adopt(StreamTail tail, const JoinRequest& request) {
    const PeerState& peer = session_->peer;
    if (query_.after) {
        match_->confirmed_stream().extend(tail.records.bytes, *request.resume);
    }
    if (query_.wants_registry && tail.registry && tail.registry->epoch < session_->room()->status().epoch &&
        check_registry(*tail.registry, peer.config.settings, *peer.game)) {
        keep_own_seats(*tail.registry, registry_->find(peer.id));
        *registry_ = std::move(*tail.registry);
    }
}

void Takeover::update(bool awaits_members) {
    const Time now = session_->now;
    receive();
    if (asked_) {
        read_answer();
    }
    if (match_ != nullptr) {
        match_->play_out(session_->peer.options.catch_up_ticks);
    }
    const bool is_overdue = has_waited_enough();
    is_complete_ = !asked_ && (match_ == nullptr || match_->is_played_out()) && !ask_next() &&
                   (!awaits_members || is_overdue || have_all_come());
    for (const Visitor& visitor : visitors_) {
        visitor.attempt.connection->send_due(now);
    }
    handshaker_->update(now);
    closing_.update(now);
}

std::optional<ConnectionId> Takeover::better_host(bool can_host) const {
    std::optional<ConnectionId> best;
    Standing highest = standing();
    for (const Visitor& visitor : visitors_) {
        const JoinRequest& request = visitor.attempt.request;
        const MemberRecord* member = member_of(visitor);
        if (member != nullptr && member->is_candidate && request.room->can_host &&
            (highest.is_below(standing_of(request)) || (!can_host && !best))) {
            best = visitor.attempt.connection->id();
            highest = standing_of(request);
        }
    }
    return best;
}

void Takeover::bequeath(Inheritance& inheritance) {
    inheritance.handshaker = std::move(handshaker_);
    inheritance.deadline = deadline_;
    for (Visitor& visitor : visitors_) {
        inheritance.attempts.push_back(std::move(visitor.attempt));
    }
    visitors_.clear();
}

}  // namespace instep::net

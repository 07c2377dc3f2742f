// How a client outlives its host: it follows the room to the next one, or takes over itself.

#include "client/client.hpp"
#include "protocol/succession.hpp"

namespace instep::net {
namespace {

// Candidates claim in the order of their ids, this far apart, so that the oldest usually wins.
constexpr Time claim_spacing = 60ms;
constexpr int max_claim_rank = 4;
// How long the old host's last records are waited for, once the relay has named another.
constexpr Time last_words_time = 200ms;
// However short the timeout, there is time for the relay to restart, and for a first successor to fail.
constexpr Time min_rejoin_time = 10s;

std::vector<Bytes> own_profiles(const PeerState& peer) {
    std::vector<Bytes> profiles;
    for (const SeatInfo& seat : peer.find_peer(peer.id)->seats) {
        profiles.push_back(seat.profile);
    }
    return profiles;
}

}  // namespace

Client::Client(SessionState& session, Legacy legacy)
    : Role(session),
      options_{.password = legacy.password, .approve = std::move(legacy.approve)},
      profiles_(own_profiles(session.peer)),
      dialer_(*session.transport, options_.password, legacy.password_key),
      since_(session.now),
      ticket_(legacy.ticket),
      charter_(std::move(legacy.charter)),
      own_state_hash_(session.peer.game->hash()),
      epoch_(session.room()->status().epoch),
      has_announced_outage_(true) {
    if (legacy.match) {
        match_ = std::make_unique<ClientMatch>(peer(), session.players, *session.playback,
                                               std::move(*legacy.match), session.local_seats());
    }
    peer().events.push_back({.kind = SessionEvent::Kind::reconnecting, .peer = peer().id});
}

bool Client::has_first_state() const {
    return first_state_ || own_state_hash_ == charter_->rules.first_state_hash;
}

// A peer that waits for its first snapshot can only start the match again, so only if no tick is lost by
// that.
bool Client::can_host() const {
    if (!charter_ || charter_->credentials.empty() || awaits_begin_) {
        return false;
    }
    if (match_) {
        return has_match_state() || (match_->is_from_start() && has_first_state());
    }
    return charter_->matches > 0 || has_first_state();
}

RoomRequest Client::room_request() const {
    const std::uint64_t first_hash = first_state_ ? first_state_->hash : own_state_hash_;
    return {.may_host = options_.may_host,
            .can_host = can_host(),
            .epoch = charter_ ? charter_->registry.epoch : 0,
            .revision = charter_ ? charter_->registry.revision : 0,
            .match_number = has_match_state() ? match_->number() : 0,
            .first_state_hash = first_hash};
}

Status Client::accept_charter(const Welcome& welcome) {
    if (welcome.charter) {
        if (session().room() == nullptr) {
            return Error{"it speaks of a room, and this peer is in none"};
        }
        if (Status status = check_charter(*welcome.charter, welcome.config.settings, *peer().game); !status) {
            return status;
        }
        if (!welcome.charter->credentials.empty()) {
            session().room()->set_credentials(welcome.charter->credentials);
        }
    }
    charter_ = welcome.charter;
    awaits_begin_ = welcome.begins && !has_match_state();
    hand_over_.reset();
    host_heard_at_ = requested_at_;
    return {};
}

void Client::keep_first_state(const Snapshot& snapshot) {
    if (charter_ && !charter_->credentials.empty() && !has_first_state() &&
        snapshot.hash == charter_->rules.first_state_hash) {
        first_state_ = snapshot;
    }
}

Time Client::claim_delay() const {
    int rank = 0;
    for (const MemberRecord& member : charter_->registry.members) {
        const bool is_ahead = member.peer.id < peer().id && member.peer.id != charter_->registry.host;
        rank += is_ahead && member.is_candidate && member.peer.connected ? 1 : 0;
    }
    const bool is_last_resort = match_ && (!has_match_state() || match_->has_diverged());
    return takeover_delay(peer().config) +
           claim_spacing * (is_last_resort ? 2 * max_claim_rank : std::min(rank, max_claim_rank));
}

Time Client::rejoin_patience() const {
    const Time timeout = peer().config.timeout();
    if (options_.rejoin_timeout && !hand_over_) {
        return *options_.rejoin_timeout;
    }
    // A host that hangs up may be followed only after the timeout.
    return charter_ ? std::max(heard_host_at_ + timeout - since_, Time::zero()) +
                          std::max(timeout, min_rejoin_time)
                    : timeout;
}

void Client::follow_epoch() {
    const RoomStatus& room = session().room()->status();
    // An attempt that began before the relay's first answer is on its way to the right host.
    if (const std::uint32_t before = std::exchange(epoch_, room.epoch); before != 0 && before != epoch_) {
        epoch_since_ = now();
        if (state_ == ClientState::taking_over) {
            takeover_.reset();
            apply(ClientEvent::room_given_up);
        }
        if (state_ == ClientState::dialing || state_ == ClientState::requesting) {
            lose_connection();
            since_ = now();
        }
    }
    if (is_online() && charter_ && epoch_ > charter_->registry.epoch &&
        now() - epoch_since_ >= last_words_time) {
        lose_connection();
    }
}

void Client::watch_room() {
    RoomLink& room = *session().room();
    if (is_staying()) {
        follow_epoch();
    }
    if (is_online()) {
        session().watch_route(connection_->id(), peer().host, is_direct_);
    }
    const bool is_hostless = state_ == ClientState::dialing || state_ == ClientState::requesting;
    const bool is_in_window = charter_ && now() - host_heard_at_ < takeover_window(peer().config);
    if (is_hostless && room.status().is_host) {
        lose_connection();
        if (charter_ && (is_in_window || room.status().handed_over)) {
            apply(ClientEvent::room_granted);
            takeover_ = std::make_unique<Takeover>(session(), charter_->registry,
                                                   has_match_state() ? match_.get() : nullptr,
                                                   dialer_.password_key());
        } else {
            room.resign();
        }
    }
    room.set_claiming(is_hostless && !takeover_ && is_in_window && can_host() &&
                      now() - heard_host_at_ >= claim_delay());
}

void Client::take_over() {
    RoomLink& room = *session().room();
    // The notice comes behind all else that the host has sent, but says nothing of any host since.
    const bool has_all = hand_over_ && room.status().epoch == hand_over_epoch_ + 1;
    takeover_->update(!has_all);
    const bool may_start =
        room.status().handed_over || now() - heard_host_at_ >= takeover_delay(peer().config);
    const bool is_ready = takeover_->is_complete() && may_start;
    if (room.status().is_host && !is_ready && !takeover_->has_expired()) {
        return;
    }
    const Registry& registry = charter_->registry;
    const MemberRecord* own = registry.find_by_ticket(*ticket_);
    const bool is_able = is_ready && can_host() && own != nullptr && own->peer.id == peer().id &&
                         !profiles_.empty() && own->peer.seats.size() == profiles_.size() &&
                         check_registry(registry, peer().config.settings, *peer().game) &&
                         !(match_ && match_->confirmed_stream().failure());
    const std::optional<ConnectionId> better = is_ready ? takeover_->better_host(is_able) : std::nullopt;
    if (room.status().is_host && is_able && !better) {
        inherit();
        inheritance_->is_uncontested = has_all && hand_over_->is_uncontested;
        return;
    }
    if (room.status().is_host && better) {
        room.hand_over(*better);
    } else if (room.status().is_host) {
        room.resign();
    }
    if (is_ready && !is_able) {
        charter_->credentials.clear();
    }
    takeover_.reset();
    apply(ClientEvent::room_given_up);
    since_ = now();
}

void Client::inherit() {
    Inheritance& next = inheritance_.emplace(
        Inheritance{.legacy = {.charter = *charter_,
                               .ticket = *ticket_,
                               .password = options_.password,
                               .password_key = dialer_.password_key(),
                               .approve = options_.approve,
                               .match = has_match_state() ? std::optional(match_->legacy()) : std::nullopt},
                    .has_first_state = own_state_hash_ == charter_->rules.first_state_hash,
                    .repeats_first_start = match_ && !has_match_state() && match_->number() == 1});
    takeover_->bequeath(next);
    if (first_state_) {
        std::unique_ptr<Simulation> state = peer().game->clone();
        if (state->load(first_state_->state.bytes) && state->hash() == first_state_->hash) {
            peer().game = std::move(state);
            next.has_first_state = true;
        }
    }
    for (MemberRecord& member : next.legacy.charter.registry.members) {
        if (member.peer.id == peer().id) {
            member.peer.ready = pending_ready_.value_or(member.peer.ready);
        }
    }
    if (has_announced_outage_) {
        peer().events.push_back({.kind = SessionEvent::Kind::reconnected, .peer = peer().id});
    }
}

}  // namespace instep::net

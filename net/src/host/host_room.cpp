// How a host takes over a room, keeps it, and gives it up.

#include <bit>

#include "host/host.hpp"

namespace instep::net {
namespace {

using std::chrono::milliseconds;

// How long `leave` waits for a candidate that is connecting or loading.
constexpr Time successor_patience = 2s;

HostRules rules_of(const HostOptions& options, const Simulation& first_state) {
    const auto count = [](milliseconds time) { return static_cast<std::uint32_t>(time.count()); };
    return {.start_players = options.start_players,
            .manual_start = options.manual_start,
            .spectators = options.spectators,
            .repeat_late_inputs = options.repeat_late_inputs,
            .slow_to_slowest = options.slow_to_slowest,
            .seat_hold_ms = options.seat_hold ? std::optional(count(*options.seat_hold)) : std::nullopt,
            .pause_for_rejoin_ms = count(options.pause_for_rejoin),
            .max_resyncs = options.max_resyncs,
            .report_snapshot_bytes = static_cast<std::uint32_t>(options.report_snapshot_bytes),
            .needs_approval = options.approve != nullptr,
            .first_state_hash = first_state.hash()};
}

HostOptions inherit_options(const Legacy& legacy, const SessionConfig& config) {
    const HostRules& rules = legacy.charter.rules;
    HostOptions options{
        .match = config.settings,
        .start_players = rules.start_players,
        .manual_start = rules.manual_start,
        .spectators = rules.spectators,
        .password = legacy.password,
        .input_delay = config.input_delay,
        .rollback = config.rollback,
        .repeat_late_inputs = rules.repeat_late_inputs,
        .slow_to_slowest = rules.slow_to_slowest,
        .players_may_pause = config.players_may_pause,
        .timeout = milliseconds(config.timeout_ms),
        .seat_hold = rules.seat_hold_ms ? std::optional(milliseconds(*rules.seat_hold_ms)) : std::nullopt,
        .pause_for_rejoin = milliseconds(rules.pause_for_rejoin_ms),
        .max_resyncs = rules.max_resyncs,
        .approve = legacy.approve,
        .max_automatic_delay = config.max_automatic_delay,
        .report_snapshot_bytes = rules.report_snapshot_bytes};
    if (rules.needs_approval && !options.approve) {
        options.approve = [](const PeerInfo& /*newcomer*/) -> Status {
            return Error{"the host that approved newcomers has left"};
        };
    }
    return options;
}

}  // namespace

void Host::prepare_succession() {
    rules_ = rules_of(options_, *peer().game);
    authority_.emplace(*session().room(), peer().config, now());
    roster_.share_registry();
}

Host::Host(SessionState& session, Inheritance inheritance)
    : Role(session),
      options_(inherit_options(inheritance.legacy, session.peer.config)),
      ticket_(inheritance.legacy.ticket),
      roster_(session.peer, std::move(inheritance.legacy.charter.registry), session.now),
      handshaker_(std::move(inheritance.handshaker)),
      desyncs_(session, options_, roster_),
      matches_(inheritance.legacy.charter.matches),
      starts_by_itself_(!options_.manual_start && (matches_ == 0 || inheritance.repeats_first_start)),
      authority_(std::in_place, *session.room(), session.peer.config, session.now),
      rules_(inheritance.legacy.charter.rules),
      epoch_(session.room()->status().epoch),
      has_first_state_(inheritance.has_first_state),
      expects_until_(inheritance.deadline) {
    handshaker_->set_closing(closing_);
    roster_.share_registry();
    if (!inheritance.is_uncontested) {
        authority_->suspect_strangers(now());
    }
    roster_.for_each_client([&](const Member& member) {
        if (member.is_candidate) {
            authority_->suspect(member.info.id, now());
        }
    });

    std::optional<Legacy::Match>& match = inheritance.legacy.match;
    peer().identity = (match ? playback().confirmed_state() : *peer().game).identity();
    if (match) {
        match_ = std::make_unique<HostMatch>(session, options_, roster_, std::move(*match));
        takeover_tick_ = playback().confirmed();
    }
    if (match_ && match_->announce_host()) {
        takeover_match_ = match_->id();
    } else {
        peer().announce_host(takeover_tick_);
    }
    drop_absentees();
    for (JoinAttempt& attempt : inheritance.attempts) {
        admit(std::move(attempt));
    }
}

void Host::drop_absentees() {
    roster_.for_each_client([&](const Member& member) {
        if (roster_.registry().find(member.info.id)->is_leaving) {
            authority_->forget(member.info.id);
            remove(member, {CloseReason::quit, "it left"});
        } else if (member.state == MemberState::held) {
            lose_connection(member);
        }
    });
}

Charter Host::charter() const {
    Charter charter{rules_, roster_.registry(), matches_};
    charter.registry.epoch = epoch_;
    return charter;
}

Legacy Host::legacy() const {
    return {.charter = charter(),
            .ticket = ticket_,
            .password = options_.password,
            .password_key = handshaker_->password(),
            .approve = options_.approve,
            .match = match_ ? std::optional(match_->legacy()) : std::nullopt};
}

void Host::add_charter(const Member& member, const JoinRequest& request, Welcome& welcome) {
    const RoomLink& room = *session().room();
    // The first host may hear from a guest in the same update as from the relay.
    epoch_ = epoch_ != 0 ? epoch_ : room.status().epoch;
    welcome.charter = charter();
    if (member.is_candidate) {
        welcome.charter->credentials = room.credentials();
        authority_->watch(member.info.id, std::nullopt, now());
    }
    if (request.room->first_state_hash == rules_.first_state_hash) {
        member.inbox->first_state = FirstState::delivered;
    }
    const bool is_in_stream = match_ && match_->id() == takeover_match_ && match_->can_resume(request.resume);
    if (request.room->epoch != 0 && request.room->epoch < epoch_ && !is_in_stream) {
        welcome.migrated_tick = takeover_tick_;
    }
}

void Host::watch_room() {
    RoomLink& room = *session().room();
    room.set_seats(static_cast<std::uint32_t>(std::popcount(roster_.taken_seats())), options_.match.seats);
    roster_.for_each_client([&](const Member& member) {
        if (member.connection && member.in_room) {
            session().watch_route(member.connection->id(), member.info.id, member.inbox->is_direct);
        }
        if (member.is_candidate && member.is_available()) {
            authority_->watch(member.info.id, member.connection->acknowledged_at(), now());
        }
    });
    if (!authority_ || closing_since_) {
        return;
    }
    const RoomStatus& status = room.status();
    epoch_ = epoch_ != 0 ? epoch_ : status.epoch;
    authority_->update(now());
    is_deposed_ = authority_->has_expired() || (epoch_ != 0 && (!status.is_host || status.epoch != epoch_));
    if (is_deposed_ && status.is_host) {
        room.resign();
    }
}

// A candidate needs it to start a match of its own. It waits behind any snapshot, which is more urgent.
void Host::share_first_state() {
    if (!authority_ || !has_first_state_ || closing_since_) {
        return;
    }
    roster_.for_each_client([&](const Member& member) {
        if (!member.is_candidate || !member.is_available() || member.connection->is_transferring()) {
            return;
        }
        FirstState& progress = member.inbox->first_state;
        if (progress == FirstState::on_its_way) {
            progress = FirstState::delivered;
        } else if (progress == FirstState::lacking && member.state != MemberState::loading) {
            SharedBytes state = first_state_.lock();
            if (!state) {
                state = share(Snapshot{.hash = rules_.first_state_hash, .state = {peer().game->save()}});
                first_state_ = state;
            }
            has_first_state_ = has_first_state_ && state->size() <= max_transfer_bytes;
            if (has_first_state_) {
                member.connection->transfer(std::move(state));
                progress = FirstState::on_its_way;
            }
        }
    });
}

bool Host::expects_members() const {
    return std::any_of(roster_.members().begin(), roster_.members().end(),
                       [](const auto& entry) { return entry.second.state == MemberState::expected; });
}

// The oldest member has the most of the stream to give to others.
const Member* Host::choose_successor() const {
    constexpr Time max_silence = 400ms;
    const Member* silent = nullptr;
    for (const auto& [id, member] : roster_.members()) {
        if (!member.is_candidate || !member.is_available() || desyncs_.is_investigating(id)) {
            continue;
        }
        const bool can_go_on = in_match()
                                   ? member.state == MemberState::following
                                   : member.state != MemberState::loading &&
                                         (matches_ > 0 || member.inbox->first_state == FirstState::delivered);
        if (can_go_on && member.connection->silence(now()) < max_silence) {
            return &member;
        }
        silent = can_go_on && silent == nullptr ? &member : silent;
    }
    return silent;
}

// Returns false if the session has to close as usual, and true if it has handed the room over or soon may.
bool Host::try_hand_over() {
    if (!authority_ || !session().hand_over_requested || saved_) {
        return false;
    }
    std::size_t candidates = 0;
    bool one_has_dropped = false;
    roster_.for_each_client([&](const Member& member) {
        candidates += member.is_candidate && member.is_available() ? 1 : 0;
        one_has_dropped = one_has_dropped || (member.is_candidate && member.state == MemberState::held);
    });
    leave_requested_at_ = leave_requested_at_.value_or(now());
    const Member* successor = choose_successor();
    if ((expects_members() || (successor == nullptr && candidates > 0)) &&
        now() - *leave_requested_at_ < successor_patience) {
        return true;
    }
    // A player who has lost this host may still claim the room.
    if (successor == nullptr && !(one_has_dropped && authority_->rivals() > candidates)) {
        return false;
    }
    hand_over(successor, may_confirm() && authority_->rivals() == candidates);
    return true;
}

void Host::hand_over(const Member* successor, bool is_uncontested) {
    closing_since_ = now();
    has_handed_over_ = true;
    next_match_.reset();
    if (in_match()) {
        peer().recording.finish(playback().confirmed_state());
        session().playback->abandon();
        session().players.close();
    }
    has_successor_ = successor != nullptr;
    if (has_successor_) {
        session().room()->hand_over(successor->connection->id());
    } else {
        session().room()->resign();
    }
    roster_.announce_departure();
    const HandOver notice{is_uncontested};
    roster_.for_each_client([&](const Member& member) {
        if (member.connection && member.in_room) {
            send(*member.connection, notice);
        }
        remove(member, {CloseReason::host_closed, "the host closed the session"});
    });
}

}  // namespace instep::net

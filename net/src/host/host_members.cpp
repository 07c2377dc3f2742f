// How clients come and go: admission, entering a match, timeouts and removal.

#include "host/admission.hpp"
#include "host/host.hpp"
#include "protocol/checks.hpp"

namespace instep::net {

Status check_has_rules(const Member& member, const Identity& match) {
    if (match.rules <= member.newest_rules) {
        return {};
    }
    return Error{"the rules differ: the match needs physics rules " + std::to_string(match.rules) +
                 ", and the newest that peer " + std::to_string(member.info.id) + " has are " +
                 std::to_string(member.newest_rules)};
}

void Host::admit(JoinAttempt attempt) {
    JoinRequest& request = attempt.request;
    if (session().room() == nullptr) {
        request.room.reset();
    }
    // Such a client has known a later host, or is to find the next, and keeps looking if it is hung up on.
    if (request.room && (request.room->epoch > session().room()->status().epoch || has_handed_over_)) {
        return;
    }
    Admission decision = closing_since_ ? Goodbye{CloseReason::denied, "the host is closing"}
                                        : decide_admission(attempt, roster_, peer(), options_);
    if (auto* refusal = std::get_if<Goodbye>(&decision)) {
        closing_.add(std::move(attempt.connection), std::move(*refusal), false, now());
        return;
    }
    const bool returning = std::holds_alternative<const Member*>(decision);
    const bool has_ticket = request.ticket && roster_.find_by_ticket(*request.ticket) != nullptr;
    const Token ticket = has_ticket ? *request.ticket : random_token();
    const Member& member = returning ? *std::get<const Member*>(decision)
                                     : roster_.add(std::get<PeerInfo>(std::move(decision)), ticket, matches_,
                                                   match_ ? playback().confirmed() : 0);
    // The match waits for a member that it has inherited only if that can play on at once.
    if (member.state == MemberState::expected && in_match() && playback().confirmed() > 0 &&
        !match_->can_resume(request.resume)) {
        match_->leave(member, LeaveReason::dropped, now());
    }
    if (std::unique_ptr<Connection> old = roster_.detach(member, now())) {
        old->cancel_transfers();
        closing_.add(std::move(old),
                     {CloseReason::replaced, "another connection came with this peer's ticket"}, false,
                     now());
        if (in_match()) {
            match_->leave(member, LeaveReason::dropped, now());
        }
    }
    if (returning && !has_ticket) {
        roster_.set_ticket(member, ticket);
    }
    roster_.attach(member, std::move(attempt.connection), request, now());

    Welcome welcome{.id = member.info.id,
                    .ticket = ticket,
                    .config = peer().config,
                    .begins = in_match() || (match_ && match_->can_resume(request.resume)),
                    .host = peer().host};
    for (const PeerInfo& info : peer().peers) {
        welcome.peers.push_back(to_update(info));
    }
    if (authority_ && member.in_room) {
        add_charter(member, request, welcome);
    }
    send(*member.connection, welcome);
    member.connection->mark_main_stream();
    for (const auto& [player, ticks] : member.delays) {
        send(*member.connection, SetDelay{player, ticks});
    }
    const auto entrance = returning ? Sequencer::Entrance::returning : Sequencer::Entrance::late;
    if (!welcome.begins || enter_match(member, entrance, request.resume)) {
        // What came behind the request, such as a `Leave`.
        read_packet(member, {});
    }
}

// Returns false if the member had to be removed.
bool Host::enter_match(const Member& member, Sequencer::Entrance entrance,
                       const std::optional<ResumePoint>& resume) {
    const bool resumes = match_->can_resume(resume);
    const std::uint32_t snapshot_tick = resumes ? 0 : playback().confirmed();
    if (member.is_candidate && !resumes && member.inbox->first_state == FirstState::lacking &&
        playback().confirmed_hash().state == rules_.first_state_hash) {
        member.inbox->first_state = FirstState::on_its_way;
    }
    return track_hashes(member, match_->enter(member, entrance, resume, now()), snapshot_tick);
}

// Follows the sending of a state or a stream, and removes a member to which it could not be sent.
bool Host::track_hashes(const Member& member, const Status& sent, std::uint32_t snapshot_tick) {
    if (sent) {
        desyncs_.track(member, snapshot_tick);
    } else {
        remove(member, {CloseReason::game, sent.error().message});
    }
    return sent.ok();
}

void Host::apply(const DesyncDetector::Remedy& remedy) {
    const Member* member = roster_.find(remedy.peer);
    if (member == nullptr) {
        return;
    }
    if (remedy.dismissal) {
        remove(*member, *remedy.dismissal);
    } else if (track_hashes(*member, match_->resync(*member, now()), playback().confirmed())) {
        peer().events.push_back({.kind = SessionEvent::Kind::resynced,
                                 .tick = playback().confirmed(),
                                 .peer = remedy.peer,
                                 .seat = first_seat(member->info)});
    }
}

// For a snapshot that nobody will load. After a desync a report may be queued behind it, which is worth the
// wait.
void Host::cancel_snapshot(const Member& member) {
    const bool sends_first_state = member.inbox && member.inbox->first_state == FirstState::on_its_way;
    if ((member.state == MemberState::loading || sends_first_state) &&
        !desyncs_.has_diverged(member.info.id)) {
        member.connection->cancel_transfers();
        if (sends_first_state) {
            member.inbox->first_state = FirstState::lacking;
        }
    }
}

// True when nothing more is to be learned of this member's hashes, or it has had its time since `since`.
bool Host::is_settled(const Member& member, Time since) const {
    if (!member.connection || member.connection->silence(now()) > closing_silence) {
        return true;
    }
    if (desyncs_.is_investigating(member.info.id)) {
        return now() - since > closing_time;
    }
    return !desyncs_.expects_hashes(member) || now() - since > closing_time / 2;
}

std::optional<Goodbye> Host::reason_to_remove(const Member& member) const {
    const Time waited = now() - member.since;
    if (member.state == MemberState::expected) {
        return std::nullopt;
    }
    if (member.state == MemberState::held) {
        // A host that may not confirm may itself be the one that is away.
        const bool expired =
            in_match() ? options_.seat_hold && waited >= *options_.seat_hold && may_confirm() : !saved_;
        return expired ? std::optional(Goodbye{CloseReason::timed_out, "it did not return"}) : std::nullopt;
    }
    if (member.connection->backlog() > max_backlog_bytes) {
        return Goodbye{CloseReason::too_slow,
                       "it fell more than " + std::to_string(max_backlog_bytes) + " bytes behind"};
    }
    if (member.state == MemberState::loading) {
        const bool receiving = member.connection->is_transferring();
        const Time patience =
            std::max<Time>(stall_patience(peer().config), receiving ? 0s : max_loading_time);
        if (waited > patience) {
            return Goodbye{CloseReason::too_slow,
                           receiving ? "it took in none of the state for " + seconds_text(patience)
                                     : "it took more than " + seconds_text(patience) + " to load the state"};
        }
    }
    if (member.state == MemberState::leaving && is_settled(member, member.since)) {
        return Goodbye{CloseReason::quit, "it left"};
    }
    if (closing_since_ && is_settled(member, *closing_since_)) {
        return Goodbye{CloseReason::host_closed, "the host closed the session"};
    }
    return std::nullopt;
}

void Host::check_member(const Member& member) {
    const Connection* connection = member.connection.get();
    if (connection != nullptr && connection->is_transferring()) {
        roster_.apply(member, MemberEvent::progressed,
                      std::max(member.since, now() - connection->transfer_silence(now())));
    }
    const bool is_lost = connection != nullptr
                             ? connection->silence(now()) > peer().config.timeout() ||
                                   (match_ && (match_->overdue(now()) & seats_of(member.info)) != 0)
                             : member.state == MemberState::expected && now() >= expects_until_;
    if (const std::optional<Goodbye> reason = reason_to_remove(member)) {
        remove(member, *reason);
    } else if (is_lost) {
        lose_connection(member);
    }
}

// The connection is only hung up, with no goodbye, so that a client that still lives comes back.
void Host::lose_connection(const Member& member) {
    const bool was_leaving = member.state == MemberState::leaving;
    roster_.detach(member, now());
    if (was_leaving) {
        remove(member, {CloseReason::quit, "it left"});
    } else if (!in_match() || member.info.seats.empty()) {
        remove(member, {CloseReason::timed_out, "its connection was lost"});
    } else {
        match_->leave(member, LeaveReason::dropped, now());
        roster_.publish(member.info);
    }
}

void Host::remove(const Member& member, const Goodbye& why) {
    cancel_snapshot(member);
    if (std::unique_ptr<Connection> connection = roster_.detach(member, now())) {
        const bool drain = is_orderly(why.reason) || why.reason == CloseReason::desynced;
        closing_.add(std::move(connection), why, drain, now(), [this, id = member.info.id] {
            if (authority_) {
                authority_->forget(id);
            }
        });
    }
    if (in_match()) {
        match_->leave(member, is_by_choice(why.reason) ? LeaveReason::quit : LeaveReason::kicked, now());
    }
    desyncs_.forget(member.info.id);
    // A player who leaves before a saved match has gone on is awaited again.
    const bool is_awaited = saved_ && !closing_since_ && is_by_choice(why.reason) &&
                            (seats_of(member.info) & (saved_->seats.playing | saved_->seats.held)) != 0;
    const PeerInfo info = member.info;
    const Token digest = member.ticket_digest;
    roster_.remove(info.id, why, !closing_since_);
    if (is_awaited) {
        roster_.add_awaited(info, digest, matches_);
    }
}

}  // namespace instep::net

#include "host/host.hpp"

#include <bit>

#include "host/admission.hpp"
#include "protocol/checks.hpp"

namespace instep::net {

Host::Host(std::unique_ptr<Transport> transport, std::unique_ptr<Simulation> game, HostOptions options,
           const std::vector<Bytes>& profiles, const Key& password, const Token& salt)
    : Role(std::move(game), options.local),
      transport_(std::move(transport)),
      options_(std::move(options)),
      roster_(peer()) {
    peer().config = {options_.match,
                     options_.rollback,
                     options_.input_delay,
                     static_cast<std::uint32_t>(options_.timeout.count()),
                     options_.players_may_pause,
                     options_.max_automatic_delay};
    if (transport_) {
        handshaker_.emplace(*transport_, closing_, password, salt);
    }
    PeerInfo info;
    for (const Bytes& profile : profiles) {
        info.seats.push_back({static_cast<int>(info.seats.size()), profile});
    }
    roster_.publish(roster_.add(std::move(info)));
}

SessionPhase Host::phase() const {
    if (ending()) {
        return SessionPhase::closed;
    }
    if (!match_) {
        return SessionPhase::lobby;
    }
    if (match_->ended()) {
        return next_match_ ? SessionPhase::loading : SessionPhase::finished;
    }
    return playback()->started() ? SessionPhase::playing : SessionPhase::loading;
}

std::optional<PeerStats> Host::stats(PeerId id) const {
    if (id != host_peer) {
        const Member* member = roster_.find(id);
        return member != nullptr ? std::optional(stats_of(*member)) : std::nullopt;
    }
    PeerStats own = peer().stats;
    roster_.add_traffic(own);
    own.input_delay = players().shortest_delay();
    if (match_) {
        own.agreed_tick = playback()->confirmed();
        own.ticks_ahead = std::min(0.0, playback()->shown() + playback()->fraction() - match_->position());
    }
    for (const auto& [other, member] : roster_.members()) {
        if (member.connection && !member.info.seats.empty()) {
            const PeerStats link = stats_of(member);
            own.round_trip = std::max(own.round_trip, link.round_trip);
            own.jitter = std::max(own.jitter, link.jitter);
            own.loss = std::max(own.loss, link.loss);
            own.agreed_tick =
                member.following ? std::min(own.agreed_tick, link.agreed_tick) : own.agreed_tick;
        }
    }
    return own;
}

void Host::advance(Time elapsed, const SessionBase::InputSource& source) {
    if (is_closing() && !closing_since_) {
        closing_since_ = now();
        next_match_.reset();
        if (match_) {
            match_->end(EndReason::stopped);
        }
    }
    receive();
    if (judge_) {
        judge_->update(now());
    }
    for (auto member = roster_.members().begin(); member != roster_.members().end();) {
        // The iterator moves on first, since the check may remove the member.
        check_member((member++)->second);
    }
    follow_round_trips();
    // Before the ticks, so that a match's last state is still there in the update that reports its end.
    start_if_ready();
    if (match_) {
        match_->update(now(), elapsed, source);
    }
    send_packets();
    if (closing_since_ && roster_.members().size() == 1 && closing_.empty()) {
        end_session(CloseReason::quit, "the session was closed");
    }
}

void Host::receive() {
    // A flood must not keep the update from returning.
    constexpr int max_arrivals = 1 << 16;
    for (int count = 0; transport_ && count < max_arrivals && transport_->receive(now(), arrival_); ++count) {
        if (Member* member = roster_.find_by_connection(arrival_.connection)) {
            member->lost = member->lost || arrival_.closed;
            read_packet(*member, arrival_.bytes);
        } else if (!closing_.receive(arrival_, now())) {
            if (std::optional<Applicant> applicant = handshaker_->receive(arrival_, now())) {
                admit(std::move(*applicant));
            }
        }
    }
}

void Host::admit(Applicant applicant) {
    Admission decision = closing_since_ ? Goodbye{CloseReason::denied, "the host is closing"}
                                        : decide_admission(applicant, roster_, peer(), options_);
    if (auto* refusal = std::get_if<Goodbye>(&decision)) {
        closing_.add(std::move(applicant.connection), std::move(*refusal), false, now());
        return;
    }
    const bool returning = std::holds_alternative<Member*>(decision);
    Member& member =
        returning ? *std::get<Member*>(decision) : roster_.add(std::get<PeerInfo>(std::move(decision)));
    if (std::unique_ptr<Connection> old = roster_.detach(member)) {
        closing_.add(std::move(old),
                     {CloseReason::replaced, "another connection came with this peer's ticket"}, false,
                     now());
        if (in_match()) {
            match_->leave(member, LeaveReason::dropped, now());
        }
    }
    member.leaving_since.reset();
    member.info.connected = true;
    member.info.address = applicant.connection->address();
    // Before it is attached, so that the first thing that it hears is its welcome.
    roster_.publish(member);
    roster_.attach(member, std::move(applicant.connection));

    Welcome welcome{member.info.id, member.ticket, peer().config};
    for (const PeerInfo& info : peer().peers) {
        welcome.peers.push_back(to_update(info));
    }
    welcome.begins = match_ && match_->can_enter(applicant.request.resume);
    send(*member.connection, welcome);
    for (const SeatInfo& seat : member.info.seats) {
        if (!returning) {
            ordered_delays_.erase(seat.seat);
        } else if (const auto delay = ordered_delays_.find(seat.seat); delay != ordered_delays_.end()) {
            send(*member.connection, SetDelay{static_cast<std::uint8_t>(seat.seat), delay->second});
        }
    }
    if (welcome.begins) {
        match_->enter(member, returning ? Sequencer::Entrance::returning : Sequencer::Entrance::late,
                      applicant.request.resume, now());
    }
    read_packet(member, {});
}

// True when nothing more is to be learned of this member's hashes, or it has had its time since `since`.
bool Host::is_settled(const Member& member, Time since) const {
    if (!member.following || member.connection->silence(now()) > parting_silence) {
        return true;
    }
    if (judge_->has_case(member.info.id)) {
        return now() - since > parting_time;
    }
    return member.leaving_since || member.watch.given_up || now() - since > parting_time / 2 ||
           (!member.watch.loading_since && member.watch.agreed >= playback()->confirmed());
}

void Host::check_member(Member& member) {
    if (member.info.id == host_peer) {
        return;
    }
    if (!member.connection) {
        const bool expired = options_.seat_hold && now() - member.dropped_at >= *options_.seat_hold;
        if (expired || !in_match()) {
            remove(member, {CloseReason::timed_out, "it did not return"});
        }
        return;
    }
    const Connection& connection = *member.connection;
    if (connection.backlog() > max_backlog_bytes) {
        member.dismiss(CloseReason::too_slow,
                       "it fell more than " + std::to_string(max_backlog_bytes) + " bytes behind");
    } else if (member.following && member.watch.loading_since &&
               now() - *member.watch.loading_since > max_loading_time) {
        member.dismiss(CloseReason::too_slow,
                       "it took more than " + seconds_text(max_loading_time) + " to load the state");
    } else if (member.leaving_since && (member.lost || is_settled(member, *member.leaving_since))) {
        member.dismiss(CloseReason::quit, "it left");
    } else if (closing_since_ && is_settled(member, *closing_since_)) {
        member.dismiss(CloseReason::host_closed, "the host closed the session");
    }
    if (member.dismissal) {
        remove(member, Goodbye(*member.dismissal));
    } else if (member.lost || connection.silence(now()) > peer().config.timeout()) {
        drop(member);
    }
}

// The connection is only hung up, with no goodbye, so that a client that still lives comes back.
void Host::drop(Member& member) {
    roster_.detach(member);
    if (!in_match() || member.info.seats.empty()) {
        remove(member, {CloseReason::timed_out, "its connection was lost"});
        return;
    }
    match_->leave(member, LeaveReason::dropped, now());
    member.dropped_at = now();
    roster_.publish(member);
}

void Host::remove(Member& member, const Goodbye& why) {
    const bool lost = member.lost;
    if (std::unique_ptr<Connection> connection = roster_.detach(member); connection && !lost) {
        const bool drain = why.reason == CloseReason::quit || why.reason == CloseReason::host_closed ||
                           why.reason == CloseReason::desynced;
        closing_.add(std::move(connection), why, drain, now());
    }
    if (in_match()) {
        const bool by_choice = why.reason == CloseReason::quit || why.reason == CloseReason::timed_out;
        match_->leave(member, by_choice ? LeaveReason::quit : LeaveReason::kicked, now());
    }
    roster_.remove(member.info.id, why, !closing_since_);
}

void Host::start_if_ready() {
    if (next_match_) {
        for (const auto& [id, member] : roster_.members()) {
            if (!member.info.seats.empty() && !is_settled(member, next_match_since_)) {
                return;
            }
        }
        begin_match(std::move(next_match_));
    } else if (!match_ && !options_.manual_start && !closing_since_) {
        const std::uint32_t enough =
            options_.start_players.value_or(transport_ ? options_.match.seats : options_.local_players);
        if (std::popcount(roster_.taken_seats()) >= static_cast<int>(enough)) {
            begin_match(peer().game->clone());
        }
    }
}

void Host::begin_match(std::unique_ptr<Simulation> state) {
    if (judge_) {
        judge_->adjourn();
    }
    peer().identity = state->identity();
    const Record blank = StreamCoder(options_.match.seats, peer().default_input.size()).blank_record();
    Playback& begun = begin_playback({.state = std::move(state), .record = blank}, transport_ != nullptr);
    const HostMatch::Parts parts{&peer(), &options_, &roster_, &players(), &begun};
    match_ = std::make_unique<HostMatch>(parts, ++match_tag_);
    judge_ = std::make_unique<DesyncJudge>(parts, *match_);
    for (auto& [id, member] : roster_.members()) {
        member.following = false;
        member.info.ready = false;
        roster_.publish(member);
        if (member.info.connected && !member.leaving_since) {
            match_->enter(member, Sequencer::Entrance::opening, std::nullopt, now());
        }
    }
    const std::vector<int> seats = local_seats();
    players().open(seats, 1);
    for (const int seat : seats) {
        match_->sequencer().open_inputs(seat, 1);
    }
}

// The host's own players need no delay. They get the one-way time of the slowest link, to keep things fair.
void Host::follow_round_trips() {
    Time slowest{};
    for (const auto& [id, member] : roster_.members()) {
        if (member.connection && !member.info.seats.empty() && member.connection->meter().has_round_trip()) {
            slowest = std::max(slowest, member.connection->meter().round_trip());
        }
    }
    const double rate = ticks_per_second(options_.match, playback() != nullptr ? playback()->speed() : 100);
    players().follow(needed_delay({.round_trip = seconds(slowest) * rate}, options_.rollback) /
                         (options_.rollback == 0 ? 2 : 1),
                     now());
}

void Host::send_packets() {
    if (!transport_) {
        return;
    }
    HostNote* note = match_ ? &match_->note() : nullptr;
    const bool news = match_ && match_->take_news();
    for (auto& [id, member] : roster_.members()) {
        if (!member.connection) {
            continue;
        }
        const SeatSet seats = seats_of(member.info);
        const bool quiet = !member.following || match_->ended() || playback()->paused();
        if (member.connection->is_due(now(), match_cadence(options_.match, quiet), news && seats != 0)) {
            note_.clear();
            if (member.following) {
                note->agreed_tick = member.watch.agreed;
                encode_note(*note, seats != 0 ? seats : ~SeatSet{0}, note_);
            }
            member.connection->send_packet(now(), note_);
        }
        member.connection->send_backlog(now());
    }
    handshaker_->update(now());
    closing_.update(now());
    transport_->flush();
}

}  // namespace instep::net

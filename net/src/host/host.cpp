#include "host/host.hpp"

#include <bit>

#include <instep/replay/detail/seats.hpp>

namespace instep::net {
namespace {

// Makes this peer the host, with its players in the first seats.
PeerInfo take_first_seats(PeerState& peer, const HostOptions& options, const std::vector<Bytes>& profiles) {
    peer.host = peer.id;
    peer.config = {options.match,
                   options.rollback,
                   options.input_delay,
                   static_cast<std::uint32_t>(options.timeout.count()),
                   options.players_may_pause,
                   options.max_automatic_delay};
    PeerInfo info;
    for (const Bytes& profile : profiles) {
        info.seats.push_back({static_cast<int>(info.seats.size()), profile});
    }
    return info;
}

}  // namespace

Host::Host(SessionState& session, HostOptions options, const std::vector<Bytes>& profiles,
           const PasswordKey& password)
    : Role(session),
      options_(std::move(options)),
      ticket_(random_token()),
      roster_(session.peer, take_first_seats(session.peer, options_, profiles), ticket_),
      desyncs_(session, options_, roster_),
      starts_by_itself_(!options_.manual_start) {
    if (session.transport) {
        handshaker_ = std::make_unique<Handshaker>(*session.transport, closing_, password);
    }
    if (session.room() != nullptr && options_.host_migration) {
        prepare_succession();
    }
}

SessionPhase Host::phase() const {
    if (!match_) {
        return SessionPhase::lobby;
    }
    if (match_->ended()) {
        return next_match_ ? SessionPhase::loading : SessionPhase::finished;
    }
    return playback().started() ? SessionPhase::playing : SessionPhase::loading;
}

PeerStats Host::client_stats(const Member& member) const {
    PeerStats stats = stats_of(member);
    stats.agreed_tick = desyncs_.agreed_tick(member.info.id);
    stats.desyncs = desyncs_.desyncs(member.info.id);
    return stats;
}

std::optional<PeerStats> Host::stats(PeerId id) const {
    if (id != peer().id) {
        const Member* member = roster_.find(id);
        return member != nullptr ? std::optional(client_stats(*member)) : std::nullopt;
    }
    PeerStats own = peer().stats;
    roster_.add_traffic(own);
    own.input_delay = session().players.shortest_delay();
    if (match_) {
        own.agreed_tick = playback().confirmed();
        own.ticks_ahead = std::min(0.0, playback().shown() + playback().fraction() - match_->position());
    }
    for (const auto& [other, member] : roster_.members()) {
        if (member.connection && !member.info.seats.empty()) {
            const PeerStats link = client_stats(member);
            own.round_trip = std::max(own.round_trip, link.round_trip);
            own.jitter = std::max(own.jitter, link.jitter);
            own.loss = std::max(own.loss, link.loss);
            own.agreed_tick =
                member.is_in_stream() ? std::min(own.agreed_tick, link.agreed_tick) : own.agreed_tick;
        }
    }
    return own;
}

void Host::update(Time elapsed, const SessionBase::InputSource& source) {
    if (session().close_requested && !closing_since_ && !try_hand_over()) {
        begin_closing();
    }
    receive();
    if (session().room() != nullptr) {
        watch_room();
    }
    if (is_deposed_) {
        return;
    }
    for (const DesyncDetector::Remedy& remedy : desyncs_.update()) {
        apply(remedy);
    }
    roster_.for_each_client([&](const Member& member) { check_member(member); });
    follow_round_trips();
    // Before the ticks, so that a match's last state is still there in the update that reports its end.
    start_if_ready();
    if (match_) {
        match_->set_may_confirm(may_confirm());
        match_->update(now(), elapsed, source);
    }
    share_first_state();
    send_packets();
    if (closing_since_ && roster_.members().size() == 1 && closing_.empty() && desyncs_.is_idle()) {
        finish_closing();
    }
}

void Host::begin_closing() {
    closing_since_ = now();
    next_match_.reset();
    saved_.reset();
    if (match_) {
        match_->end(EndReason::stopped);
    }
}

void Host::finish_closing() {
    RoomLink* room = session().room();
    if (has_handed_over_) {
        // The transport repeats the hand-over only while it is updated.
        if (room->status().epoch <= epoch_ && has_successor_ && now() - *closing_since_ < lease_time) {
            return;
        }
    } else if (room != nullptr && room->status().is_host) {
        room->close_room();
        session().transport->flush();
    }
    session().end(CloseReason::quit, "the session was closed");
}

void Host::receive() {
    // A flood must not keep the update from returning.
    constexpr int max_arrivals = 1 << 16;
    Transport* transport = session().transport.get();
    for (int count = 0; transport != nullptr && count < max_arrivals && transport->receive(now(), arrival_);
         ++count) {
        const Member* member = roster_.find_by_connection(arrival_.connection);
        if (member != nullptr && arrival_.closed) {
            lose_connection(*member);
        } else if (member != nullptr) {
            read_packet(*member, arrival_.bytes);
        } else if (!closing_.receive(arrival_, now())) {
            if (std::optional<JoinAttempt> attempt = handshaker_->receive(arrival_, now())) {
                admit(std::move(*attempt));
            }
        }
    }
}

bool Host::has_enough_players() const {
    const SeatSet held = roster_.held_seats();
    if (saved_ && !saved_->seats.peers.empty() &&
        (!session().transport || (saved_->seats.playing & held) == 0)) {
        return (roster_.taken_seats() & ~held) != 0 || options_.start_players == 0;
    }
    const std::uint32_t enough =
        options_.start_players.value_or(session().transport ? options_.match.seats : options_.local_players);
    return std::popcount(roster_.taken_seats() & ~(saved_ ? held : 0)) >= static_cast<int>(enough);
}

void Host::start_if_ready() {
    if (expects_members()) {
        return;
    }
    if (next_match_) {
        for (const auto& [id, member] : roster_.members()) {
            if (!member.info.seats.empty() && !is_settled(member, next_match_since_)) {
                return;
            }
        }
        begin_match(std::move(next_match_));
    } else if (starts_by_itself_ && !closing_since_ && has_enough_players()) {
        begin_match((saved_ ? saved_->state : peer().game)->clone());
    }
}

void Host::begin_match(std::unique_ptr<Simulation> state) {
    peer().identity = state->identity();
    roster_.for_each_client([&](const Member& member) {
        cancel_snapshot(member);
        if (member.state == MemberState::leaving) {
            remove(member, {CloseReason::quit, "it left"});
        } else if (const Status able = check_has_rules(member, peer().identity); !able) {
            remove(member, {CloseReason::game, able.error().message});
        }
    });
    desyncs_.begin_match();
    const SavedMatch from = std::exchange(saved_, std::nullopt).value_or(SavedMatch{});
    Record record = StreamCoder(options_.match.seats, peer().default_input.size()).blank_record();
    record.present = from.seats.playing;
    for (const int seat : detail::each_seat(record.present)) {
        std::copy(peer().default_input.begin(), peer().default_input.end(),
                  record.input(seat, peer().default_input.size()).begin());
    }
    session().begin_playback({.state = std::move(state), .tick = from.tick, .record = std::move(record)});
    match_ = std::make_unique<HostMatch>(session(), options_, roster_, ++matches_);
    if (from.state) {
        match_->resume_saved(from.seats.held, now());
    }
    starts_by_itself_ = false;
    roster_.set_wanted_speed(100);

    roster_.set_ready(roster_.host(), false);
    match_->enter(roster_.host(), Sequencer::Entrance::opening, std::nullopt, now());
    roster_.for_each_client([&](const Member& member) {
        roster_.set_ready(member, false);
        if (member.is_available()) {
            enter_match(member, Sequencer::Entrance::opening, std::nullopt);
        }
    });
    const std::vector<int> seats = session().local_seats();
    session().players.open(seats, from.tick + 1);
    for (const int seat : seats) {
        match_->sequencer().open_inputs(seat, from.tick + 1);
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
    const double rate = ticks_per_second(options_.match, match_ ? playback().speed() : 100);
    session().players.follow(needed_delay({.round_trip = seconds(slowest) * rate}, options_.rollback) /
                                 (options_.rollback == 0 ? 2 : 1),
                             now());
}

void Host::send_packets() {
    if (!session().transport) {
        return;
    }
    HostNote* note = match_ ? &match_->note() : nullptr;
    const bool news = match_ && match_->take_news();
    for (const auto& [id, member] : roster_.members()) {
        if (!member.connection) {
            continue;
        }
        const SeatSet seats = seats_of(member.info);
        const bool quiet = !member.is_in_stream() || match_->ended() || playback().paused();
        if (member.connection->is_due(now(), match_cadence(options_.match, quiet), news && seats != 0)) {
            if (member.is_in_stream()) {
                note->agreed_tick = desyncs_.agreed_tick(id);
                match_->send_note(member, now());
            } else {
                member.connection->send_packet(now());
            }
        }
        member.connection->send_backlog(now());
    }
    handshaker_->update(now());
    closing_.update(now());
    session().transport->flush();
}

}  // namespace instep::net

#include "host/host_match.hpp"

#include <bit>
#include <cstring>

#include <instep/replay/detail/seats.hpp>

namespace instep::net {
namespace {

MatchId random_match_id() {
    MatchId id = 0;
    std::memcpy(&id, random_token().data(), sizeof id);
    return id != no_match ? id : 1;
}

Bytes baseline_of(const StreamCoder& coder) {
    Bytes bytes;
    VectorSink sink(bytes);
    Writer writer(sink);
    coder.write_baseline(writer);
    writer.flush();
    return bytes;
}

}  // namespace

HostMatch::HostMatch(SessionState& session, const HostOptions& options, Roster& roster, std::uint32_t number)
    : peer_(&session.peer),
      options_(&options),
      roster_(&roster),
      players_(&session.players),
      playback_(session.playback.get()),
      number_(number),
      sequencer_(peer_->config.settings, peer_->default_input),
      coder_(peer_->config.settings.seats, peer_->default_input.size()),
      log_({.match = random_match_id()}, records_to_keep(peer_->config)),
      note_{.tag = static_cast<std::uint8_t>(number)} {}

HostMatch::HostMatch(SessionState& session, const HostOptions& options, Roster& roster, Legacy::Match match)
    : HostMatch(session, options, roster, match.number) {
    coder_ = std::move(match.coder);
    log_ = std::move(match.log);
    clock_.stop_at(playback_->shown());
    if (ended()) {
        return;
    }
    pause_wanted_ = playback_->paused() && !playback_->ledger().paused_for_rejoin;
    keep_seats();
    const std::vector<int> seats = session.local_seats();
    players_->open(seats, playback_->confirmed() + 1);
    for (const SeatInfo& seat : roster.host().info.seats) {
        sequencer_.arrive(seat.seat, seat.profile, Sequencer::Entrance::returning);
        sequencer_.open_inputs(seat.seat, playback_->confirmed() + 1);
    }
    for (SubmitCommand& order : match.commands) {
        sequencer_.add_command(seats[order.player], std::min(order.tick, playback_->confirmed() + 1),
                               std::move(order.command));
    }
}

// The stream may lag behind the roster: it can still have the player of a member that is gone, even in a seat
// that has been given to another.
SeatSet HostMatch::seats_of_members() const {
    const SeatLedger& ledger = playback_->ledger();
    SeatSet kept = 0;
    for (const auto& [id, member] : roster_->members()) {
        for (const SeatInfo& seat : member.info.seats) {
            if (member.admitted_match < number_ ||
                member.admitted_tick < ledger.seats[seat.seat].joined_tick) {
                kept |= seat_bit(seat.seat);
            }
        }
    }
    return kept;
}

void HostMatch::keep_seats() {
    const SeatLedger& ledger = playback_->ledger();
    const SeatSet kept = seats_of_members();
    sequencer_.inherit(playback_->confirmed(), coder_, ledger, kept);
    for (int seat = 0; seat < std::ssize(ledger.seats); ++seat) {
        const bool kicked = (roster_->registry().kicked_seats & seat_bit(seat)) != 0;
        if ((kept & seat_bit(seat)) == 0) {
            sequencer_.depart(seat, kicked ? LeaveReason::kicked : LeaveReason::quit);
        }
    }
    for (const auto& [id, member] : roster_->members()) {
        for (const SeatInfo& seat : member.info.seats) {
            if (playback_->confirmed() == 0 && member.state != MemberState::held) {
                sequencer_.arrive(seat.seat, seat.profile, Sequencer::Entrance::opening);
            }
        }
    }
}

void HostMatch::resume_saved(SeatSet held, Time now) {
    // It only moves the coder on. A client gets the outcome as its baseline.
    coder_.encode(playback_->timeline().record(playback_->confirmed()), encoded_);
    playback_->inherit(false, playback_->speed(), {.seats = playback_->ledger().seats, .held = held});
    clock_.stop_at(playback_->confirmed());
    keep_seats();
    for (const int seat : detail::each_seat(roster_->held_seats())) {
        sequencer_.depart(seat, LeaveReason::dropped);
        roster_->restart_hold(*roster_->find_by_seat(seat), now);
    }
}

bool HostMatch::announce_host() {
    if (ended() || !playback_->started()) {
        return false;
    }
    notify(StreamEvent::Kind::host, static_cast<std::uint8_t>(*first_seat(roster_->host().info)), peer_->id);
    return true;
}

Legacy::Match HostMatch::legacy() const {
    Legacy::Match match{number_, log_, coder_};
    std::uint8_t player = 0;
    for (const SeatInfo& seat : roster_->host().info.seats) {
        sequencer_.list_commands(seat.seat, player++, match.commands);
    }
    return match;
}

Status HostMatch::send_snapshot(Connection& connection) {
    const std::uint32_t tick = playback_->confirmed();
    SharedBytes snapshot = snapshot_tick_ == tick ? snapshot_.lock() : nullptr;
    if (!snapshot) {
        Bytes state = playback_->confirmed_state().save();
        snapshot_bytes_ = state.size();
        if (state.size() > max_snapshot_bytes) {
            return Error{"the host's state has " + std::to_string(state.size()) +
                         " bytes, and no more than " + std::to_string(max_snapshot_bytes) + " can be sent"};
        }
        const TickHash& hash = playback_->confirmed_hash();
        snapshot = share(Snapshot{id(), tick, hash.state, hash.running, {std::move(state)}});
        snapshot_ = snapshot;
        snapshot_tick_ = tick;
    }
    connection.transfer(std::move(snapshot));
    return {};
}

bool HostMatch::can_resume(const std::optional<ResumePoint>& resume) const {
    return resume && log_.reaches(*resume);
}

Status HostMatch::enter(const Member& member, Sequencer::Entrance entrance,
                        const std::optional<ResumePoint>& resume, Time now) {
    const bool resumed = can_resume(resume);
    roster_->apply(member, resumed ? MemberEvent::resumed : MemberEvent::snapshot_queued, now);
    Begin begin{.match = id(),
                .tag = note_.tag,
                .epoch = member.epoch,
                .resumed = resumed,
                .tick = playback_->confirmed(),
                .records = log_.end().records,
                .baseline = baseline_of(coder_),
                .paused = playback_->paused(),
                .speed = playback_->speed(),
                .number = number_,
                .digest = log_.end().digest,
                .ledger = playback_->ledger()};
    for (const SeatInfo& seat : member.info.seats) {
        sequencer_.arrive(seat.seat, seat.profile, entrance);
        begin.commands.push_back(sequencer_.commands_landed(seat.seat));
    }
    if (!member.connection) {
        return {};
    }
    send(*member.connection, begin);
    if (!resumed) {
        return send_snapshot(*member.connection);
    }
    log_.for_each_after(
        *resume, [&](ByteView record) { member.connection->send(StreamId::main, FrameKind::entry, record); });
    return {};
}

void HostMatch::leave(const Member& member, LeaveReason reason, Time now) {
    const SeatSet seats = seats_of(member.info);
    if (reason != LeaveReason::dropped) {
        awaited_ &= ~seats;
    } else if (options_->pause_for_rejoin > 0ms && (seats & sequencer_.playing()) != 0) {
        awaited_ |= seats;
        awaited_until_ = now + options_->pause_for_rejoin;
    }
    for (const int seat : detail::each_seat(seats)) {
        sequencer_.depart(seat, reason);
    }
}

Status HostMatch::resync(const Member& member, Time now) {
    roster_->apply(member, MemberEvent::snapshot_queued, now);
    send(*member.connection, Resync{member.epoch, playback_->confirmed()});
    return send_snapshot(*member.connection);
}

Status HostMatch::add_inputs(const Member& member, const Record& inputs) {
    int player = 0;
    for (const SeatInfo& seat : member.info.seats) {
        if (Status added =
                sequencer_.add_input(seat.seat, inputs.input(player++, peer_->default_input.size()));
            !added) {
            return added;
        }
    }
    return {};
}

void HostMatch::publish(const Record& record) {
    encoded_.clear();
    // The sequencer keeps every record within the coder's limits. Going on without one would desync everyone.
    if (const Status coded = coder_.encode(record, encoded_); !coded) {
        detail::abort_with("the host made a record that cannot be coded", coded.error().message);
    }
    log_.append(encoded_);
    for (const auto& [id, member] : roster_->members()) {
        if (member.is_in_stream()) {
            member.connection->send(StreamId::main, FrameKind::entry, encoded_);
        }
    }
    playback_->apply(record);
    if (const std::optional<EndReason> reason = playback_->reason_to_end()) {
        end(*reason);
    }
}

void HostMatch::notify(StreamEvent::Kind kind, std::uint8_t seat, std::uint32_t value) {
    publish({.is_tick = false, .events = {{kind, seat, value}}});
}

void HostMatch::end(EndReason reason) {
    if (!ended()) {
        notify(StreamEvent::Kind::end, no_seat, static_cast<std::uint32_t>(reason));
        clock_.stop_at(playback_->confirmed());
        players_->close();
        waiting_for_ = 0;
    }
}

void HostMatch::apply_pause(std::uint8_t seat) {
    const bool paused = pause_wanted_ || awaited_ != 0;
    if (paused == playback_->paused() || !may_confirm_) {
        return;
    }
    const PauseCause cause = pause_wanted_ || !paused ? PauseCause::asked : PauseCause::rejoin;
    notify(paused ? StreamEvent::Kind::pause : StreamEvent::Kind::resume, seat,
           static_cast<std::uint32_t>(cause));
    clock_.stop_at(playback_->confirmed());
}

void HostMatch::set_paused(bool paused, std::uint8_t seat) {
    pause_wanted_ = paused;
    awaited_ = paused ? awaited_ : 0;
    apply_pause(seat);
}

void HostMatch::apply_speed() {
    const std::uint32_t speed =
        std::max(min_speed_percent, roster_->registry().wanted_speed * speed_share_ / 100);
    if (speed != playback_->speed() && may_confirm_) {
        notify(StreamEvent::Kind::speed, no_seat, speed);
    }
}

void HostMatch::set_speed(std::uint32_t percent) {
    roster_->set_wanted_speed(percent);
    apply_speed();
}

void HostMatch::read_local_inputs(std::uint32_t clock, const SessionBase::InputSource& source) {
    players_->read(clock, source);
    players_->hand_over([&](const Record& inputs) { add_inputs(roster_->host(), inputs); });
    players_->forget_through(playback_->confirmed());
}

void HostMatch::run_ticks(Time elapsed, const SessionBase::InputSource& source) {
    const std::uint32_t window = playback_->confirmed() > 0 ? peer_->config.rollback : 0;
    clock_.advance(seconds(elapsed) * ticks_per_second(peer_->config.settings, playback_->speed()));
    const std::uint32_t goal = playback_->goal(clock_.position());
    // The inputs of remote players are due this many ticks after the host's clock; see `player_lag`.
    const double grace = peer_->config.rollback / 2.0;
    while (!ended() && playback_->confirmed() < goal) {
        // Tick by tick, so that a callback that looks at the state sees it as fresh as it can be.
        read_local_inputs(playback_->confirmed() + 1, source);
        const bool overdue =
            options_->repeat_late_inputs && clock_.position() >= playback_->confirmed() + 1 + grace;
        if (!may_confirm_ || (sequencer_.missing() != 0 && !overdue)) {
            break;
        }
        publish(sequencer_.fix_tick());
    }
    if (ended()) {
        return;
    }
    clock_.stay_near(std::min(goal, playback_->confirmed() + window));
    read_local_inputs(static_cast<std::uint32_t>(clock_.position()), source);
    playback_->show(clock_.position(), window,
                    [&](std::uint32_t tick, Record& guess) { sequencer_.correct(tick, guess); });
}

// Silence has its own timer, and so has loading. This one is for a peer that keeps talking and sends no
// inputs.
void HostMatch::watch_waiting(Time now) {
    const SeatSet late = !playback_->started() || playback_->stalled() ? sequencer_.missing() : 0;
    waiting_for_ = late | awaited_;
    const auto is_loading = [](const auto& entry) {
        return entry.second.state == MemberState::loading && !entry.second.info.seats.empty();
    };
    const Roster::Members& members = roster_->members();
    if (late == 0 || waiting_tick_ != playback_->confirmed() ||
        (!playback_->started() && std::any_of(members.begin(), members.end(), is_loading))) {
        waiting_since_.reset();
        waiting_tick_ = playback_->confirmed();
    } else if (!waiting_since_) {
        waiting_since_ = now;
    }
}

SeatSet HostMatch::overdue(Time now) const {
    const Time patience = playback_->started() ? peer_->config.timeout() : Time(max_loading_time);
    return !ended() && waiting_since_ && now - *waiting_since_ > patience ? sequencer_.missing() : 0;
}

void HostMatch::update(Time now, Time elapsed, const SessionBase::InputSource& source) {
    if (ended()) {
        return;
    }
    if (!playback_->started()) {
        read_local_inputs(playback_->confirmed(), source);
        if (sequencer_.missing() == 0) {
            playback_->start();
        }
    } else {
        sequencer_.keep(awaited_ & sequencer_.sending());
        awaited_ &= now < awaited_until_ ? ~sequencer_.sending() : 0;
        apply_pause(no_seat);
        if (!playback_->paused()) {
            run_ticks(elapsed, source);
        }
    }
    if (ended()) {
        return;
    }
    if (options_->slow_to_slowest && playback_->confirmed() > 0 && !playback_->paused()) {
        speed_share_ = governor_.update(now, playback_->confirmed(), !clock_.running());
    }
    apply_speed();
    watch_waiting(now);
}

void HostMatch::send_note(const Member& member, Time now) {
    const SeatSet seats = seats_of(member.info);
    // A spectator predicts nothing, so it needs no hints.
    const SeatSet unwanted = seats != 0 ? seats : ~SeatSet{0};
    note_senders_[std::countr_zero(seats)].send(*member.connection, note_, unwanted, now);
}

HostNote& HostMatch::note() {
    note_.position = clock_.position();
    note_.running = clock_.running();
    note_.speed = playback_->speed();
    note_.waiting_for = waiting_for_;
    note_.hints.clear();
    if (peer_->config.rollback > 0 && !ended()) {
        sequencer_.collect_hints(*peer_->game, note_.hints);
    }
    for (const Hint& hint : note_.hints) {
        news_ = news_ || hint.tick > hinted_[hint.seat];
        hinted_[hint.seat] = std::max(hinted_[hint.seat], hint.tick);
    }
    return note_;
}

}  // namespace instep::net

#include "host/host_match.hpp"

#include <bit>
#include <cstring>

#include <instep/replay/detail/seats.hpp>

namespace instep::net {
namespace {

// The `value` of a pause.
enum class PauseCause : std::uint8_t { asked, rejoin };

MatchId random_match_id() {
    MatchId id = 0;
    std::memcpy(&id, random_token().data(), sizeof id);
    return id;
}

// A client notices an outage after one timeout, and by default tries for another.
std::size_t records_to_keep(const SessionConfig& config) {
    return static_cast<std::size_t>((2 * seconds(config.timeout()) + 30) * config.settings.tick_rate);
}

}  // namespace

HostMatch::HostMatch(SessionState& session, const HostOptions& options, Roster& roster, std::uint8_t tag)
    : peer_(&session.peer),
      options_(&options),
      roster_(&roster),
      players_(&session.players),
      playback_(session.playback.get()),
      id_(random_match_id()),
      sequencer_(peer_->config.settings, peer_->default_input),
      log_(peer_->config.settings, peer_->default_input.size(), records_to_keep(peer_->config)),
      note_{.tag = tag} {}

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
        snapshot = share(Snapshot{id_, tick, hash.state, hash.running, {std::move(state)}});
        snapshot_ = snapshot;
        snapshot_tick_ = tick;
    }
    connection.transfer(std::move(snapshot));
    return {};
}

bool HostMatch::can_resume(const std::optional<ResumePoint>& resume) const {
    return resume && resume->match == id_ && log_.reaches(resume->records);
}

Status HostMatch::enter(const Member& member, Sequencer::Entrance entrance,
                        const std::optional<ResumePoint>& resume, Time now) {
    const bool resumed = can_resume(resume);
    roster_->apply(member, resumed ? MemberEvent::resumed : MemberEvent::snapshot_queued, now);
    Begin begin{.match = id_,
                .tag = note_.tag,
                .epoch = member.epoch,
                .resumed = resumed,
                .tick = playback_->confirmed(),
                .records = log_.size(),
                .baseline = log_.baseline(),
                .paused = playback_->paused(),
                .speed = playback_->speed()};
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
    log_.send_after(resume->records, *member.connection);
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
    const ByteView bytes = log_.append(record);
    for (const auto& [id, member] : roster_->members()) {
        if (member.is_in_stream()) {
            member.connection->send(StreamId::main, FrameKind::entry, bytes);
        }
    }
    if (playback_->apply(record)) {
        end(EndReason::game);
    } else if (record.is_tick && playback_->confirmed() == peer_->config.settings.last_tick) {
        end(EndReason::last_tick);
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
    if (paused == playback_->paused()) {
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
    const std::uint32_t speed = std::max(min_speed_percent, wanted_speed_ * speed_share_ / 100);
    if (speed != playback_->speed()) {
        notify(StreamEvent::Kind::speed, no_seat, speed);
    }
}

void HostMatch::set_speed(std::uint32_t percent) {
    wanted_speed_ = percent;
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
        if (sequencer_.missing() != 0 && !overdue) {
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
        read_local_inputs(0, source);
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
        apply_speed();
    }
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

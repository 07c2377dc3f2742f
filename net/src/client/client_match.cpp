#include "client/client_match.hpp"

#include <bit>

namespace instep::net {
namespace {

std::size_t memory_of(const Record& record) {
    std::size_t bytes = sizeof record + record.inputs.size();
    for (const StreamEvent& event : record.events) {
        bytes += sizeof event + event.data.size();
    }
    return bytes;
}

}  // namespace

ClientMatch::ClientMatch(PeerState& peer, LocalPlayers& players, const Begin& begin, bool keeps_log)
    : peer_(&peer),
      players_(&players),
      confirmed_stream_(begin, peer.config.settings, peer.default_input.size(),
                        keeps_log ? records_to_keep(peer.config) : 0),
      number_(begin.number),
      is_from_start_(begin.tick == 0),
      paused_at_first_(begin.paused),
      first_speed_(begin.speed),
      first_ledger_(begin.ledger),
      host_speed_(begin.speed),
      first_tick_(begin.tick),
      host_has_run_(begin.tick > 0 && begin.records > 0),
      expected_(Expected{begin.epoch, begin.tick, confirmed_stream_.baseline()}) {}

ClientMatch::ClientMatch(PeerState& peer, LocalPlayers& players, Playback& playback, Legacy::Match match,
                         std::vector<int> seats)
    : peer_(&peer),
      players_(&players),
      playback_(&playback),
      confirmed_stream_(std::move(match.log), std::move(match.coder), peer.config.settings),
      seats_(std::move(seats)),
      number_(match.number),
      host_speed_(playback.speed()) {
    players_->close();
    outbox_.inherit(confirmed_stream_.match(), playback.confirmed(), seats_, playback.ledger(),
                    match.commands);
}

Legacy::Match ClientMatch::legacy() const {
    return {number_, confirmed_stream_.log(), confirmed_stream_.coder(), outbox_.pending()};
}

void ClientMatch::connect(const Begin& begin, std::vector<int> seats) {
    players_->close();
    seats_ = std::move(seats);
    tag_ = begin.tag;
    epoch_ = begin.epoch;
    connected_ = true;
    clock_ = ClockSync();
    estimator_ = LinkEstimator();
    running_since_.reset();
}

void ClientMatch::disconnect() {
    connected_ = false;
    waiting_for_ = 0;
    players_->close();
    if (playback_ != nullptr) {
        expected_.reset();
    }
}

bool ClientMatch::expects(const Snapshot& snapshot) const {
    return expected_ && snapshot.match == confirmed_stream_.match() && snapshot.tick == expected_->tick;
}

void ClientMatch::attach(Playback& playback) {
    playback_ = &playback;
    playback_->inherit(paused_at_first_, first_speed_, std::move(first_ledger_));
    expected_.reset();
}

void ClientMatch::expect_resync(const Resync& order) {
    // The stream after this tick comes behind the order, so none of it has been played.
    if (playback_ == nullptr || order.tick < playback_->confirmed()) {
        return;
    }
    expected_ = Expected{order.epoch, order.tick};
    has_diverged_ = true;
    if (order.tick == playback_->confirmed()) {
        expected_->record = playback_->timeline().record(order.tick);
    }
}

bool ClientMatch::has_reached_expected() const {
    return expected_ && expected_->record;
}

const Record& ClientMatch::origin_record() const {
    return *expected_->record;
}

void ClientMatch::resync(Origin origin) {
    playback_->resync(std::move(origin), expected_->since);
    epoch_ = expected_->epoch;
    has_diverged_ = false;
    expected_.reset();
}

void ClientMatch::advance_clock(Time elapsed, Time now) {
    now_ = now;
    elapsed_ = elapsed;
    clock_.advance(elapsed, ticks_per_second(peer_->config.settings, host_speed_), now);
}

void ClientMatch::observe(const HostNote& note, const LinkMeter& meter, Time now) {
    if (!connected_ || note.tag != tag_) {
        return;
    }
    if (playback_ != nullptr) {
        confirmed_stream_.add_hints(note.hints, playback_->confirmed());
    }
    if (note.hints_only) {
        return;
    }
    host_speed_ = note.speed;
    host_has_run_ = host_has_run_ || note.position > first_tick_;
    waiting_for_ = note.waiting_for;
    if (playback_ != nullptr) {
        peer_->stats.agreed_tick = std::min(note.agreed_tick, playback_->confirmed());
        estimator_.update(std::popcount(playback_->timeline().record(playback_->confirmed()).present), now);
    }

    const SessionConfig& config = peer_->config;
    const double rate = ticks_per_second(config.settings, note.speed);
    link_ = estimator_.in_ticks(meter, rate, match_cadence(config.settings, false).interval);
    if (meter.has_round_trip()) {
        players_->follow(needed_delay(link_, config.rollback), now);
    }
    // A spectator gives up a little more time, to be sure of a smooth picture.
    const double lag =
        seats_.empty() ? link_.down + 2 : player_lag(link_, players_->planned_delay(), config.rollback);
    clock_.observe({note.position, note.running, seconds(meter.last_packet_delay()) * rate, lag}, rate, now);
}

// Both ends send fewer packets while no ticks run, which makes their information older. That says nothing
// about the link, and takes a round trip to wear off.
void ClientMatch::measure_link(const LinkMeter& meter) {
    if (!playback_->started() || playback_->paused()) {
        running_since_.reset();
        return;
    }
    running_since_ = running_since_.value_or(now_);
    const std::optional<InformationAge> age = meter.information_age(now_);
    if (age && now_ - *running_since_ > meter.round_trip() + 200ms) {
        estimator_.add_sample(*age, elapsed_);
    }
}

void ClientMatch::confirm_through(std::uint32_t tick) {
    while (const Record* record = playback_->ended() ? nullptr : confirmed_stream_.peek()) {
        // The end waits for a state that is on its way, so that all peers finish on the same hash.
        const bool holds_end = expected_ && std::any_of(record->events.begin(), record->events.end(),
                                                        [](const StreamEvent& event) {
                                                            return event.kind == StreamEvent::Kind::end;
                                                        });
        if (holds_end || (record->is_tick && playback_->confirmed() >= tick)) {
            return;
        }
        playback_->apply(*record);
        outbox_.on_confirmed(*record, playback_->confirmed());
        if (expected_ && record->is_tick && playback_->confirmed() == expected_->tick) {
            expected_->record = *record;
        } else if (expected_ && record->is_tick && expected_->record) {
            expected_->since.push_back(*record);
            expected_->since_bytes += memory_of(*record);
            if (expected_->since_bytes > max_backlog_bytes) {
                confirmed_stream_.fail(
                    {CloseReason::too_slow, "the state of tick " + std::to_string(expected_->tick) +
                                                " had not come " + std::to_string(expected_->since.size()) +
                                                " ticks later"});
            }
        }
        confirmed_stream_.pop();
    }
}

// Once this peer sends inputs the others wait for them, so it begins only when it can keep up.
bool ClientMatch::is_caught_up() const {
    const double usual_gap = peer_->config.rollback + max_tick_debt + link_.mean_round_trip + 2;
    return clock_.synchronised() && clock_.position() - playback_->confirmed() <= usual_gap;
}

void ClientMatch::send_inputs(Connection& connection, const SessionBase::InputSource& source) {
    if (seats_.empty() || playback_->ended()) {
        return;
    }
    if (!players_->is_open()) {
        if (!is_caught_up()) {
            return;
        }
        players_->open(seats_, playback_->confirmed() + 1);
        input_coder_ = StreamCoder(seats_.size(), peer_->default_input.size());
        send(connection, InputsFrom{confirmed_stream_.match(), playback_->confirmed() + 1});
    }
    players_->read(
        static_cast<std::uint32_t>(std::min<double>(clock_.position(), playback_->shown() + max_tick_debt)),
        source);
    players_->hand_over([&](const Record& inputs) {
        entry_.clear();
        input_coder_.encode(inputs, entry_);
        connection.send(StreamId::main, FrameKind::entry, entry_);
    });
    players_->forget_through(playback_->confirmed());
}

// Only a player who is in the game predicts. Until then there is no input of its own to show sooner.
std::uint32_t ClientMatch::window() const {
    const SeatSet present = playback_->timeline().record(playback_->confirmed()).present;
    return players_->is_open() && (present & seat_bit(seats_.front())) != 0 ? peer_->config.rollback : 0;
}

void ClientMatch::play(Connection* connection, const SessionBase::InputSource& source) {
    if (playback_ == nullptr || playback_->ended()) {
        return;
    }
    if (host_has_run_) {
        playback_->start();
    }
    const double position = clock_.position();
    const double long_past = max_tick_debt + peer_->config.settings.tick_rate / 4.0;
    peer_->effects.set_catching_up(position - playback_->shown() > long_past);
    const bool sends = connected_ && connection != nullptr;
    if (sends) {
        measure_link(connection->meter());
        send_inputs(*connection, source);
    }
    confirm_through(playback_->goal(position));
    playback_->show(position, window(), [&](std::uint32_t tick, Record& guess) {
        confirmed_stream_.correct(tick, guess);
        players_->correct(tick, guess);
    });
    if (sends) {
        send_inputs(*connection, source);
        outbox_.send_new(*connection);
    }
}

void ClientMatch::play_out(std::uint32_t ticks) {
    disconnect();
    if (playback_ != nullptr && !playback_->ended()) {
        confirm_through(playback_->confirmed() + ticks);
        playback_->show(playback_->confirmed(), 0, {});
    }
}

void ClientMatch::give_up(bool for_good) {
    constexpr std::uint32_t ticks_at_once = 600;
    play_out(ticks_at_once);
    if (playback_ == nullptr || playback_->ended()) {
        return;
    }
    if (playback_->started() && peer_->recording.is_busy()) {
        peer_->events.push_back({.kind = SessionEvent::Kind::warning,
                                 .text = "the recording has stopped: this peer missed the ticks after " +
                                         std::to_string(playback_->confirmed())});
    }
    playback_->abandon();
    if (for_good) {
        peer_->events.push_back({.kind = SessionEvent::Kind::abandoned,
                                 .tick = playback_->confirmed(),
                                 .peer = peer_->id,
                                 .text = "the host no longer has the match that this peer was in"});
    }
}

std::optional<ClientNote> ClientMatch::progress() const {
    if (playback_ == nullptr || !connected_) {
        return std::nullopt;
    }
    return ClientNote{epoch_, playback_->confirmed(),
                      static_cast<std::uint32_t>(playback_->confirmed_hash().running)};
}

double ClientMatch::ticks_ahead() const {
    if (playback_ == nullptr || playback_->ended() || playback_->paused() || !clock_.synchronised()) {
        return 0;
    }
    return playback_->shown() + playback_->fraction() - clock_.position() + clock_.ahead();
}

}  // namespace instep::net

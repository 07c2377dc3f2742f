#include "play/playback.hpp"

#include <algorithm>

namespace instep::net {
namespace {

// Enough for the two round trips that finding a desync takes, on any link that can be played on.
constexpr std::size_t history_seconds = 4;

}  // namespace

Playback::Playback(PeerState& peer, Origin origin, bool keeps_history)
    : peer_(&peer),
      timeline_(std::move(origin), keeps_history ? history_seconds * peer.config.settings.tick_rate : 1,
                peer.options, peer.effects),
      clip_(peer.config.settings, peer.options.clip_seconds),
      ledger_{.seats = std::vector<SeatLedger::Seat>(peer.config.settings.seats)},
      shown_(timeline_.confirmed()) {
    peer_->stats.agreed_tick = shown_;
    clip_.restart(confirmed_state(), confirmed());
}

void Playback::inherit(bool paused, std::uint32_t speed, SeatLedger ledger) {
    ledger_ = std::move(ledger);
    paused_ = paused;
    speed_ = speed;
}

void Playback::start() {
    if (std::exchange(started_, true)) {
        return;
    }
    const PeerInfo* self = peer_->find_peer(peer_->id);
    peer_->events.push_back({.kind = SessionEvent::Kind::started,
                             .tick = confirmed(),
                             .peer = peer_->id,
                             .seat = self != nullptr ? first_seat(*self) : std::nullopt,
                             .hash = confirmed_hash().state});
    peer_->recording.begin(confirmed_state(), confirmed(), peer_->config.settings, speed_, paused_);
}

void Playback::apply(const Record& record) {
    start();
    if (record.is_tick) {
        game_finished_ = timeline_.confirm(record);
    }
    ledger_.add(record, confirmed());
    {
        const ProfileZone zone(peer_->options.profiler, "record");
        peer_->recording.append(record, confirmed_state(), confirmed_hash().state);
        clip_.append(record, confirmed_state(), confirmed_hash().state);
    }
    if (peer_->options.on_confirmed) {
        peer_->options.on_confirmed(record, confirmed(), confirmed_hash().state);
    }
    for (const StreamEvent& event : record.events) {
        announce(event);
    }
}

std::optional<EndReason> Playback::reason_to_end() const {
    const std::uint32_t last = peer_->config.settings.last_tick;
    if (game_finished_) {
        return EndReason::game;
    }
    return last != 0 && confirmed() >= last ? std::optional(EndReason::last_tick) : std::nullopt;
}

void Playback::drop_predictions() {
    timeline_.rewind();
    shown_ = confirmed();
    fraction_ = 1;
    stalled_ = false;
}

void Playback::announce(const StreamEvent& event) {
    using Kind = SessionEvent::Kind;
    SessionEvent told{.tick = confirmed()};
    if (event.seat < max_seats) {
        told.seat = event.seat;
    }
    switch (event.kind) {
        case StreamEvent::Kind::join:
            told.kind = Kind::joined;
            break;
        case StreamEvent::Kind::leave:
            told.kind = Kind::left;
            told.leave_reason = event.value <= static_cast<std::uint32_t>(LeaveReason::kicked)
                                    ? static_cast<LeaveReason>(event.value)
                                    : LeaveReason::quit;
            break;
        case StreamEvent::Kind::release:
            told.kind = Kind::seat_released;
            break;
        case StreamEvent::Kind::host:
            told.kind = Kind::migrated;
            told.peer = event.value;
            break;
        case StreamEvent::Kind::pause:
            told.kind = Kind::paused;
            paused_ = true;
            drop_predictions();
            break;
        case StreamEvent::Kind::resume:
            told.kind = Kind::resumed;
            paused_ = false;
            break;
        case StreamEvent::Kind::speed:
            told.kind = Kind::speed_changed;
            told.speed = speed_ = std::clamp(event.value, min_speed_percent, max_speed_percent);
            break;
        case StreamEvent::Kind::end:
            told.kind = Kind::finished;
            told.hash = confirmed_hash().state;
            told.end_reason =
                static_cast<EndReason>(std::min(event.value, static_cast<std::uint32_t>(EndReason::stopped)));
            peer_->recording.finish(confirmed_state());
            abandon();
            break;
        default:
            return;
    }
    peer_->events.push_back(std::move(told));
}

std::uint32_t Playback::goal(double position) const {
    const std::uint32_t last = peer_->config.settings.last_tick;
    const auto due = static_cast<std::uint32_t>(std::min<double>(position, last != 0 ? last : UINT32_MAX));
    return std::clamp(due, shown_, shown_ + peer_->options.catch_up_ticks);
}

void Playback::show(double position, std::uint32_t window, const Timeline::KnownInputs& known) {
    if (paused_ || ended_) {
        drop_predictions();
        return;
    }
    const std::uint32_t wanted = goal(position);
    timeline_.predict(std::min(wanted, confirmed() + window), known);
    PeerStats& stats = peer_->stats;
    const bool stalled = wanted > confirmed() + window;
    if (stalled && (!stalled_ || timeline_.current() != shown_)) {
        ++stats.stalls;
    }
    stalled_ = stalled;
    shown_ = timeline_.current();
    fraction_ = std::clamp(position - shown_, 0.0, 1.0);
    if (const auto [first_tick, depth] = timeline_.take_rollback(); depth != 0) {
        peer_->events.push_back(
            {.kind = SessionEvent::Kind::rolled_back, .tick = first_tick, .peer = peer_->id, .depth = depth});
        ++stats.rollbacks;
        stats.rollback_depth = depth;
        stats.deepest_rollback = std::max(stats.deepest_rollback, depth);
    }
}

void Playback::resync(Origin origin, std::span<const Record> since) {
    const std::unique_ptr<Simulation> discarded = confirmed_state().clone();
    const std::uint32_t tick = origin.tick;
    timeline_.restart(std::move(origin), since);
    clip_.restart(confirmed_state(), confirmed());
    peer_->recording.replace_state(confirmed_state(), *discarded);
    peer_->events.push_back({.kind = SessionEvent::Kind::resynced, .tick = tick, .peer = peer_->id});
}

void Playback::abandon() {
    ended_ = true;
    paused_ = false;
    drop_predictions();
    peer_->effects.on_ended();
    peer_->recording.abandon();
}

}  // namespace instep::net

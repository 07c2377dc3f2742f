#pragma once

#include "play/clip.hpp"
#include "play/peer_state.hpp"
#include "play/timeline.hpp"

namespace instep::net {

/// One match as any peer sees it: the confirmed stream goes in, and states, events and a recording come out.
class Playback {
public:
    /// `keeps_history` is false if there is nobody to desync from.
    Playback(PeerState& peer, Origin origin, bool keeps_history);

    /// Takes on what the records before a latecomer's first tick came to.
    void inherit(bool paused, std::uint32_t speed, SeatLedger ledger);

    /// Emits `started`.
    void start();

    /// Takes the next record of the stream.
    void apply(const Record& record);

    /// The last tick that this update may show, when the clock is at `position`.
    [[nodiscard]] std::uint32_t goal(double position) const;

    /// Ends an update: predicts towards the goal, as far as `window` allows, and keeps the statistics.
    void show(double position, std::uint32_t window, const Timeline::KnownInputs& known);

    /// Swaps in the host's state of an earlier or the same tick, and the records confirmed since.
    void resync(Origin origin, std::span<const Record> since);

    /// This peer stops following the match before its end.
    void abandon();

    [[nodiscard]] const Timeline& timeline() const { return timeline_; }
    [[nodiscard]] const ClipBuffer& clip() const { return clip_; }
    [[nodiscard]] std::uint32_t confirmed() const { return timeline_.confirmed(); }
    [[nodiscard]] const TickHash& confirmed_hash() const { return *timeline_.hash(confirmed()); }
    [[nodiscard]] const Simulation& confirmed_state() const { return timeline_.state(confirmed()); }
    /// The tick that the last update ended on.
    [[nodiscard]] std::uint32_t shown() const { return shown_; }
    /// How far the clock had got from the tick shown to the next, 0 to 1.
    [[nodiscard]] double fraction() const { return fraction_; }
    /// True if the last update wanted a tick that it could not have.
    [[nodiscard]] bool stalled() const { return stalled_; }
    [[nodiscard]] bool started() const { return started_; }
    [[nodiscard]] bool ended() const { return ended_; }
    [[nodiscard]] bool paused() const { return paused_; }
    [[nodiscard]] std::uint32_t speed() const { return speed_; }
    [[nodiscard]] const SeatLedger& ledger() const { return ledger_; }
    /// Why no tick may follow the confirmed one, if none may.
    [[nodiscard]] std::optional<EndReason> reason_to_end() const;

private:
    void announce(const StreamEvent& event);
    void drop_predictions();

    PeerState* peer_;
    Timeline timeline_;
    ClipBuffer clip_;
    SeatLedger ledger_;
    std::uint32_t shown_;
    double fraction_ = 1;
    std::uint32_t speed_ = 100;
    bool stalled_ = false;
    bool started_ = false;
    bool ended_ = false;
    bool paused_ = false;
    bool game_finished_ = false;
};

/// Ticks a second at some speed.
inline double ticks_per_second(const MatchSettings& settings, std::uint32_t speed) {
    return settings.tick_rate * (speed / 100.0);
}

/// One packet a tick, but no fewer than 30 a second, so that a loss is soon made good.
inline Cadence match_cadence(const MatchSettings& settings, bool quiet) {
    return {from_seconds(1.0 / std::clamp(settings.tick_rate, 30U, 250U)), quiet};
}

}  // namespace instep::net

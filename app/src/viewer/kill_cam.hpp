#pragma once

#include "viewer/playback.hpp"

#include <instep/net/session_base.hpp>

#include <chrono>
#include <optional>

namespace instep::app {

/// Plays the session's clip once an effect that asks for it has really happened.
class KillCam {
public:
    using Clock = std::chrono::steady_clock;

    explicit KillCam(const GameAdapter& game) : game_(&game) {}

    /// `seats` are those that the user plays.
    void handle(const SessionBase& session, const SessionEvent& event, SeatSet seats);
    void stop() { playback_.reset(); }

    /// What to show now, if a clip is playing.
    std::optional<Frame> frame(const SessionBase& session, Clock::time_point now);

private:
    void start(const SessionBase& session, Clock::time_point now);

    const GameAdapter* game_;
    /// The effects that ask for it and may yet be cancelled.
    std::vector<std::uint64_t> unconfirmed_;
    /// The tick on which the next clip ends.
    std::optional<std::uint32_t> due_;
    std::unique_ptr<Playback> playback_;
    Clock::time_point started_at_;
};

}  // namespace instep::app

#pragma once

#include "viewer/playback.hpp"
#include "viewer/renderer.hpp"

#include <chrono>

namespace instep::app {

/// A replay that plays on the page, in real time.
class PageReplay {
public:
    /// It throws a CommandError if the file is no replay of this game.
    PageReplay(const GameAdapter& game, const Source& source);

    void toggle_pause();
    void seek(std::uint32_t tick);
    /// Plays on to the present, and draws that.
    void draw(Painter& painter);
    [[nodiscard]] Json status() const;

private:
    using Clock = std::chrono::steady_clock;

    std::unique_ptr<Playback> playback_;
    Renderer renderer_;
    Clock::time_point drawn_at_ = Clock::now();
    /// In ticks. It lies at most one before the playback's.
    double position_;
    bool paused_ = false;
};

/// Simulates a replay again, and gives the outcome as `verify --json` does, with `sound` and `text`.
Json verify_on_page(const GameAdapter& game, const Source& source);

}  // namespace instep::app

#pragma once

#include "viewer/effect_list.hpp"
#include "viewer/kill_cam.hpp"
#include "viewer/renderer.hpp"

namespace instep::app {

/// The picture of a running session, in a window or on a page: its smoothed bodies, effects and kill cam.
class LiveView {
public:
    using Clock = std::chrono::steady_clock;

    /// `views` follows the session, and is null for a game without a world. `bots` are the local seats that
    /// the user does not play.
    LiveView(const GameAdapter& game, BodyViews* views, SeatSet bots = 0)
        : game_(&game), views_(views), bots_(bots), renderer_(game), kill_cam_(game) {}

    /// Call it after each update of the session.
    void follow(const SessionBase& session);
    void handle(const SessionBase& session, const SessionEvent& event);
    /// Adds where the pointer is in the world. A button that has been pressed skips the kill cam.
    Controls complete(Controls controls, ScreenPoint pointer);
    void draw(Painter& painter, const SessionBase& session);

    [[nodiscard]] Renderer& renderer() { return renderer_; }
    [[nodiscard]] std::optional<Clock::time_point> started_at() const { return started_at_; }
    /// Why the match is not advancing; empty while it is.
    [[nodiscard]] std::string stall_message(const SessionBase& session) const;

private:
    [[nodiscard]] SeatSet own_seats(const SessionBase& session) const;
    Frame live_frame(const SessionBase& session, Clock::time_point now);

    const GameAdapter* game_;
    BodyViews* views_;
    SeatSet bots_;
    Renderer renderer_;
    EffectList effects_;
    KillCam kill_cam_;
    std::optional<Clock::time_point> started_at_;
    Clock::time_point moved_at_;
    Clock::time_point drawn_at_;
    std::uint32_t last_tick_ = 0;
};

}  // namespace instep::app

#pragma once

#include "common/invocation.hpp"

#include <instep/net/session_base.hpp>

#include <memory>
#include <string>

namespace instep::app {

/// The window in which someone plays or watches a match.
class MatchWindow {
public:
    MatchWindow() = default;
    MatchWindow(const MatchWindow&) = delete;
    MatchWindow& operator=(const MatchWindow&) = delete;
    virtual ~MatchWindow() = default;

    /// Collects the system's events for `update`. On Windows it blocks while the window is dragged, and
    /// another thread may meanwhile call `handle`, `take_controls` and `announce`.
    virtual void pump_events() {}
    /// Handles the keys, and draws a frame if one is due. Returns false once the user has asked to leave.
    virtual bool update(SessionBase& session) = 0;
    /// Takes an event of the session.
    virtual void handle(const SessionBase& session, const SessionEvent& event) = 0;
    /// The controls for the next tick.
    virtual Controls take_controls() = 0;
    /// Shows a line for a few seconds.
    virtual void announce(std::string text) = 0;
};

/// Fails without a display, or in a build without the viewer. `place` says where the match is, for the
/// waiting screen. `views` follows the session, and is null for a game without a world.
Result<std::unique_ptr<MatchWindow>> open_match_window(const Invocation& call, const std::string& place,
                                                       BodyViews* views);

}  // namespace instep::app

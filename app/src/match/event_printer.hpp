#pragma once

#include "common/console.hpp"
#include "common/zone_timer.hpp"

#include <instep/net/session_base.hpp>

#include <string>

namespace instep::app {

struct EventLine {
    Json object;
    std::string text;
};

/// An event as JSON and as text. The text is empty for one that is not shown.
EventLine event_line(const SessionBase& session, const SessionEvent& event);

/// Prints an event, as JSON or as text, if it is one that the command line shows. Returns the text.
std::string print_event(Console& console, const SessionBase& session, const SessionEvent& event);

/// Prints a `stats` event for each peer whose statistics this one has. `zones` are its own.
void print_statistics(Console& console, const SessionBase& session, std::span<const ZoneTime> zones);

}  // namespace instep::app

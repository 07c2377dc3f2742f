#include "match/event_printer.hpp"

#include <instep/replay/hash.hpp>

#include <fmt/format.h>

#include <array>

namespace instep::app {
namespace {

using EventKind = SessionEvent::Kind;

/// A reason comes from the host, which may know of more than this program does.
const char* reason_name(std::span<const char* const> names, auto reason) {
    const auto index = static_cast<std::size_t>(reason);
    return index < names.size() ? names[index] : "unknown";
}

EventLine finish_line(const SessionEvent& event, const PeerStats& stats) {
    constexpr std::array reasons{"game", "last_tick", "stopped"};
    return {Json::object({{"event", "finished"},
                          {"tick", event.tick},
                          {"hash", hash_text(event.hash)},
                          {"rollbacks", stats.rollbacks},
                          {"stalls", stats.stalls},
                          {"bytes_sent", stats.bytes_sent},
                          {"bytes_received", stats.bytes_received},
                          {"reason", reason_name(reasons, event.end_reason)}}),
            fmt::format("tick {}: finished with hash {}; {}, {}, {} bytes sent, {} received", event.tick,
                        hash_text(event.hash), counted(stats.rollbacks, "rollback"),
                        counted(stats.stalls, "stall"), stats.bytes_sent, stats.bytes_received)};
}

}  // namespace

EventLine event_line(const SessionBase& session, const SessionEvent& event) {
    const auto at_tick = [&](std::string_view name, const std::string& text) {
        return EventLine{Json::object({{"event", name}, {"tick", event.tick}, {"player", event.seat}}),
                         fmt::format("tick {}: {}", event.tick, text)};
    };
    const std::string player = event.seat ? fmt::format("player {}", *event.seat) : "";
    switch (event.kind) {
        case EventKind::started:
            return at_tick("started", event.seat ? "started as " + player : "started without a seat");
        case EventKind::joined:
            return at_tick("joined", player + " joined");
        case EventKind::left: {
            constexpr std::array reasons{"quit", "dropped", "kicked"};
            const char* reason = reason_name(reasons, event.leave_reason);
            EventLine line = at_tick("left", fmt::format("{} left ({})", player, reason));
            line.object.add("reason", reason);
            return line;
        }
        case EventKind::paused:
            return at_tick("paused", "paused");
        case EventKind::resumed:
            return at_tick("resumed", "resumed");
        case EventKind::desync:
            return {at_tick("desync", "").object, event.text};
        case EventKind::resynced:
            return {Json::object({{"event", "resynced"}, {"tick", event.tick}, {"peer", event.peer}}),
                    fmt::format("tick {}: peer {} is back in step", event.tick, event.peer)};
        case EventKind::report:
            if (event.text.empty()) {
                return {};
            }
            return {Json::object({{"event", "report"}, {"path", event.text}, {"tick", event.tick}}),
                    "wrote the desync report " + path_text(event.text)};
        case EventKind::finished:
            return finish_line(event, session.stats());
        case EventKind::admitted:
            return {Json::object({{"event", "admitted"}, {"peer", event.peer}}), "connected"};
        case EventKind::reconnecting:
            return {Json::object({{"event", "reconnecting"}}), "the host is silent; reconnecting"};
        case EventKind::reconnected:
            return {Json::object({{"event", "reconnected"}}), "reconnected"};
        case EventKind::warning:
            return {Json::object({{"event", "warning"}, {"message", event.text}}), event.text};
        case EventKind::room:
            return {Json::object({{"event", "room"}, {"code", event.text}}),
                    "the room's code is " + event.text};
        case EventKind::route:
            return {
                Json::object(
                    {{"event", "route"}, {"peer", event.peer}, {"via", event.direct ? "direct" : "relay"}}),
                fmt::format("peer {} is reached {}", event.peer,
                            event.direct ? "directly" : "through the relay")};
        case EventKind::migrated: {
            EventLine line =
                at_tick("migrated", session.local_peer() == event.peer ? "this peer is now the host"
                                                                       : player + " is now the host");
            line.object.add("peer", event.peer);
            return line;
        }
        case EventKind::seat_released:
            return at_tick("seat_released", fmt::format("the seat of {} is given up", player));
        default:
            return {};
    }
}

namespace {

double milliseconds_in(std::chrono::nanoseconds time) {
    return std::chrono::duration<double, std::milli>(time).count();
}

void add_zones(EventLine& line, std::span<const ZoneTime> zones) {
    Json times = Json::object({});
    for (const auto& [zone, milliseconds] : zones) {
        times.add(zone, milliseconds);
        line.text += fmt::format("{} {} {:.3f}", zone == zones.front().zone ? "\n  ms a tick:" : ",",
                                 path_text(std::string(zone)), milliseconds);
    }
    line.object.add("zone_ms", times);
}

}  // namespace

std::string print_event(Console& console, const SessionBase& session, const SessionEvent& event) {
    if (event.kind == EventKind::peer_gone && session.is_host() && event.close_reason != CloseReason::quit &&
        event.close_reason != CloseReason::host_closed) {
        console.warn(fmt::format("peer {} is gone: {}", event.peer, event.text));
    }
    const EventLine line = event_line(session, event);
    if (line.text.empty()) {
        return {};
    }
    const bool is_warning = event.kind == EventKind::warning || event.kind == EventKind::desync;
    console.print(line.object, is_warning ? "" : line.text);
    if (is_warning) {
        console.warn(line.text);
    }
    return line.text;
}

void print_statistics(Console& console, const SessionBase& session, std::span<const ZoneTime> zones) {
    for (const PeerInfo& peer : session.peers()) {
        const std::optional<PeerStats> stats = session.stats(peer.id);
        if (!stats || !peer.connected) {
            continue;
        }
        const Json player = peer.seats.empty() ? Json() : Json(peer.seats.front().seat);
        const double round_trip = milliseconds_in(stats->round_trip);
        EventLine line{
            Json::object({{"event", "stats"},
                          {"tick", session.confirmed_tick()},
                          {"peer", peer.id},
                          {"player", player},
                          {"round_trip_ms", round_trip},
                          {"jitter_ms", milliseconds_in(stats->jitter)},
                          {"loss", stats->loss},
                          {"bytes_sent", stats->bytes_sent},
                          {"bytes_received", stats->bytes_received},
                          {"ticks_ahead", stats->ticks_ahead},
                          {"input_delay", stats->input_delay},
                          {"stalls", stats->stalls},
                          {"rollbacks", stats->rollbacks},
                          {"deepest_rollback", stats->deepest_rollback},
                          {"desyncs", stats->desyncs}}),
            fmt::format(
                "tick {}: peer {}: round trip {:.0f} ms, loss {:.0f}%, {:+.1f} ticks ahead, delay {}, "
                "{}, {} (deepest {}), {} bytes sent, {} received",
                session.confirmed_tick(), peer.id, round_trip, 100 * stats->loss, stats->ticks_ahead,
                stats->input_delay, counted(stats->stalls, "stall"), counted(stats->rollbacks, "rollback"),
                stats->deepest_rollback, stats->bytes_sent, stats->bytes_received)};
        if (peer.id == session.local_peer()) {
            add_zones(line, zones);
        }
        console.print(line.object, line.text);
    }
}

}  // namespace instep::app

#include "commands/commands.hpp"
#include "match/network.hpp"
#include "match/stop_signals.hpp"

#include <instep/replay/text.hpp>

#include <fmt/format.h>

namespace instep::app {

int rooms_command(const Invocation& call) {
    const StopSignals signals;
    RoomSearch search = value_or_throw(RoomSearch::list(room_socket(call.arguments), room_options(call)));
    if (!finish_search(search)) {
        return exit_ok;
    }
    for (const RoomInfo& room : search.rooms()) {
        const double round_trip = std::chrono::duration<double, std::milli>(room.relay_round_trip).count();
        call.console.print(Json::object({{"code", room.code},
                                         {"seats_taken", room.seats_taken},
                                         {"seats", room.seats},
                                         {"text", room.text},
                                         {"relay", room.relay},
                                         {"round_trip_ms", round_trip}}),
                           fmt::format("{}  {} of {}  {} ({:.0f} ms)  {}", room.code, room.seats_taken,
                                       counted(room.seats, "seat"), path_text(room.relay), round_trip,
                                       in_quotes(room.text)));
    }
    if (search.rooms().empty() && !call.console.json()) {
        call.console.print({}, fmt::format("{} has no public room", call.game.traits().name));
    }
    return exit_ok;
}

}  // namespace instep::app

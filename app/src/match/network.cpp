#include "match/network.hpp"

#include "match/session_runner.hpp"
#include "match/stop_signals.hpp"

#include <instep/net/udp.hpp>
#include <instep/replay/hash.hpp>

#include <fmt/format.h>

#include <cmath>
#include <thread>

namespace instep::app {
namespace {

/// Programs that cannot play together get different lists, so that a quick match is not refused.
std::string room_list_name(const GameAdapter& game) {
    const Identity identity = game.blank({})->identity();
    const std::string whole =
        fmt::format("{}\n{}\n{}\n{}\n{}", identity.game, protocol_version, identity.newest_rules,
                    identity.content_hash(), identity.input_layout);
    const std::string hash = hash_text(hash_bytes(Bytes(whole.begin(), whole.end())));
    return identity.game.substr(0, max_room_text_bytes - hash.size() - 1) + "#" + hash;
}

}  // namespace

std::chrono::milliseconds from_seconds(double seconds) {
    return std::chrono::milliseconds(std::llround(seconds * 1000));
}

void announce_port(Console& console, const std::string& address, std::uint16_t port) {
    const Result<Endpoint> numeric = Endpoint::parse(address, port);
    const std::string named = fmt::format("{}{}", address.empty() ? "port " : path_text(address) + ":", port);
    console.print(Json::object({{"event", "listening"}, {"port", port}}),
                  "listening on " + (numeric ? numeric->text() : named));
}

RoomOptions room_options(const Invocation& call) {
    const Arguments& arguments = call.arguments;
    RoomOptions options;
    options.relays = arguments.relays;
    options.game = room_list_name(call.game);
    options.is_public = arguments.is_public;
    options.text = arguments.room_text;
    options.relay_only = arguments.relay_only;
    if (arguments.connect_timeout) {
        options.timeout = from_seconds(*arguments.connect_timeout);
    }
    return options;
}

std::unique_ptr<DatagramSocket> room_socket(const Arguments& arguments) {
    return value_or_throw(udp_socket(arguments.bind), exit_network);
}

bool finish_search(RoomSearch& search) {
    while (!search.update(monotonic_time())) {
        if (StopSignals::stop_requested()) {
            return false;
        }
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    if (const Status status = search.status(); !status) {
        throw CommandError{status.error().message, exit_network};
    }
    return true;
}

}  // namespace instep::app

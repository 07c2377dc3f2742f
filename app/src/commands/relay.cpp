#include "commands/commands.hpp"
#include "match/network.hpp"
#include "match/session_runner.hpp"
#include "match/stop_signals.hpp"
#include "websocket/websocket_port.hpp"

#include <instep/net/relay.hpp>
#include <instep/net/udp.hpp>

#include <fmt/format.h>

#include <array>

namespace instep::app {
namespace {

constexpr double default_relay_stats_seconds = 60;
constexpr std::chrono::milliseconds relay_wait{100};

void print_relay_event(Console& console, const RelayEvent& event) {
    struct Wording {
        const char* name;
        const char* text;
    };
    constexpr std::array<Wording, 6> wordings{{{"room_opened", "opened it"},
                                               {"room_restored", "restored it"},
                                               {"room_closed", "was the last in it"},
                                               {"member_joined", "joined"},
                                               {"member_left", "left"},
                                               {"host_changed", "is now the host"}}};
    const Wording& wording = wordings.at(static_cast<std::size_t>(event.kind));
    const std::string address = event.address.text();
    console.print(
        Json::object(
            {{"event", wording.name}, {"code", event.code}, {"address", address}, {"epoch", event.epoch}}),
        fmt::format("room {}: {} {}", event.code, address, wording.text));
}

void print_relay_statistics(Console& console, const RelayStats& stats) {
    console.print(
        Json::object({{"event", "stats"},
                      {"rooms", stats.rooms},
                      {"members", stats.members},
                      {"packets_forwarded", stats.packets_forwarded},
                      {"bytes_forwarded", stats.bytes_forwarded},
                      {"packets_invalid", stats.packets_invalid},
                      {"packets_limited", stats.packets_limited},
                      {"refusals", stats.refusals}}),
        fmt::format("{}, {}; {} forwarded ({} bytes), {} invalid, {} over a limit; {}",
                    counted(stats.rooms, "room"), counted(stats.members, "member"),
                    counted(stats.packets_forwarded, "packet"), stats.bytes_forwarded, stats.packets_invalid,
                    stats.packets_limited, counted(stats.refusals, "refusal")));
}

/// Checks that a flag, if it is given, is a numeric address without a port.
std::optional<Endpoint> numeric_address(std::string_view flag, const std::string& text) {
    if (text.empty()) {
        return std::nullopt;
    }
    const Result<Endpoint> address = Endpoint::parse(text);
    if (!address || address->port != 0 || text.starts_with('[')) {
        throw CommandError{fmt::format("{} {}: it must be a numeric address, such as 127.0.0.1 or ::1", flag,
                                       path_text(text))};
    }
    return *address;
}

/// `udp` is where the UDP socket is.
WebSocketOptions websocket_options(const Arguments& arguments, const Endpoint& udp) {
    WebSocketOptions options;
    options.proxy = numeric_address("--websocket-proxy", arguments.websocket_proxy);
    if (numeric_address("--websocket-bind", arguments.websocket_bind)) {
        options.address = arguments.websocket_bind;
    } else if (!arguments.bind.empty()) {
        // --bind may be a name, or in brackets.
        const Result<Endpoint> numeric = Endpoint::parse(arguments.bind);
        const std::string text = (numeric ? *numeric : udp).text();
        options.address = text.substr(0, text.rfind(':'));
        std::erase_if(options.address, [](char each) { return each == '[' || each == ']'; });
    }
    options.port = arguments.websocket_port.value_or(0);
    options.max_connections = arguments.relay_limits.max_members;
    options.max_connections_per_address = arguments.relay_limits.max_members_per_address;
    return options;
}

}  // namespace

int relay_command(const Invocation& call) {
    const Arguments& arguments = call.arguments;
    const StopSignals signals;
    std::unique_ptr<DatagramSocket> socket =
        value_or_throw(udp_socket(arguments.bind, arguments.port.value_or(default_relay_port)), exit_network);
    const std::vector<Endpoint> endpoints = socket->local_endpoints();
    if (endpoints.empty()) {
        throw CommandError{"this machine has no network interface that is up", exit_network};
    }
    std::optional<std::uint16_t> websocket_port;
    if (arguments.websocket_port) {
        const WebSocketOptions options = websocket_options(arguments, endpoints.front());
        WebSocketListener both = value_or_throw(add_websocket_port(std::move(socket), options), exit_network);
        socket = std::move(both.socket);
        websocket_port = both.port;
    }
    Relay relay = value_or_throw(Relay::serve(std::move(socket), arguments.relay_limits));
    announce_port(call.console, arguments.bind, endpoints.front().port);
    if (websocket_port) {
        call.console.print(Json::object({{"event", "websocket"}, {"port", *websocket_port}}),
                           fmt::format("listening for WebSockets on TCP port {}", *websocket_port));
    }

    const std::chrono::nanoseconds interval =
        from_seconds(arguments.stats.value_or(default_relay_stats_seconds));
    for (std::chrono::nanoseconds statistics_due = monotonic_time() + interval;
         !StopSignals::stop_requested();) {
        relay.wait(relay_wait);
        const std::chrono::nanoseconds now = monotonic_time();
        for (const RelayEvent& event : relay.update(now)) {
            print_relay_event(call.console, event);
        }
        if (now >= statistics_due) {
            statistics_due = now + interval;
            print_relay_statistics(call.console, relay.stats());
        }
    }
    print_relay_statistics(call.console, relay.stats());
    relay.close();
    call.console.print(Json::object({{"event", "stopped"}}), "stopped");
    return exit_ok;
}

}  // namespace instep::app

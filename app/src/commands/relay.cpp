#include "commands/commands.hpp"
#include "match/network.hpp"
#include "match/session_runner.hpp"
#include "match/stop_signals.hpp"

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
    Relay relay = value_or_throw(Relay::serve(std::move(socket), arguments.relay_limits));
    announce_port(call.console, arguments.bind, endpoints.front().port);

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

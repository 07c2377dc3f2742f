// The commands that play over the network: host, join, quickmatch and demo.

#include "commands/commands.hpp"
#include "match/network.hpp"
#include "match/session_runner.hpp"
#include "match/setup.hpp"
#include "match/stop_signals.hpp"

#include <instep/net/udp.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <system_error>

namespace instep::app {
namespace {

constexpr const char* loopback = "127.0.0.1";
constexpr std::uint32_t demo_players = 4;
constexpr std::uint32_t headless_demo_seconds = 10;
constexpr double default_sidecar_seconds = 30;
constexpr double default_fleet_empty_seconds = 60;

/// The window, if the flags allow one and it opens; otherwise it says what happens `instead`.
std::unique_ptr<MatchWindow> try_window(const Invocation& call, const std::string& place, BodyViews* views,
                                        std::string_view instead) {
    if (!wants_window(call.arguments)) {
        return nullptr;
    }
    auto window = open_match_window(call, place, views);
    if (!window) {
        call.console.warn(fmt::format("{}, so {}", window.error().message, instead));
        return nullptr;
    }
    return std::move(*window);
}

/// `place` names the match in messages and in the window, where a room's code takes its place.
int run_session(const Invocation& call, SessionBase session, BodyViews* views, const std::string& place,
                Agones* fleet = nullptr) {
    const Arguments& arguments = call.arguments;
    SessionRunner::Options options{.place = place, .fleet = fleet, .empty_seconds = arguments.empty_timeout};
    if (fleet != nullptr && !options.empty_seconds) {
        options.empty_seconds = default_fleet_empty_seconds;
    }
    if (arguments.bot) {
        options.bot.emplace(call.game, *arguments.bot);
    }
    SessionRunner runner(call, std::move(session), std::move(options));
    if (!arguments.relays.empty()) {
        run_until_in_room(runner);
    }
    std::unique_ptr<MatchWindow> window;
    if (!runner.closed()) {
        window =
            try_window(call, runner.room().empty() ? place : "room " + runner.room(), views,
                       arguments.spectate ? "nothing is shown" : "this player stands still; try --bot 1");
    }
    runner.set_window(window.get());
    run_sessions({&runner, 1}, window.get());
    const int status = runner.exit_status();
    const int fleet_status = fleet != nullptr ? fleet->shut_down() : exit_ok;
    return status != exit_ok ? status : fleet_status;
}

int run_guest(const Invocation& call, std::unique_ptr<Transport> transport, JoinPlan& plan,
              const std::string& place) {
    return run_session(call, begin_joining(call, std::move(transport), plan), plan.views.get(), place);
}

/// `code` is the address read as a room's code.
int join_by_address(const Invocation& call, JoinPlan& plan, const Result<std::string>& code) {
    const std::string& address = call.arguments.subject;
    // Without its dashes or a digit, a code may as well be a machine's name, such as "the-fat-cat".
    if (code && address.find_first_of("0123456789") != std::string::npos &&
        std::ranges::equal(*code, address,
                           [](char shown, char typed) { return (shown == '-') == (typed == '-'); })) {
        throw CommandError{
            *code + " is a room's code, so name its relay with --relay; if it is a host's name, add a port"};
    }
    // A malformed port is bad usage, and a malformed name is one that cannot be found.
    const bool is_bare_name = address.find(':') == std::string::npos;
    auto transport = value_or_throw(udp_connect(address), is_bare_name ? exit_network : exit_bad_input);
    const std::string place = transport->address(0);
    const int status = run_guest(call, std::move(transport), plan, place);
    if (code && status == exit_network) {
        call.console.warn("if " + *code + " is a room's code, name its relay with --relay");
    }
    return status;
}

std::unique_ptr<Agones> fleet_for(const Invocation& call) {
    const Arguments& arguments = call.arguments;
    if (!arguments.agones) {
        return nullptr;
    }
    return std::make_unique<Agones>(
        call.console, from_seconds(arguments.sidecar_timeout.value_or(default_sidecar_seconds)));
}

std::string unused_demo_name() {
    std::string name = "demo.isr";
    std::error_code ignored;
    for (int number = 2; std::filesystem::exists(std::filesystem::symlink_status(name, ignored)); ++number) {
        name = fmt::format("demo-{}.isr", number);
    }
    return name;
}

}  // namespace

int host_command(const Invocation& call) {
    const Arguments& arguments = call.arguments;
    HostPlan plan = plan_hosting(call);
    const std::unique_ptr<Agones> fleet = fleet_for(call);

    // A host that is shielded by an IPv4 router must not become reachable over IPv6 unasked.
    const std::string address =
        arguments.bind.empty() && arguments.relays.empty() ? "0.0.0.0" : arguments.bind;
    const StopSignals signals;
    UdpListener listener = value_or_throw(udp_listen({.address = address == "::" ? "" : address,
                                                      .port = arguments.port.value_or(default_port)}),
                                          exit_network);
    std::unique_ptr<Transport> transport = std::move(listener.transport);
    if (!arguments.relays.empty()) {
        auto room = value_or_throw(open_room(std::move(listener.socket), room_options(call)));
        transport = merge_transports(std::move(room), arguments.relay_only ? nullptr : std::move(transport));
    }
    SessionBase session = begin_hosting(call, std::move(transport), plan, arguments.record);
    announce_port(call.console, address, listener.port);
    return run_session(call, std::move(session), plan.views.get(),
                       arguments.relays.empty() ? fmt::format("port {}", listener.port) : "", fleet.get());
}

int join_command(const Invocation& call) {
    const Arguments& arguments = call.arguments;
    JoinPlan plan = plan_joining(call);
    const Result<std::string> code = parse_room_code(arguments.subject);
    const StopSignals signals;
    if (arguments.relays.empty()) {
        return join_by_address(call, plan, code);
    }
    if (!code) {
        throw CommandError{code.error().message, exit_network};
    }
    auto transport = value_or_throw(join_room(room_socket(arguments), *code, room_options(call)));
    return run_guest(call, std::move(transport), plan, *code);
}

int quickmatch_command(const Invocation& call) {
    HostPlan hosting = plan_hosting(call);
    JoinPlan joining = plan_joining(call);
    const StopSignals signals;
    RoomSearch search =
        value_or_throw(RoomSearch::join_or_open(room_socket(call.arguments), room_options(call)));
    if (!finish_search(search)) {
        return exit_ok;
    }
    if (search.is_host()) {
        return run_session(call, begin_hosting(call, search.take_transport(), hosting, call.arguments.record),
                           hosting.views.get(), "");
    }
    return run_guest(call, search.take_transport(), joining, "");
}

int demo_command(const Invocation& call) {
    const Arguments& arguments = call.arguments;
    const std::string replay = arguments.record.empty() ? unused_demo_name() : arguments.record;
    HostPlan plan = plan_hosting(call, demo_players);
    MatchSettings& match = plan.options.match;
    const std::uint32_t seats = match.seats;
    int status = exit_ok;
    {
        const StopSignals signals;
        UdpListener listener = value_or_throw(udp_listen({.address = loopback, .port = 0}), exit_network);
        const std::string place = fmt::format("{}:{}", loopback, listener.port);
        const std::unique_ptr<MatchWindow> window =
            try_window(call, place, plan.views.get(), "only bots play");
        const auto bot = [&](std::uint32_t seat) {
            return Bot(call.game, arguments.seed * max_seats + seat);
        };
        SessionRunner::Options own{.window = window.get(), .place = place};
        if (!window) {
            own.bot = bot(0);
            match.last_tick = arguments.ticks.value_or(headless_demo_seconds * match.tick_rate);
        }
        SessionBase host = begin_hosting(call, std::move(listener.transport), plan, replay);
        announce_port(call.console, loopback, listener.port);

        std::vector<SessionRunner> runners;
        runners.reserve(seats);
        runners.emplace_back(call, std::move(host), std::move(own));
        for (std::uint32_t seat = 1; seat < seats; ++seat) {
            auto transport = value_or_throw(udp_connect(loopback, listener.port), exit_network);
            SessionBase guest =
                value_or_throw(SessionBase::join(std::move(transport), call.game.blank({}), {}));
            runners.emplace_back(call, std::move(guest),
                                 SessionRunner::Options{.bot = bot(seat), .silent = true, .place = place});
        }
        run_sessions(runners, window.get());
        for (const SessionRunner& runner : runners) {
            status = status == exit_ok ? runner.exit_status() : status;
        }
        if (!runners.front().finished()) {
            return status;
        }
    }
    const int verdict = verify_file(call, replay, "verified");
    if (!call.console.json()) {
        call.console.print(
            {}, fmt::format("watch it again with: {} view {}", arguments.program, path_text(replay)));
    }
    return status == exit_ok ? verdict : status;
}

}  // namespace instep::app

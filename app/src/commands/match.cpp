// The commands that play over the network: host, join, quickmatch and demo.

#include "commands/commands.hpp"
#include "match/network.hpp"
#include "match/session_runner.hpp"
#include "match/stop_signals.hpp"
#include "match/ticket.hpp"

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
constexpr double default_empty_seconds = 60;

detail::AfterTickHook injected_desync(const Invocation& call) {
    if (!call.arguments.inject_desync) {
        return {};
    }
    if (!call.game.traits().has_world) {
        throw CommandError{
            fmt::format("--inject-desync moves a body, and {} has no world", call.game.traits().name)};
    }
    return [when = *call.arguments.inject_desync](World& world, std::uint32_t tick) {
        if (tick != when) {
            return;
        }
        for (const BodyId id : world.bodies()) {
            if (const BodyState body = *world.body(id); body.type == BodyType::dynamic_body) {
                world.set_position(id, body.position + Vec2{Fixed::epsilon(), 0});
                return;
            }
        }
    };
}

LocalOptions local_options(const Arguments& arguments) {
    LocalOptions options;
    options.report_folder = arguments.reports.empty() ? "." : arguments.reports;
    if (std::error_code ignored; !std::filesystem::is_directory(*options.report_folder, ignored)) {
        throw CommandError{
            fmt::format("--reports {}: there is no such folder", path_text(arguments.reports))};
    }
    return options;
}

HostOptions host_options(const Arguments& arguments, std::uint32_t seats, std::uint32_t tick_rate) {
    HostOptions options;
    options.match = {.tick_rate = tick_rate, .seats = seats, .last_tick = arguments.ticks.value_or(0)};
    options.local_players = arguments.dedicated ? 0 : 1;
    options.spectators = arguments.spectators.value_or(options.spectators);
    options.password = arguments.password;
    options.input_delay = arguments.input_delay;
    options.rollback = arguments.rollback.value_or(0);
    options.repeat_late_inputs = arguments.repeat_late_inputs;
    if (arguments.timeout) {
        options.timeout = from_seconds(*arguments.timeout);
    }
    if (arguments.seat_hold) {
        options.seat_hold = from_seconds(*arguments.seat_hold);
    }
    options.local = local_options(arguments);
    return options;
}

void start_recording(SessionBase& session, const std::string& path, bool force) {
    if (path.empty()) {
        return;
    }
    std::error_code ignored;
    const bool exists = std::filesystem::is_regular_file(path, ignored);
    // An empty file, such as mktemp makes, has nothing to lose.
    const bool overwrite = force || (exists && std::filesystem::file_size(path, ignored) == 0);
    if (exists && !overwrite) {
        throw CommandError{path_text(path) + " exists already; --force overwrites it"};
    }
    throw_if_failed(session.record(path, overwrite ? IfExists::overwrite : IfExists::fail));
}

/// The window, if the flags allow one and it opens; otherwise it says what happens `instead`.
std::unique_ptr<MatchWindow> try_window(const Invocation& call, const std::string& place,
                                        std::string_view instead) {
    const Arguments& arguments = call.arguments;
    if (arguments.headless || arguments.dedicated || arguments.bot) {
        return nullptr;
    }
    auto window = open_match_window(call.game, place);
    if (!window) {
        call.console.warn(fmt::format("{}, so {}", window.error().message, instead));
        return nullptr;
    }
    return std::move(*window);
}

/// `place` names the match in messages and in the window, where a room's code takes its place.
int run_session(const Invocation& call, SessionBase session, const std::string& place,
                Agones* fleet = nullptr) {
    const Arguments& arguments = call.arguments;
    SessionRunner::Options options{.place = place, .fleet = fleet};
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
            try_window(call, runner.room().empty() ? place : "room " + runner.room(),
                       arguments.spectate ? "nothing is shown" : "this player stands still; try --bot 1");
    }
    runner.set_window(window.get());
    run_sessions({&runner, 1}, window.get());
    const int status = runner.exit_status();
    const int fleet_status = fleet != nullptr ? fleet->shut_down() : exit_ok;
    return status != exit_ok ? status : fleet_status;
}

/// What a host needs besides its transport. Making it checks the flags.
struct HostPlan {
    std::unique_ptr<Simulation> start;
    HostOptions options;
};

HostPlan plan_hosting(const Invocation& call) {
    const Arguments& arguments = call.arguments;
    const std::uint32_t players = arguments.players.value_or(std::min(arguments.max_players.value_or(2), 2U));
    const std::uint32_t seats = arguments.max_players.value_or(players);
    if (players > seats) {
        throw CommandError{fmt::format("--players {} is more than --max-players {}", players, seats)};
    }
    if (!arguments.ticket.empty()) {
        // It is about to be overwritten, so it must hold nothing else.
        value_or_throw(load_ticket(arguments.ticket));
    }
    HostPlan plan;
    plan.start = create_start(call, seats, injected_desync(call));
    plan.options = host_options(arguments, seats, call.game.tick_rate(*plan.start));
    plan.options.start_players = players;
    plan.options.manual_start = arguments.agones;
    // A fleet's server is paid for until it ends, and its match is not meant to pass to a player.
    plan.options.host_migration = !arguments.no_migration && !arguments.agones;
    return plan;
}

SessionBase begin_hosting(const Invocation& call, std::unique_ptr<Transport> transport, HostPlan plan) {
    SessionBase session = value_or_throw(
        SessionBase::host(std::move(transport), std::move(plan.start), std::move(plan.options)));
    start_recording(session, call.arguments.record, call.arguments.force);
    return session;
}

JoinOptions join_options(const Arguments& arguments) {
    JoinOptions options;
    options.local_players = arguments.spectate ? 0 : 1;
    options.password = arguments.password;
    if (arguments.connect_timeout) {
        // The wait for the relays must end first, since its error names each of them.
        const std::chrono::milliseconds margin(arguments.relays.empty() ? 0 : 100);
        options.connect_timeout = std::min<std::chrono::milliseconds>(
            from_seconds(*arguments.connect_timeout) + margin, max_timeout);
    }
    options.ticket = arguments.ticket.empty() ? "" : value_or_throw(load_ticket(arguments.ticket));
    options.local = local_options(arguments);
    options.may_host = !arguments.never_host;
    return options;
}

int run_guest(const Invocation& call, std::unique_ptr<Transport> transport, JoinOptions options,
              const std::string& place) {
    std::unique_ptr<Simulation> blank = call.game.blank(injected_desync(call));
    SessionBase session =
        value_or_throw(SessionBase::join(std::move(transport), std::move(blank), std::move(options)));
    start_recording(session, call.arguments.record, call.arguments.force);
    return run_session(call, std::move(session), place);
}

/// `code` is the address read as a room's code.
int join_by_address(const Invocation& call, JoinOptions options, const Result<std::string>& code) {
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
    const int status = run_guest(call, std::move(transport), std::move(options), place);
    if (code && status == exit_network) {
        call.console.warn("if " + *code + " is a room's code, name its relay with --relay");
    }
    return status;
}

std::unique_ptr<Agones> fleet_for(const Invocation& call, const HostPlan& plan) {
    const Arguments& arguments = call.arguments;
    if (!arguments.agones) {
        return nullptr;
    }
    return std::make_unique<Agones>(
        call.console,
        Agones::Options{
            .start_players = plan.options.start_players.value_or(1),
            .sidecar_timeout = from_seconds(arguments.sidecar_timeout.value_or(default_sidecar_seconds)),
            .empty_timeout = from_seconds(arguments.empty_timeout.value_or(default_empty_seconds))});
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
    const std::unique_ptr<Agones> fleet = fleet_for(call, plan);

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
    SessionBase session = begin_hosting(call, std::move(transport), std::move(plan));
    announce_port(call.console, address, listener.port);
    return run_session(call, std::move(session),
                       arguments.relays.empty() ? fmt::format("port {}", listener.port) : "", fleet.get());
}

int join_command(const Invocation& call) {
    const Arguments& arguments = call.arguments;
    JoinOptions options = join_options(arguments);
    const Result<std::string> code = parse_room_code(arguments.subject);
    const StopSignals signals;
    if (arguments.relays.empty()) {
        return join_by_address(call, std::move(options), code);
    }
    if (!code) {
        throw CommandError{code.error().message, exit_network};
    }
    auto transport = value_or_throw(join_room(room_socket(arguments), *code, room_options(call)));
    return run_guest(call, std::move(transport), std::move(options), *code);
}

int quickmatch_command(const Invocation& call) {
    HostPlan plan = plan_hosting(call);
    JoinOptions options = join_options(call.arguments);
    const StopSignals signals;
    RoomSearch search =
        value_or_throw(RoomSearch::join_or_open(room_socket(call.arguments), room_options(call)));
    if (!finish_search(search)) {
        return exit_ok;
    }
    if (search.is_host()) {
        return run_session(call, begin_hosting(call, search.take_transport(), std::move(plan)), "");
    }
    return run_guest(call, search.take_transport(), std::move(options), "");
}

int demo_command(const Invocation& call) {
    const Arguments& arguments = call.arguments;
    const std::uint32_t seats = arguments.players.value_or(demo_players);
    const std::string replay = arguments.record.empty() ? unused_demo_name() : arguments.record;
    std::unique_ptr<Simulation> start = create_start(call, seats, {});
    HostOptions options = host_options(arguments, seats, call.game.tick_rate(*start));
    int status = exit_ok;
    {
        const StopSignals signals;
        UdpListener listener = value_or_throw(udp_listen({.address = loopback, .port = 0}), exit_network);
        const std::string place = fmt::format("{}:{}", loopback, listener.port);
        const std::unique_ptr<MatchWindow> window = try_window(call, place, "only bots play");
        const auto bot = [&](std::uint32_t seat) {
            return Bot(call.game, arguments.seed * max_seats + seat);
        };
        SessionRunner::Options own{.window = window.get(), .place = place};
        if (!window) {
            own.bot = bot(0);
            options.match.last_tick =
                arguments.ticks.value_or(headless_demo_seconds * options.match.tick_rate);
        }
        SessionBase host = value_or_throw(
            SessionBase::host(std::move(listener.transport), std::move(start), std::move(options)));
        start_recording(host, replay, arguments.force);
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

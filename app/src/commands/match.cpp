// The commands that play over the network: host, join and demo.

#include "commands/commands.hpp"
#include "match/session_runner.hpp"
#include "match/stop_signals.hpp"
#include "match/ticket.hpp"

#include <instep/net/enet.hpp>

#include <fmt/format.h>

#include <charconv>
#include <cmath>
#include <filesystem>
#include <system_error>

namespace instep::app {
namespace {

constexpr const char* loopback = "127.0.0.1";
constexpr std::uint32_t demo_players = 4;
constexpr std::uint32_t headless_demo_seconds = 10;

std::chrono::milliseconds from_seconds(double seconds) {
    return std::chrono::milliseconds(std::llround(seconds * 1000));
}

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

void announce_port(Console& console, const std::string& address, std::uint16_t port) {
    console.print(Json::object({{"event", "listening"}, {"port", port}}),
                  fmt::format("listening on {}:{}", path_text(address), port));
}

int run_session(const Invocation& call, SessionBase session, const std::string& place) {
    const std::unique_ptr<MatchWindow> window = try_window(
        call, place, call.arguments.spectate ? "nothing is shown" : "this player stands still; try --bot 1");
    SessionRunner::Options options{.window = window.get(), .place = place};
    if (call.arguments.bot) {
        options.bot.emplace(call.game, *call.arguments.bot);
    }
    SessionRunner runner(call, std::move(session), std::move(options));
    run_sessions({&runner, 1}, window.get());
    return runner.exit_status();
}

std::pair<std::string, std::uint16_t> split_address(const std::string& text) {
    const std::size_t colon = text.find(':');
    if (colon == std::string::npos) {
        return {text, default_port};
    }
    std::uint16_t port = 0;
    const char* end = text.data() + text.size();
    const auto [stop, error] = std::from_chars(text.data() + colon + 1, end, port);
    if (colon == 0 || error != std::errc() || stop != end || port == 0) {
        throw CommandError{path_text(text) +
                           ": give an IPv4 address or a name, and after a colon a port from 1 to 65535"};
    }
    return {text.substr(0, colon), port};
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
    const std::uint32_t players = arguments.players.value_or(std::min(arguments.max_players.value_or(2), 2U));
    const std::uint32_t seats = arguments.max_players.value_or(players);
    if (players > seats) {
        throw CommandError{fmt::format("--players {} is more than --max-players {}", players, seats)};
    }
    std::unique_ptr<Simulation> start = create_start(call, seats, injected_desync(call));
    HostOptions options = host_options(arguments, seats, call.game.tick_rate(*start));
    options.start_players = players;

    const StopSignals signals;
    Listener listener = value_or_throw(
        enet_listen({.address = arguments.bind, .port = arguments.port.value_or(default_port)}),
        exit_network);
    SessionBase session = value_or_throw(
        SessionBase::host(std::move(listener.transport), std::move(start), std::move(options)));
    start_recording(session, arguments.record, arguments.force);
    announce_port(call.console, arguments.bind, listener.port);
    return run_session(call, std::move(session), fmt::format("port {}", listener.port));
}

int join_command(const Invocation& call) {
    const Arguments& arguments = call.arguments;
    const auto [address, port] = split_address(arguments.subject);
    JoinOptions options;
    options.local_players = arguments.spectate ? 0 : 1;
    options.password = arguments.password;
    if (arguments.connect_timeout) {
        options.connect_timeout = from_seconds(*arguments.connect_timeout);
    }
    options.ticket = arguments.ticket.empty() ? "" : value_or_throw(load_ticket(arguments.ticket));
    options.local = local_options(arguments);
    std::unique_ptr<Simulation> blank = call.game.blank(injected_desync(call));
    std::unique_ptr<Transport> transport = value_or_throw(enet_connect(address, port), exit_network);

    const StopSignals signals;
    SessionBase session =
        value_or_throw(SessionBase::join(std::move(transport), std::move(blank), std::move(options)));
    start_recording(session, arguments.record, arguments.force);
    return run_session(call, std::move(session), fmt::format("{}:{}", path_text(address), port));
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
        Listener listener = value_or_throw(enet_listen({.address = loopback, .port = 0}), exit_network);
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
            auto transport = value_or_throw(enet_connect(loopback, listener.port), exit_network);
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

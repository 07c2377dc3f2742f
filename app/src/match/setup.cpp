#include "match/setup.hpp"

#include "match/network.hpp"
#include "match/ticket.hpp"

#include <instep/replay/snapshot.hpp>
#include <instep/replay/text.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <system_error>

namespace instep::app {
namespace {

constexpr std::uint32_t kill_cam_seconds = 3;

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

Profiler* own_profiler(const Invocation& call) {
    return call.timer != nullptr ? call.timer : call.options.profiler;
}

detail::SimulationHooks own_hooks(const Invocation& call) {
    return {injected_desync(call), own_profiler(call)};
}

/// Refuses a file that has something to lose. An empty one, such as mktemp makes, has not.
IfExists check_overwrite(const std::string& path, bool force) {
    std::error_code ignored;
    const bool exists = std::filesystem::is_regular_file(to_path(path), ignored);
    if (exists && !force && std::filesystem::file_size(to_path(path), ignored) != 0) {
        throw CommandError{path_text(path) + " exists already; --force overwrites it"};
    }
    return exists || force ? IfExists::overwrite : IfExists::fail;
}

void start_recording(SessionBase& session, const std::string& path, bool force) {
    if (!path.empty()) {
        auto output = value_or_throw(create_file(to_path(path), check_overwrite(path, force)));
        throw_if_failed(session.record(std::move(output), {.embed_context = true}));
    }
}

/// Learns now whether the save can be written. It may replace the one that it goes on from.
void check_save(const Arguments& arguments) {
    if (!arguments.save.empty()) {
        std::error_code ignored;
        const bool is_resumed =
            std::filesystem::equivalent(to_path(arguments.save), to_path(arguments.resume), ignored);
        value_or_throw(create_file(to_path(arguments.save),
                                   check_overwrite(arguments.save, arguments.force || is_resumed)));
    }
}

/// Fills in what is the same for a host and a guest.
template <class Options>
void plan_locally(const Invocation& call, SessionPlan<Options>& plan) {
    const Arguments& arguments = call.arguments;
    check_save(arguments);
    LocalOptions& local = plan.options.local;
    local.report_folder = to_path(arguments.reports.empty() ? "." : arguments.reports);
    if (std::error_code ignored; !std::filesystem::is_directory(*local.report_folder, ignored)) {
        throw CommandError{
            fmt::format("--reports {}: there is no such folder", path_text(arguments.reports))};
    }
    local.profiler = own_profiler(call);
    if (arguments.profile) {
        Result<Bytes> profile = plan.options.local_players != 0 ? call.game.profile(*arguments.profile)
                                                                : Error{"this peer has no player"};
        if (!profile) {
            throw CommandError{fmt::format("--profile {}: {}", path_text(*arguments.profile),
                                           printable(profile.error().message))};
        }
        plan.profiles.push_back(std::move(*profile));
    }
    if (!wants_window(arguments)) {
        return;
    }
    local.clip_seconds = call.game.traits().has_kill_cam ? kill_cam_seconds : 0;
    if (call.game.traits().has_world) {
        plan.views = std::make_shared<BodyViews>(call.options.views);
        local.on_simulated = [&game = call.game, views = plan.views](
                                 const Simulation& previous, const Simulation& current, std::uint32_t tick) {
            views->observe(*game.world(previous), *game.world(current), tick);
        };
    }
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
    return options;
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
    options.may_host = !arguments.never_host;
    return options;
}

std::string own_ticket(const Arguments& arguments) {
    return arguments.ticket.empty() ? "" : value_or_throw(load_ticket(arguments.ticket));
}

}  // namespace

bool wants_window(const Arguments& arguments) {
    return !arguments.headless && !arguments.dedicated && !arguments.bot;
}

HostPlan plan_hosting(const Invocation& call, std::uint32_t players) {
    const Arguments& arguments = call.arguments;
    std::optional<MatchSettings> saved;
    if (!arguments.resume.empty()) {
        saved = value_or_throw(detail::read_snapshot_header(to_path(arguments.resume))).settings;
    } else if (!arguments.ticket.empty() && arguments.relays.empty()) {
        throw CommandError{"--ticket requires --relay or --resume"};
    }
    const std::optional<std::uint32_t> most = saved ? saved->seats : arguments.max_players;
    players = arguments.players.value_or(std::min(most.value_or(players), players));
    const std::uint32_t seats = most.value_or(players);
    if (players > seats) {
        throw CommandError{fmt::format("--players {} is more than {} {}", players,
                                       saved ? "the save's seats," : "--max-players", seats)};
    }

    HostPlan plan;
    // Even without a save: the file is about to be overwritten, so it must hold nothing else.
    plan.ticket = own_ticket(arguments);
    plan.start = saved ? call.game.blank(own_hooks(call)) : create_start(call, seats, own_hooks(call));
    plan.options =
        host_options(arguments, seats, saved ? saved->tick_rate : call.game.tick_rate(*plan.start));
    plan.options.start_players = saved ? arguments.players : players;
    plan.options.manual_start = arguments.agones;
    // A fleet's server is paid for until it ends, and its match is not meant to pass to a player.
    plan.options.host_migration = !arguments.no_migration && !arguments.agones;
    plan_locally(call, plan);
    return plan;
}

JoinPlan plan_joining(const Invocation& call) {
    JoinPlan plan{call.game.blank(own_hooks(call)), join_options(call.arguments)};
    plan.options.ticket = own_ticket(call.arguments);
    plan_locally(call, plan);
    return plan;
}

SessionBase begin_hosting(const Invocation& call, std::unique_ptr<Transport> transport, HostPlan& plan,
                          const std::string& replay) {
    const Arguments& arguments = call.arguments;
    SessionBase session = value_or_throw(
        SessionBase::host(std::move(transport), std::move(plan.start), plan.options, plan.profiles));
    if (!arguments.resume.empty()) {
        throw_if_failed(session.load_match(to_path(arguments.resume), plan.ticket));
    }
    start_recording(session, replay, arguments.force);
    return session;
}

SessionBase begin_joining(const Invocation& call, std::unique_ptr<Transport> transport, JoinPlan& plan) {
    SessionBase session = value_or_throw(
        SessionBase::join(std::move(transport), std::move(plan.start), plan.options, plan.profiles));
    start_recording(session, call.arguments.record, call.arguments.force);
    return session;
}

}  // namespace instep::app

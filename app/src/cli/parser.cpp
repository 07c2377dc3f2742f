#include "cli/parser.hpp"

#include "cli/literal_values.hpp"
#include "common/console.hpp"
#include "viewer/overlay.hpp"
#include "windows/utf8.hpp"

#include <instep/net/limits.hpp>
#include <instep/net/room.hpp>
#include <instep/net/udp.hpp>
#include <instep/replay/simulation.hpp>
#include <instep/replay/text.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <filesystem>
#include <limits>
#include <locale>
#include <sstream>
#include <system_error>

namespace instep::app {
namespace {

/// Leaves room above the last tick for inputs that run ahead of it.
constexpr std::uint64_t max_tick_argument = 2'000'000'000;

/// Reads a decimal number that fills the text, whatever the locale.
template <class Number>
bool parse_number(const std::string& text, Number& value) {
    if constexpr (std::is_integral_v<Number>) {
        const char* end = text.data() + text.size();
        const auto [stop, error] = std::from_chars(text.data(), end, value);
        return error == std::errc() && stop == end;
    } else {
        // libc++ has from_chars for a double only from version 20. Streams differ on hexadecimal and "inf".
        std::istringstream stream(text);
        stream.imbue(std::locale::classic());
        return text.find_first_not_of("0123456789.eE+-") == std::string::npos && !text.starts_with('+') &&
               stream >> value && stream.eof();
    }
}

/// Adds a flag with a number. CLI11's own conversion would read "010" as octal and wrap "-1" around.
template <class Number, class Target>
CLI::Option* add_number(CLI::App& command, const std::string& name, Target& target, Number low, Number high,
                        const std::string& help) {
    const auto convert = [name, &target, low, high](const std::string& marked) {
        const std::string text = unmarked(marked);
        Number value{};
        if (!parse_number(text, value) || !(value >= low && value <= high)) {
            throw CLI::ValidationError(fmt::format("{} {}: it must be a {}number from {} to {}", name, text,
                                                   std::is_integral_v<Number> ? "whole " : "", low, high));
        }
        target = value;
    };
    return command.add_option_function<std::string>(name, convert, help)
        ->type_name(std::is_integral_v<Number> ? "N" : "SECONDS");
}

template <class Target>
CLI::Option* add_count(CLI::App& command, const std::string& name, Target& target, std::uint64_t low,
                       std::uint64_t high, const std::string& help) {
    return add_number(command, name, target, static_cast<std::uint32_t>(low),
                      static_cast<std::uint32_t>(high), help);
}

template <class Target>
CLI::Option* add_seed(CLI::App& command, const std::string& name, Target& target, const std::string& help) {
    return add_number(command, name, target, std::uint64_t{0}, std::numeric_limits<std::uint64_t>::max(),
                      help)
        ->type_name("SEED");
}

CLI::Option* add_text(CLI::App& command, const std::string& name, const std::string& kind,
                      std::string& target, const std::string& help) {
    const auto store = [&target](const std::string& marked) { target = unmarked(marked); };
    return command.add_option_function<std::string>(name, store, help)
        ->type_name(kind)
        ->check(
            [](const std::string& marked) { return unmarked(marked).empty() ? "it must not be empty" : ""; });
}

CLI::Option* add_list(CLI::App& command, const std::string& name, std::vector<std::string>& target,
                      const std::string& help) {
    const auto store = [&target](const std::vector<std::string>& marked) {
        target.resize(marked.size());
        std::transform(marked.begin(), marked.end(), target.begin(), unmarked);
    };
    return command.add_option_function<std::vector<std::string>>(name, store, help);
}

CLI::App& add_command(CLI::App& program, Arguments& into, const std::string& name, const std::string& help) {
    CLI::App& command = *program.add_subcommand(name, help);
    command.add_flag("--json", into.json, "Print one JSON object a line");
    return command;
}

void add_timing_flags(CLI::App& command, Arguments& into) {
    add_count(command, "--ticks", into.ticks, 1, max_tick_argument, "End the match after this tick");
    add_count(command, "--input-delay", into.input_delay, 0, max_input_delay,
              "Ticks from a key to its effect (default: what the round trips need)");
    add_count(command, "--rollback", into.rollback, 0, max_rollback,
              "Ticks that a peer may predict (default 0: pure lockstep)");
}

void add_output_flags(CLI::App& command, Arguments& into) {
    command.add_flag("--headless", into.headless, "Open no window");
    add_text(command, "--record", "FILE", into.record, "Write a replay (.isr)");
    command.add_flag("--force", into.force, "Overwrite the replay or the save if it exists");
    command.add_option_function<std::string>(
        "--profile", [&into](const std::string& marked) { into.profile = unmarked(marked); },
        "What this player brings, such as a name, if the game takes that");
    add_text(command, "--reports", "FOLDER", into.reports,
             "Where desync reports go (default: the working folder)");
    add_number(command, "--stats", into.stats, 0.1, 86400.0, "Print statistics this often");
}

void add_peer_flags(CLI::App& command, Arguments& into, CLI::Option* without_seat) {
    CLI::Option* bot = add_seed(command, "--bot", into.bot, "Let a bot play, with no window");
    if (without_seat != nullptr) {
        bot->excludes(without_seat);
    }
    add_output_flags(command, into);
    add_text(command, "--save", "FILE", into.save,
             "Save the match (.iss) when it ends or this peer leaves, if this peer is the host by then");
    command.add_option_function<std::string>(
        "--password", [&into](const std::string& marked) { into.password = unmarked(marked); },
        "The match's password (default: the environment's INSTEP_PASSWORD)");
    add_count(command, "--inject-desync", into.inject_desync, 1, max_tick_argument,
              "Move the first dynamic body by one raw unit on this tick, on this peer alone")
        ->type_name("TICK");
}

CLI::Option* add_timeout(CLI::App& command, const std::string& name, std::optional<double>& target,
                         const std::string& help) {
    using Seconds = std::chrono::duration<double>;
    return add_number(command, name, target, Seconds(min_timeout).count(), Seconds(max_timeout).count(),
                      help);
}

void add_bind_flag(CLI::App& command, Arguments& into) {
    add_text(command, "--bind", "ADDRESS", into.bind,
             command.get_name() == "host"
                 ? "The local address (default 0.0.0.0); :: is all of IPv4 and IPv6, the default with --relay"
                 : "The local address to use (default: all, IPv4 and IPv6)");
}

void add_listening_flags(CLI::App& command, Arguments& into, std::uint16_t usual_port) {
    add_bind_flag(command, into);
    add_number(command, "--port", into.port, std::uint16_t{0}, std::uint16_t{65535},
               fmt::format("The UDP port (default {}); 0 picks a free one", usual_port));
}

CLI::Option* add_relay_list(CLI::App& command, Arguments& into, const std::string& help) {
    return add_list(command, "--relay", into.relays, help + "; repeat it for several")
        ->type_name("ADDRESS[:PORT]")
        ->allow_extra_args(false);
}

CLI::Option* add_room_flags(CLI::App& command, Arguments& into, const std::string& help) {
    CLI::Option* relay = add_relay_list(command, into, help);
    command
        .add_flag("--relay-only", into.relay_only,
                  "Use no direct route, and show this address to no other peer")
        ->needs(relay);
    add_text(command, "--ticket", "FILE", into.ticket,
             command.get_name() == "join" ? "Keep the secret that reclaims this seat; use it if it is there"
                                          : "Keep the secret with which join reclaims this seat");
    return relay;
}

void add_hosting_flags(CLI::App& command, Arguments& into, CLI::Option* relay) {
    add_text(command, "SCENE", "", into.subject, "A scene file to play on");
    add_text(command, "--text", "TEXT", into.room_text,
             fmt::format("Describes a public room, in up to {} bytes", max_room_text_bytes))
        ->needs(relay);
    command.add_flag("--no-migration", into.no_migration, "End the match with this host")->needs(relay);
    add_count(command, "--players", into.players, 1, max_seats,
              "Start when this many are seated (default 2)");
    add_count(command, "--max-players", into.max_players, 1, max_seats, "Seats in all (default: --players)");
    add_count(command, "--spectators", into.spectators, 0, max_spectators,
              "The most spectators at once (default 64)");
    add_timing_flags(command, into);
    command.add_flag("--repeat-late-inputs", into.repeat_late_inputs, "Never wait for a late player");
    add_timeout(command, "--timeout", into.timeout,
                "The silence after which either end gives up (default 10)");
    add_number(command, "--seat-hold", into.seat_hold, 0.0, 86400.0,
               "How long a dropped player's seat is held (default: to the end)");
}

void add_host_command(CLI::App& program, Arguments& into) {
    CLI::App& host = add_command(program, into, "host", "Host a match");
    add_listening_flags(host, into, default_port);
    CLI::Option* relay = add_room_flags(host, into, "Also open a room on this relay");
    CLI::Option* listed = host.add_flag("--public", into.is_public, "List the room for anyone")->needs(relay);
    add_hosting_flags(host, into, relay);
    host.get_option("--text")->needs(listed);
    add_text(host, "--resume", "FILE", into.resume, "Go on from a saved match, once its players are back")
        ->excludes("SCENE", "--max-players");
    CLI::Option* dedicated = host.add_flag("--dedicated", into.dedicated, "Take no seat and open no window");
    CLI::Option* agones =
        host.add_flag("--agones", into.agones, "Report to the Agones sidecar, and start on allocation")
            ->needs(dedicated);
    add_timeout(host, "--sidecar-timeout", into.sidecar_timeout,
                "How long to wait for the sidecar at first (default 30)")
        ->needs(agones);
    add_number(host, "--empty-timeout", into.empty_timeout, 0.1, 86400.0,
               "End once no player has been here for this long (default: never; with --agones, 60)")
        ->needs(dedicated);
    add_peer_flags(host, into, dedicated);
}

void add_match_commands(CLI::App& program, Arguments& into) {
    CLI::App& demo =
        add_command(program, into, "demo", "Play against bots on this machine; record and verify it");
    add_text(demo, "SCENE", "", into.subject, "A scene file to play on");
    add_count(demo, "--players", into.players, 1, 16, "Players, you included (default 4)");
    add_timing_flags(demo, into);
    add_seed(demo, "--seed", into.seed, "The bots' seed (default 1)");
    add_output_flags(demo, into);

    add_host_command(program, into);

    CLI::App& join = add_command(program, into, "join", "Join a match");
    add_text(join, "ADDRESS", "", into.subject,
             "The host, as ADDRESS or ADDRESS:PORT; with --relay, a room's code")
        ->required();
    CLI::Option* relay = add_room_flags(join, into, "Look for the room on this relay");
    add_bind_flag(join, into);
    join.get_option("--bind")->needs(relay);
    join.add_flag("--never-host", into.never_host, "Do not take over from a host that has gone")
        ->needs(relay);
    CLI::Option* spectate = join.add_flag("--spectate", into.spectate, "Watch without a seat");
    add_timeout(join, "--connect-timeout", into.connect_timeout, "How long to try to get in (default 10)");
    add_peer_flags(join, into, spectate);
}

void add_room_commands(CLI::App& program, Arguments& into) {
    CLI::App& quick =
        add_command(program, into, "quickmatch",
                    "Join any public room with a free seat, or else open one with these settings");
    add_hosting_flags(quick, into, add_room_flags(quick, into, "Look on this relay")->required());
    add_bind_flag(quick, into);
    add_timeout(quick, "--connect-timeout", into.connect_timeout, "How long to try to get in (default 10)");
    add_peer_flags(quick, into, nullptr);

    CLI::App& rooms = add_command(program, into, "rooms", "List this game's public rooms");
    add_relay_list(rooms, into, "Ask this relay")->required();
    add_bind_flag(rooms, into);
    add_timeout(rooms, "--connect-timeout", into.connect_timeout,
                "How long to wait for the relays (default 4)");

    CLI::App& relay = add_command(program, into, "relay", "Serve rooms, for any game");
    add_listening_flags(relay, into, default_relay_port);
    CLI::Option* websocket =
        add_number(relay, "--websocket-port", into.websocket_port, std::uint16_t{0}, std::uint16_t{65535},
                   "Also serve browsers on this TCP port; 0 picks a free one");
    add_text(relay, "--websocket-bind", "ADDRESS", into.websocket_bind,
             "Its numeric address (default: that of --bind)")
        ->needs(websocket);
    add_text(relay, "--websocket-proxy", "ADDRESS", into.websocket_proxy,
             "The proxy whose X-Forwarded-For is believed")
        ->needs(websocket);
    add_number(relay, "--stats", into.stats, 0.1, 86400.0, "Print statistics this often (default 60)");
    const auto add_limit = [&](const std::string& name, std::uint32_t& limit, std::string_view help) {
        add_count(relay, name, limit, 1, std::numeric_limits<std::uint32_t>::max(),
                  fmt::format("{} (default {})", help, limit));
    };
    RelayOptions& limits = into.relay_limits;
    add_limit("--max-rooms", limits.max_rooms, "Rooms at once");
    add_limit("--max-members", limits.max_members, "Machines at once");
    add_limit("--max-members-per-room", limits.max_members_per_room, "Machines in one room");
    add_limit("--max-rooms-per-address", limits.max_rooms_per_address,
              "Rooms of one IPv4 address or IPv6 /64");
    add_limit("--max-members-per-address", limits.max_members_per_address, "Machines behind one");
    add_limit("--max-rate-per-address", limits.max_bytes_per_second_per_address,
              "Bytes a second forwarded for one");
}

void add_file_commands(CLI::App& program, Arguments& into) {
    const auto add_files = [&](CLI::App& command, const std::string& name, const std::string& help) {
        add_list(command, name, into.files, help)->type_name("")->required();
    };
    const auto add_field_limit = [&](CLI::App& command) {
        add_count(command, "--fields", into.fields, 0, 1'000'000,
                  "The most differing fields to list (default 40)");
    };

    CLI::App& run = add_command(program, into, "run", "Step a scene's world and print its state");
    add_text(run, "SCENE", "", into.subject, "A scene file")->required();
    add_count(run, "--ticks", into.ticks, 0, max_tick_argument, "How many steps to take")->required();
    add_count(run, "--every", into.every, 1, max_tick_argument, "Print every N-th tick (default: the last)");

    CLI::App& verify =
        add_command(program, into, "verify", "Simulate replays again and compare every tick's hash");
    add_files(verify, "REPLAY", "One or more replays");
    add_field_limit(verify);
    CLI::Option* check_start =
        verify.add_flag("--check-start", into.check_start,
                        "Reject a replay that is not a whole match from the game's own first state");
    add_text(verify, "--scene", "FILE", into.subject, "The scene of that first state")->needs(check_start);
    verify.add_flag("--embedded-context", into.embedded_context,
                    "Trust the context in a replay, if the game's has changed since");

    CLI::App& info =
        add_command(program, into, "info", "Describe a replay, a desync report, a snapshot or a scene");
    add_files(info, "FILE", "One or more files");

    CLI::App& diff =
        add_command(program, into, "diff", "List what differs in a desync report or between two files");
    add_files(diff, "FILE", "A report, two replays or two snapshots");
    add_field_limit(diff);

    CLI::App& sync =
        add_command(program, into, "synctest", "Repeat ticks of a bots' match to expose unsaved state");
    add_text(sync, "SCENE", "", into.subject, "A scene file to play on");
    add_count(sync, "--ticks", into.ticks, 1, max_tick_argument, "How long to play (default 600)");
    add_count(sync, "--players", into.players, 1, max_seats, "How many bots (default 2)");
    add_count(sync, "--rollback", into.rollback, 1, 1000, "Ticks repeated at a time (default 8)");
    add_seed(sync, "--seed", into.seed, "The bots' seed (default 1)");
    sync.add_flag("--one-process", into.one_process,
                  "Do not also continue from snapshots in fresh processes");
}

void add_picture_flags(CLI::App& command, Arguments& into) {
    add_text(command, "FILE", "", into.subject, "A scene, a replay, a desync report or a snapshot")
        ->required();
    add_count(command, "--tick", into.tick, 0, max_tick_argument,
              "The tick to show (default: the first; a report's own)");
    add_count(command, "--width", into.width, 64, max_picture_side, "In pixels (default 1280)");
    add_count(command, "--height", into.height, 64, max_picture_side, "In pixels (default 720)");
    add_list(command, "--show", into.overlays,
             fmt::format("Overlays, between commas: {}", fmt::join(overlay_names, ", ")))
        ->type_name("LIST")
        ->delimiter(',')
        ->allow_extra_args(false);
    add_count(command, "--body", into.body, 0, max_tick_argument,
              "List the fields of the body with this index");
}

void add_viewer_commands(CLI::App& program, Arguments& into) {
    CLI::App& view = add_command(program, into, "view", "Show a file in a window");
    add_picture_flags(view, into);
    view.add_flag("--paused", into.paused, "Begin paused");

    CLI::App& render = add_command(program, into, "render", "Draw one tick of a file as PNG or SVG");
    add_picture_flags(render, into);
    add_text(render, "-o,--output", "FILE", into.output, "The picture, ending in .png or .svg")->required();
}

}  // namespace

std::variant<Arguments, int> parse_arguments(int argc, const char* const* argv, std::string_view game) {
    Arguments arguments;
    arguments.program = argc > 0 ? printable(from_path(to_path(argv[0]).filename())) : "instep";
#ifdef _WIN32
    arguments.password = windows::environment_variable(L"INSTEP_PASSWORD").value_or("");
#else
    if (const char* password = std::getenv("INSTEP_PASSWORD")) {
        arguments.password = password;
    }
#endif
    CLI::App program(fmt::format("Plays, records and inspects matches of {}.", game), arguments.program);
    program.set_version_flag("--version", fmt::format("{} ({})", game, build_description()),
                             "Print the version");
    program.add_flag("--json", arguments.json, "Print one JSON object a line");
    program.require_subcommand(0, 1);
    add_match_commands(program, arguments);
    add_room_commands(program, arguments);
    add_file_commands(program, arguments);
    add_viewer_commands(program, arguments);
    program.footer(
        "Exit status: 0 fine; 1 states differ; 2 bad usage or a bad file; 3 network failure or refusal.");

    const auto chosen = [&] {
        const auto commands = program.get_subcommands();
        return commands.empty() ? std::string() : commands.front()->get_name();
    };
    try {
        if (argc > 1) {
            std::vector<std::string> words = mark_values(program, argc, argv);
            // CLI11 takes a vector from its back.
            std::reverse(words.begin(), words.end());
            program.parse(words);
        }
    } catch (const CLI::Success& request) {
        return program.exit(request);
    } catch (const CLI::ParseError& error) {
        const std::string command = chosen().empty() ? arguments.program : arguments.program + " " + chosen();
        std::string message = error.what();
        std::erase(message, value_marker);
        Console(arguments).warn(fmt::format("{}\nSee {} --help.", printable(message, 500), command));
        return exit_bad_input;
    }
    // A list that begins with a comma leaves the marker as an item of its own.
    std::erase(arguments.overlays, "");
    arguments.command = chosen();
    if (arguments.command.empty()) {
        Console(arguments).warn("a command is needed\n\n" + program.help());
        return exit_bad_input;
    }
    return arguments;
}

}  // namespace instep::app

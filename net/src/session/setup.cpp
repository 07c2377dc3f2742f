#include "session/setup.hpp"

#include <sodium.h>

#include "protocol/checks.hpp"
#include "protocol/hex.hpp"

namespace instep::net {
namespace {

// A day; far from where nanoseconds overflow.
constexpr std::int64_t max_wait_ms = 86'400'000;

Status check_local(const LocalOptions& options, std::uint32_t players) {
    return first_failure({
        check_range("the number of local players", players, 0, max_local_players),
        check_range("the catch-up budget", options.catch_up_ticks, 1, max_catch_up_ticks, " ticks"),
        check_range("the length of a clip", options.clip_seconds, 0, max_clip_seconds, " s"),
    });
}

Status check_wait(std::string_view what, std::optional<std::chrono::milliseconds> wait) {
    return check_range(what, wait.value_or(0ms).count(), 0, max_wait_ms, " ms");
}

}  // namespace

Status check_options(const HostOptions& options) {
    return first_failure({
        check_settings(options.match),
        check_local(options.local, options.local_players),
        check_range("the number of local players", options.local_players, 0, options.match.seats),
        check_range("the number of players to start with", options.start_players.value_or(0), 0,
                    options.match.seats),
        check_range("the number of spectators", options.spectators, 0, max_spectators),
        check_delay(options.input_delay),
        check_range("the cap on the automatic delay", options.max_automatic_delay, 0, max_input_delay,
                    " ticks"),
        check_range("the rollback window", options.rollback, 0, max_rollback, " ticks"),
        check_timeout("the timeout", options.timeout),
        check_wait("the time that a seat is held", options.seat_hold),
        check_wait("the pause for a rejoin", options.pause_for_rejoin),
        options.report_snapshot_bytes <= max_snapshot_bytes
            ? Status()
            : Error{"the largest snapshot in a report is " + std::to_string(options.report_snapshot_bytes) +
                    " bytes; the limit is " + std::to_string(max_snapshot_bytes)},
    });
}

Status check_options(const JoinOptions& options) {
    return first_failure({
        check_local(options.local, options.local_players),
        check_timeout("the time to connect", options.connect_timeout),
        check_wait("the time to rejoin", options.rejoin_timeout),
    });
}

Status prepare(const Status& options, const Simulation* game, std::uint32_t players,
               std::vector<Bytes>& profiles) {
    if (Status status = first_failure({options, start_cryptography()}); !status) {
        return status;
    }
    if (game == nullptr) {
        return Error{"a session needs a simulation"};
    }
    Status status = check_range("the number of profiles", std::ssize(profiles), 0, players);
    profiles.resize(players, game->default_profile());
    for (const Bytes& profile : profiles) {
        status = status ? check_profile(*game, profile) : status;
    }
    return status;
}

Result<std::optional<Token>> parse_ticket(std::string_view text) {
    constexpr std::string_view space = " \t\r\n";
    constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
    text.remove_prefix(text.starts_with(byte_order_mark) ? byte_order_mark.size() : 0);
    text.remove_prefix(std::min(text.size(), text.find_first_not_of(space)));
    text = text.substr(0, text.find_last_not_of(space) + 1);
    if (text.empty()) {
        return std::optional<Token>();
    }
    Token ticket{};
    const std::optional<Bytes> bytes = from_hex(text);
    if (!bytes || bytes->size() != ticket.size()) {
        return Error{"the ticket is not " + std::to_string(2 * ticket.size()) + " hexadecimal digits"};
    }
    std::copy(bytes->begin(), bytes->end(), ticket.begin());
    return std::optional(ticket);
}

}  // namespace instep::net

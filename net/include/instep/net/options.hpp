#pragma once
#include <instep/core/detail/push_macros.hpp>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>

#include <instep/core/profiler.hpp>
#include <instep/core/result.hpp>
#include <instep/net/events.hpp>
#include <instep/net/limits.hpp>
#include <instep/replay/simulation.hpp>

namespace instep {

/// What each machine decides for itself.
struct LocalOptions {
    /// The most ticks that one update moves forward, 1 to `max_catch_up_ticks`. Ticks that a rollback
    /// repeats come on top. It must be more than the ticks of one frame, or this peer falls behind.
    std::uint32_t catch_up_ticks = 8;
    /// About how many bytes of recent states are kept for desync reports, up to four seconds' worth.
    std::size_t history_bytes = std::size_t{64} * 1024 * 1024;
    /// Where desync reports are written, each under a new name. Without it they come only as events.
    std::optional<std::filesystem::path> report_folder;
    /// Sees every record of the confirmed stream, with the tick and the hash that this peer has after it.
    /// It may read the session but not change it.
    std::function<void(const Record& record, std::uint32_t tick, std::uint64_t hash)> on_confirmed;
    /// Sees the states before and after each tick that is simulated, predicted or not, and again when a
    /// rollback repeats it. It is meant for `BodyViews::observe`, and must not use the session.
    std::function<void(const Simulation& previous, const Simulation& current, std::uint32_t tick)>
        on_simulated;
    /// How much of the match is kept for `SessionBase::clip`, 0 to `max_clip_seconds`.
    std::uint32_t clip_seconds = 0;
    /// Gets the zones "save", "tick", "rollback", "hash" and "record". A `Session` also gives it to a game
    /// whose options name none. It must outlive the session.
    Profiler* profiler = nullptr;
};

/// The match, and who may enter it.
struct HostOptions {
    /// The tick rate, the seats in all and the last tick.
    MatchSettings match;
    /// Players on this machine, 0 to `max_local_players`. They take the first seats. 0 makes a dedicated
    /// host.
    std::uint32_t local_players = 1;
    /// The first match starts once this many are seated; by default, when every seat is taken.
    std::optional<std::uint32_t> start_players;
    /// No match starts until `start` is called.
    bool manual_start = false;
    /// Spectators at once, 0 to `max_spectators`.
    std::uint32_t spectators = 64;
    /// Empty lets anyone in. It never crosses the wire.
    std::string password;

    /// Ticks from reading an input to its effect, 0 to `max_input_delay`. By default each seat's follows its
    /// measured round trip.
    std::optional<std::uint32_t> input_delay;
    /// How many ticks a peer may predict, 0 to `max_rollback`. 0 is pure lockstep.
    std::uint32_t rollback = 0;
    /// Do not wait for a late player, but repeat the last input that came from that seat.
    bool repeat_late_inputs = false;
    /// Lower the speed while a player's machine cannot keep up, so that the match is slow and not jerky.
    bool slow_to_slowest = false;
    /// Let every player pause and resume, not only the host.
    bool players_may_pause = false;

    /// The silence after which either end gives up on the other, `min_timeout` to `max_timeout`.
    std::chrono::milliseconds timeout = std::chrono::seconds(10);
    /// How long a dropped player's seat is held for its ticket; by default, until the match ends.
    std::optional<std::chrono::milliseconds> seat_hold;
    /// How long the match pauses for a dropped player to return.
    std::chrono::milliseconds pause_for_rejoin{0};
    /// How often in a match a peer is brought back in step. One more desync drops it.
    std::uint32_t max_resyncs = 3;

    /// Asked about each newcomer that could be let in, with the seats it would get. An error refuses it,
    /// and its message is passed on. Asked again when a client changes a profile, and an error then keeps the
    /// old one. It may read the session but not change it.
    std::function<Status(const PeerInfo& newcomer)> approve;

    /// What the host decides for its own machine.
    LocalOptions local;

    /// The automatic input delay never passes this many ticks, 0 to `max_input_delay`. A link that needs more
    /// stalls the match or, with `repeat_late_inputs`, only its own player.
    std::uint32_t max_automatic_delay = max_input_delay;
    /// A desync report holds the whole states, so that its tick can be drawn and repeated, if a snapshot has
    /// at most this many bytes, up to `max_snapshot_bytes`. Otherwise it holds only the fields that differ.
    std::size_t report_snapshot_bytes = std::size_t{1024} * 1024;
    /// In a room, a player takes over if this host is lost or calls `leave`.
    bool host_migration = true;
};

/// How to enter a match. The host supplies the state and the settings.
struct JoinOptions {
    /// Players on this machine, 0 to `max_local_players`. 0 makes a spectator.
    std::uint32_t local_players = 1;
    /// The host's password.
    std::string password;
    /// What `ticket` gave in an earlier process. It reclaims the seats that are held for it. A ticket that
    /// the host no longer knows counts as none.
    std::string ticket;
    /// How long to try to get in, `min_timeout` to `max_timeout`.
    std::chrono::milliseconds connect_timeout = std::chrono::seconds(10);
    /// How long to try to get back in after the host's timeout has passed in silence; by default, as long
    /// again, and at least 10 s where the host may be succeeded. 0 gives up at once.
    std::optional<std::chrono::milliseconds> rejoin_timeout;

    /// What this peer decides for its own machine.
    LocalOptions local;

    /// In a room, this peer may take over from a host that has gone. A spectator never does.
    bool may_host = true;
    /// Serves as `HostOptions::approve` if this peer takes over. If the first host had one and this peer has
    /// none, it lets in only those with a ticket.
    std::function<Status(const PeerInfo& newcomer)> approve;
};

}  // namespace instep

#include <instep/core/detail/pop_macros.hpp>

#pragma once
#include <instep/core/detail/push_macros.hpp>

// What a session tells its user.

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <instep/core/bytes.hpp>
#include <instep/replay/record.hpp>

namespace instep {

/// Names one machine in a session. It stays the same for as long as its seats are held.
using PeerId = std::uint32_t;

/// The `PeerId` of the first host. After a migration, `SessionBase::current_host` names another.
inline constexpr PeerId host_peer = 0;

/// Where a session stands.
enum class SessionPhase : std::uint8_t {
    connecting,  ///< not yet admitted by the host
    lobby,       ///< waiting for a match to start
    loading,     ///< the state is on its way to this peer, or the first players are still getting it
    playing,     ///< ticks are running, stalled or paused
    finished,    ///< the match is over, and the host may start another
    closed,      ///< nothing more will happen; see `close_reason`
};

/// Why a match ended.
enum class EndReason : std::uint8_t {
    game,       ///< the game called `tick.finish()`
    last_tick,  ///< `MatchSettings::last_tick` was reached
    stopped,    ///< the host called `end_match` or `close`
};

/// Why a connection or a session ended. All but the first two are failures.
enum class CloseReason : std::uint8_t {
    quit,         ///< the peer called `close`
    host_closed,  ///< the host called `close`
    timed_out,    ///< the other end was silent, or the peer held up the match, for too long
    full,         ///< no seat, or no room for a spectator
    password,     ///< the password is wrong or missing
    version,      ///< the protocol version differs
    game,         ///< the game's name, rules, content or input layout differs
    denied,       ///< the host's `approve` said no
    kicked,       ///< the host called `kick`
    replaced,     ///< another connection came with this peer's ticket
    desynced,     ///< the peer kept diverging
    too_slow,     ///< the peer fell too far behind
    protocol,     ///< the other end sent nonsense
    no_room,      ///< the relay knows no such room, or would not open one
};

/// One thing that happened. Each kind names the fields that it fills in. Later versions may add kinds.
struct SessionEvent {
    enum class Kind : std::uint8_t {
        /// The host let this peer in, as `peer`. The ticket is now known.
        admitted,
        /// `peer` is new in `peers()`. These three kinds are outside the simulation and have no tick.
        peer_arrived,
        /// The seats, profiles, readiness or connection of `peer` changed.
        peer_changed,
        /// `peer` is no longer in `peers()`; `close_reason` and `text` say why.
        peer_gone,
        /// `peer` sent the message in `data`.
        message,

        /// This peer has the state of `tick` and begins to tick. `seat` is its first seat, if it has one.
        started,
        /// `seat` plays from the confirmed `tick` on. The same on every peer.
        joined,
        /// The confirmed `tick` is the last of `seat`; see `leave_reason`. The same on every peer.
        left,
        /// The match rests after `tick`, at the wish of `seat` or, without one, of the host.
        paused,
        /// The match goes on after `tick`.
        resumed,
        /// The ticks after `tick` run at `speed`.
        speed_changed,
        /// The match's last `tick` is confirmed and simulated, and has `hash`; see `end_reason`.
        finished,

        /// Play the effect in `data` now. It has `handle`, `key` and `tick`, and may be `catching_up`.
        effect,
        /// The effect with `handle` and `key` really happened, on `tick`.
        effect_confirmed,
        /// The effect with `handle` and `key` was a wrong prediction.
        effect_cancelled,

        /// The states differ from `tick` on. `peer` and `seat` name the minority, or the client if there
        /// is no majority; `text` says it in words. On the host and on the client concerned.
        desync,
        /// `data` is the report file of the desync at `tick`. `text` is its path, if it was written.
        report,
        /// `peer` has been given the host's state of `tick`.
        resynced,

        /// The host has fallen silent, and this peer is trying to get back in.
        reconnecting,
        /// It is back.
        reconnected,
        /// A recording or a report could not be written, as `text` says. The match goes on.
        warning,
        /// This peer was away for so long, or the host was restarted, that the match it was in has gone on or
        /// ended without it after `tick`. No `finished` comes for that match; the session stays open.
        abandoned,
        /// The last event; `close_reason` and `text` say why.
        closed,

        /// The room is open, or this peer is in it. `text` is its code.
        room,
        /// The connection with `peer` is `direct`, or goes through the relay. In a room, on both ends, at
        /// first and on each change.
        route,
        /// `peer` is the host from the confirmed `tick` on, which is 0 in the first lobby. `seat` is its
        /// first seat. The same on every peer.
        migrated,
        /// The player who dropped from `seat` will not return, and the seat is free after the confirmed
        /// `tick`. The same on every peer.
        seat_released,
        /// This update has corrected `depth` predicted ticks, from `tick` on.
        rolled_back,
    };

    Kind kind = Kind::closed;
    std::uint32_t tick = 0;
    PeerId peer = host_peer;
    std::optional<int> seat;
    std::uint64_t hash = 0;
    /// In percent.
    std::uint32_t speed = 0;
    LeaveReason leave_reason = LeaveReason::quit;
    EndReason end_reason = EndReason::game;
    CloseReason close_reason = CloseReason::quit;
    /// Names an effect for as long as the session lasts.
    std::uint64_t handle = 0;
    /// The key that the game gave the effect.
    std::uint64_t key = 0;
    /// The effect's tick is long past, as after a late join, so it is best not played.
    bool catching_up = false;
    /// Safe to print, except that the path of a `report` is as the file system has it.
    std::string text;
    /// As it came from another machine or from the game.
    Bytes data;
    /// The route does not pass the relay.
    bool direct = false;
    std::uint32_t depth = 0;
};

/// A seat, and who is in it.
struct SeatInfo {
    /// From 0.
    int seat = 0;
    /// The portable bytes of the player's Profile; see `Session::profile`.
    Bytes profile;

    bool operator==(const SeatInfo&) const = default;
};

/// One machine in a session.
struct PeerInfo {
    PeerId id = host_peer;
    /// None for a spectator or a dedicated host.
    std::vector<SeatInfo> seats;
    /// Set by `set_ready`, and cleared when a match starts.
    bool ready = false;
    /// False while the seats of a dropped peer are held for its ticket.
    bool connected = true;
    /// "ADDRESS:PORT". Only the host knows it.
    std::string address;

    bool operator==(const PeerInfo&) const = default;
};

/// How a peer and its link to the host are doing. Counts run from the start of the session.
struct PeerStats {
    /// The smoothed time there and back, and its mean deviation. For the host: of its slowest player.
    std::chrono::nanoseconds round_trip{};
    std::chrono::nanoseconds jitter{};
    /// The share, 0 to 1, of the recent packets towards the asking machine that were lost.
    double loss = 0;
    /// What the asking machine sent and received on that link, or the host on all, with the transport's
    /// header.
    std::uint64_t bytes_sent = 0;
    std::uint64_t bytes_received = 0;
    /// How far the tick that the peer shows is ahead of the host's clock; negative if it is behind.
    double ticks_ahead = 0;
    /// The shortest input delay of its seats, in ticks.
    std::uint32_t input_delay = 0;
    /// How often a tick was due and had to wait for the network.
    std::uint64_t stalls = 0;
    /// How often a wrong prediction was corrected, and how many ticks the last and the deepest correction
    /// undid.
    std::uint64_t rollbacks = 0;
    std::uint32_t rollback_depth = 0;
    std::uint32_t deepest_rollback = 0;
    /// The last tick whose hash is known to match the host's. For the host: that of every player.
    std::uint32_t agreed_tick = 0;
    /// How often its state has differed from the host's. For the host: of all peers together.
    std::uint32_t desyncs = 0;
};

}  // namespace instep

#include <instep/core/detail/pop_macros.hpp>

#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include <instep/net/events.hpp>
#include <instep/net/limits.hpp>
#include <instep/replay/simulation.hpp>

#include "channel/connection.hpp"
#include "protocol/blob.hpp"
#include "protocol/charter.hpp"
#include "protocol/notes.hpp"
#include "protocol/seat_ledger.hpp"

// What the host sends on the streams besides ticks. A message's type is its place in `ToClient`, so new ones
// go at the end.

namespace instep::net {

/// The host's options that a client must know.
struct SessionConfig {
    MatchSettings settings;
    std::uint32_t rollback = 0;
    std::optional<std::uint32_t> input_delay;
    std::uint32_t timeout_ms = 0;
    bool players_may_pause = false;
    std::uint32_t max_automatic_delay = max_input_delay;

    [[nodiscard]] Time timeout() const { return std::chrono::milliseconds(timeout_ms); }

    static void fields(auto& self, auto& f) {
        f("settings", self.settings);
        f("rollback", self.rollback);
        f("input_delay", self.input_delay);
        f("timeout_ms", self.timeout_ms);
        f("players_may_pause", self.players_may_pause);
        f("max_automatic_delay", self.max_automatic_delay);
    }
};

/// How long a transfer or a question may stand still. That is longer than any outage that a connection
/// survives, and leaves time to describe a state.
inline Time stall_patience(const SessionConfig& config) {
    return std::max<Time>(2 * config.timeout(), 5s);
}

/// Says which value, if any, is out of range.
Status check_config(const SessionConfig& config);

struct Welcome {
    static constexpr StreamId stream = StreamId::main;
    PeerId id = 0;
    Token ticket{};
    SessionConfig config;
    std::vector<PeerUpdate> peers;
    /// A `Begin` follows. Otherwise any match that the client was in is over.
    bool begins = false;
    PeerId host = 0;
    /// In a room whose host may be succeeded.
    std::optional<Charter> charter;
    /// The tick on which this host took over, if that is news to the client and its stream will not say so.
    std::optional<std::uint32_t> migrated_tick;

    static void fields(auto& self, auto& f) {
        f("id", self.id);
        f("ticket", self.ticket);
        f("config", self.config);
        f("peers", self.peers);
        f("begins", self.begins);
        f("host", self.host);
        f("charter", self.charter);
        f("migrated_tick", self.migrated_tick);
    }
};

/// The latest tick from which a peer can start. It keeps sums of ticks from overflow.
inline constexpr std::uint32_t max_first_tick = 1U << 31U;

/// The entries that follow on the main stream are the confirmed stream of this match.
struct Begin {
    static constexpr StreamId stream = StreamId::main;
    MatchId match = 0;
    /// Stands for the match in the host's notes.
    std::uint8_t tag = 0;
    /// Stands, in the client's notes, for the state that it now builds on.
    std::uint8_t epoch = 0;
    /// The stream goes on from the client's `ResumePoint`. Otherwise it follows `tick`, whose `Snapshot`
    /// comes.
    bool resumed = false;
    /// The host's last confirmed tick, and the records up to there.
    std::uint32_t tick = 0;
    std::uint64_t records = 0;
    Bytes baseline;
    bool paused = false;
    std::uint32_t speed = 100;
    /// For each of the client's players, how many commands those records hold.
    std::vector<std::uint32_t> commands;
    /// The session's matches count from 1.
    std::uint32_t number = 0;
    /// The running hash of those records, and what they add up to.
    std::uint64_t digest = 0;
    SeatLedger ledger;

    static void fields(auto& self, auto& f) {
        f("match", self.match);
        f("tag", self.tag);
        f("epoch", self.epoch);
        f("resumed", self.resumed);
        f("tick", self.tick);
        f("records", self.records);
        f("baseline", self.baseline);
        f("paused", self.paused);
        f("speed", self.speed);
        f("commands", self.commands);
        f("number", self.number);
        f("digest", self.digest);
        f("ledger", self.ledger);
    }
};

/// Sent as a transfer, so it may arrive before or after the `Begin` or `Resync` that announces it. One of
/// `no_match` is the state that matches start from, for a client that may take over.
struct Snapshot {
    static constexpr StreamId stream = StreamId::side;
    MatchId match = 0;
    std::uint32_t tick = 0;
    std::uint64_t hash = 0;
    std::uint64_t running_hash = 0;
    Blob state;

    static void fields(auto& self, auto& f) {
        f("match", self.match);
        f("tick", self.tick);
        f("hash", self.hash);
        f("running_hash", self.running_hash);
        f("state", self.state);
    }
};

/// A message from a peer, on its way out of the host.
struct DeliverMessage {
    static constexpr StreamId stream = StreamId::side;
    PeerId sender = 0;
    Bytes message;

    static void fields(auto& self, auto& f) {
        f("sender", self.sender);
        f("message", self.message);
    }
};

struct SetDelay {
    static constexpr StreamId stream = StreamId::main;
    /// Counts the client's own players, so that a delay stays with its player when seats change.
    std::uint8_t player = 0;
    std::optional<std::uint32_t> ticks;

    static void fields(auto& self, auto& f) {
        f("player", self.player);
        f("ticks", self.ticks);
    }
};

/// Our running hashes differ. These are mine for each tick from `tick` on: which is the first that you differ
/// on?
struct HashQuery {
    static constexpr StreamId stream = StreamId::main;
    std::uint8_t epoch = 0;
    std::uint32_t tick = 0;
    std::vector<std::uint64_t> hashes;
    /// Keep your state of that tick, since a `StateQuery` will follow.
    bool keep_state = false;

    static void fields(auto& self, auto& f) {
        f("epoch", self.epoch);
        f("tick", self.tick);
        f("hashes", self.hashes);
        f("keep_state", self.keep_state);
    }
};

/// Sent as a transfer: answer with the state that you kept, as a `DivergedState`.
struct StateQuery {
    static constexpr StreamId stream = StreamId::side;
    std::uint8_t epoch = 0;
    /// The snapshot and the whole description. Otherwise only a description, without the blocks in `skip`.
    bool whole = false;
    /// In no more bytes than this.
    std::uint64_t limit = 0;
    std::vector<std::uint64_t> skip;

    static void fields(auto& self, auto& f) {
        f("epoch", self.epoch);
        f("whole", self.whole);
        f("limit", self.limit);
        f("skip", self.skip);
    }
};

/// The content of the `desync` event.
struct Verdict {
    static constexpr StreamId stream = StreamId::main;
    std::uint32_t tick = 0;
    PeerId peer = 0;
    std::optional<std::uint8_t> seat;
    std::string text;

    static void fields(auto& self, auto& f) {
        f("tick", self.tick);
        f("peer", self.peer);
        f("seat", self.seat);
        f("text", self.text);
    }
};

/// Sent as a transfer: the report's file.
struct ReportFile {
    static constexpr StreamId stream = StreamId::side;
    std::uint32_t tick = 0;
    Blob file;

    static void fields(auto& self, auto& f) {
        f("tick", self.tick);
        f("file", self.file);
    }
};

/// Swap your state for the `Snapshot` of `tick`, which is the last tick before this message in the stream.
struct Resync {
    static constexpr StreamId stream = StreamId::main;
    std::uint8_t epoch = 0;
    std::uint32_t tick = 0;

    static void fields(auto& self, auto& f) {
        f("epoch", self.epoch);
        f("tick", self.tick);
    }
};

/// Before the `Welcome`, from a successor: answer with a `StreamTail`.
struct StreamQuery {
    static constexpr StreamId stream = StreamId::main;
    /// The records after this point are wanted.
    std::optional<ResumePoint> after;
    bool wants_registry = false;

    static void fields(auto& self, auto& f) {
        f("after", self.after);
        f("wants_registry", self.wants_registry);
    }
};

/// The stream ends here, and the room goes to a successor. All that follows is for clients outside the room.
struct HandOver {
    static constexpr StreamId stream = StreamId::main;
    /// Nobody but the connected members could claim the room.
    bool is_uncontested = false;

    static void fields(auto& self, auto& f) { f("is_uncontested", self.is_uncontested); }
};

using ToClient =
    std::variant<Welcome, Goodbye, PeerUpdate, PeerGone, Begin, Snapshot, DeliverMessage, SetDelay, HashQuery,
                 Verdict, ReportFile, Resync, StateQuery, RegistryUpdate, StreamQuery, HandOver>;

}  // namespace instep::net

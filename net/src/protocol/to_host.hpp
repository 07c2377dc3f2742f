#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include <instep/net/events.hpp>
#include <instep/replay/simulation.hpp>

#include "channel/connection.hpp"
#include "protocol/blob.hpp"
#include "protocol/charter.hpp"
#include "protocol/notes.hpp"

// What a client sends on the streams besides ticks. A message's type is its place in `ToHost`, so new ones go
// at the end.

namespace instep::net {

/// What a client in a room adds to its request.
struct RoomRequest {
    /// It is willing to take over, and has all that it needs to do so now.
    bool may_host = false;
    bool can_host = false;
    /// Those of its `Registry`; zeros if it has none.
    std::uint32_t epoch = 0;
    std::uint64_t revision = 0;
    /// The number of the match whose state it has, or 0.
    std::uint32_t match_number = 0;
    /// Of the state that it would start a match from.
    std::uint64_t first_state_hash = 0;

    static void fields(auto& self, auto& f) {
        f("may_host", self.may_host);
        f("can_host", self.can_host);
        f("epoch", self.epoch);
        f("revision", self.revision);
        f("match_number", self.match_number);
        f("first_state_hash", self.first_state_hash);
    }
};

struct JoinRequest {
    static constexpr StreamId stream = StreamId::main;
    Identity identity;
    /// One for each player.
    std::vector<Bytes> profiles;
    std::optional<Token> ticket;
    std::optional<ResumePoint> resume;
    std::optional<RoomRequest> room;

    static void fields(auto& self, auto& f) {
        f("identity", self.identity);
        f("profiles", self.profiles);
        f("ticket", self.ticket);
        f("resume", self.resume);
        f("room", self.room);
    }
};

/// The entries that follow on the main stream are my players' inputs, one for each tick from this one.
struct InputsFrom {
    static constexpr StreamId stream = StreamId::main;
    MatchId match = 0;
    std::uint32_t tick = 0;

    static void fields(auto& self, auto& f) {
        f("match", self.match);
        f("tick", self.tick);
    }
};

struct SubmitCommand {
    static constexpr StreamId stream = StreamId::side;
    MatchId match = 0;
    /// Counts the sender's own players, so that it cannot name another's seat.
    std::uint8_t player = 0;
    /// It lands on this tick, or as soon after as it can.
    std::uint32_t tick = 0;
    Bytes command;

    static void fields(auto& self, auto& f) {
        f("match", self.match);
        f("player", self.player);
        f("tick", self.tick);
        f("command", self.command);
    }
};

/// A message from a client, on its way to the host.
struct ForwardMessage {
    static constexpr StreamId stream = StreamId::side;
    /// None means everyone else.
    std::vector<PeerId> recipients;
    Bytes message;

    static void fields(auto& self, auto& f) {
        f("recipients", self.recipients);
        f("message", self.message);
    }
};

struct SetReady {
    static constexpr StreamId stream = StreamId::main;
    bool ready = false;

    static void fields(auto& self, auto& f) { f("ready", self.ready); }
};

struct SetProfile {
    static constexpr StreamId stream = StreamId::main;
    std::uint8_t player = 0;
    Bytes profile;

    static void fields(auto& self, auto& f) {
        f("player", self.player);
        f("profile", self.profile);
    }
};

struct SetPaused {
    static constexpr StreamId stream = StreamId::main;
    bool paused = false;

    static void fields(auto& self, auto& f) { f("paused", self.paused); }
};

/// The figures of `PeerStats` that only the client knows, sent once a second.
struct OwnStats {
    static constexpr StreamId stream = StreamId::main;
    /// In 16ths of a tick.
    std::int16_t ticks_ahead = 0;
    std::uint8_t input_delay = 0;
    std::uint8_t rollback_depth = 0;
    std::uint8_t deepest_rollback = 0;
    std::uint32_t stalls = 0;
    std::uint32_t rollbacks = 0;

    static void fields(auto& self, auto& f) {
        f("ticks_ahead", self.ticks_ahead);
        f("input_delay", self.input_delay);
        f("rollback_depth", self.rollback_depth);
        f("deepest_rollback", self.deepest_rollback);
        f("stalls", self.stalls);
        f("rollbacks", self.rollbacks);
    }
};

/// The answer to a `HashQuery`.
struct FirstDifference {
    static constexpr StreamId stream = StreamId::main;
    std::uint8_t epoch = 0;
    std::uint32_t tick = 0;
    /// False if an earlier tick may differ whose hash is no longer kept.
    bool exact = true;
    std::uint64_t hash = 0;
    std::string build;

    static void fields(auto& self, auto& f) {
        f("epoch", self.epoch);
        f("tick", self.tick);
        f("exact", self.exact);
        f("hash", self.hash);
        f("build", self.build);
    }
};

/// Sent as a transfer, in answer to a `StateQuery`: the client's state of the first differing tick, or the
/// oldest that it had.
struct DivergedState {
    static constexpr StreamId stream = StreamId::side;
    std::uint8_t epoch = 0;
    std::uint32_t tick = 0;
    std::uint64_t hash = 0;
    /// Empty if it was not asked for, or was over the limit.
    Blob snapshot;
    Blob description;
    /// The description stops at the limit.
    bool cut_short = false;
    /// The keys of the query whose blocks the client does not have.
    std::vector<std::uint64_t> unmet;

    static void fields(auto& self, auto& f) {
        f("epoch", self.epoch);
        f("tick", self.tick);
        f("hash", self.hash);
        f("snapshot", self.snapshot);
        f("description", self.description);
        f("cut_short", self.cut_short);
        f("unmet", self.unmet);
    }
};

/// It goes behind the last messages and commands, and has the last hash, so that the end is checked too.
struct Leave {
    static constexpr StreamId stream = StreamId::side;
    std::optional<ClientNote> progress;

    static void fields(auto& self, auto& f) { f("progress", self.progress); }
};

/// Sent as a transfer, in answer to a `StreamQuery`.
struct StreamTail {
    static constexpr StreamId stream = StreamId::side;
    /// One after the other. None if the client's stream does not pass the point that was asked for.
    Blob records;
    std::optional<Registry> registry;

    static void fields(auto& self, auto& f) {
        f("records", self.records);
        f("registry", self.registry);
    }
};

using ToHost = std::variant<JoinRequest, InputsFrom, SubmitCommand, ForwardMessage, SetReady, SetProfile,
                            SetPaused, OwnStats, FirstDifference, DivergedState, Leave, StreamTail>;

}  // namespace instep::net

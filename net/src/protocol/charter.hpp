#pragma once

#include <optional>
#include <vector>

#include <instep/net/options.hpp>
#include <instep/replay/simulation.hpp>

#include "protocol/peers.hpp"

// What a host in a room shares with its clients, so that one of them can take over.

namespace instep::net {

/// The most machines in a session, and the most tickets that stay refused.
inline constexpr std::size_t max_peers = 1 + max_seats + max_spectators;
inline constexpr std::size_t max_bans = 1024;

/// What outlasts the host of all that it knows about a member.
struct MemberRecord {
    PeerUpdate peer;
    Token ticket_digest{};
    std::uint32_t newest_rules = 0;
    /// The number of the latest match, and its confirmed tick, when the member got its seats. A player who
    /// joined one of them before that is somebody else.
    std::uint32_t admitted_match = 0;
    std::uint32_t admitted_tick = 0;
    /// It came through the room, so it can find a new host.
    bool in_room = false;
    /// It has the room's credentials, so it may claim the room.
    bool is_candidate = false;
    /// It has sent `Leave`.
    bool is_leaving = false;
    /// The input delays that the host's user has set, by player.
    std::vector<std::pair<std::uint8_t, std::optional<std::uint32_t>>> delays;

    static void fields(auto& self, auto& f) {
        f("peer", self.peer);
        f("ticket_digest", self.ticket_digest);
        f("newest_rules", self.newest_rules);
        f("admitted_match", self.admitted_match);
        f("admitted_tick", self.admitted_tick);
        f("in_room", self.in_room);
        f("is_candidate", self.is_candidate);
        f("is_leaving", self.is_leaving);
        f("delays", self.delays);
    }
};

/// A ticket that was lost by fault.
struct Ban {
    Token ticket_digest{};
    Goodbye why;

    static void fields(auto& self, auto& f) {
        f("ticket_digest", self.ticket_digest);
        f("why", self.why);
    }
};

/// One change to the `Registry`.
struct RegistryUpdate {
    static constexpr StreamId stream = StreamId::main;
    std::optional<MemberRecord> member;
    std::optional<PeerGone> gone;
    std::optional<std::uint32_t> wanted_speed;

    static void fields(auto& self, auto& f) {
        f("member", self.member);
        f("gone", self.gone);
        f("wanted_speed", self.wanted_speed);
    }
};

/// The members, their tickets and the bans. Host and clients apply the same updates to their copies.
struct Registry {
    /// Of two copies, the one with the higher epoch and then the higher revision is newer.
    std::uint32_t epoch = 0;
    std::uint64_t revision = 0;
    PeerId host = host_peer;
    PeerId next_id = host_peer;
    /// What the host's user has set, which `slow_to_slowest` may lower.
    std::uint32_t wanted_speed = 100;
    /// The seats whose last owners did not go by choice.
    SeatSet kicked_seats = 0;
    /// By ascending id.
    std::vector<MemberRecord> members;
    /// Oldest first.
    std::vector<Ban> bans;

    void apply(const RegistryUpdate& update);

    /// Each is null if there is none.
    [[nodiscard]] const MemberRecord* find(PeerId id) const;
    [[nodiscard]] const MemberRecord* find_by_ticket(const Token& ticket) const;
    [[nodiscard]] const Goodbye* find_ban(const Token& ticket) const;

    static void fields(auto& self, auto& f) {
        f("epoch", self.epoch);
        f("revision", self.revision);
        f("host", self.host);
        f("next_id", self.next_id);
        f("wanted_speed", self.wanted_speed);
        f("kicked_seats", self.kicked_seats);
        f("members", self.members);
        f("bans", self.bans);
    }
};

/// Each fails on what no sound host would keep. An update that passes leaves a registry within its sizes.
Status check_registry(const Registry& registry, const MatchSettings& settings, const Simulation& game);
Status check_update(const RegistryUpdate& update, const Registry& registry, const MatchSettings& settings,
                    const Simulation& game);

/// The host's options that only a successor needs.
struct HostRules {
    std::optional<std::uint32_t> start_players;
    bool manual_start = false;
    std::uint32_t spectators = 0;
    bool repeat_late_inputs = false;
    bool slow_to_slowest = false;
    std::optional<std::uint32_t> seat_hold_ms;
    std::uint32_t pause_for_rejoin_ms = 0;
    std::uint32_t max_resyncs = 0;
    std::uint32_t report_snapshot_bytes = 0;
    /// The first host had an `approve`.
    bool needs_approval = false;
    /// Of the state that a match starts from by default.
    std::uint64_t first_state_hash = 0;

    static void fields(auto& self, auto& f) {
        f("start_players", self.start_players);
        f("manual_start", self.manual_start);
        f("spectators", self.spectators);
        f("repeat_late_inputs", self.repeat_late_inputs);
        f("slow_to_slowest", self.slow_to_slowest);
        f("seat_hold_ms", self.seat_hold_ms);
        f("pause_for_rejoin_ms", self.pause_for_rejoin_ms);
        f("max_resyncs", self.max_resyncs);
        f("report_snapshot_bytes", self.report_snapshot_bytes);
        f("needs_approval", self.needs_approval);
        f("first_state_hash", self.first_state_hash);
    }
};

/// All of that, as a `Welcome` has it.
struct Charter {
    HostRules rules;
    Registry registry;
    /// How many matches have begun.
    std::uint32_t matches = 0;
    /// See `RoomLink::credentials`. Empty for a client that may not take over.
    Bytes credentials;

    static void fields(auto& self, auto& f) {
        f("rules", self.rules);
        f("registry", self.registry);
        f("matches", self.matches);
        f("credentials", self.credentials);
    }
};

Status check_charter(const Charter& charter, const MatchSettings& settings, const Simulation& game);

}  // namespace instep::net

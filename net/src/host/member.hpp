#pragma once

#include <map>
#include <memory>

#include "host/member_state.hpp"
#include "protocol/messages.hpp"

namespace instep::net {

/// Whether a candidate has the state that matches start from.
enum class FirstState : std::uint8_t { lacking, on_its_way, delivered };

/// What the host keeps about a client for as long as its connection lasts.
struct Inbox {
    TokenBucket requests;
    /// The match that its input entries are for, and their decoder.
    std::optional<MatchId> inputs_match;
    StreamCoder inputs;
    FirstState first_state = FirstState::lacking;
    /// What the last `route` event said.
    std::optional<bool> is_direct;
};

/// One machine that has been admitted; the host is one too. Only the `Roster` changes it.
struct Member {
    PeerInfo info;
    Token ticket_digest{};
    /// The newest physics rules that its program has.
    std::uint32_t newest_rules = 0;
    /// These are as in `MemberRecord`.
    std::uint32_t admitted_match = 0;
    std::uint32_t admitted_tick = 0;
    bool in_room = false;
    bool is_candidate = false;
    /// It stands for a player of a saved match who has not come back yet, and may be known by its profiles.
    bool is_awaited = false;

    MemberState state = MemberState::held;
    /// When the last event happened to it.
    Time since{};
    /// Counts the streams and snapshots that it has been given, so that a report on an older one is passed
    /// over.
    std::uint8_t epoch = 0;
    /// Both are null while it is `local` or `held`.
    std::unique_ptr<Connection> connection;
    std::unique_ptr<Inbox> inbox;

    /// The input delays that the host's user has set for its players, to be sent again when it returns.
    std::map<std::uint8_t, std::optional<std::uint32_t>> delays;
    OwnStats own_stats;
    /// On its earlier connections.
    std::uint64_t bytes_sent = 0;
    std::uint64_t bytes_received = 0;

    /// True if it is sent the confirmed stream.
    [[nodiscard]] bool is_in_stream() const {
        return state == MemberState::loading || state == MemberState::following;
    }
    /// True if it can be sent into a match.
    [[nodiscard]] bool is_available() const { return state == MemberState::waiting || is_in_stream(); }
};

}  // namespace instep::net

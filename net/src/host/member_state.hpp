#pragma once

#include <cstdint>
#include <optional>

// The state machine that a host keeps for each client. docs/protocol.md draws it.

namespace instep::net {

enum class MemberState : std::uint8_t {
    local,      ///< the host itself, to which no event happens
    expected,   ///< it was connected to the host before, and plays on if it finds this one in time
    held,       ///< it has its seats, and no connection
    waiting,    ///< connected, with no match on this connection yet
    loading,    ///< it is sent the confirmed stream, and a snapshot that it has not loaded yet
    following,  ///< it is sent the confirmed stream, and simulates it
    leaving,    ///< it has sent `Leave`, and stays until its last hash is settled
};

enum class MemberEvent : std::uint8_t {
    connected,
    snapshot_queued,
    resumed,     ///< its stream goes on from where an earlier connection stopped
    progressed,  ///< more of its snapshot has arrived
    reported,    ///< it has reported a hash that builds on its latest snapshot
    left,
    disconnected,
};

/// The state that an event leads to, or nothing if it has no meaning in this one. A member can be removed in
/// any state.
constexpr std::optional<MemberState> next_state(MemberState state, MemberEvent event) {
    using enum MemberState;
    struct Transition {
        MemberState first;
        MemberState last;
        MemberEvent event;
        MemberState to;
    };
    // Each row holds for the states from `first` to `last`.
    constexpr Transition transitions[] = {
        {expected, held, MemberEvent::connected, waiting},
        {waiting, following, MemberEvent::snapshot_queued, loading},
        {waiting, waiting, MemberEvent::resumed, following},
        {loading, loading, MemberEvent::progressed, loading},
        {loading, loading, MemberEvent::reported, following},
        {waiting, following, MemberEvent::left, leaving},
        {expected, expected, MemberEvent::disconnected, held},
        {waiting, leaving, MemberEvent::disconnected, held},
    };
    for (const Transition& row : transitions) {
        if (row.event == event && row.first <= state && state <= row.last) {
            return row.to;
        }
    }
    return std::nullopt;
}

}  // namespace instep::net

#pragma once

#include <cstdint>
#include <optional>

// The state machine of a client's connection. docs/protocol.md draws it.

namespace instep::net {

enum class ClientState : std::uint8_t {
    taking_over,  ///< the room is this peer's, and it collects what the others have
    dialing,      ///< the handshake is under way
    requesting,   ///< the keys are agreed and the `JoinRequest` is sent, so the host may hold seats already
    admitted,     ///< welcomed, with no match on this connection yet
    following,    ///< receiving a match's confirmed stream
    leaving,      ///< `Leave` is sent; waiting for the `Goodbye`
    dismissed,    ///< the `Goodbye` has come; playing the last ticks
    closed,
};

enum class ClientEvent : std::uint8_t {
    keys_agreed,
    welcome,
    begin,
    goodbye,
    close_called,
    connection_lost,  ///< the host hung up, or was silent for too long
    room_granted,
    room_given_up,
    ended,  ///< the last ticks are played, or the client has given up
};

/// The state that an event leads to, or nothing if it has no meaning in this one.
constexpr std::optional<ClientState> next_state(ClientState state, ClientEvent event) {
    using enum ClientState;
    struct Transition {
        ClientState first;
        ClientState last;
        ClientEvent event;
        ClientState to;
    };
    // Each row holds for the states from `first` to `last`.
    constexpr Transition transitions[] = {
        {dialing, dialing, ClientEvent::keys_agreed, requesting},
        {requesting, requesting, ClientEvent::welcome, admitted},
        {admitted, following, ClientEvent::begin, following},
        {requesting, leaving, ClientEvent::goodbye, dismissed},
        {dialing, dialing, ClientEvent::room_granted, taking_over},
        {taking_over, taking_over, ClientEvent::room_given_up, dialing},
        {taking_over, dialing, ClientEvent::close_called, closed},
        {requesting, following, ClientEvent::close_called, leaving},
        {dialing, following, ClientEvent::connection_lost, dialing},
        {leaving, leaving, ClientEvent::connection_lost, closed},
        {taking_over, dismissed, ClientEvent::ended, closed},
    };
    for (const Transition& row : transitions) {
        if (row.event == event && row.first <= state && state <= row.last) {
            return row.to;
        }
    }
    return std::nullopt;
}

}  // namespace instep::net

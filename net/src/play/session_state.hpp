#pragma once

#include <instep/net/transport.hpp>

#include "channel/room_link.hpp"
#include "play/local_players.hpp"
#include "play/playback.hpp"

namespace instep::net {

/// All that a session keeps whichever role it plays: the match, the local players and the transport. A `Role`
/// only borrows it, so one can take over from another.
struct SessionState {
    SessionState(std::unique_ptr<Transport> own_transport, std::unique_ptr<Simulation> game,
                 LocalOptions options)
        : transport(std::move(own_transport)), peer(std::move(game), std::move(options)) {}

    [[nodiscard]] std::vector<int> local_seats() const;

    /// Null outside a room.
    [[nodiscard]] RoomLink* room() const { return transport ? transport->room() : nullptr; }

    /// Emits `route` if the route of a connection is not the one that is `known`.
    void watch_route(ConnectionId connection, PeerId other, std::optional<bool>& known);

    /// Replaces the match.
    Playback& begin_playback(Origin origin);

    /// Closes the session for good, unless it is closed already.
    void end(CloseReason reason, std::string text);

    /// Null if only local players take part.
    std::unique_ptr<Transport> transport;
    PeerState peer;
    LocalPlayers players{peer};
    /// The running match or the last one; null before the first.
    std::unique_ptr<Playback> playback;
    /// The time of the latest update. It starts at zero and never goes back.
    Time now{};
    /// The user has called `close`. The role acts on it in the next update, so a callback may ask for it.
    bool close_requested = false;
    /// It was `leave` that the user called.
    bool hand_over_requested = false;
    /// Why the session is closed, if it is.
    std::optional<Goodbye> ending;
};

}  // namespace instep::net

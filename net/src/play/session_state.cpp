#include "play/session_state.hpp"

namespace instep::net {

std::vector<int> SessionState::local_seats() const {
    std::vector<int> seats;
    if (const PeerInfo* self = peer.find_peer(peer.id)) {
        for (const SeatInfo& seat : self->seats) {
            seats.push_back(seat.seat);
        }
    }
    return seats;
}

void SessionState::watch_route(ConnectionId connection, PeerId other, std::optional<bool>& known) {
    const bool direct = room()->is_direct(connection);
    if (std::exchange(known, direct) != direct) {
        peer.events.push_back({.kind = SessionEvent::Kind::route, .peer = other, .direct = direct});
    }
}

Playback& SessionState::begin_playback(Origin origin) {
    playback = std::make_unique<Playback>(peer, std::move(origin), transport != nullptr);
    return *playback;
}

void SessionState::end(CloseReason reason, std::string text) {
    if (ending) {
        return;
    }
    if (playback && !playback->ended()) {
        playback->abandon();
    }
    ending = Goodbye{reason, text};
    peer.events.push_back({.kind = SessionEvent::Kind::closed,
                           .tick = playback ? playback->confirmed() : 0,
                           .peer = peer.id,
                           .close_reason = reason,
                           .text = std::move(text)});
}

}  // namespace instep::net

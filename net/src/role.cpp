#include "role.hpp"

namespace instep::net {

std::span<const SessionEvent> Role::update(Time now, const SessionBase::InputSource& source) {
    if (updating_) {
        return {};
    }
    const Time before = this->now();
    if (!now_ || now + clock_offset_ < before) {
        clock_offset_ = before - now;
    }
    now_ = now + clock_offset_;
    if (!ending_) {
        updating_ = true;
        advance(*now_ - before, source);
        updating_ = false;
    }
    delivered_.clear();
    delivered_.swap(peer_.events);
    return delivered_;
}

std::vector<int> Role::local_seats() const {
    std::vector<int> seats;
    if (const PeerInfo* self = peer_.find_peer(peer_.id)) {
        for (const SeatInfo& seat : self->seats) {
            seats.push_back(seat.seat);
        }
    }
    return seats;
}

Playback& Role::begin_playback(Origin origin, bool keeps_history) {
    playback_ = std::make_unique<Playback>(peer_, std::move(origin), keeps_history);
    return *playback_;
}

Status Role::spend_message() {
    if (messages_.take(now())) {
        return {};
    }
    return Error{"too many messages; the limit is " + std::to_string(max_messages_per_second) +
                 " a second and " + std::to_string(max_message_burst) + " at once"};
}

void Role::end_session(CloseReason reason, std::string text) {
    if (ending_) {
        return;
    }
    if (playback_ && !playback_->ended()) {
        playback_->abandon();
    }
    ending_ = Goodbye{reason, text};
    peer_.events.push_back({.kind = SessionEvent::Kind::closed,
                            .tick = playback_ ? playback_->confirmed() : 0,
                            .peer = peer_.id,
                            .close_reason = reason,
                            .text = std::move(text)});
}

}  // namespace instep::net

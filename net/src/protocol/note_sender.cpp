#include "protocol/note_sender.hpp"

namespace instep::net {

void NoteSender::send(Connection& connection, const HostNote& note, SeatSet own, Time now) {
    const std::size_t fitted = encode_note(note, own, bytes_);
    connection.send_packet(now, bytes_);

    overflow_.clear();
    const Progress sent_before = sent_once_;
    for (std::size_t i = 0; i < note.hints.size(); ++i) {
        const Hint& hint = note.hints[i];
        if (i >= fitted && (own & seat_bit(hint.seat)) == 0 && hint.tick > sent_twice_[hint.seat]) {
            overflow_.push_back(hint);
        }
        sent_once_[hint.seat] = std::max(sent_once_[hint.seat], hint.tick);
    }
    sent_twice_ = connection.sends_once() ? sent_once_ : sent_before;

    // What a narrow link has no room for is dropped: a hint only brings forward what the tick will say.
    for (std::span<const Hint> rest = overflow_; !rest.empty();) {
        rest = rest.subspan(encode_extra_note(note, rest, connection.max_extra_note_bytes(), bytes_));
        if (!connection.send_extra_note(now, bytes_)) {
            break;
        }
    }
}

}  // namespace instep::net

#include "channel/transfer.hpp"

namespace instep::net {

void TransferSender::feed(SendStream& stream) {
    constexpr std::size_t piece_bytes = 4096;
    if (queue_.empty() || stream.unsent() >= piece_bytes) {
        return;
    }
    const ByteView rest = ByteView(*queue_.front()).subspan(offset_);
    const ByteView part = rest.first(std::min(rest.size(), piece_bytes));
    const bool last = part.size() == rest.size();
    piece_.assign(part.begin(), part.end());
    piece_.push_back(last ? 1 : 0);
    stream.push(FrameKind::entry, piece_);
    offset_ = last ? 0 : offset_ + part.size();
    if (last) {
        queue_.pop_front();
    }
}

TransferReceiver::Outcome TransferReceiver::accept(ByteView piece) {
    if (piece.size() < 2 || piece.back() > 1 || message_.size() + piece.size() - 1 > limit_) {
        return Outcome::refused;
    }
    message_.insert(message_.end(), piece.begin(), piece.end() - 1);
    return piece.back() == 1 ? Outcome::complete : Outcome::partial;
}

}  // namespace instep::net

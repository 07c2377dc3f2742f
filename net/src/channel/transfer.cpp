#include "channel/transfer.hpp"

namespace instep::net {
namespace {

// The first byte of a piece.
enum class PieceKind : std::uint8_t { begin, plain, cancel };

constexpr std::size_t piece_bytes = 4096;

}  // namespace

void TransferSender::feed(SendStream& stream) {
    if (queue_.empty() || stream.unsent() >= piece_bytes) {
        return;
    }
    const ByteView message = *queue_.front();
    if (!offset_) {
        piece_.assign(1, static_cast<std::uint8_t>(PieceKind::begin));
        VectorSink sink(piece_);
        Writer writer(sink);
        writer.count(message.size());
        writer.flush();
        stream.push(FrameKind::entry, piece_);
        offset_ = 0;
    }
    const ByteView part = message.subspan(*offset_, std::min(message.size() - *offset_, piece_bytes));
    piece_.assign(1, static_cast<std::uint8_t>(PieceKind::plain));
    piece_.insert(piece_.end(), part.begin(), part.end());
    stream.push(FrameKind::entry, piece_);
    *offset_ += part.size();
    if (*offset_ == message.size()) {
        offset_.reset();
        queue_.pop_front();
    }
}

void TransferSender::cancel(SendStream& stream) {
    if (offset_) {
        piece_.assign(1, static_cast<std::uint8_t>(PieceKind::cancel));
        stream.push(FrameKind::entry, piece_);
    }
    offset_.reset();
    queue_.clear();
}

void TransferReceiver::set_limit(std::size_t bytes) {
    limit_ = bytes;
    skip_if_over_limit();
}

void TransferReceiver::skip_if_over_limit() {
    if (state_ == State::receiving && (size_ > limit_ || limit_ == 0)) {
        state_ = State::skipping;
        message_ = Bytes();
        ++skipped_;
    }
}

bool TransferReceiver::take_skipped() {
    if (skipped_ == 0) {
        return false;
    }
    --skipped_;
    return true;
}

TransferReceiver::Outcome TransferReceiver::begin(ByteView body) {
    Reader reader(body);
    size_ = reader.number(UINT64_MAX);
    if (!reader.ok() || reader.remaining() != 0 || state_ == State::receiving) {
        return Outcome::malformed;
    }
    state_ = State::receiving;
    skip_if_over_limit();
    if (state_ == State::receiving) {
        // Growing by doubling would copy a large snapshot in the middle of a frame.
        message_.reserve(static_cast<std::size_t>(size_));
    }
    return Outcome::partial;
}

TransferReceiver::Outcome TransferReceiver::append(ByteView body) {
    if (state_ == State::skipping) {
        return Outcome::partial;
    }
    if (state_ == State::idle || body.size() > size_ - message_.size()) {
        return Outcome::malformed;
    }
    message_.insert(message_.end(), body.begin(), body.end());
    if (message_.size() < size_) {
        return Outcome::partial;
    }
    state_ = State::idle;
    return Outcome::complete;
}

TransferReceiver::Outcome TransferReceiver::accept(ByteView piece) {
    if (piece.empty()) {
        return Outcome::malformed;
    }
    const ByteView body = piece.subspan(1);
    switch (static_cast<PieceKind>(piece[0])) {
        case PieceKind::begin:
            return begin(body);
        case PieceKind::plain:
            return append(body);
        case PieceKind::cancel:
            state_ = State::idle;
            message_ = Bytes();
            return body.empty() ? Outcome::partial : Outcome::malformed;
    }
    return Outcome::malformed;
}

}  // namespace instep::net

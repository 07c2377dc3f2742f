#include "channel/transfer.hpp"

namespace instep::net {

void TransferSender::push_piece(SendStream& stream, PieceKind kind, ByteView body) {
    piece_.assign(1, static_cast<std::uint8_t>(kind));
    piece_.insert(piece_.end(), body.begin(), body.end());
    stream.push(FrameKind::entry, piece_);
    stream_end_ = stream.end();
}

void TransferSender::begin_block(ByteView message, bool compress) {
    rest_ = message.subspan(*offset_, std::min(message.size() - *offset_, max_block_bytes));
    *offset_ += rest_.size();
    ++blocks_this_update_;
    if (compress && compress_block(rest_, packed_)) {
        rest_ = packed_;
    } else {
        packed_.clear();
    }
}

void TransferSender::feed(SendStream& stream, bool compress) {
    constexpr std::size_t piece_bytes = 4096;
    while (!queue_.empty() && stream.unsent() < piece_bytes &&
           (!rest_.empty() || blocks_this_update_ < max_blocks_packed_per_update)) {
        const ByteView message = *queue_.front();
        if (!offset_) {
            Bytes size;
            VectorSink sink(size);
            Writer(sink).word(std::uint64_t{message.size()});
            push_piece(stream, PieceKind::begin, size);
            offset_ = 0;
        }
        if (rest_.empty()) {
            begin_block(message, compress);
        }
        const ByteView part = rest_.first(std::min(rest_.size(), piece_bytes));
        rest_ = rest_.subspan(part.size());
        const PieceKind packed_kind = rest_.empty() ? PieceKind::packed_end : PieceKind::packed;
        push_piece(stream, packed_.empty() ? PieceKind::plain : packed_kind, part);
        if (rest_.empty() && *offset_ == message.size()) {
            offset_.reset();
            packed_ = Bytes();
            queue_.pop_front();
        }
    }
}

void TransferSender::cancel(SendStream& stream) {
    if (offset_) {
        push_piece(stream, PieceKind::cancel, {});
    }
    offset_.reset();
    rest_ = {};
    packed_ = Bytes();
    queue_.clear();
}

void TransferReceiver::set_limit(std::size_t bytes) {
    limit_ = bytes;
    skip_if_over_limit();
}

void TransferReceiver::drop(State next) {
    state_ = next;
    message_ = Bytes();
    packed_ = Bytes();
}

void TransferReceiver::skip_if_over_limit() {
    if (state_ == State::receiving && (size_ > limit_ || limit_ == 0)) {
        drop(State::skipping);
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
    if (body.size() != sizeof size_ || state_ == State::receiving) {
        return Outcome::malformed;
    }
    size_ = Reader(body).word<std::uint64_t>();
    state_ = State::receiving;
    skip_if_over_limit();
    if (state_ == State::receiving) {
        // Growing by doubling would copy a large snapshot in the middle of a frame.
        message_.reserve(static_cast<std::size_t>(size_));
    }
    return Outcome::partial;
}

bool TransferReceiver::append(PieceKind kind, ByteView body) {
    const auto missing = static_cast<std::size_t>(size_ - message_.size());
    if (kind == PieceKind::plain) {
        if (!packed_.empty() || body.size() > missing) {
            return false;
        }
        message_.insert(message_.end(), body.begin(), body.end());
        return true;
    }
    if (packed_.size() + body.size() > max_block_bytes) {
        return false;
    }
    packed_.insert(packed_.end(), body.begin(), body.end());
    if (kind == PieceKind::packed) {
        return true;
    }
    ++blocks_this_update_;
    return decompress_block(std::exchange(packed_, {}), missing, message_);
}

TransferReceiver::Outcome TransferReceiver::accept(ByteView piece) {
    if (piece.empty() || piece[0] > static_cast<std::uint8_t>(PieceKind::packed_end)) {
        return Outcome::malformed;
    }
    const auto kind = static_cast<PieceKind>(piece[0]);
    const ByteView body = piece.subspan(1);
    if (kind == PieceKind::begin) {
        return begin(body);
    }
    if (kind == PieceKind::cancel) {
        drop(State::idle);
        return body.empty() ? Outcome::partial : Outcome::malformed;
    }
    if (state_ == State::skipping) {
        return Outcome::partial;
    }
    if (state_ == State::idle || !append(kind, body)) {
        return Outcome::malformed;
    }
    if (message_.size() < size_) {
        return Outcome::partial;
    }
    state_ = State::idle;
    return Outcome::complete;
}

}  // namespace instep::net

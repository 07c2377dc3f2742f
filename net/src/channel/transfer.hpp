#pragma once

#include <deque>
#include <memory>
#include <utility>

#include "channel/compression.hpp"
#include "channel/reliable_stream.hpp"

// A transfer is a message of any size, such as a snapshot. It crosses a stream in pieces, each an entry
// frame, and other messages pass between the pieces, so that none waits for a whole transfer. The first piece
// announces the unpacked size, and the transfer is complete when that many bytes have come.

namespace instep::net {

/// Many connections may send the same bytes, so they are shared.
using SharedBytes = std::shared_ptr<const Bytes>;

/// The first byte of a piece.
enum class PieceKind : std::uint8_t {
    begin,       ///< the size of the message, in 64 bits
    plain,       ///< bytes of the message
    cancel,      ///< nothing: the rest will not come
    packed,      ///< a part of a compressed block
    packed_end,  ///< the last part of one
};

/// The most blocks that one connection compresses, and decompresses, in an update.
inline constexpr int max_blocks_packed_per_update = 4;
inline constexpr int max_blocks_unpacked_per_update = 32;

class TransferSender {
public:
    void add(SharedBytes message) { queue_.push_back(std::move(message)); }
    /// True if the stream has all that was added.
    [[nodiscard]] bool empty() const { return queue_.empty(); }
    /// The offset at which the last piece ends.
    [[nodiscard]] std::uint64_t stream_end() const { return stream_end_; }

    void begin_update() { blocks_this_update_ = 0; }

    /// Gives the stream more pieces if it is running out.
    void feed(SendStream& stream, bool compress);

    /// Drops every transfer that the stream does not have in full, and tells the receiver.
    void cancel(SendStream& stream);

private:
    void push_piece(SendStream& stream, PieceKind kind, ByteView body);
    void begin_block(ByteView message, bool compress);

    std::deque<SharedBytes> queue_;
    // How much of the first message has been made into blocks. Nothing until its size has been announced.
    std::optional<std::size_t> offset_;
    // What the stream has yet to get of the current block. It lies in `packed_`, or if that is empty, in the
    // message.
    ByteView rest_;
    Bytes packed_;
    Bytes piece_;
    int blocks_this_update_ = 0;
    std::uint64_t stream_end_ = 0;
};

class TransferReceiver {
public:
    enum class Outcome : std::uint8_t { partial, complete, malformed };

    /// The largest message that is kept, also of one that is under way. It is 0 at first, which skips all.
    void set_limit(std::size_t bytes);

    void begin_update() { blocks_this_update_ = 0; }
    /// True if further pieces should wait for the next update.
    [[nodiscard]] bool is_busy() const { return blocks_this_update_ >= max_blocks_unpacked_per_update; }

    Outcome accept(ByteView piece);

    /// Hands over the complete message.
    Bytes take() { return std::exchange(message_, {}); }

    /// True once for each transfer that was over the limit.
    bool take_skipped();

private:
    enum class State : std::uint8_t { idle, receiving, skipping };

    Outcome begin(ByteView body);
    bool append(PieceKind kind, ByteView body);
    void skip_if_over_limit();
    void drop(State next);

    State state_ = State::idle;
    std::uint64_t size_ = 0;
    Bytes message_;
    Bytes packed_;
    std::size_t limit_ = 0;
    std::uint64_t skipped_ = 0;
    int blocks_this_update_ = 0;
};

}  // namespace instep::net

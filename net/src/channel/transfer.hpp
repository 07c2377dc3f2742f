#pragma once

#include <deque>
#include <memory>
#include <utility>

#include "channel/reliable_stream.hpp"

// A transfer is a message of any size, such as a snapshot. It crosses a stream in pieces, each an entry
// frame, and other messages pass between the pieces, so that none waits for a whole transfer. The first piece
// announces the size, and the transfer is complete when that many bytes have come.

namespace instep::net {

/// Many connections may send the same bytes, so they are shared.
using SharedBytes = std::shared_ptr<const Bytes>;

class TransferSender {
public:
    void add(SharedBytes message) { queue_.push_back(std::move(message)); }
    [[nodiscard]] bool empty() const { return queue_.empty(); }

    /// Gives the stream another piece if it is running out.
    void feed(SendStream& stream);

    /// Drops every transfer that the stream does not have in full, and tells the receiver.
    void cancel(SendStream& stream);

private:
    std::deque<SharedBytes> queue_;
    // How much of the first message the stream has. Nothing until its size has been announced.
    std::optional<std::size_t> offset_;
    Bytes piece_;
};

class TransferReceiver {
public:
    enum class Outcome : std::uint8_t { partial, complete, malformed };

    /// The largest message that is kept, also of one that is under way. It is 0 at first, which skips all.
    void set_limit(std::size_t bytes);

    Outcome accept(ByteView piece);

    /// Hands over the complete message.
    Bytes take() { return std::exchange(message_, {}); }

    /// True once for each transfer that was over the limit.
    bool take_skipped();

private:
    enum class State : std::uint8_t { idle, receiving, skipping };

    Outcome begin(ByteView body);
    Outcome append(ByteView body);
    void skip_if_over_limit();

    State state_ = State::idle;
    std::uint64_t size_ = 0;
    Bytes message_;
    std::size_t limit_ = 0;
    std::uint64_t skipped_ = 0;
};

}  // namespace instep::net

#pragma once

#include <deque>
#include <memory>
#include <utility>

#include "channel/reliable_stream.hpp"

// A message of any size, such as a snapshot, crosses a stream as entry frames: a piece of it, then a byte
// that is 1 on the last. Other messages pass between the pieces, so none waits for a whole transfer.

namespace instep::net {

/// Many connections may send the same bytes, so they are shared.
using SharedBytes = std::shared_ptr<const Bytes>;

class TransferSender {
public:
    void add(SharedBytes message) { queue_.push_back(std::move(message)); }
    [[nodiscard]] bool empty() const { return queue_.empty(); }

    /// Gives the stream another piece if it is running out.
    void feed(SendStream& stream);

private:
    std::deque<SharedBytes> queue_;
    std::size_t offset_ = 0;
    Bytes piece_;
};

class TransferReceiver {
public:
    enum class Outcome : std::uint8_t { partial, complete, refused };

    /// The largest message from now on. It is 0 at first, which refuses all.
    void set_limit(std::size_t bytes) { limit_ = bytes; }

    Outcome accept(ByteView piece);

    /// Hands over the complete message.
    Bytes take() { return std::exchange(message_, {}); }

private:
    Bytes message_;
    std::size_t limit_ = 0;
};

}  // namespace instep::net

#pragma once

#include <compare>
#include <deque>
#include <optional>
#include <vector>

#include "channel/feedback.hpp"

// The two ends of a reliable stream, which delivers frames once and in order over packets that may be lost,
// doubled or reordered. As in TCP, each byte has an offset, and the receiver acknowledges the offset up to
// which it has all. A frame is a varint (twice its length, plus one for a message) and its bytes.

namespace instep::net {

/// The bytes from `begin` up to `end` of a stream.
struct Range {
    std::uint64_t begin = 0;
    std::uint64_t end = 0;

    [[nodiscard]] std::size_t size() const { return static_cast<std::size_t>(end - begin); }
    auto operator<=>(const Range&) const = default;  // NOLINT(modernize-use-nullptr): it means the 0 in `< 0`
};

/// The part of a stream that one packet carries.
struct Segment {
    std::uint64_t offset = 0;
    ByteView bytes;
};

/// `entry` frames carry a tick's data with no type byte; `message` frames carry all else.
enum class FrameKind : std::uint8_t { entry, message };

struct Frame {
    FrameKind kind = FrameKind::entry;
    ByteView bytes;
};

/// How far a sender may run ahead of the acknowledged offset, in bytes. At the highest rate that lasts two
/// seconds, in which a packet can be lost and sent again twice on the longest link.
inline constexpr std::size_t stream_window_bytes = std::size_t{8} * 1024 * 1024;
/// Keeps sums of offsets far from overflow. At the highest rate it lasts two years.
inline constexpr std::uint64_t max_stream_offset = std::uint64_t{1} << 48U;

class SendStream {
public:
    struct Outcomes {
        std::size_t delivered = 0;
        std::size_t lost = 0;
    };

    void push(FrameKind kind, ByteView bytes);

    /// The offsets up to which bytes have been acknowledged, sent at least once, and pushed.
    [[nodiscard]] std::uint64_t acknowledged() const { return acknowledged_; }
    [[nodiscard]] std::uint64_t sent() const { return sent_; }
    [[nodiscard]] std::uint64_t end() const { return base_ + buffer_.size(); }
    /// Bytes not yet acknowledged.
    [[nodiscard]] std::size_t backlog() const { return static_cast<std::size_t>(end() - acknowledged_); }
    /// Bytes never yet sent.
    [[nodiscard]] std::size_t unsent() const { return static_cast<std::size_t>(end() - sent_); }

    /// At most `room` of the bytes that have never been sent, as far as the window allows.
    [[nodiscard]] Range next_new(std::size_t room) const;
    /// At most `room` of the bytes that were lost; empty if there are none.
    [[nodiscard]] Range next_lost(std::size_t room) const;
    /// Bytes that are not yet acknowledged, valid until the stream changes.
    [[nodiscard]] ByteView bytes(Range range) const;

    /// The packet with this number carries `range`: the result of `next_lost`, or else new bytes, perhaps
    /// after a repeat of some old ones.
    void on_resent(Range range, std::uint64_t packet);
    void on_sent(Range range, std::uint64_t packet);

    /// False if the other end claims bytes that were never sent.
    bool acknowledge(std::uint64_t offset);
    /// Finds which packets have arrived and which are lost.
    Outcomes acknowledge(const Feedback& feedback);

private:
    struct Flight {
        Range range;
        std::uint64_t packet = 0;
    };

    Bytes buffer_;
    std::uint64_t base_ = 0;
    std::uint64_t acknowledged_ = 0;
    std::uint64_t sent_ = 0;
    // In the order of sending.
    std::deque<Flight> flights_;
    std::deque<Range> lost_;
    std::size_t delivered_ = 0;
};

class ReceiveStream {
public:
    /// Sets the largest frame.
    void set_frame_limit(std::size_t bytes) { frame_limit_ = bytes; }
    /// The stream holds at most this many unread bytes, or four frames if that is more.
    void set_window(std::size_t bytes) { window_ = bytes; }

    /// Takes what fits. False if that is not all, so that the sender must repeat it.
    bool accept(Segment segment);

    /// The next whole frame, valid until the next `accept` or `forget_old`.
    std::optional<Frame> next_frame();

    /// True once a frame has broken the limit.
    [[nodiscard]] bool broken() const { return broken_; }
    /// Everything before this offset has arrived.
    [[nodiscard]] std::uint64_t received() const { return received_; }

    /// True if all of a range has arrived. Decoding a repair needs its bytes, so they are kept for a while
    /// after they have been read.
    [[nodiscard]] bool has(Range range) const;
    [[nodiscard]] bool remembers(std::uint64_t offset) const { return offset >= base_; }
    [[nodiscard]] ByteView bytes(Range range) const;
    /// Lets go of what had been read at the last call.
    void forget_old();

private:
    Bytes buffer_;
    std::size_t frame_limit_ = 0;
    std::size_t window_ = 0;
    std::uint64_t base_ = 0;
    std::uint64_t old_ = 0;
    std::uint64_t consumed_ = 0;
    std::uint64_t received_ = 0;
    // What has arrived beyond a gap, in ascending order.
    std::vector<Range> beyond_;
    bool broken_ = false;
};

}  // namespace instep::net

#pragma once

#include <deque>
#include <optional>
#include <span>
#include <vector>

#include "channel/basics.hpp"

// A stream is a reliable, ordered stream of frames over packets that may be lost, acknowledged by byte
// offset. A frame is a varint (twice its length, plus one for a message) and its bytes.

namespace instep::net {

/// The bytes from `begin` up to `end` of a stream.
struct Range {
    std::uint64_t begin = 0;
    std::uint64_t end = 0;
};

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

/// How far a sender may run ahead of the acknowledged offset, in bytes.
inline constexpr std::size_t stream_window_bytes = std::size_t{256} * 1024;

class SendStream {
public:
    void push(FrameKind kind, ByteView bytes);

    /// Bytes not yet acknowledged.
    [[nodiscard]] std::size_t backlog() const { return static_cast<std::size_t>(end() - acknowledged_); }
    /// Bytes never yet sent.
    [[nodiscard]] std::size_t unsent() const { return static_cast<std::size_t>(end() - sent_); }

    /// Everything unacknowledged, oldest first. This is how a small backlog rides in every packet.
    Segment repeat_all(Time now);

    /// For a backlog larger than a packet: at most `room` bytes that were sent before `overdue` and are
    /// still missing, or else new ones. Empty if there are none.
    Segment next_piece(std::size_t room, Time now, Time overdue);

    /// False if the other end claims bytes that were never sent.
    bool acknowledge(std::uint64_t offset, std::span<const Range> beyond);

private:
    struct Flight {
        Range range;
        Time sent_at;
    };

    [[nodiscard]] std::uint64_t end() const { return base_ + buffer_.size(); }
    Segment launch(Range range, Time now);

    Bytes buffer_;
    std::uint64_t base_ = 0;
    std::uint64_t acknowledged_ = 0;
    std::uint64_t sent_ = 0;
    // Oldest sending first.
    std::deque<Flight> flights_;
};

class ReceiveStream {
public:
    /// Sets the largest frame. The stream never holds more than four times that.
    void set_frame_limit(std::size_t bytes) { frame_limit_ = bytes; }

    /// Takes what fits and ignores the rest, which the sender will repeat.
    void accept(Segment segment);

    /// The next whole frame, valid until the next `accept`.
    std::optional<Frame> next_frame();

    /// True once a frame has broken the limit.
    [[nodiscard]] bool broken() const { return broken_; }

    /// Everything before this offset has arrived.
    [[nodiscard]] std::uint64_t received() const { return received_; }
    /// What has arrived beyond a gap, in ascending order.
    [[nodiscard]] std::span<const Range> beyond() const { return beyond_; }

private:
    Bytes buffer_;
    std::size_t frame_limit_ = 0;
    std::uint64_t base_ = 0;
    std::uint64_t consumed_ = 0;
    std::uint64_t received_ = 0;
    std::vector<Range> beyond_;
    bool broken_ = false;
};

}  // namespace instep::net

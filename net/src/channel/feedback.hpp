#pragma once

#include <bitset>
#include <deque>

#include "channel/basics.hpp"

// While a stream has more in flight than each packet can repeat, its sender asks for feedback: a selective
// acknowledgement of packets, and the figures that congestion control needs. The acknowledgement is a bitmap,
// because jitter leaves hundreds of short-lived gaps in a fast flow, which a list of ranges could not hold.

namespace instep::net {

struct Feedback {
    /// The highest packet number that has arrived.
    std::uint64_t newest = 0;
    /// Up to this number, a packet that has not arrived is lost, and not merely overtaken.
    std::uint64_t settled = 0;
    /// Bit `i`, counting from the lowest of the first byte, says that packet `newest - i` has arrived.
    ByteView bitmap;

    /// The bytes of all packets so far.
    std::uint64_t bytes_received = 0;
    /// How many packets the `TimingReport` beside this covers.
    std::uint32_t packets = 0;
    /// See `LinkMeter`.
    double loss = 0;
    Time reordering{};
    /// The time between the receiver's updates. A packet waits up to so long to be read.
    Time update_interval{};

    [[nodiscard]] bool acknowledges(std::uint64_t number) const;
};

void write_feedback(Writer& writer, const Feedback& feedback);
/// The result borrows from the reader's bytes.
Feedback read_feedback(Reader& reader);

/// The most bytes of a bitmap in a packet of this size.
constexpr std::size_t max_bitmap_bytes(std::size_t packet_limit) {
    return packet_limit / 5;
}

/// Remembers which of the recent packets have arrived.
class ReceiptLog {
public:
    void add(std::uint64_t number);

    /// Notes how far the numbers have got. Call it for each regular packet that is sent.
    void mark_time(Time now, Time reordering);

    /// Fills in the acknowledgement, which is valid until the next call.
    void report(Feedback& feedback, std::size_t max_bytes);

private:
    struct Mark {
        Time at{};
        std::uint64_t newest = 0;
    };
    static constexpr std::size_t capacity = 2048;

    std::bitset<capacity> arrived_;
    std::uint64_t newest_ = 0;
    std::uint64_t settled_ = 0;
    std::deque<Mark> marks_;
    Bytes bitmap_;
};

}  // namespace instep::net

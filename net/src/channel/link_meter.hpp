#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "channel/basics.hpp"

// Every packet carries a timestamp: the low 16 bits of its sender's clock, in milliseconds. The receiver's
// clock minus that timestamp is the packet's *transit*: its one-way delay plus the unknown offset between the
// two clocks. The offset cancels in the sum of a transit each way, which is a round trip. LEDBAT (RFC 6817)
// measures delay in the same way.

namespace instep::net {

/// What a regular packet tells the other end about the packets that came from there.
struct TimingReport {
    /// All that the other end had put on the main stream by this timestamp of its own has arrived.
    std::uint16_t complete_through = 0;
    /// The least transit since the last report; nothing if no packet has come since.
    std::optional<std::uint16_t> least_transit;
};

/// How old the newest complete information is, with all delay, jitter, loss and repair included.
struct InformationAge {
    /// What the other end had from this one when it last reported.
    Time outward{};
    /// What this end has from the other.
    Time inward{};
    /// What this end knows the other to have had from it.
    Time round_trip{};
};

/// The least of the values that were added within some span of time.
class SlidingMinimum {
public:
    void add(std::int64_t value, Time now, Time span);
    [[nodiscard]] std::int64_t value() const { return candidates_.empty() ? 0 : candidates_.front().value; }

private:
    struct Sample {
        std::int64_t value = 0;
        Time at{};
    };
    // Ascending in value and in time.
    std::deque<Sample> candidates_;
};

/// Measures one connection's delays and loss. ENet's own figures follow the wall clock and swell when the
/// loop blocks, so they are not used.
class LinkMeter {
public:
    static std::uint16_t timestamp(Time now);

    /// Takes the number and the timestamp of each packet that arrives.
    void on_packet(std::uint64_t number, std::uint16_t sent, Time now);
    /// Takes the report of the same packet, if it is a regular one. By then the other end had sent the main
    /// stream up to `stream_end`.
    void on_report(const std::optional<TimingReport>& report, std::uint64_t stream_end, Time now);
    /// The main stream has arrived up to `offset`.
    void on_stream_received(std::uint64_t offset);

    /// For the next regular packet. Nothing until one has arrived.
    std::optional<TimingReport> take_report();
    /// How many packets the next report covers.
    [[nodiscard]] std::uint32_t unreported_packets() const { return unreported_packets_; }

    [[nodiscard]] bool has_round_trip() const { return samples_ > 0; }
    /// The smoothed round trip.
    [[nodiscard]] Time round_trip() const { return round_trip_; }
    /// The mean deviation of the round trip.
    [[nodiscard]] Time jitter() const { return jitter_; }
    /// The share of recent incoming packets that were lost.
    [[nodiscard]] double loss() const { return std::clamp(loss_, 0.0, 1.0); }
    /// How much longer an overtaken packet took than the one that overtook it, at most and of late.
    [[nodiscard]] Time reordering() const { return from_seconds(reordering_ms_ / 1000); }
    /// The fastest trip out in the last report plus the fastest recent trip back. Jitter hardly moves it, and
    /// a queue on the way out does at once.
    [[nodiscard]] Time path_delay() const { return path_delay_; }
    /// How long ago the packet that came last was sent.
    [[nodiscard]] Time last_packet_delay() const;
    /// Nothing until both ends have reported.
    [[nodiscard]] std::optional<InformationAge> information_age(Time now) const;

private:
    // A regular packet, which shows how much of the main stream had been sent at a time.
    struct Checkpoint {
        // On the other end's clock.
        std::int64_t sent = 0;
        std::uint64_t stream_end = 0;
        std::optional<std::uint16_t> complete_through;
    };

    struct Packet {
        std::uint64_t number = 0;
        std::int64_t sent = 0;
        std::int64_t transit = 0;
    };

    void count_loss(std::uint64_t number);
    void add_round_trip(Time sample);
    [[nodiscard]] Time minimum_span() const;
    [[nodiscard]] std::int64_t clock_offset() const;

    int samples_ = 0;
    Time round_trip_ = 100ms;
    Time jitter_ = 0ms;
    Time path_delay_ = 0ms;

    // Of the last packet, in milliseconds, with the bits above the 16th restored.
    std::int64_t transit_ = 0;
    std::int64_t sent_ = 0;
    std::optional<Packet> newest_;
    std::int64_t least_unreported_ = 0;
    std::uint32_t unreported_packets_ = 0;
    SlidingMinimum least_transit_;
    SlidingMinimum least_outward_transit_;
    double reordering_ms_ = 0;

    std::vector<Checkpoint> incomplete_;
    std::optional<Checkpoint> complete_;
    // The other end's clock minus `complete_through`, in the last report.
    std::uint16_t outward_age_ = 0;

    std::uint64_t loss_window_start_ = 0;
    std::uint64_t loss_window_count_ = 0;
    double loss_ = 0;
};

}  // namespace instep::net

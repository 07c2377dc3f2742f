#pragma once

#include <deque>
#include <optional>

#include "channel/feedback.hpp"
#include "channel/link_meter.hpp"

// Congestion control by delay. Random loss says little about congestion, but once a queue builds up on the
// link, the inputs wait in it too. So a stream's rate grows while there is no queue, and when there is one
// the stream pauses until it has drained and goes on a little below the rate at which the link delivered.
//
// A queue differs from jitter in that it delays *every* packet. One fast packet therefore proves that there
// is none, and it takes a run of slow ones to prove that there is: the more jitter, the longer the run.

namespace instep::net {

/// No stream is sent faster, in bytes a second.
inline constexpr double max_stream_rate = 4'000'000;
/// More loss than this is never taken for random.
inline constexpr double max_random_loss = 0.35;

/// A rate in units a second, averaged over the last fifth of a second or so.
class RateMeter {
public:
    void add(double amount) { sum_ += amount; }
    void advance(Time elapsed);
    [[nodiscard]] double rate() const { return sum_ / seconds(memory); }

private:
    static constexpr Time memory = 200ms;
    double sum_ = 0;
};

/// The rate at which packets have lately reached the other end, by its own clock.
class DeliveryRate {
public:
    void add(const Feedback& feedback, std::uint16_t timestamp);
    /// In bytes a second; nothing until there are two samples.
    [[nodiscard]] std::optional<double> rate() const;

private:
    struct Sample {
        std::uint16_t timestamp = 0;
        std::uint64_t bytes = 0;
    };
    std::deque<Sample> samples_;
};

/// What is known of the link when feedback arrives.
struct LinkSample {
    /// See `LinkMeter::path_delay`, and how many packets it is the least of.
    Time path_delay{};
    std::uint32_t packets = 0;
    /// The span over which jitter scatters the delays on the way out.
    Time scatter{};
    /// The longer of the two ends' update intervals. Delays are seen in steps of it.
    Time update_interval{};
    /// The bytes a second that all streams together send, and that arrive.
    double send_rate = 0;
    std::optional<double> delivery_rate;
    double loss = 0;
};

/// Paces one kind of traffic.
class CongestionControl {
public:
    struct Policy {
        /// In bytes a second.
        double initial_rate = 0;
        double least_rate = 0;
        /// A queue is tolerated if it is shorter than `queue`, or gone within `patience`.
        Time queue{};
        Time patience{};
        /// Takes only what the other traffic leaves of the link.
        bool yields = false;
        /// Lowers the initial rate on a long link, where more is sent before the first feedback comes.
        bool starts_slowly = false;
    };

    explicit CongestionControl(const Policy& policy);

    /// Call it once for each update.
    void advance(Time now, Time elapsed, Time update_interval, std::size_t packet_limit);

    /// True if the stream may send more. Asking while it may not tells the control that a higher rate is
    /// wanted.
    [[nodiscard]] bool may_send(Time now);
    void on_sent(std::size_t bytes);

    /// Takes every path delay, with or without feedback, to learn that of the empty link.
    void on_path_delay(Time delay);
    void on_feedback(const LinkSample& link, Time now);
    /// So many of this stream's packets have turned out to be delivered, and lost.
    void on_outcomes(std::size_t delivered, std::size_t lost, Time now);

    /// In bytes a second.
    [[nodiscard]] double rate() const { return rate_; }
    /// True if the rate has held something back in the last few seconds.
    [[nodiscard]] bool is_limiting(Time now) const { return wanted_more_at_ > now - 5s; }

private:
    struct SlowReport {
        Time queue{};
        std::uint32_t packets = 0;
    };

    // Reactions in a row, with no sight of an empty queue between them.
    struct Backoff {
        int count = 0;
        Time last_queue{};
        Time last_pause{};
        double first_rate = 0;
    };

    [[nodiscard]] std::optional<Time> proven_queue(const LinkSample& link) const;
    void back_off(const LinkSample& link, Time queue, Time now);
    void slow_to(double rate, Time pause, Time now);
    [[nodiscard]] double growth() const;

    Policy policy_;
    double rate_;
    TokenBucket budget_;
    RateMeter sent_;
    Time wanted_more_at_ = Time::min();

    Time base_delay_ = 1h;
    // How long it takes to see the effect of a change of rate.
    Time reaction_time_ = 200ms;
    // Nothing until the link's limit has first been met.
    std::optional<Time> grown_for_;
    Time paused_until_ = Time::min();
    Time steady_until_ = Time::min();
    // The latest reports, as long as they all show a queue.
    std::deque<SlowReport> slow_run_;
    Time slow_since_{};
    Backoff backoff_;
    double loss_without_queue_ = 0;

    double delivered_ = 0;
    double lost_ = 0;
    Time counting_since_{};
    double random_loss_ = max_random_loss;
    // Of the last count, if it lowered the rate.
    std::optional<double> loss_at_slowing_;
};

}  // namespace instep::net

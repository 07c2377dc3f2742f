#pragma once

#include <array>

#include "channel/basics.hpp"

namespace instep::net {

/// Measures one connection's round trip and loss, and from them the rate at which large data may flow.
/// ENet's own figures follow the wall clock and swell when the loop blocks, so they are not used.
class LinkMeter {
public:
    void on_sent(std::uint64_t number, Time now);
    void on_received(std::uint64_t number);

    /// The other end answered the packet with these low 16 bits after holding it for `held`.
    void on_echo(std::uint16_t low_bits, Time held, Time now);

    /// Large data is on its way. It is `limited` if it waits for the transfer rate.
    void on_transfer(bool limited) {
        transferring_ = true;
        limited_ = limited_ || limited;
    }

    [[nodiscard]] bool has_round_trip() const { return samples_ > 0; }
    [[nodiscard]] Time round_trip() const { return round_trip_; }
    /// The mean deviation of the round trip.
    [[nodiscard]] Time jitter() const { return jitter_; }
    /// The share of recent incoming packets that were lost.
    [[nodiscard]] double loss() const { return loss_; }
    /// Bytes a second.
    [[nodiscard]] double transfer_rate() const { return transfer_rate_; }

private:
    void adapt_transfer_rate(Time sample, Time now);

    std::array<Time, 1024> sent_at_{};
    std::uint64_t sent_ = 0;
    int samples_ = 0;
    Time round_trip_ = 100ms;
    Time jitter_ = 0ms;

    std::uint64_t loss_window_start_ = 0;
    std::uint64_t loss_window_count_ = 0;
    double loss_ = 0;

    double transfer_rate_ = 160'000;
    bool transferring_ = false;
    bool limited_ = false;
    Time idle_jitter_ = 5ms;
    Time idle_round_trip_ = Time::max();
    Time round_minimum_ = Time::max();
    Time round_start_{};
};

}  // namespace instep::net

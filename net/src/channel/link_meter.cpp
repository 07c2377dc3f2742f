#include "channel/link_meter.hpp"

namespace instep::net {

void LinkMeter::on_sent(std::uint64_t number, Time now) {
    sent_ = number;
    sent_at_[number % sent_at_.size()] = now;
}

void LinkMeter::on_received(std::uint64_t number) {
    constexpr std::uint64_t window = 64;
    ++loss_window_count_;
    if (number >= loss_window_start_ + window) {
        const double arrived =
            static_cast<double>(loss_window_count_) / static_cast<double>(number - loss_window_start_);
        const double weight = loss_window_start_ == 0 ? 1.0 : 0.25;
        loss_ += (std::max(0.0, 1 - arrived) - loss_) * weight;
        loss_window_start_ = number;
        loss_window_count_ = 0;
    }
}

void LinkMeter::on_echo(std::uint16_t low_bits, Time held, Time now) {
    const auto age = static_cast<std::uint16_t>(sent_ - low_bits);
    if (age >= sent_at_.size() || age >= sent_) {
        return;
    }
    Time sample = std::max(now - sent_at_[(sent_ - age) % sent_at_.size()] - held, Time{});
    adapt_transfer_rate(sample, now);
    // A frozen loop at either end gives one huge sample, which says nothing about the link.
    if (samples_ > 0) {
        sample = std::min(sample, 2 * round_trip_ + 20ms);
    }
    // A plain mean at first, then the weight of 1/8 that TCP uses.
    samples_ = std::min(samples_ + 1, 8);
    if (samples_ > 1) {
        jitter_ += (std::chrono::abs(sample - round_trip_) - jitter_) / samples_;
    }
    round_trip_ += (sample - round_trip_) / samples_;
}

// Random loss says little about congestion, so the signal is delay: once a queue builds up on the link,
// inputs wait in it too, and the rate must fall. Only loss of about half the packets counts as well.
void LinkMeter::adapt_transfer_rate(Time sample, Time now) {
    constexpr double slowest = 24'000;
    constexpr double fastest = 4'000'000;
    constexpr Time tolerated_queue = 20ms;
    round_minimum_ = std::min(round_minimum_, sample);
    idle_round_trip_ = std::min(idle_round_trip_, sample);
    if (now - round_start_ < std::max<Time>(idle_round_trip_, 50ms)) {
        return;
    }
    const Time queue = round_minimum_ - idle_round_trip_ - idle_jitter_ - 2ms;
    if (!transferring_) {
        idle_round_trip_ += (round_minimum_ - idle_round_trip_) / 8;
        idle_jitter_ = jitter_;
    } else if (queue > tolerated_queue || loss_ > 0.45) {
        transfer_rate_ = std::max(transfer_rate_ * 0.8, slowest);
    } else if (limited_ && queue <= 0ms) {
        transfer_rate_ = std::min(transfer_rate_ * 1.08, fastest);
    }
    transferring_ = limited_ = false;
    round_minimum_ = Time::max();
    round_start_ = now;
}

}  // namespace instep::net

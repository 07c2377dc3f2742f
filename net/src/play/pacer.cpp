#include "play/pacer.hpp"

#include <cmath>

#include <instep/net/limits.hpp>

namespace instep::net {

LinkTicks link_in_ticks(Time round_trip, Time jitter, double loss, double ticks_per_second) {
    // One repeat covers a single loss, and a quarter tick the error of the clock. Each tenth of the packets
    // lost asks for another repeat.
    const double repeats = 1.25 + std::min(loss, 0.3) * 10;
    return {.round_trip = seconds(round_trip) * ticks_per_second,
            .margin = 2 * seconds(jitter) * ticks_per_second + repeats};
}

double needed_delay(LinkTicks link, std::uint32_t rollback) {
    const double beyond_window = link.round_trip + 2 * link.margin - rollback;
    // Up to two ticks are hardly felt, and spare the others many corrections.
    return std::max(beyond_window, std::min(link.round_trip / 2, 2.0));
}

double player_lag(LinkTicks link, std::uint32_t delay, std::uint32_t rollback) {
    const double half = delay / 2.0;
    return rollback == 0 ? half : std::clamp((link.round_trip - rollback) / 2 + link.margin, 0.0, half);
}

std::uint32_t DelayFollower::follow(double needed, Time now) {
    const auto wanted = static_cast<std::uint32_t>(std::min<double>(std::ceil(needed), max_input_delay));
    if (wanted >= delay_) {
        last_needed_ = now;
    }
    if (!primed_) {
        primed_ = true;
        delay_ = wanted;
        last_change_ = now;
    } else if (wanted > delay_ && now - last_change_ >= 100ms) {
        ++delay_;
        last_change_ = now;
    } else if (now - last_needed_ >= 2s && now - last_change_ >= 600ms) {
        --delay_;
        last_change_ = now;
    }
    return delay_;
}

void Pacer::observe(double position, bool running, double half_round_trip, double lag, Time now) {
    // Beyond this many ticks of error, a few percent of speed would take seconds to mend it.
    constexpr double jump_threshold = 4;
    const double target = running ? position + half_round_trip - lag : position;
    const double error = target - position_;
    error_ += (error - error_) / 8;
    const bool changed = running != running_ && std::abs(error) > 1.5 && running;
    const bool far_off = std::abs(running ? error_ : error) > jump_threshold + (running ? 0 : lag);
    if (!synchronised_ || changed || far_off) {
        position_ = std::max(target, 0.0);
        error_ = 0;
    } else if (!running) {
        error_ = 0;
    }
    ahead_ = running ? -lag - error_ : position_ - position;
    host_position_ = position;
    running_ = running;
    synchronised_ = true;
    heard_at_ = now;
}

void Pacer::advance(Time elapsed, double ticks_per_second, Time now) {
    constexpr double gain_per_tick = 0.03;
    constexpr double max_stretch = 0.05;
    if (!synchronised_ || now - heard_at_ > 1s) {
        return;
    }
    const double nominal = seconds(elapsed) * ticks_per_second;
    if (running_) {
        double correction = nominal * std::clamp(error_ * gain_per_tick, -max_stretch, max_stretch);
        correction = std::clamp(correction, -std::abs(error_), std::abs(error_));
        position_ += nominal + correction;
        error_ -= correction;
    } else if (position_ < host_position_) {
        position_ = std::min(position_ + nominal, host_position_);
    }
}

}  // namespace instep::net

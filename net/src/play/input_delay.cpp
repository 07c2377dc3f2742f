#include "play/input_delay.hpp"

#include <cmath>
#include <functional>
#include <utility>
#include <vector>

namespace instep::net {

double needed_delay(LinkTicks link, std::uint32_t rollback) {
    const double beyond_window = std::max(link.round_trip - rollback, link.up + link.down - 2.0 * rollback);
    // One tick is hardly felt, and makes every correction that much shorter.
    return std::max(beyond_window, std::min(link.mean_round_trip / 2, 1.0));
}

double player_lag(LinkTicks link, std::uint32_t delay, std::uint32_t rollback) {
    // A link may be worse one way. A small difference is more likely an error of measurement.
    const double difference = link.down - link.up;
    const double skew = (difference - std::clamp(difference, -1.0, 1.0)) / 2;
    const double half = delay / 2.0;
    const double even = rollback == 0 ? half : std::min((link.up + link.down - rollback) / 2, half);
    return std::clamp<double>(even + skew, 0.0, delay);
}

void PeakHistory::end_period() {
    if (std::ssize(peaks_) == 60s / period) {
        peaks_.pop_front();
    }
    peaks_.push_back(std::exchange(peak_, {}));
}

Time PeakHistory::level(double spells_per_minute) const {
    // At present means in three quarters of the last three seconds, so that one hiccup changes nothing.
    std::vector<Time> recent(peaks_.end() - std::min<std::ptrdiff_t>(std::ssize(peaks_), 3s / period),
                             peaks_.end());
    std::sort(recent.begin(), recent.end(), std::greater<>());
    Time level = recent[recent.size() / 4];

    const double allowed = std::max(spells_per_minute * seconds(length()) / 60, 1.0);
    for (;;) {
        int spells = 0;
        Time mildest = Time::max();
        Time spell_peak{};
        for (std::size_t i = 0; i < peaks_.size(); ++i) {
            spell_peak = peaks_[i] > level ? std::max(spell_peak, peaks_[i]) : 0s;
            if (peaks_[i] > level && (i + 1 == peaks_.size() || peaks_[i + 1] <= level)) {
                ++spells;
                mildest = std::min(mildest, spell_peak);
            }
        }
        if (spells <= allowed) {
            return level;
        }
        level = mildest;
    }
}

void LinkEstimator::add_sample(const InformationAge& age, Time elapsed) {
    up_.add(age.outward);
    down_.add(age.inward);
    round_trip_.add(age.round_trip);
    has_samples_ = true;
    frame_ += (std::min<Time>(elapsed, 2 * frame_ + 20ms) - frame_) / 8;
}

void LinkEstimator::update(int players, Time now) {
    // How often a stall is better than another tick of delay.
    constexpr double spells_per_minute = 5;
    if (!has_samples_) {
        period_start_ = now;
    }
    if (now - period_start_ < PeakHistory::period) {
        return;
    }
    has_samples_ = false;
    period_start_ = now;
    for (PeakHistory* history : {&up_, &down_, &round_trip_}) {
        history->end_period();
    }
    if (up_.length() >= 2s) {
        const double shared = spells_per_minute / std::max(players - 1, 1);
        levels_ = {up_.level(shared), down_.level(spells_per_minute), round_trip_.level(shared)};
    }
}

LinkTicks LinkEstimator::in_ticks(const LinkMeter& meter, double ticks_per_second,
                                  Time packet_interval) const {
    const double mean = seconds(meter.round_trip()) * ticks_per_second;
    if (!levels_) {
        // A first guess: jitter, one repeat for a lost packet, and another for each tenth of the packets
        // lost.
        const double repeats = 1 + std::min(meter.loss(), 0.3) * 10;
        const double margin =
            (2 * seconds(meter.jitter()) + repeats * seconds(packet_interval)) * ticks_per_second;
        return {mean + 1.5 * margin, mean / 2 + margin, mean / 2 + margin, mean};
    }
    // Information is oldest just before the next packet comes, so its age includes the wait for that packet.
    // An end that updates more often than it sends has a tick ready for each packet, which spares it some of
    // that.
    const double credit = std::max(std::min(seconds(packet_interval) * ticks_per_second, 1.0) -
                                       seconds(frame_) * ticks_per_second,
                                   0.0) /
                          2;
    // Ages are in whole milliseconds, and their rounding must not cost a tick.
    const double rounding = std::min(0.002 * ticks_per_second, 0.2);
    // A short history has yet to see the worst that jitter can do.
    const double caution =
        seconds(meter.jitter()) * ticks_per_second * std::max(1 - seconds(up_.length()) / 20, 0.0) / 4;
    return {.round_trip = seconds(levels_->round_trip) * ticks_per_second - rounding + caution,
            .up = seconds(levels_->outward) * ticks_per_second - credit + caution,
            .down = seconds(levels_->inward) * ticks_per_second - credit + caution,
            .mean_round_trip = mean};
}

std::uint32_t DelayFollower::follow(double needed, double ticks_per_second, Time now) {
    const double wanted = std::ceil(needed);
    const double elapsed = seconds(now - std::exchange(last_call_, now));
    double delay = delay_.value_or(wanted);
    if (wanted >= std::ceil(delay)) {
        last_needed_ = now;
        delay = std::min(delay + elapsed * ticks_per_second / 2, wanted);
    } else if (now - last_needed_ >= 1s) {
        // Each tick of delay that goes is a tick for which no input is read, and the clock must catch up by
        // half a tick. So at most one in five goes, and the last few go slowly.
        const double per_second = std::min(std::max(delay - wanted, 1.0) / 0.6, ticks_per_second / 5);
        delay = std::max(delay - elapsed * per_second, wanted);
    }
    delay_ = delay;
    return static_cast<std::uint32_t>(std::ceil(delay));
}

}  // namespace instep::net

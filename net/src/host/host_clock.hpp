#pragma once

#include <instep/net/limits.hpp>

#include "play/clock_sync.hpp"

namespace instep::net {

/// The clock that all others follow. Its position is in ticks.
class HostClock {
public:
    [[nodiscard]] double position() const { return position_; }
    /// False if the last update stopped it.
    [[nodiscard]] bool running() const { return running_; }

    void advance(double ticks) {
        position_ += ticks;
        running_ = true;
    }

    /// Gives up the time by which it is more than `max_tick_debt` past `tick`.
    void stay_near(std::uint32_t tick) {
        // Short of the next whole tick, and a multiple of what a note can say.
        const double furthest = tick + max_tick_debt + 0.875;
        if (position_ > furthest) {
            stop_at(furthest);
        }
    }

    void stop_at(double position) {
        position_ = position;
        running_ = false;
    }

private:
    double position_ = 0;
    bool running_ = false;
};

/// Finds the share of the wanted speed that the slowest machine can keep up with.
class SpeedGovernor {
public:
    /// In percent. `held` says that the clock had to stop in this update.
    std::uint32_t update(Time now, std::uint32_t tick, bool held) {
        held_ = held_ || held;
        if (now - period_start_ >= 500ms) {
            // With no ticks at all, a link is down, and slowing would not help.
            if (held_ && tick != tick_) {
                share_ = std::max(min_speed_percent, share_ * 85 / 100);
            } else if (!held_) {
                share_ = std::min(100U, share_ + 2);
            }
            period_start_ = now;
            tick_ = tick;
            held_ = false;
        }
        return share_;
    }

private:
    Time period_start_{};
    std::uint32_t tick_ = 0;
    std::uint32_t share_ = 100;
    bool held_ = false;
};

}  // namespace instep::net

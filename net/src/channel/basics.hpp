#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>

#include <instep/core/bytes.hpp>

namespace instep::net {

/// A span of time, or a point on the caller's monotonic clock.
using Time = std::chrono::nanoseconds;
using namespace std::chrono_literals;

inline double seconds(Time time) {
    return std::chrono::duration<double>(time).count();
}

inline Time from_seconds(double count) {
    return std::chrono::duration_cast<Time>(std::chrono::duration<double>(count));
}

/// Allows `rate` units a second, and `burst` at once. It starts full.
class TokenBucket {
public:
    TokenBucket(double rate, double burst) : rate_(rate), burst_(burst), tokens_(burst) {}

    void set_limits(double rate, double burst) {
        rate_ = rate;
        burst_ = burst;
    }

    double available(Time now) {
        if (now > filled_at_) {
            tokens_ = std::min(burst_, tokens_ + rate_ * (seconds(now) - seconds(filled_at_)));
            filled_at_ = now;
        }
        return tokens_;
    }

    bool is_full(Time now) { return available(now) >= burst_; }

    /// Takes the amount if it is there.
    bool take(Time now, double amount = 1) {
        if (available(now) < amount) {
            return false;
        }
        tokens_ -= amount;
        return true;
    }

    /// Takes the amount even if that leaves a debt.
    void spend(double amount) { tokens_ -= amount; }

private:
    double rate_;
    double burst_;
    double tokens_;
    Time filled_at_ = Time::min();
};

}  // namespace instep::net

#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <limits>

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

/// Maps 0, -1, 1, -2 ... to 0, 1, 2, 3 ..., so that a small number of either sign makes a short varint.
constexpr std::uint64_t to_zigzag(std::int64_t number) {
    return static_cast<std::uint64_t>(number >= 0 ? 2 * number : -2 * number - 1);
}

constexpr std::int64_t from_zigzag(std::uint64_t code) {
    const auto half = static_cast<std::int64_t>(code / 2);
    return code % 2 == 0 ? half : -half - 1;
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

    /// Takes the amount even if that leaves a debt, and forgives any debt beyond `max_debt`.
    void spend(double amount, double max_debt = std::numeric_limits<double>::infinity()) {
        tokens_ = std::max(tokens_ - amount, -max_debt);
    }

private:
    double rate_;
    double burst_;
    double tokens_;
    Time filled_at_ = Time::min();
};

}  // namespace instep::net

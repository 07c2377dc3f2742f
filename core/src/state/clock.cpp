#include <instep/core/clock.hpp>

#include <algorithm>

namespace instep {
namespace {

constexpr std::int64_t nanoseconds_a_second = 1'000'000'000;

}  // namespace

FixedStepClock::FixedStepClock(ClockOptions options)
    : tick_rate_(std::clamp(options.tick_rate, 1, max_tick_rate)),
      max_catch_up_(std::max(options.max_catch_up, 1)) {}

int FixedStepClock::advance(std::chrono::nanoseconds elapsed) {
    const std::int64_t time = std::max<std::int64_t>(elapsed.count(), 0);
    // Whole seconds are taken apart, since time * rate may not fit 64 bits.
    phase_ += time % nanoseconds_a_second * tick_rate_;
    const std::int64_t due = time / nanoseconds_a_second * tick_rate_ + phase_ / nanoseconds_a_second;
    phase_ %= nanoseconds_a_second;

    const std::int64_t granted = std::min(due, max_catch_up_);
    ticks_ += static_cast<std::uint64_t>(granted);
    dropped_ += static_cast<std::uint64_t>(due - granted);
    return static_cast<int>(granted);
}

Fixed FixedStepClock::fraction() const {
    return Fixed::from_raw(static_cast<std::int32_t>(phase_ * Fixed(1).raw() / nanoseconds_a_second));
}

std::chrono::nanoseconds FixedStepClock::until_next_tick() const {
    return std::chrono::nanoseconds((nanoseconds_a_second - phase_ + tick_rate_ - 1) / tick_rate_);
}

}  // namespace instep

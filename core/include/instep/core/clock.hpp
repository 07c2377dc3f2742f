#pragma once
#include <instep/core/detail/push_macros.hpp>

#include <chrono>
#include <cstdint>

#include <instep/core/fixed.hpp>

namespace instep {

/// The highest tick rate, in ticks a second.
inline constexpr int max_tick_rate = 1000;

/// How a clock runs. A value out of range counts as the nearest one in range.
struct ClockOptions {
    /// Ticks a second, 1 to `max_tick_rate`.
    int tick_rate = 60;
    /// The most ticks that one `advance` asks for, 1 or more. Time beyond that is dropped, so that a slow
    /// frame cannot cause a slower one.
    int max_catch_up = 8;
};

/// Turns the uneven time between frames into whole ticks. It reads no clock itself, and counts in integers,
/// so it never drifts: 60 ticks a second are 216,000 an hour however the hour is cut up.
class FixedStepClock {
public:
    explicit FixedStepClock(ClockOptions options = {});

    /// Adds the time since the last call, and returns how many ticks to run now. Negative time counts as
    /// none.
    [[nodiscard]] int advance(std::chrono::nanoseconds elapsed);

    /// How far the present lies between the previous tick and the current one, from 0 up to but not 1.
    [[nodiscard]] Fixed fraction() const;

    /// The time from now until another tick is due, at least 1 ns.
    [[nodiscard]] std::chrono::nanoseconds until_next_tick() const;

    /// Ticks asked for so far, and ticks dropped to stay within `max_catch_up`.
    [[nodiscard]] std::uint64_t ticks() const { return ticks_; }
    [[nodiscard]] std::uint64_t dropped_ticks() const { return dropped_; }

private:
    std::int64_t tick_rate_;
    std::int64_t max_catch_up_;
    // In billionths of a tick, below one tick.
    std::int64_t phase_ = 0;
    std::uint64_t ticks_ = 0;
    std::uint64_t dropped_ = 0;
};

}  // namespace instep

#include <instep/core/detail/pop_macros.hpp>

#include <instep/core/clock.hpp>

#include <instep/core/random.hpp>

#include "support/catch.hpp"

namespace instep::test {

using std::chrono::milliseconds;
using std::chrono::nanoseconds;

TEST_CASE("an hour has the same ticks however it is cut up") {
    FixedStepClock clock;
    Random random(1);
    std::int64_t ticks = 0;
    for (nanoseconds left = std::chrono::hours(1); left.count() > 0;) {
        const nanoseconds frame = std::min(left, nanoseconds(random.below(50'000'000)));
        ticks += clock.advance(frame);
        left -= frame;
    }
    CHECK(ticks == 216'000);
    CHECK(clock.ticks() == 216'000);
    CHECK(clock.fraction() == 0);
}

TEST_CASE("the fraction and the wait say where between ticks the clock is") {
    FixedStepClock clock({.tick_rate = 50});
    CHECK(clock.advance(milliseconds(25)) == 1);
    CHECK(clock.fraction() == Fixed(1) / 4);
    CHECK(clock.until_next_tick() == milliseconds(15));

    FixedStepClock uneven;
    CHECK(uneven.advance(uneven.until_next_tick() - nanoseconds(1)) == 0);
    CHECK(uneven.fraction() < 1);
    CHECK(uneven.advance(nanoseconds(1)) == 1);
}

TEST_CASE("catching up is bounded, and any time is safe") {
    FixedStepClock clock({.tick_rate = 100, .max_catch_up = 5});
    CHECK(clock.advance(milliseconds(1005)) == 5);
    CHECK(clock.dropped_ticks() == 95);
    CHECK(clock.advance(milliseconds(-70)) == 0);
    CHECK(clock.advance(milliseconds(5)) == 1);
    CHECK(clock.advance(nanoseconds::max()) == 5);
    CHECK(FixedStepClock({.tick_rate = 0, .max_catch_up = -1}).advance(milliseconds(3000)) == 1);
}

}  // namespace instep::test

#pragma once

#include "channel/basics.hpp"

namespace instep::net {

/// How far, in ticks, a peer's clock may run on while its next tick is held up. The ticks owed are made up
/// at once, so a short stall costs the match no time; a longer one stops the clock.
inline constexpr std::uint32_t max_tick_debt = 6;

/// Time synchronisation: a client's tick clock, which follows the host's by running a little fast or slow.
class ClockSync {
public:
    /// What a note of the host's says about its clock. All is in ticks.
    struct Observation {
        /// Where the host's clock stood `one_way` ago.
        double position = 0;
        bool running = false;
        double one_way = 0;
        /// How far behind the host's clock this one should be.
        double lag = 0;
    };

    void observe(const Observation& host, double ticks_per_second, Time now);

    /// Lets time pass.
    void advance(Time elapsed, double ticks_per_second, Time now);

    [[nodiscard]] bool synchronised() const { return synchronised_; }
    /// In ticks.
    [[nodiscard]] double position() const { return position_; }
    /// How far this clock is ahead of the host's, in ticks.
    [[nodiscard]] double ahead() const { return ahead_; }

private:
    double position_ = 0;
    double host_position_ = 0;
    // The smoothed distance to where this clock should be.
    double error_ = 0;
    // How much faster the host's clock runs than this machine's: 0.01 is 1%.
    double drift_ = 0;
    double ahead_ = 0;
    bool running_ = false;
    bool synchronised_ = false;
    Time heard_at_{};
};

}  // namespace instep::net

#pragma once

#include "channel/basics.hpp"

namespace instep::net {

/// How far, in ticks, a peer's clock may run on while its next tick is held up. The ticks owed are made up
/// at once, so a short stall costs the match no time; a longer one stops the clock.
inline constexpr std::uint32_t max_tick_debt = 6;

/// What a client knows about its link, in ticks.
struct LinkTicks {
    double round_trip = 0;
    /// Time to spare each way, for jitter and for the packets that repeat a lost one.
    double margin = 0;
};

LinkTicks link_in_ticks(Time round_trip, Time jitter, double loss, double ticks_per_second);

/// The input delay that such a link needs, given what rollback hides.
double needed_delay(LinkTicks link, std::uint32_t rollback);

/// How many ticks behind the host a player shows the match. In lockstep that is half the delay, which leaves
/// as much slack on the way up as on the way down. With room to roll back all clocks agree, which is fair.
double player_lag(LinkTicks link, std::uint32_t delay, std::uint32_t rollback);

/// Moves an automatic input delay towards what is needed: up soon, down only after a calm spell.
class DelayFollower {
public:
    std::uint32_t follow(double needed, Time now);

private:
    bool primed_ = false;
    std::uint32_t delay_ = 0;
    Time last_change_{};
    Time last_needed_{};
};

/// A client's tick clock, which follows the host's by running a few percent fast or slow.
class Pacer {
public:
    /// The host's clock showed `position` half a round trip ago. This one should be `lag` ticks behind it.
    void observe(double position, bool running, double half_round_trip, double lag, Time now);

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
    double error_ = 0;
    double ahead_ = 0;
    bool running_ = false;
    bool synchronised_ = false;
    Time heard_at_{};
};

}  // namespace instep::net

#pragma once

#include <deque>
#include <optional>

#include "channel/link_meter.hpp"

// The automatic input delay. A player reads the input of tick t when its clock shows t - D, and that clock
// runs L ticks behind the host's. With a rollback window of R ticks, nobody stalls while
//
//     up <= D - L + R      the input reaches the host before the host must stop predicting,
//     down <= L + R        the confirmed tick reaches the player before the player must,
//     round trip <= D + R  and so does the tick that had to wait for this very input.
//
// Here `up`, `down` and `round trip` are not means but the times that are all but never exceeded, with
// jitter, lost packets and the frames of both machines included. They are measured, because no formula fits
// every link.

namespace instep::net {

/// The times of a link, in ticks.
struct LinkTicks {
    double round_trip = 0;
    /// Their sum is more than the round trip, since a trip is seldom at its worst both ways.
    double up = round_trip / 2;
    double down = round_trip / 2;
    /// The usual round trip.
    double mean_round_trip = round_trip;
};

/// The input delay D that such a link needs.
double needed_delay(LinkTicks link, std::uint32_t rollback);

/// The lag L. In lockstep it is about half the delay, which leaves as much slack on the way up as on the way
/// down. With room to roll back it is 0, so that all clocks agree, which is fair.
double player_lag(LinkTicks link, std::uint32_t delay, std::uint32_t rollback);

/// The peaks of one measured time, for each quarter second of the last minute.
class PeakHistory {
public:
    static constexpr Time period = 250ms;

    void add(Time sample) { peak_ = std::max(peak_, sample); }
    void end_period();
    [[nodiscard]] Time length() const { return period * std::ssize(peaks_); }

    /// The least level that holds at present, and was exceeded in no more than `spells_per_minute` separate
    /// spells. A lag spike is one spell however long it lasts, so it is forgotten as soon as it is over,
    /// while trouble that keeps coming back is not.
    [[nodiscard]] Time level(double spells_per_minute) const;

private:
    Time peak_{};
    std::deque<Time> peaks_;
};

/// Finds a client's `LinkTicks`.
class LinkEstimator {
public:
    /// Call it in each update while ticks are running.
    void add_sample(const InformationAge& age, Time elapsed);

    /// Call it for each note of the host's, so that an outage counts as one period only. The more `players`
    /// there are, the rarer must each one's late inputs be, since they stall everyone.
    void update(int players, Time now);

    /// `packet_interval` is the time between regular packets.
    [[nodiscard]] LinkTicks in_ticks(const LinkMeter& meter, double ticks_per_second,
                                     Time packet_interval) const;

private:
    PeakHistory up_;
    PeakHistory down_;
    PeakHistory round_trip_;
    bool has_samples_ = false;
    Time period_start_{};
    Time frame_{};
    std::optional<InformationAge> levels_;
};

/// Moves an automatic input delay towards what is needed: up at once, down after a calm second.
class DelayFollower {
public:
    std::uint32_t follow(double needed, double ticks_per_second, Time now);

private:
    std::optional<double> delay_;
    Time last_call_{};
    Time last_needed_{};
};

}  // namespace instep::net

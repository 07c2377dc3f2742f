#pragma once

#include "collision/manifold.hpp"

#include <optional>

namespace instep::physics {

/// A time within a tick, from 0 to 1.
using TickFraction = Q<24>;

inline constexpr TickFraction end_of_tick = whole<24>(1);

/// How a body moves in a tick: its centre in a straight line, turning evenly by at most an eighth of a turn.
struct Displacement {
    Point translation;
    Turns turn;

    [[nodiscard]] Displacement until(TickFraction fraction) const {
        return {to<20>(translation * fraction), to<32>(turn * fraction)};
    }

    /// The farthest that turning carries a point this far from the centre.
    template <class Raw>
    [[nodiscard]] Length arc_length(Q<20, Raw> radius) const {
        return to<20>(abs(radians_of(turn)) * radius);
    }
};

/// A hull and its motion through a tick.
struct Sweep {
    const Hull* hull;
    /// The body's centre of mass and angle when the tick begins.
    Point center;
    Angle angle;
    Rotation rotation;
    /// From the centre of mass to the hull's origin, in the body's frame.
    Vec2 arm;
    Displacement displacement;

    [[nodiscard]] PlacedHull start() const {
        return {hull, center + rotated<20>(rotation, exact(arm)), rotation};
    }
    [[nodiscard]] PlacedHull at(TickFraction fraction) const;
};

/// The first time at which the gap between two hulls is down to `goal`, or to `sweep_tolerance` above it.
/// It errs on the early side. A corner that swings in and out again within the tick may go unseen.
///
/// As in Box2D, it finds a separating axis, advances to where that axis stops separating, and repeats.
std::optional<TickFraction> time_of_impact(const Sweep& a, const Sweep& b, Length goal);

}  // namespace instep::physics

#pragma once

#include "collision/manifold.hpp"

#include <optional>

namespace instep::physics {

/// A share of a tick.
using Moment = Q<24>;

inline constexpr Moment end_of_tick = whole<24>(1);

/// How a body moves in a tick: its centre in a straight line, turning evenly by at most an eighth of a turn.
struct Stride {
    Point travel;
    Turns turn;

    [[nodiscard]] Stride until(Moment moment) const {
        return {to<20>(travel * moment), to<32>(turn * moment)};
    }

    /// The farthest that turning carries a point this far from the centre.
    template <class Raw>
    [[nodiscard]] Length swing(Q<20, Raw> radius) const {
        return to<20>(abs(radians_of(turn)) * radius);
    }
};

/// A hull on a body that moves.
struct Path {
    const Hull* hull;
    /// The body's centre of mass and angle when the tick begins.
    Point center;
    Angle angle;
    Rotation rotation;
    /// From the centre of mass to the hull's origin, in the body's frame.
    Vec2 arm;
    Stride stride;

    [[nodiscard]] Placed start() const { return {hull, center + turned<20>(rotation, exact(arm)), rotation}; }
    [[nodiscard]] Placed at(Moment moment) const;
};

/// The first moment at which the gap between two hulls is down to `goal`, or to `sweep_tolerance` above it.
/// It errs on the early side. A corner that swings in and out again within the tick may go unseen.
std::optional<Moment> first_approach(const Path& a, const Path& b, Length goal);

}  // namespace instep::physics

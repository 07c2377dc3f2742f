#pragma once

#include "collision/precision.hpp"
#include "collision/sweep.hpp"

namespace instep::physics {

/// A small circle at the centroid of a shape that meets a static one. A shape that turns, or already
/// overlaps, can slip past the sweep of its outline. Sweeping this circle too keeps its centroid outside: the
/// circle gets no nearer than touching, or than it is now.
///
/// The idea is from Box2D's continuous collision:
/// https://github.com/erincatto/box2d/blob/617d32ab/src/solver.c#L352
class CoreCircle {
public:
    CoreCircle(const Sweep& shape, const Sweep& wall)
        : hull_{.count = 1, .radius = shape.hull->thickness / 8, .reach = shape.hull->thickness / 8},
          sweep_(shape),
          wall_(wall) {
        sweep_.arm = shape.arm + shape.hull->centroid;
        sweep_.hull = &hull_;
    }
    CoreCircle(const CoreCircle&) = delete;
    CoreCircle& operator=(const CoreCircle&) = delete;

    /// When it would go in further, unless its centre is inside already.
    [[nodiscard]] std::optional<TickFraction> impact() const {
        const Separation axis = separate(sweep_.start(), wall_.start());
        if (axis.gap < -to<20>(hull_.radius) || added_overlap(axis) <= Length{}) {
            return std::nullopt;
        }
        return time_of_impact(sweep_, wall_, min(Length{}, axis.gap));
    }

    /// What must be added to its translation so that it slides along the wall instead.
    [[nodiscard]] Point deflection() const {
        const Separation axis = separate(sweep_.start(), wall_.start());
        return toward(axis.normal, max(added_overlap(axis) + axis_preference, Length{}));
    }

private:
    [[nodiscard]] Length added_overlap(const Separation& axis) const {
        return min(Length{}, axis.gap) - gap_along(sweep_.at(end_of_tick), wall_.start(), axis.normal);
    }

    Hull hull_;
    Sweep sweep_;
    Sweep wall_;
};

}  // namespace instep::physics

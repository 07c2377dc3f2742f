#pragma once

#include "arithmetic/vector.hpp"

namespace instep::physics {

/// A body's centre of mass and angle. The centre is wrapped to 32 bits, since only differences are used.
struct Pose {
    PackedVector<20> center;
    Angle angle;
    /// A bound on how far any point of the body is predicted to move in this tick.
    Packed<20> max_motion;
};

/// The poses of two bodies, A and B, without where in the world they are.
struct RelativePose {
    /// A's centre less B's, wrapped.
    PackedVector<20> offset{};
    Angle angle_a;
    Angle angle_b;

    static RelativePose of(const Pose& a, const Pose& b) {
        return {wrap(a.center - b.center), a.angle, b.angle};
    }
};

/// The change from one relative pose to another.
struct PoseDelta {
    Point offset;
    Radians turn_a;
    Radians turn_b;

    static PoseDelta between(const RelativePose& then, const RelativePose& now) {
        return {wrap(now.offset - then.offset), radians_of(turns_of(now.angle_a - then.angle_a)),
                radians_of(turns_of(now.angle_b - then.angle_b))};
    }
};

}  // namespace instep::physics

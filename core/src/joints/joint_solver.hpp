#pragma once

#include "joints/joint.hpp"

#include <span>

namespace instep::physics {

/// A joint during a tick. Its anchors swing within the tick, so its rows are aimed anew in every substep.
struct JointWork {
    const JointLink* link;
    JointImpulses<Impulse> impulses;
    /// What holds the anchors together, and how far apart they are.
    PointRow point;
    PackedVector<20> error;
    /// The joint's coordinate, and how far it is from the angle that it locks.
    Packed<20> coordinate;
    Packed<20> twist;
    /// Along the joint's line, and across it.
    LineRow line;
    LineRow side;
};

/// What joints act on.
struct JointPass {
    std::span<JointWork> joints;
    Velocity* velocities;
    const Frame* frames;
    const Timing* timing;
};

/// Aims the rows, and applies the impulses that the joints ended the last tick with.
void warm_start_joints(const JointPass& pass);

/// Solves the rows, correcting their errors. With `moved`, it first aims them anew.
void solve_joints(const JointPass& pass, bool moved);

/// Solves the rows again, taking the corrections back out of the velocities.
void relax_joints(const JointPass& pass);

}  // namespace instep::physics

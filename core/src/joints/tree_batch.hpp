#pragma once

#include "joints/joint_batch.hpp"

// What the tree solver works on: free trees of hinges, one to a lane.
//
// A *limb* is a body with the hinge to its parent. Its *origin* is that hinge's anchor, or for the root its
// centre of mass. Each limb has its own units, both powers of two: μ is at least the mass of its subtree, and
// L at least the subtree's reach from the origin. A spin ω is counted as the speed w = ω L, an impulse over
// μ, and an angular impulse over μ L. So no coefficient exceeds 2, however the masses differ along the tree.
namespace instep::physics {

inline constexpr std::size_t max_tree_bodies = 16;

/// No speed that a pass corrects, along an axis or about a hinge, counts as more than these, m/s.
inline constexpr Packed<20> max_tree_error = pack(whole<20>(32));
inline constexpr Packed<20> max_tree_change = pack(whole<20>(64));
/// The strongest motor, and the fastest that a hinge may approach a limit.
inline constexpr Packed<22> max_tree_torque = pack(whole<22>(128));
inline constexpr Packed<20> max_tree_speed = pack(whole<20>(1000));

/// M, h and I of joints/tree_system.hpp.
struct InertiaColumns {
    Column<28> xx;
    Column<28> xy;
    Column<28> yy;
    VectorColumns<28> moment;
    Column<28> inertia;
};

/// A limb's part of the factorisation. It is a cache, which holds while the poses stay, and the hinges of the
/// limb's subtree stay held or slipping.
struct FactorColumns {
    /// What it was made for: 1 if the hinge is held, else 0. It is -1 once the poses have changed.
    Column<0> held;
    /// The subtree's own inertia, and what that adds to the parent's.
    InertiaColumns subtree;
    InertiaColumns passed;
    /// g, k and κ.
    Column<15> gain;
    VectorColumns<24> lever;
    Column<28> coupling;
};

/// The same limb of eight trees. Its angle is its own less its parent's.
struct LimbColumns {
    // These last for as long as the joints' sims do.
    alignas(32) std::array<std::uint32_t, batch_width> body;
    /// The hinge, from its own centre of mass and from its parent's, each in that body's frame.
    VectorColumns<20> anchor;
    VectorColumns<20> parent_anchor;
    /// 1 / L, L / R, R / L, h / 2L and L / h.
    Column<20> inv_length;
    Column<20> length_over_rim;
    Column<28> rim_over_length;
    Column<26> half_step;
    Column<12> arc_rate;
    /// The body's mass, and its inertia about the origin.
    Column<28> mass;
    Column<28> inertia;
    /// μ, L and μ L over the parent's.
    Column<28> mass_ratio;
    Column<28> length_ratio;
    Column<28> moment_ratio;
    /// The gap between the anchors, m, and the way to a limit, rad, count as at most these.
    Column<20> max_gap;
    Column<20> max_room;
    Column<20> lower;
    Column<20> upper;
    Column<20> rest;
    /// The spring's impulse for a radian, and for a unit of w.
    Column<24> stiffness;
    Column<28> damping;
    Column<20> motor_speed;
    Column<22> max_torque;

    // These follow the bodies' poses.
    Column<20> start_angle;
    Column<20> angle;
    /// From the centre of mass to the origin, over L; and from the parent's origin to it, over that one's L.
    VectorColumns<28> arm;
    VectorColumns<28> offset;
    /// From the parent's anchor to its own.
    VectorColumns<20> gap;
    /// ω² L h / 2, as the substep begins.
    Column<20> fall;
    FactorColumns factor;

    // What a pass aims at: the anchors' relative velocity, the range of the hinge's speed, and the spring's
    // impulse at rest.
    VectorColumns<20> target;
    Column<20> slowest;
    Column<20> fastest;
    Column<22> preload;

    /// Which way a limit pushes, and which way a saturated motor does; or 0. Without a motor, `drive` is not
    /// 0.
    Column<0> stop;
    Column<0> drive;
    /// The impulses on the limb in this substep. Of the torque, `unsprung` is the motor's and the limits'.
    VectorColumns<22> force;
    Column<22> torque;
    Column<22> unsprung;
    /// The motor's part of that, while a limit pushes.
    Column<22> stalled;
    /// What the repeated passes have added to the body's velocity and rim speed, since that was last taken.
    VectorColumns<20> added;
    Column<20> added_spin;
};

/// Up to eight trees of one form. The root is limb 0, and a parent comes before its children.
struct TreeBatch {
    LimbColumns* limbs;
    std::uint32_t limb_count;
    std::array<std::uint8_t, max_tree_bodies> parents;
    /// 1 for the trees that the kernel solves in this tick, else 0; and the same for a repeated pass.
    alignas(32) Column<0> calm;
    Column<0> selected;
    /// D⁻¹ and L of what is left of the root's M, as L D Lᵀ. They belong to the root's `factor`.
    VectorColumns<15> root_gain;
    Column<24> root_shear;
};

/// What a batch acts on, by awake index.
struct TreePass {
    Velocity* velocities;
    Velocity* corrections;
    /// Those of `JointPoses`.
    const Velocity* positions;
    const Velocity* rotations;
    /// Substeps per second.
    Packed<0> rate;
};

/// The functions of joints/tree_kernel.hpp, for one type of lanes. Each does what that of `DirectSolver`
/// does.
struct TreeKernels {
    /// It also takes the trees that spin too fast, or gape too wide, out of `calm`.
    void (*begin)(const TreePass&, TreeBatch&);
    void (*solve)(const TreePass&, TreeBatch&);
    void (*relax)(const TreePass&, TreeBatch&);
    /// These two act on the trees that are `selected`.
    void (*press_on_contacts)(const TreePass&, TreeBatch&);
    void (*solve_again)(const TreePass&, TreeBatch&);

    static const TreeKernels portable;
    static const TreeKernels avx2;
    static const TreeKernels neon;
    static const TreeKernels simd128;
};

}  // namespace instep::physics

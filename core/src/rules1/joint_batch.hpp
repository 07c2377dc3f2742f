#pragma once

#include "joints/joint.hpp"
#include "simd/lanes.hpp"

// What the joint solver works on. As with contacts, an impulse is counted as speed: m/s over the pair's
// reduced mass, or rad/s over its reduced inertia. So joints hold alike from grams to tonnes.
namespace instep::physics::rules1 {

template <int Bits>
struct VectorColumns {
    Column<Bits> x;
    Column<Bits> y;
};

/// One body of each joint.
struct EndColumns {
    /// From the centre of mass, in the body's frame; zero for the ground.
    VectorColumns<20> anchor;
    /// 1 / R; and the body's share of inverse mass, times m R² / I.
    Column<16> inv_rim;
    Column<24> inv_inertia;
    /// The anchor as it is turned now, over R; and that times the inverse inertia.
    VectorColumns<24> arm;
    VectorColumns<20> gain;
};

/// A `LineRow` of each joint.
struct LineColumns {
    VectorColumns<30> direction;
    Column<24> arm_a;
    Column<24> arm_b;
    Column<20> gain_a;
    Column<20> gain_b;
    Column<30> mass;
};

/// A `JointSoftness` of each joint.
struct SpringColumns {
    Column<31> mass_scale;
    Column<31> fine;
    Column<0> coarse;
    Column<20> max_error;
};

/// Eight joints of one kind that share no dynamic body. Only the columns that the kind uses are filled.
struct alignas(32) JointBatch {
    std::array<std::uint32_t, batch_width> body_a;
    std::array<std::uint32_t, batch_width> body_b;
    Column<30> share_b;
    EndColumns a;
    EndColumns b;
    /// What anchors on the ground add to the vector from anchor A to anchor B, wrapped.
    VectorColumns<20> offset;
    /// That vector now; for a joint that slides, only the part across its line, in x.
    VectorColumns<20> error;
    /// The inverse of the symmetric matrix K = 1 + Σ gain⊥ arm⊥ᵀ.
    Column<30> mass_xx;
    Column<30> mass_xy;
    Column<30> mass_yy;
    JointImpulses<Column<20>> impulses;

    /// Each body's share of inverse inertia, times R.
    Column<20> turn_gain_a;
    Column<20> turn_gain_b;
    /// B's angle less A's from which `angle` is measured, in turns; and the angle now, rad.
    Column<32> reference;
    Column<20> angle;
    /// The length or translation now. A joint that turns goes by its angle instead.
    Column<20> coordinate;
    Column<20> lower;
    Column<20> upper;
    Column<20> motor_speed;
    Column<20> max_impulse;
    Column<20> rest;
    SpringColumns spring;
    /// Along the joint's line, and across it.
    LineColumns line;
    LineColumns side;

    std::array<const JointSim*, batch_width> sims;
    JointKind kind;
    /// The lanes in use, from the first.
    std::uint32_t count;
};

/// A run of batches and what they act on.
struct JointPass {
    JointBatch* batches;
    std::size_t count;
    Velocity* velocities;
    /// Each body's wrapped centre with its angle in turns, and its cosine and sine, in the form of
    /// velocities.
    const Velocity* positions;
    const Velocity* rotations;
    /// Of a rigid joint.
    JointSoftness rigid;
    /// Substeps per second, and the farthest from a limit that it can matter.
    Packed<0> rate;
    Packed<20> max_limit_distance;
};

/// The functions of rules1/joint_kernel.hpp, for one type of lanes.
struct JointKernels {
    void (*warm_start)(const JointPass&);
    void (*solve)(const JointPass&, bool moved);
    void (*relax)(const JointPass&);

    static const JointKernels portable;
    static const JointKernels avx2;
    static const JointKernels neon;
    static const JointKernels simd128;
};

// Two steps need a square root, and are done a lane at a time for every kernel.

/// Works out the Jacobians of the line rows of some lanes, and measures their coordinates and errors.
void update_line_jacobians(const JointPass& pass, JointBatch& batch, std::size_t first, std::size_t count);

/// Shortens the point impulses of some lanes to their joints' `max_impulse`.
void clamp_point_impulses(JointBatch& batch, std::size_t first, std::size_t count);

}  // namespace instep::physics::rules1

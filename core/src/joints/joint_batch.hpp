#pragma once

#include "joints/joint.hpp"
#include "simd/lanes.hpp"

// What the iterative joint solver works on, in the units of solver/inertia.hpp.
namespace instep::physics {

INSTEP_INLINE Velocity plus(const Velocity& one, const Velocity& other) {
    return {wrap(one.x + other.x), wrap(one.y + other.y), wrap(one.spin + other.spin),
            wrap(one.unused + other.unused)};
}

INSTEP_INLINE Velocity minus(const Velocity& one, const Velocity& other) {
    return {wrap(one.x - other.x), wrap(one.y - other.y), wrap(one.spin - other.spin),
            wrap(one.unused - other.unused)};
}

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
    /// The lever as it is turned now, over R; and that times the inverse inertia.
    VectorColumns<24> arm;
    VectorColumns<20> gain;
};

template <int Bits>
INSTEP_INLINE void put(VectorColumns<Bits>& columns, std::size_t lane, PackedVector<Bits> value) {
    columns.x[lane] = value.x;
    columns.y[lane] = value.y;
}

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
struct alignas(64) JointBatch {
    JointKind kind;
    /// The lanes in use, from the first.
    std::uint32_t count;
    /// Whether any of the bodies is kinematic. Batches on several threads may share that, so it is not
    /// written.
    bool has_kinematic;
    alignas(32) std::array<std::uint32_t, batch_width> body_a;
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
    /// Those of `JointSim`.
    Column<20> max_gap;
    Column<20> calm_impulse;
    JointImpulses<Column<20>> impulses;

    /// Each body's share of inverse inertia, times R: without a damper, and as it is now.
    Column<20> free_turn_gain_a;
    Column<20> free_turn_gain_b;
    Column<20> turn_gain_a;
    Column<20> turn_gain_b;
    /// The angle at the start of the tick, and now, rad.
    Column<20> start_angle;
    Column<20> angle;
    /// The length or translation now. A joint that turns goes by its angle instead.
    Column<20> coordinate;
    Column<20> lower;
    Column<20> upper;
    Column<20> motor_speed;
    Column<20> max_impulse;
    Column<20> rest;
    SpringColumns spring;
    /// The spring's error at the start of the substep; for a target joint, along both axes.
    VectorColumns<20> stretch;
    /// The `mass_scale` of what damps a distance joint's swinging.
    Column<31> swing_damping;
    /// Along the joint's line, and across it.
    LineColumns line;
    LineColumns side;

    /// The bodies that are dynamic, and 0 for the others.
    std::array<std::uint32_t, batch_width> dynamic_a;
    std::array<std::uint32_t, batch_width> dynamic_b;
    std::array<const JointSim*, batch_width> sims;
};

/// A run of batches and what they act on.
struct JointPass {
    JointBatch* batches;
    std::size_t count;
    Velocity* velocities;
    /// Those of `JointPoses`. In place of a spin, a rotation has the share of the body's inverse inertia that
    /// its damper takes, with 31 fraction bits.
    const Velocity* positions;
    const Velocity* rotations;
    /// Substeps per second, and half a substep.
    Packed<0> rate;
    Packed<30> half_substep;
    /// An error, or the way to a limit, counts as at most this.
    Packed<20> max_error;
};

inline constexpr int tension_bits = 12;
/// Up to this many radians, three terms of the series of the sine and the cosine are right to the last bit or
/// two.
inline constexpr Ratio max_slight_turn = whole_ratio / 10;

/// The functions of joints/joint_kernel.hpp, for one type of lanes.
struct JointKernels {
    void (*update_jacobians)(const JointPass&);
    void (*warm_start)(const JointPass&);
    /// A pass goes over all batches forward and then backward: first for the rigid rows, then for the drives.
    struct Sweeps {
        void (*forward)(const JointPass&);
        void (*backward)(const JointPass&);
        void (*drives_forward)(const JointPass&);
        void (*drives_backward)(const JointPass&);
    };
    Sweeps solve;
    /// Once the bodies have moved.
    Sweeps relax;
    /// Adds to the spins of the pass's velocities as joints/joint_tension.hpp says, and returns whether it
    /// did.
    bool (*add_tensions)(const JointPass&);
    /// Applies the impulses of the motors and target joints.
    void (*apply_motors)(const JointPass&);
    /// Turns some bodies' rotations by the angle that each holds in place of a spin, and zeroes that. The
    /// angles have 30 fraction bits and are at most `max_slight_turn`. The list is padded with the ground to
    /// whole batches.
    void (*turn_slightly)(Velocity* rotations, const std::uint32_t* bodies, std::size_t count);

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

}  // namespace instep::physics

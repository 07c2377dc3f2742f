#pragma once

#include "simd/lanes.hpp"
#include "solver/softness.hpp"

// What the contact kernel works on, in the units of solver/inertia.hpp.
namespace instep::physics {

/// What carries a body through the substeps of a tick. Each part is x, y, spin and a spare, as in `Velocity`.
struct alignas(16) Integrator {
    /// What gravity, forces and damping add in each substep, and the fastest that the body may go.
    Velocity increment;
    Velocity limit;
    /// The velocity that the present substep began with, before any impulse.
    Velocity free;
    /// The sum of the substeps' velocities.
    std::array<Speed, 4> sum;
};

/// The largest impulse of one point in one substep; and the largest gap, as gap × substep rate.
inline constexpr Packed<20> max_impulse = pack(whole<20>(128));
inline constexpr Packed<20> max_separation = pack(whole<20>(512));
/// Impulses are summed over a tick in these units, so that the sum fits.
inline constexpr std::int64_t total_scale = 16;

/// The Jacobian and effective mass of a row, which acts along one direction d at one point.
struct RowColumns {
    /// The Jacobian's angular part, r × d / R; and the spin that a unit impulse adds, share inv_inertia arm.
    Column<26> arm_a;
    Column<26> arm_b;
    Column<26> gain_a;
    Column<26> gain_b;
    /// 1 / (1 + gain_a arm_a + gain_b arm_b); zero for a row that is not in use.
    Column<31> mass;
};

/// A contact's rows: one along the normal at each point, and then this one.
inline constexpr std::size_t tangent_row = 2;

/// Eight contacts that share no dynamic body. A lane with body A at 0 is empty.
struct alignas(64) Batch {
    // What is read or written in every tick comes first, so that it takes few cache lines.
    /// Each point's gap × substep rate, and the sum of its impulses in this tick, over `total_scale`.
    std::array<Column<20>, 2> separation;
    std::array<Column<20>, 2> total;
    std::array<Column<20>, 3> impulses;

    std::array<std::uint32_t, batch_width> body_a;
    std::array<std::uint32_t, batch_width> body_b;
    Column<26> normal_x;
    Column<26> normal_y;
    /// B's share of the pair's inverse mass.
    Column<31> share_b;
    /// How an impulse at the first point changes the speed at the second.
    Column<26> coupling;
    std::array<RowColumns, 3> rows;
    Column<26> friction;
    /// Added to the speed along the tangent.
    Column<20> surface_speed;
};

/// A run of batches and what they act on.
struct ContactPass {
    Batch* batches;
    std::size_t count;
    Velocity* velocities;
    /// The velocities with which the bodies moved in this substep.
    const Velocity* moved;
    ContactSoftness softness;
    /// Whether no B is dynamic. Batches on several threads may then share one, so it is not written.
    bool against_static = false;
};

/// The functions of solver/contact_kernel.hpp, for one type of lanes.
struct ContactKernels {
    void (*warm_start)(const ContactPass&);
    void (*solve)(const ContactPass&);
    void (*relax)(const ContactPass&);
    void (*integrate_velocities)(Velocity* velocities, Integrator* integrators, std::size_t count);
    void (*integrate_positions)(const Velocity* velocities, Integrator* integrators, Velocity* moved,
                                std::size_t count);

    static const ContactKernels portable;
    static const ContactKernels avx2;
    static const ContactKernels neon;
    static const ContactKernels simd128;
};

}  // namespace instep::physics

#pragma once

#include "arithmetic/vector.hpp"

#include <array>
#include <cstddef>

// What the contact solver works on. Nothing here depends on absolute mass or size, so every coefficient is
// bounded: an impulse is counted in m/s, as impulse over the pair's reduced mass, and spin as rim speed ω R.
namespace instep::physics {

/// A body's velocity and rim speed, m/s. Index 0 of an array of them is the ground, which stays zero.
struct alignas(16) Velocity {
    Packed<20> x;
    Packed<20> y;
    Packed<20> spin;
    Packed<20> unused;

    [[nodiscard]] Vector<20> linear() const { return {x, y}; }
};

/// What carries a body through the substeps of a tick. Each part is x, y, spin and a spare, as in `Velocity`.
struct alignas(16) Drift {
    /// What gravity, forces and damping add in each substep, and the fastest that the body may go.
    Velocity gain;
    Velocity limit;
    /// The velocity that the present substep would have without constraints.
    Velocity free;
    /// The sum of the substeps' velocities.
    std::array<Speed, 4> sum;
};

/// How an overlap is pushed out: impulses are scaled by `mass_scale`, and aim at `rate` times the overlap
/// per substep, but at no more than `fastest`, which is negative.
struct Softness {
    Packed<31> mass_scale;
    Packed<31> rate;
    Packed<20> fastest;
};

/// A constraint as a damped spring, stepped implicitly. With h the substep and x = 2π hertz h:
///   c = x (2ζ + x);   mass_scale = c / (1 + c);   stiffness = x² / (1 + c) / h
/// and the impulse that it wants is mass_scale (p - e v) - e stiffness C, for an error C and a speed v.
struct Springiness {
    Packed<31> mass_scale;
    /// The stiffness, which spans nine powers of ten, as a share times a whole number.
    Packed<31> fine;
    Packed<0> coarse;
    /// A larger error pulls no harder.
    Packed<20> farthest;
};

/// Three parts of some bodies' velocities, or of records of the same form, on lanes.
template <class L>
struct LaneBodies {
    L x;
    L y;
    L spin;
};

/// The fraction bits of what lanes `invert`.
inline constexpr int determinant_bits = 10;

struct JointPass;

inline constexpr std::size_t batch_width = 8;

/// The largest impulse of one point in one substep; and the largest gap, as gap × substep rate.
inline constexpr Packed<20> max_impulse = pack(whole<20>(128));
inline constexpr Packed<20> max_clearance = pack(whole<20>(512));
/// Impulses are summed over a tick in these units, so that the sum fits.
inline constexpr std::int64_t total_scale = 16;

template <int Bits>
using Column = std::array<Packed<Bits>, batch_width>;

/// One direction d at one point, for each contact of a batch.
struct RowColumns {
    /// r × d / R for each body; that, times the body's share of inverse mass, times m R² / I.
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
    // What is handed over in every tick comes first, so that it takes few cache lines.
    /// Each point's gap × substep rate, and the sum of its impulses in this tick, over `total_scale`.
    std::array<Column<20>, 2> clearance;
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
struct Pass {
    Batch* batches;
    std::size_t count;
    Velocity* velocities;
    /// The velocities with which the bodies moved in this substep.
    const Velocity* moved;
    Softness softness;
};

/// The inner loops of a step, for one kind of lanes.
struct Kernels {
    /// Applies the impulses that the contacts ended the last tick with.
    void (*warm_start)(const Pass&);
    /// Solves the normal rows, pushing overlaps out.
    void (*solve)(const Pass&);
    /// Advances the gaps, takes the push back out of the velocities, and solves friction.
    void (*relax)(const Pass&);
    /// The same three for joints. With `moved`, their rows are first aimed anew.
    void (*warm_start_joints)(const JointPass&);
    void (*solve_joints)(const JointPass&, bool moved);
    void (*relax_joints)(const JointPass&);
    /// Begins a substep: adds each body's gain, and once more what constraints did to it in the last one.
    void (*accelerate)(Velocity* velocities, Drift* drifts, std::size_t count);
    /// Moves the bodies by one substep.
    void (*advance)(const Velocity* velocities, Drift* drifts, Velocity* moved, std::size_t count);
};

extern const Kernels portable_kernels;
extern const Kernels avx2_kernels;
extern const Kernels neon_kernels;

}  // namespace instep::physics

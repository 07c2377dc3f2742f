#pragma once

#include "arithmetic/formats.hpp"

#include <instep/core/joint.hpp>

// Soft constraints, after Erin Catto's "Soft Constraints" and Box2D. Contacts, rigid joints and springs all
// use this one formula.
//
// A constraint has an error C, a speed v = dC/dt and an effective mass m. Let it be a spring of frequency f
// and damping ratio ζ, so with ω = 2π f its force is -m (ω² C + 2 ζ ω v). Implicit Euler takes the force at
// the end of a substep h, where the speed is v' and the error C + h v'. With x = ω h and a = x (2ζ + x), the
// substep's impulse is
//
//     λ' = -m (x² C / h + a v').
//
// The solver has applied an impulse λ so far, and v includes it, so v' = v + (λ' - λ) / m. Solving for λ':
//
//     λ' = mass_scale (λ - m (v + bias_rate C / h))     as contacts use it
//        = mass_scale (λ - m v) - m stiffness C         as joints do
//
//     mass_scale = a / (1 + a)      bias_rate = x / (2ζ + x)      stiffness = x² / (1 + a) / h
//
// The limit cases:
//
//     f → ∞    mass_scale = 1, bias_rate = 1: rigid, and the whole error is removed in one substep.
//     ζ → ∞    mass_scale = 1, bias_rate = 0: λ' = λ - m v, a constraint on the speed alone. This is what
//              the relax pass solves.
//     f → 0    mass_scale = 0, stiffness = 0: no impulse.
//     ζ = 0    implicit Euler still damps: the amplitude falls by 1 / √(1 + x²) in each substep.
//
// None of the coefficients depends on m, so they hold for every mass.
namespace instep::physics {

struct ContactSoftness {
    Packed<31> mass_scale;
    Packed<31> bias_rate;
    /// The lowest that bias_rate C / h may be, which limits the speed at which an overlap is pushed out.
    Packed<20> min_bias;
};

/// `rate` is 1 / h, and `push_speed` the fastest that an overlap is pushed out, m/s.
ContactSoftness make_contact_softness(Wide hertz, Wide damping, Wide push_speed, std::int64_t rate);

/// The most that stiffness C may be, m/s.
inline constexpr Packed<20> max_joint_bias = pack(whole<20>(400));

struct JointSoftness {
    Packed<31> mass_scale;
    /// The stiffness spans nine powers of ten, so it is kept as a fraction times a whole number.
    Packed<31> fine;
    Packed<0> coarse;
    /// C is clamped to this.
    Packed<20> max_error;
};

JointSoftness make_joint_softness(const Spring& spring, std::int64_t rate);

inline constexpr Wide radians_in_turn = to_wide(Q<60>{detail::radians_per_turn});

}  // namespace instep::physics

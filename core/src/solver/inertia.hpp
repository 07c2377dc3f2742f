#pragma once

#include "arithmetic/vector.hpp"

// The solver's units. Nothing in it depends on absolute mass or size, so every coefficient fits 32 bits:
//
// - An impulse is divided by the pair's reduced mass, which makes it a speed. The two inverse masses become
//   shares that add up to 1: share_b = mA / (mA + mB), and share_a = 1 - share_b.
// - Spin is the speed of the body's rim, w = ω R, where R is the radius rounded up to a power of two.
// - Inverse inertia is m R² / I.
//
// So an impulse λ along d, at r from the centre of mass, changes a body's velocity by
//
//     Δv = share λ d        Δw = share inv_inertia (r × d / R) λ.
namespace instep::physics {

/// The most that m R² / I may be. Below m R² / 30, a body's inertia is raised to that.
inline constexpr Q<24> max_inv_inertia = whole<24>(30);

/// What the solver knows of a body, other than its mass. The default is the ground.
struct Inertia {
    /// m R² / I, where R = 2^rim_log2 m; zero if nothing
    /// can turn the body.
    Packed<24> inv_inertia{};
    /// From the centre of mass to the farthest point of the body.
    Packed<20> radius{};
    /// 1 / R, or zero for the ground.
    Packed<16> inv_rim{};
    std::int32_t rim_log2 = 0;
};

/// B's share of a pair's inverse mass, mA / (mA + mB). A mass of zero stands for one that cannot be moved.
constexpr Ratio share_of_b(Wide mass_a, Wide mass_b) {
    if (mass_a == 0 || mass_b == 0) {
        return mass_b == 0 ? Ratio{} : whole_ratio;
    }
    return min(unbiased(quotient<30>(exact(mass_a), exact(mass_a + mass_b))), whole_ratio);
}

/// mA mB / (mA + mB), kg: what turns an impulse in m/s into one in N s.
constexpr Wide reduced_mass(Wide mass_a, Wide mass_b) {
    if (mass_a == 0 || mass_b == 0) {
        return mass_a + mass_b;
    }
    return Wide::from_raw(detail::mul_div(mass_a.raw(), mass_b.raw(), (mass_a + mass_b).raw()));
}

}  // namespace instep::physics

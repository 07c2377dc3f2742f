#pragma once

#include "arithmetic/vector.hpp"
#include "base/inline.hpp"

#include <array>
#include <cstddef>

// What the kernels are written over. A kernel is a template on a type `L` of `L::width` SIMD lanes, each a
// 32-bit integer. Every operation is exact or has a stated rounding, so all such types give the same bits:
//
//   a + b, a - b   sums that wrap
//   a * b          an `L::Product` of 64 bits. Products are summed, and then narrowed by rounded<n>(),
//                  which is (sum + 2^(n-1)) >> n
//   scale(f, a)    (f a + 2^30) >> 31, for a factor f in [0, 1)
//   sixteenth(a)   a >> 4
//   pick(s, a, b)  a where s > 0, else b
//   invert(a)      the Q2.30 reciprocal of a number with `determinant_bits`, or 1 if that is below 1
//   L::gather      the velocities of one body for each lane; `L::scatter` stores them again, but for body 0
//   L::Body        the parts of a single velocity side by side, with sums that wrap
namespace instep::physics {

/// Constraints are stored this many to a batch, whatever the width of the lanes.
inline constexpr std::size_t batch_width = 8;

/// One quantity of every constraint of a batch.
template <int Bits>
using Column = std::array<Packed<Bits>, batch_width>;

/// A body's velocity, and its spin as the speed of its rim, ω R; all m/s. Index 0 of an array of them is the
/// ground, which stays zero.
struct alignas(16) Velocity {
    Packed<20> x;
    Packed<20> y;
    Packed<20> spin;
    Packed<20> unused;

    [[nodiscard]] Vector<20> linear() const { return {x, y}; }
};

/// Where `scatter` stores a lane. Threads share the ground, so what would go there goes to a spare instead.
INSTEP_INLINE Velocity& scatter_target(Velocity* velocities, std::uint32_t index, Velocity& spare) {
    const std::array<Velocity*, 2> bases{velocities, &spare};
    return bases[index == 0 ? 1 : 0][index];
}

/// A `Velocity` in each lane.
template <class L>
struct LaneBodies {
    L x;
    L y;
    L spin;
};

/// The fraction bits of what lanes `invert`.
inline constexpr int determinant_bits = 10;

}  // namespace instep::physics

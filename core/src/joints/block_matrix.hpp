#pragma once

#include "arithmetic/long_sum.hpp"
#include "joints/sparsity.hpp"

#include <array>

namespace instep::physics {

/// One number for each of a body's x, y and spin.
template <int Bits>
using Triple = std::array<Q<Bits>, 3>;

/// A sparse, symmetric, positive definite matrix of 3 × 3 blocks, and its Cholesky factor L, with A = L Lᵀ.
///
/// Cholesky suits fixed point: no entry of L exceeds the root of A's largest, in any order of elimination,
/// and L Lᵀ differs from A only by a few units in the last place.
class BlockMatrix {
public:
    using Entry = Q<60>;
    using Block = std::array<Triple<60>, 3>;

    /// The entries of the diagonal must stay below 8, and no eigenvalue should be less than this.
    static constexpr Entry least_pivot{1 << 12};

    /// Makes every entry zero. The sparsity must last for as long as the matrix is used.
    void reset(const Sparsity& sparsity);

    /// Of a block on the diagonal, only the lower triangle is read.
    Block& diagonal(std::uint32_t node) { return diagonal_[node]; }
    Block& below(std::uint32_t block) { return below_[block]; }

    /// Replaces A by L.
    void factorise();

    /// Solves A x = b, and uses up b. Its entries should be below 4, which leaves room for their sums.
    void solve(std::span<Triple<54>> b, std::span<Triple<42>> x) const;

private:
    /// 1 / √d = mantissa 2^exponent.
    struct InverseRoot {
        Q<62> mantissa;
        int exponent;

        static InverseRoot of(Entry pivot);

        template <int Bits>
        [[nodiscard]] Q<Bits> scale(Q<Bits> value) const {
            return times<Bits>(scaled(value, exponent), mantissa);
        }
    };

    void factorise_diagonal(std::uint32_t node);
    /// Solves D y = b, with D the block of L on the diagonal.
    template <int Bits>
    void substitute(std::uint32_t node, Triple<Bits>& b) const;

    const Sparsity* sparsity_ = nullptr;
    std::vector<Block> diagonal_;
    std::vector<Block> below_;
    /// The inverses of L's diagonal.
    std::vector<std::array<InverseRoot, 3>> roots_;
};

}  // namespace instep::physics

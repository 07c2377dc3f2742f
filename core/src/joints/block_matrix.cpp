#include "joints/block_matrix.hpp"

namespace instep::physics {
namespace {

template <int Bits>
INSTEP_INLINE Q<Bits> long_dot(const Triple<60>& row, const Triple<Bits>& column) {
    return (long_times(row[0], column[0]) + long_times(row[1], column[1]) + long_times(row[2], column[2]))
        .template rounded<Bits>();
}

/// target -= left rightᵀ, or only the lower triangle of that.
template <bool Triangle>
void subtract_product(BlockMatrix::Block& target, const BlockMatrix::Block& left,
                      const BlockMatrix::Block& right) {
    for (std::size_t row = 0; row < 3; ++row) {
        for (std::size_t column = 0; column < (Triangle ? row + 1 : 3); ++column) {
            target[row][column] -= long_dot(left[row], right[column]);
        }
    }
}

}  // namespace

BlockMatrix::InverseRoot BlockMatrix::InverseRoot::of(Entry pivot) {
    // The pivot is brought into [2, 8). A root and a division give 30 bits, and a step of Newton's 60.
    const Entry positive = max(pivot, least_pivot / 2);
    const int exponent = (std::countl_zero(bits_of(positive.raw)) - 1) / 2;
    const Entry normal = scaled(positive, 2 * exponent);
    const Q<32> seed = reciprocal<32>(Q<30>{detail::isqrt(bits_of(normal.raw))});
    const Entry shortfall = whole<60>(1) - times<60>(normal, times<62>(seed, seed));
    return {to<62>(seed) + Q<62>{times<61>(seed, shortfall).raw}, exponent};
}

void BlockMatrix::reset(const Sparsity& sparsity) {
    sparsity_ = &sparsity;
    diagonal_.assign(sparsity.node_count(), Block{});
    below_.assign(sparsity.block_count(), Block{});
    roots_.resize(sparsity.node_count());
}

void BlockMatrix::factorise_diagonal(std::uint32_t node) {
    Block& d = diagonal_[node];
    std::array<InverseRoot, 3>& roots = roots_[node];
    roots[0] = InverseRoot::of(d[0][0]);
    d[1][0] = roots[0].scale(d[1][0]);
    d[2][0] = roots[0].scale(d[2][0]);
    roots[1] = InverseRoot::of(d[1][1] - times<60>(d[1][0], d[1][0]));
    d[2][1] = roots[1].scale(d[2][1] - times<60>(d[2][0], d[1][0]));
    roots[2] = InverseRoot::of(d[2][2] -
                               (long_times(d[2][0], d[2][0]) + long_times(d[2][1], d[2][1])).rounded<60>());
}

template <int Bits>
void BlockMatrix::substitute(std::uint32_t node, Triple<Bits>& b) const {
    const Block& d = diagonal_[node];
    const std::array<InverseRoot, 3>& roots = roots_[node];
    b[0] = roots[0].scale(b[0]);
    b[1] = roots[1].scale(b[1] - times<Bits>(d[1][0], b[0]));
    b[2] = roots[2].scale(b[2] -
                          (long_times(d[2][0], b[0]) + long_times(d[2][1], b[1])).template rounded<Bits>());
}

void BlockMatrix::factorise() {
    const Sparsity& sparsity = *sparsity_;
    const std::uint32_t* target = sparsity.targets().data();
    for (std::uint32_t node = 0; node < sparsity.node_count(); ++node) {
        factorise_diagonal(node);
        const std::uint32_t first = sparsity.first_block(node);
        for (std::uint32_t lower = first; lower < sparsity.first_block(node + 1); ++lower) {
            Block& block = below_[lower];
            for (Triple<60>& row : block) {
                substitute(node, row);
            }
            subtract_product</*Triangle=*/true>(diagonal_[sparsity.row_of(lower)], block, block);
            for (std::uint32_t upper = first; upper < lower; ++upper) {
                subtract_product</*Triangle=*/false>(below_[*target++], block, below_[upper]);
            }
        }
    }
}

void BlockMatrix::solve(std::span<Triple<54>> b, std::span<Triple<42>> x) const {
    const Sparsity& sparsity = *sparsity_;
    // L y = b.
    for (std::uint32_t node = 0; node < sparsity.node_count(); ++node) {
        substitute(node, b[node]);
        for (std::uint32_t block = sparsity.first_block(node); block < sparsity.first_block(node + 1);
             ++block) {
            Triple<54>& later = b[sparsity.row_of(block)];
            for (std::size_t row = 0; row < 3; ++row) {
                later[row] -= long_dot(below_[block][row], b[node]);
            }
        }
    }
    // Lᵀ x = y.
    for (std::uint32_t node = sparsity.node_count(); node-- > 0;) {
        Triple<42> y{to_mirrored<42>(b[node][0]), to_mirrored<42>(b[node][1]), to_mirrored<42>(b[node][2])};
        for (std::uint32_t block = sparsity.first_block(node); block < sparsity.first_block(node + 1);
             ++block) {
            const Block& l = below_[block];
            for (std::size_t column = 0; column < 3; ++column) {
                y[column] -= long_dot({l[0][column], l[1][column], l[2][column]}, x[sparsity.row_of(block)]);
            }
        }
        const Block& d = diagonal_[node];
        const std::array<InverseRoot, 3>& roots = roots_[node];
        Triple<42>& own = x[node];
        own[2] = roots[2].scale(y[2]);
        own[1] = roots[1].scale(y[1] - times<42>(d[2][1], own[2]));
        own[0] =
            roots[0].scale(y[0] - (long_times(d[1][0], own[1]) + long_times(d[2][0], own[2])).rounded<42>());
    }
}

}  // namespace instep::physics

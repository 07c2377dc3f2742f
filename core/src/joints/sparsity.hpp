#pragma once

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

namespace instep::physics {

/// Which blocks of a sparse symmetric matrix, and of its Cholesky factor, are not zero. A node is a block
/// row, and an edge a block off the diagonal. Nodes are numbered in the order of their elimination.
///
/// The order is that of minimum degree. A tree is eliminated from its leaves and gains no blocks, so it costs
/// linear time, as in Baraff's "Linear-time dynamics using Lagrange multipliers". Each loop adds a few.
class Sparsity {
public:
    using Edge = std::pair<std::uint32_t, std::uint32_t>;

    /// A factorisation may take this many products of blocks for each node, and this many more.
    static constexpr std::size_t products_per_node = 8;
    static constexpr std::size_t spare_products = 4096;

    /// Orders the vertices of a graph. Returns false if its factorisation would take too many products.
    bool analyse(std::uint32_t vertex_count, std::span<const Edge> edges);

    [[nodiscard]] std::uint32_t node_count() const { return static_cast<std::uint32_t>(nodes_.size()); }
    [[nodiscard]] std::uint32_t node_of(std::uint32_t vertex) const { return nodes_[vertex]; }

    /// The blocks below the diagonal are numbered column by column, with their rows ascending.
    [[nodiscard]] std::uint32_t block_count() const { return first_blocks_.back(); }
    [[nodiscard]] std::uint32_t first_block(std::uint32_t column) const { return first_blocks_[column]; }
    [[nodiscard]] std::uint32_t row_of(std::uint32_t block) const { return rows_[block]; }
    /// The block of two nodes that have one.
    [[nodiscard]] std::uint32_t block_of(std::uint32_t one, std::uint32_t other) const;

    /// For each column, each of its blocks and each block above that: the block that their product goes to.
    [[nodiscard]] std::span<const std::uint32_t> targets() const { return targets_; }

private:
    bool eliminate(std::span<const Edge> edges);

    std::vector<std::uint32_t> nodes_;
    std::vector<std::uint32_t> first_blocks_;
    std::vector<std::uint32_t> rows_;
    std::vector<std::uint32_t> targets_;
};

}  // namespace instep::physics

#include "joints/sparsity.hpp"

#include <algorithm>
#include <set>

namespace instep::physics {
namespace {

/// A graph whose vertices are taken out one by one, the one with the fewest neighbours first.
class EliminationGraph {
public:
    explicit EliminationGraph(std::uint32_t count) : neighbours_(count) {
        for (std::uint32_t vertex = 0; vertex < count; ++vertex) {
            by_degree_.emplace_hint(by_degree_.end(), 0, vertex);
        }
    }

    void connect(std::uint32_t one, std::uint32_t other) {
        if (!neighbours_[one].contains(other)) {
            edit(one, [&](auto& set) { set.insert(other); });
            edit(other, [&](auto& set) { set.insert(one); });
        }
    }

    /// Removes a vertex, appends its neighbours to a list, and returns it.
    std::uint32_t take(std::vector<std::uint32_t>& neighbours) {
        const std::uint32_t vertex = by_degree_.begin()->second;
        by_degree_.erase(by_degree_.begin());
        for (const std::uint32_t neighbour : neighbours_[vertex]) {
            neighbours.push_back(neighbour);
            edit(neighbour, [&](auto& set) { set.erase(vertex); });
        }
        return vertex;
    }

private:
    template <class Change>
    void edit(std::uint32_t vertex, const Change& change) {
        auto entry = by_degree_.extract({neighbours_[vertex].size(), vertex});
        change(neighbours_[vertex]);
        entry.value().first = neighbours_[vertex].size();
        by_degree_.insert(std::move(entry));
    }

    std::vector<std::set<std::uint32_t>> neighbours_;
    std::set<std::pair<std::size_t, std::uint32_t>> by_degree_;
};

}  // namespace

bool Sparsity::eliminate(std::span<const Edge> edges) {
    EliminationGraph graph(node_count());
    for (const auto& [one, other] : edges) {
        graph.connect(one, other);
    }
    std::uint64_t products = 0;
    for (std::uint32_t node = 0; node < node_count(); ++node) {
        const std::size_t first = rows_.size();
        nodes_[graph.take(rows_)] = node;
        first_blocks_.push_back(static_cast<std::uint32_t>(rows_.size()));
        const std::uint64_t degree = rows_.size() - first;
        products += degree * (degree + 1) / 2;
        if (products > products_per_node * node_count() + spare_products) {
            return false;
        }
        for (std::size_t lower = first; lower < rows_.size(); ++lower) {
            for (std::size_t upper = first; upper < lower; ++upper) {
                graph.connect(rows_[lower], rows_[upper]);
            }
        }
    }
    return true;
}

bool Sparsity::analyse(std::uint32_t vertex_count, std::span<const Edge> edges) {
    nodes_.resize(vertex_count);
    first_blocks_.assign(1, 0);
    rows_.clear();
    targets_.clear();
    if (!eliminate(edges)) {
        return false;
    }
    for (std::uint32_t& row : rows_) {
        row = nodes_[row];
    }
    for (std::uint32_t column = 0; column < vertex_count; ++column) {
        std::sort(rows_.begin() + first_block(column), rows_.begin() + first_block(column + 1));
    }
    for (std::uint32_t column = 0; column < vertex_count; ++column) {
        for (std::uint32_t lower = first_block(column); lower < first_block(column + 1); ++lower) {
            for (std::uint32_t upper = first_block(column); upper < lower; ++upper) {
                targets_.push_back(block_of(rows_[lower], rows_[upper]));
            }
        }
    }
    return true;
}

std::uint32_t Sparsity::block_of(std::uint32_t one, std::uint32_t other) const {
    std::uint32_t block = first_block(std::min(one, other));
    while (rows_[block] != std::max(one, other)) {
        ++block;
    }
    return block;
}

}  // namespace instep::physics

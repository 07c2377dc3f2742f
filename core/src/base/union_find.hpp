#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <vector>

namespace instep::physics {

/// Sets of awake bodies, each with its lowest index as its root. It works in memory that the caller lends.
class UnionFind {
public:
    UnionFind(std::vector<std::uint32_t>& parents, std::size_t count) : parents_(&parents) {
        parents.resize(count);
        std::iota(parents.begin(), parents.end(), 0U);
    }

    std::uint32_t root(std::uint32_t index) {
        std::vector<std::uint32_t>& parents = *parents_;
        while (parents[index] != index) {
            parents[index] = parents[parents[index]];
            index = parents[index];
        }
        return index;
    }

    void unite(std::uint32_t one, std::uint32_t other) {
        one = root(one);
        other = root(other);
        (*parents_)[std::max(one, other)] = std::min(one, other);
    }

    /// A static body joins nothing together.
    void connect(std::uint32_t one, std::uint32_t other) {
        if (one != 0 && other != 0) {
            unite(one, other);
        }
    }

    /// Leaves each index's root as its parent. A parent comes before its child, so one pass does.
    void flatten() {
        for (std::uint32_t& parent : *parents_) {
            parent = (*parents_)[parent];
        }
    }

private:
    std::vector<std::uint32_t>* parents_;
};

}  // namespace instep::physics

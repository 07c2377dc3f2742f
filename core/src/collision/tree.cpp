#include "collision/tree.hpp"

#include <algorithm>

namespace instep::physics {
namespace {

/// Below this depth a node splits its entries by count, so 2^20 of them end by depth 34.
constexpr int free_depth = 24;
static_assert((free_depth + 12) * (Tree::width - 1) + 1 <= Tree::max_stack);

std::int32_t center_x(const Entry& entry) {
    return entry.aabb.left / 2 + entry.aabb.right / 2;
}

std::int32_t center_y(const Entry& entry) {
    return entry.aabb.bottom / 2 + entry.aabb.top / 2;
}

/// Moves the entries whose centre is at most `split_at` to the front, without a branch to mispredict.
template <class Center>
std::size_t partition_at(std::span<Entry> entries, std::int64_t split_at, const Center& center) {
    std::size_t front = 0;
    for (Entry& entry : entries) {
        const Entry moved = entry;
        entry = entries[front];
        entries[front] = moved;
        front += center(moved) <= split_at ? 1 : 0;
    }
    return front;
}

/// Parts the entries across the longer side of their centres, and returns the size of the first part.
std::size_t split(std::span<Entry> entries, int depth) {
    if (entries.size() <= 2 || depth >= free_depth) {
        return entries.size() / 2;
    }
    Aabb centers;
    for (const Entry& entry : entries) {
        centers = centers.merged({center_x(entry), center_y(entry), center_x(entry), center_y(entry)});
    }
    const std::int64_t across = std::int64_t{centers.right} - centers.left;
    const std::int64_t upward = std::int64_t{centers.top} - centers.bottom;
    const std::size_t front =
        across >= upward
            ? partition_at(entries, centers.left + across / 2, [](const Entry& e) { return center_x(e); })
            : partition_at(entries, centers.bottom + upward / 2, [](const Entry& e) { return center_y(e); });
    return front == entries.size() ? front / 2 : front;
}

}  // namespace

void Tree::build(std::span<Entry> entries) {
    nodes_.clear();
    size_ = entries.size();
    if (!entries.empty()) {
        build_node(entries, 0);
    }
}

Aabb Tree::build_node(std::span<Entry> entries, int depth) {
    std::array<std::span<Entry>, width> parts;
    if (entries.size() <= width) {
        for (std::size_t i = 0; i < entries.size(); ++i) {
            parts[i] = entries.subspan(i, 1);
        }
    } else {
        parts[0] = entries;
        for (std::size_t i = 1; i < width; ++i) {
            std::span<Entry>& largest = *std::ranges::max_element(parts, {}, &std::span<Entry>::size);
            const std::size_t front = split(largest, depth);
            parts[i] = largest.subspan(front);
            largest = largest.first(front);
        }
    }
    const std::size_t index = nodes_.size();
    nodes_.emplace_back();
    Node node{};
    for (std::size_t i = 0; i < width; ++i) {
        if (parts[i].size() > 1) {
            node.child[i] = static_cast<std::uint32_t>(nodes_.size());
            node.set(i, build_node(parts[i], depth + 1));
        } else {
            node.child[i] = parts[i].empty() ? ~0U : parts[i][0].id | leaf_bit;
            node.set(i, parts[i].empty() ? Aabb{} : parts[i][0].aabb);
        }
    }
    nodes_[index] = node;
    return node.whole();
}

}  // namespace instep::physics

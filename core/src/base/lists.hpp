#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

// Small tools for arrays and their indices.
namespace instep::physics {

/// The index of nothing.
inline constexpr std::uint32_t none = ~0U;

template <class Item>
void append(std::vector<Item>& items, const std::vector<Item>& more) {
    items.insert(items.end(), more.begin(), more.end());
}

/// Keeps the first of each run of items with equal keys.
template <class Item, class Key>
void drop_repeats(std::vector<Item>& items, const Key& key) {
    items.erase(std::unique(items.begin(), items.end(),
                            [&](const Item& a, const Item& b) { return key(a) == key(b); }),
                items.end());
}

/// Pairs of a sort key and an index.
using SortOrder = std::vector<std::pair<std::uint64_t, std::uint32_t>>;

/// Fills `order` with the indices below `count`, ascending by `key(index)` and then by index.
template <class Key>
void sort_indices(SortOrder& order, std::size_t count, const Key& key) {
    order.clear();
    for (std::uint32_t index = 0; index < count; ++index) {
        order.emplace_back(key(index), index);
    }
    std::ranges::sort(order);
}

/// Memory for a loop that selects indices by a condition which a branch predictor could not learn. The loop
/// stores every index, and counts only those that it keeps:
///
///     selected[count] = index;
///     count += condition ? 1 : 0;
class IndexBuffer {
public:
    /// Room for `most` indices, with any content.
    std::span<std::uint32_t> room_for(std::size_t most) {
        indices_.resize(std::max(indices_.size(), most));
        return indices_;
    }

private:
    std::vector<std::uint32_t> indices_;
};

}  // namespace instep::physics

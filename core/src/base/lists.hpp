#pragma once

#include "base/inline.hpp"

#include <algorithm>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

// Small tools for arrays and their indices.
namespace instep::physics {

/// The index of nothing.
inline constexpr std::uint32_t none = ~0U;

/// The indices from `begin` to `end`.
struct Range {
    std::uint32_t begin;
    std::uint32_t end;
};

template <class Item>
std::span<const Item> slice(const std::vector<Item>& items, Range range) {
    return {items.data() + range.begin, items.data() + range.end};
}

/// 1 or 0, for a condition that a processor could not predict.
INSTEP_INLINE std::uint32_t bit_of(bool condition) {
    std::uint32_t bit = condition ? 1 : 0;
    INSTEP_OPAQUE(bit);
    return bit;
}

/// Fills `selected` with the indices for which a condition holds, without a branch to mispredict.
template <class Condition>
void select(Range range, std::vector<std::uint32_t>& selected, const Condition& condition) {
    selected.resize(range.end - range.begin);
    std::uint32_t* next = selected.data();
    for (std::uint32_t index = range.begin; index < range.end; ++index) {
        *next = index;
        next += bit_of(condition(index));
    }
    selected.resize(static_cast<std::size_t>(next - selected.data()));
}

/// Narrows a selection in the same way.
template <class Condition>
void keep_selected(std::vector<std::uint32_t>& selected, const Condition& condition) {
    std::uint32_t* next = selected.data();
    for (const std::uint32_t index : selected) {
        const bool kept = condition(index);
        *next = index;
        next += bit_of(kept);
    }
    selected.resize(static_cast<std::size_t>(next - selected.data()));
}

/// Removes the items at some indices, which ascend, by moving the last ones there.
template <class Item>
void swap_remove(std::vector<Item>& items, const std::vector<std::uint32_t>& indices) {
    for (std::size_t left = indices.size(); left-- > 0;) {
        items[indices[left]] = items.back();
        items.pop_back();
    }
}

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

}  // namespace instep::physics

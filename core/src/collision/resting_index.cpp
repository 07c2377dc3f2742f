#include "collision/resting_index.hpp"

#include <instep/core/limits.hpp>

#include <algorithm>
#include <optional>

namespace instep::physics {
namespace {

using IndexNodes = NodePool<RestingIndex::Notes>;
using FilterOf = RestingIndex::FilterOf;

constexpr int id_bits = 20;
constexpr int axis_bits = 21;
static_assert(limits::max_shapes <= 1U << id_bits);
/// Boxes with a greater half perimeter are kept apart, since they would widen every node above them.
constexpr Q<16> large_size = whole<16>(128);

/// Puts a zero before each bit.
std::uint64_t spread_bits(std::uint64_t bits) {
    bits = (bits | bits << 16U) & 0x0000FFFF0000FFFFU;
    bits = (bits | bits << 8U) & 0x00FF00FF00FF00FFU;
    bits = (bits | bits << 4U) & 0x0F0F0F0F0F0F0F0FU;
    bits = (bits | bits << 2U) & 0x3333333333333333U;
    return (bits | bits << 1U) & 0x5555555555555555U;
}

/// The prefix of a leaf is its whole key: whether it is large, its centre to 1/32 m, and its id.
std::uint64_t prefix_of(const Entry& entry) {
    const auto middle = [](std::int64_t low, std::int64_t high) {
        return spread_bits(bits_of(low + high + (std::int64_t{1} << 32)) >> (33 - axis_bits));
    };
    const Aabb& aabb = entry.aabb;
    const std::uint64_t large = aabb.half_perimeter() > large_size ? 1 : 0;
    const std::uint64_t place =
        large << (2 * axis_bits) | middle(aabb.left, aabb.right) << 1U | middle(aabb.bottom, aabb.top);
    return (place << id_bits | entry.id) << 1U | 1U;
}

/// The lower it is, the more bits two prefixes have in common.
int divergence(std::uint64_t one, std::uint64_t other) {
    return static_cast<int>(std::bit_width(one ^ other));
}

/// One child of a node, apart from it. The default is an empty slot.
struct Subtree {
    Aabb aabb;
    std::uint64_t prefix = 0;
    /// As in `Tree::Node`.
    std::uint32_t child = none;
    std::uint8_t height = 0;

    friend bool operator==(const Subtree&, const Subtree&) = default;
};

Subtree child_of(const IndexNodes& nodes, std::uint32_t node, std::size_t i) {
    const RestingIndex::Notes& notes = nodes.notes(node);
    return {nodes[node].aabb(i), notes.prefixes[i], nodes[node].child[i], notes.heights[i]};
}

std::uint8_t height_of(const IndexNodes& nodes, std::uint32_t node) {
    return static_cast<std::uint8_t>(*std::ranges::max_element(nodes.notes(node).heights) + 1);
}

/// The node must have two children or more.
Subtree subtree_of(const IndexNodes& nodes, std::uint32_t node) {
    const RestingIndex::Notes& notes = nodes.notes(node);
    const std::uint64_t last = notes.prefixes[notes.count - 1];
    const std::uint64_t fork = std::bit_floor(notes.prefixes[0] ^ last);
    return {nodes[node].whole(), last & ~(fork - 1), node, height_of(nodes, node)};
}

void write_child(Tree::Node& node, RestingIndex::Notes& notes, std::size_t i, const Subtree& subtree) {
    node.set(i, subtree.aabb);
    node.child[i] = subtree.child;
    notes.prefixes[i] = subtree.prefix;
    notes.heights[i] = subtree.height;
}

/// Most nodes on a path stay as they are, and so stay shared.
void set_child(IndexNodes& nodes, std::uint32_t node, std::size_t i, const Subtree& subtree) {
    if (child_of(nodes, node, i) != subtree) {
        const auto [boxes, notes] = nodes.edit(node);
        write_child(boxes, notes, i, subtree);
    }
}

void set_children(IndexNodes& nodes, std::uint32_t node, std::span<const Subtree> children) {
    const auto [boxes, notes] = nodes.edit(node);
    notes.count = static_cast<std::uint8_t>(children.size());
    for (std::size_t i = 0; i < Tree::width; ++i) {
        write_child(boxes, notes, i, i < children.size() ? children[i] : Subtree{});
    }
}

Subtree join_subtrees(IndexNodes& nodes, std::span<const Subtree> children, const FilterOf& filter_of) {
    if (children.size() == 1) {
        return children[0];
    }
    const std::uint32_t node = nodes.allocate();
    set_children(nodes, node, children);
    FilterSet filters;
    for (const Subtree& subtree : filter_of ? children : children.first(0)) {
        filters = filters.merged(subtree.height == 0 ? filter_of(subtree.child & ~Tree::leaf_bit)
                                                     : nodes.notes(subtree.child).filters);
    }
    nodes.edit(node).second.filters = filters;
    return subtree_of(nodes, node);
}

/// The children of a node while it is rearranged, in order.
class Siblings {
public:
    void add(const Subtree& subtree) {
        std::size_t i = count_++;
        for (; i > 0 && items_[i - 1].prefix > subtree.prefix; --i) {
            items_[i] = items_[i - 1];
        }
        items_[i] = subtree;
    }

    void add_children(const IndexNodes& nodes, std::uint32_t node, std::size_t except = Tree::width) {
        for (std::size_t i = 0; i < nodes.notes(node).count; ++i) {
            if (i != except) {
                add(child_of(nodes, node, i));
            }
        }
    }

    [[nodiscard]] std::span<const Subtree> all() const { return std::span(items_).first(count_); }

private:
    std::array<Subtree, Tree::width + 1> items_;
    std::size_t count_ = 0;
};

/// The child that has more bits in common with a key than any other has; `Tree::width` if there is a tie.
std::size_t nearest_child(const RestingIndex::Notes& notes, std::uint64_t key) {
    std::size_t nearest = Tree::width;
    int least = 65;
    for (std::size_t i = 0; i < notes.count; ++i) {
        const int bits = divergence(notes.prefixes[i], key);
        if (bits <= least) {
            nearest = bits < least ? i : Tree::width;
            least = bits;
        }
    }
    return nearest;
}

using Halves = std::array<Subtree, 2>;

/// Puts siblings back into their node. If they are too many, it gives up the node and parts them at the first
/// bit in which they differ.
std::optional<Halves> refill_or_split(IndexNodes& nodes, std::uint32_t node, std::span<const Subtree> all,
                                      const FilterOf& filter_of) {
    if (all.size() <= Tree::width) {
        set_children(nodes, node, all);
        return std::nullopt;
    }
    nodes.release(node);
    const std::uint64_t fork = std::bit_floor(all.front().prefix ^ all.back().prefix);
    const auto lower = static_cast<std::size_t>(
        std::ranges::count_if(all, [&](const Subtree& subtree) { return (subtree.prefix & fork) == 0; }));
    return Halves{join_subtrees(nodes, all.first(lower), filter_of),
                  join_subtrees(nodes, all.subspan(lower), filter_of)};
}

/// Adds a leaf below a node. If the node had to split, the halves are to take its place.
std::optional<Halves> insert_leaf(IndexNodes& nodes, std::uint32_t node, const Subtree& leaf,
                                  const FilterSet& filter, const FilterOf& filter_of) {
    if (const FilterSet filters = nodes.notes(node).filters.merged(filter);
        filters != nodes.notes(node).filters) {
        nodes.edit(node).second.filters = filters;
    }
    const std::size_t i = nearest_child(nodes.notes(node), leaf.prefix);
    const int height = height_of(nodes, node);
    if (i == Tree::width || height == 1) {
        Siblings siblings;
        siblings.add_children(nodes, node);
        siblings.add(leaf);
        return refill_or_split(nodes, node, siblings.all(), filter_of);
    }
    const Subtree nearest = child_of(nodes, node, i);
    std::optional<Halves> halves;
    if (nearest.height > 0) {
        halves = insert_leaf(nodes, nearest.child, leaf, filter, filter_of);
    } else {
        halves = nearest.prefix < leaf.prefix ? Halves{nearest, leaf} : Halves{leaf, nearest};
    }
    // The halves get a node of their own only where that leaves the tree no higher.
    if (!halves || std::max((*halves)[0].height, (*halves)[1].height) + 1 < height) {
        set_child(nodes, node, i,
                  halves ? join_subtrees(nodes, *halves, filter_of) : subtree_of(nodes, nearest.child));
        return std::nullopt;
    }
    Siblings siblings;
    siblings.add_children(nodes, node, i);
    siblings.add((*halves)[0]);
    siblings.add((*halves)[1]);
    return refill_or_split(nodes, node, siblings.all(), filter_of);
}

/// Takes a leaf from below a node, and returns whether it was there. A node on the way is dissolved if its
/// parent has room for its children.
bool erase_leaf(IndexNodes& nodes, std::uint32_t node, std::uint64_t key) {
    const std::size_t i = nearest_child(nodes.notes(node), key);
    if (i == Tree::width) {
        return false;
    }
    const Subtree nearest = child_of(nodes, node, i);
    const bool is_leaf = nearest.height == 0;
    if (is_leaf ? nearest.prefix != key : !erase_leaf(nodes, nearest.child, key)) {
        return false;
    }
    if (!is_leaf && nodes.notes(node).count - 1U + nodes.notes(nearest.child).count > Tree::width) {
        set_child(nodes, node, i, subtree_of(nodes, nearest.child));
        return true;
    }
    Siblings siblings;
    siblings.add_children(nodes, node, i);
    if (!is_leaf) {
        siblings.add_children(nodes, nearest.child);
        nodes.release(nearest.child);
    }
    set_children(nodes, node, siblings.all());
    return true;
}

}  // namespace

void RestingIndex::add(const Entry& entry, const FilterOf& filter_of) {
    if (root_ == none) {
        root_ = nodes_.allocate();
        set_children(nodes_, root_, {});
        nodes_.edit(root_).second.filters = {};
    }
    const Subtree leaf{entry.aabb, prefix_of(entry), entry.id | Tree::leaf_bit};
    const FilterSet filter = filter_of ? filter_of(entry.id) : FilterSet{};
    if (const std::optional<Halves> halves = insert_leaf(nodes_, root_, leaf, filter, filter_of)) {
        root_ = join_subtrees(nodes_, *halves, filter_of).child;
    }
    ++size_;
}

void RestingIndex::remove(const Entry& entry) {
    if (root_ == none || !erase_leaf(nodes_, root_, prefix_of(entry))) {
        return;
    }
    // An empty slot's child is `none`.
    if (--size_ == 0 || (nodes_.notes(root_).count == 1 && height_of(nodes_, root_) > 1)) {
        nodes_.release(std::exchange(root_, nodes_[root_].child[0]));
    }
}

}  // namespace instep::physics

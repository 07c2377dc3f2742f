#pragma once

#include "collision/filter_set.hpp"
#include "collision/node_pool.hpp"

#include <functional>

namespace instep::physics {

/// Finds shapes that do not move. It is a bounding tree whose copies share their nodes. A change visits only
/// the path to its leaf, and nothing is ever rebuilt.
///
/// Its form is that of a binary trie over the Morton codes of the boxes' centres, as in a linear BVH, so it
/// does not degrade under edits. The trie is packed into wide nodes by the rules of Binna and others, "HOT: a
/// height optimized trie index", 2018.
class RestingIndex {
public:
    /// Every node takes at least one bit of a key.
    static constexpr std::size_t max_stack = 64 * (Tree::width - 1) + 1;

    /// What edits need to know of a node's children. Slots from `count` on are empty.
    struct Notes {
        /// The bits that begin every key below a child, then a one, then zeros. They ascend.
        std::array<std::uint64_t, Tree::width> prefixes;
        /// 0 for a leaf.
        std::array<std::uint8_t, Tree::width> heights;
        std::uint8_t count;
        /// Holds the filters of all the entries below, and perhaps of some that have left.
        FilterSet filters;
    };

    /// Gives the filter of any entry of the index, by its id.
    using FilterOf = std::function<FilterSet(std::uint32_t)>;

    /// Adds an entry whose id is below `limits::max_shapes`, and is not in the index. Only an index whose
    /// entries all came with `filter_of` may be searched by filter.
    void add(const Entry& entry, const FilterOf& filter_of = {});
    /// Takes out an entry, given as it was added. One that is not there is passed over.
    void remove(const Entry& entry);

    [[nodiscard]] std::size_t size() const { return size_; }
    /// The index of the root among the nodes; `none` if there are no entries.
    [[nodiscard]] std::uint32_t root() const { return root_; }
    [[nodiscard]] const NodePool<Notes>& nodes() const { return nodes_; }
    [[nodiscard]] const FilterSet& filters_below(std::uint32_t node) const {
        return nodes_.notes(node).filters;
    }

    /// Calls `visit(entry)` for every entry that overlaps the box, in no stated order.
    template <class Visit>
    void query(const Aabb& aabb, const Visit& visit) const {
        static_cast<void>(query_while(aabb, [&](const Entry& entry) INSTEP_INLINE_LAMBDA {
            visit(entry);
            return true;
        }));
    }

    /// The same, but in a crowd it passes over the entries that a filter cannot meet.
    template <class Visit>
    void query(const Aabb& aabb, const FilterSet& filter, const Visit& visit) const {
        query_if(
            aabb, [&](const FilterSet& shapes) { return shapes.may_meet(filter); }, visit);
    }

    /// The same for any test of a set, which must hold for a union if it holds for a part.
    template <class Wanted, class Visit>
    void query_if(const Aabb& aabb, const Wanted& wanted, const Visit& visit) const {
        std::uint32_t leaves = 0;
        const auto enters = [&](std::uint32_t node) {
            return leaves < crowd_size || wanted(filters_below(node));
        };
        static_cast<void>(search(aabb, enters, [&](const Entry& entry) {
            ++leaves;
            visit(entry);
            return true;
        }));
    }

    /// As the first, until `visit` returns false. Returns whether it never did.
    template <class Visit>
    [[nodiscard]] bool query_while(const Aabb& aabb, const Visit& visit) const {
        return search(
            aabb, [](std::uint32_t) { return true; }, visit);
    }

private:
    template <class Enters, class Visit>
    [[nodiscard]] bool search(const Aabb& aabb, const Enters& enters, const Visit& visit) const {
        std::array<std::uint32_t, max_stack> pending;
        pending[0] = root_;
        for (std::size_t count = root_ == none ? 0 : 1; count > 0;) {
            const Tree::Node& node = nodes_[pending[--count]];
            for (unsigned bits = enters(pending[count]) ? node.overlapping(aabb) : 0; bits != 0;
                 bits &= bits - 1) {
                const auto i = static_cast<std::size_t>(std::countr_zero(bits));
                if ((node.child[i] & Tree::leaf_bit) == 0) {
                    pending[count++] = node.child[i];
                } else if (!visit(Entry{node.aabb(i), node.child[i] & ~Tree::leaf_bit})) {
                    return false;
                }
            }
        }
        return true;
    }

    NodePool<Notes> nodes_;
    std::uint32_t root_ = none;
    std::size_t size_ = 0;
};

}  // namespace instep::physics

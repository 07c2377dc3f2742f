#pragma once

#include "base/lists.hpp"
#include "collision/filter_set.hpp"
#include "collision/tree.hpp"

namespace instep::physics {

/// A tree whose leaves come, move and go. Their ids count from 0.
///
/// A leaf that moves keeps its place, and the boxes above it are refitted. One that is new, or has jumped, is
/// inserted where it adds the least perimeter, and if that lies deep, a subtree that has doubled is built
/// again. Each node also knows the filters below it, so that a search does not wade through a crowd of what
/// it ignores.
class DynamicTree : public Tree {
public:
    using Tree::query;

    /// The same as `query`, but only for the leaves that a filter may meet.
    template <class Visit>
    void query(const Aabb& aabb, const FilterSet& filter, const Visit& visit) const {
        query_if(
            aabb, [&](const FilterSet& shapes) { return shapes.may_meet(filter); }, visit);
    }

    /// The same for any test of a set, which must hold for a union if it holds for a part.
    template <class Wanted, class Visit>
    void query_if(const Aabb& aabb, const Wanted& wanted, const Visit& visit) const {
        std::array<std::uint32_t, max_stack> pending;
        pending[0] = 0;
        for (std::size_t count = nodes_.empty() ? 0 : 1; count > 0;) {
            const std::uint32_t index = pending[--count];
            const Node& node = nodes_[index];
            for (unsigned bits = wanted(filters_below(index)) ? node.overlapping(aabb) : 0; bits != 0;
                 bits &= bits - 1) {
                const auto i = static_cast<std::size_t>(std::countr_zero(bits));
                if ((node.child[i] & leaf_bit) == 0) {
                    pending[count++] = node.child[i];
                } else if (const std::uint32_t id = node.child[i] & ~leaf_bit; wanted(filters_[id])) {
                    visit(Entry{node.aabb(i), id});
                }
            }
        }
    }

    /// The most leaves that `find_overlaps` searches for at once.
    static constexpr std::size_t max_searches = 64;

    /// One of the leaves that were searched for, by its place among them, and the id of a leaf that it
    /// overlaps.
    class Overlap {
    public:
        static constexpr int id_bits = 25;

        [[nodiscard]] std::uint32_t search() const { return (bits >> id_bits) % max_searches; }
        [[nodiscard]] std::uint32_t id() const { return bits % (1U << id_bits); }

        std::uint32_t bits;
    };
    struct SearchScratch {
        std::vector<Overlap> pending;
        std::vector<Overlap> found;
    };

    /// Finds the leaves that some leaves overlap, themselves too. Most that they cannot meet are left out.
    std::span<Overlap> find_overlaps(std::span<const std::uint32_t> ids, SearchScratch& scratch) const;

    /// A leaf's box, which is empty if it is hidden or has never been put.
    [[nodiscard]] const Aabb& aabb(std::uint32_t id) const { return boxes_[id]; }
    [[nodiscard]] const FilterSet& filter(std::uint32_t id) const { return filters_[id]; }
    [[nodiscard]] const FilterSet& filters_below(std::uint32_t node) const { return notes_[node].filters; }

    /// Puts a leaf in that is hidden, or has the next id. It keeps its place unless it has `jumped`.
    void put(std::uint32_t id, const Aabb& aabb, const FilterSet& filter, bool jumped);
    /// Gives a leaf another box; an empty one hides it.
    void move(std::uint32_t id, const Aabb& aabb);

    /// Moves many leaves: gives each its box, on any thread, and then commits them all.
    void stage_move(std::uint32_t id, const Aabb& aabb) { boxes_[id] = aabb; }
    void commit_moves(std::span<const std::uint32_t> ids);

    /// Builds the tree again if it has become slow to search. `entries` is scratch.
    void maintain(std::vector<Entry>& entries);
    void clear();

private:
    using Tree::build;
    using Tree::size;

    static constexpr std::uint32_t vacant = ~0U;

    struct Notes {
        /// A superset of those below it.
        FilterSet filters;
        /// Where its parent holds it. A place is a node's index times the width, plus a child's number.
        std::uint32_t place = none;
        /// How many more nodes may be added below it before it is built again.
        std::int32_t room = 0;
    };

    [[nodiscard]] std::uint32_t& child_at(std::uint32_t place) {
        return nodes_[place / width].child[place % width];
    }
    void set_box(std::uint32_t place, Aabb aabb);
    void refit();
    [[nodiscard]] std::uint32_t best_place(const Aabb& aabb, int& depth) const;
    void insert(std::uint32_t id);
    void rebuild_below(std::uint32_t index, int depth);
    void rebuild(std::vector<Entry>& entries);
    void take_notes(std::uint32_t first);

    std::vector<Notes> notes_;
    /// By id.
    std::vector<Aabb> boxes_;
    std::vector<FilterSet> filters_;
    std::vector<std::uint32_t> places_;
    /// The sum of the nodes' half perimeters, to which a search's time is proportional; that sum when the
    /// tree was built; and how many leaves have moved since.
    std::int64_t cost_ = 0;
    std::int64_t built_cost_ = 0;
    std::size_t moves_ = 0;
};

}  // namespace instep::physics

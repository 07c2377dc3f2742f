#include "collision/dynamic_tree.hpp"

#include <algorithm>

namespace instep::physics {
namespace {

/// Insertions go no deeper.
constexpr int max_depth = 48;
static_assert((max_depth + 13) * (Tree::width - 1) + 1 <= Tree::max_stack);
/// A node has room for as many more as it was built with, and for these.
constexpr std::int32_t spare_nodes = 4;
/// The tree is built again once its leaves have moved this many times each, whatever it costs to search.
constexpr std::size_t max_moves_per_leaf = 32;

std::int64_t cost_of(const Aabb& aabb) {
    return std::max<std::int64_t>(aabb.half_perimeter().raw, 0);
}

}  // namespace

/// All searches go down together, a level at a time, through one queue. A walk for each would spend most of
/// its time on mispredicted branches, and this has none.
std::span<DynamicTree::Overlap> DynamicTree::find_overlaps(std::span<const std::uint32_t> ids,
                                                           SearchScratch& scratch) const {
    std::array<Aabb, max_searches> boxes;
    std::array<const FilterSet*, max_searches> filters;
    scratch.pending.resize(std::max(scratch.pending.size(), max_searches));
    bool filtered = false;
    for (std::uint32_t search = 0; search < ids.size(); ++search) {
        boxes[search] = boxes_[ids[search]];
        filters[search] = &filters_[ids[search]];
        filtered = filtered || !filters[search]->may_meet(*filters[search]);
        scratch.pending[search] = {search << Overlap::id_bits};
    }
    std::size_t found_end = 0;
    for (std::size_t next = 0, end = nodes_.empty() ? 0 : ids.size(); next < end;) {
        const std::size_t level_end = end;
        scratch.pending.resize(std::max(scratch.pending.size(), end + (end - next) * width));
        scratch.found.resize(std::max(scratch.found.size(), found_end + (end - next) * width));
        Overlap* const pending = scratch.pending.data();
        Overlap* const found = scratch.found.data();
        const Node* const nodes = nodes_.data();
        for (; next < level_end; ++next) {
            const Overlap visit = pending[next];
            const Node& node = nodes[visit.id()];
            unsigned overlapping = node.overlapping(boxes[visit.search()]);
            if (filtered) {
                overlapping &= notes_[visit.id()].filters.may_meet(*filters[visit.search()]) ? ~0U : 0;
            }
            const std::uint32_t search_bits = visit.search() << Overlap::id_bits;
            for (std::size_t i = 0; i < width; ++i) {
                const std::uint32_t child = node.child[i];
                const std::uint32_t hit = (overlapping >> i) & 1;
                const std::uint32_t leaf = hit & (child / leaf_bit);
                pending[end] = {child | search_bits};
                found[found_end] = {child | search_bits};
                end += hit ^ leaf;
                found_end += leaf;
            }
        }
    }
    return {scratch.found.data(), found_end};
}

void DynamicTree::put(std::uint32_t id, const Aabb& aabb, const FilterSet& filter, bool jumped) {
    if (id == boxes_.size()) {
        boxes_.emplace_back();
        filters_.emplace_back();
        places_.push_back(none);
    }
    boxes_[id] = aabb;
    filters_[id] = filter;
    if (places_[id] != none && jumped) {
        child_at(std::exchange(places_[id], none)) = vacant;
    }
    if (places_[id] == none) {
        insert(id);
    }
    set_box(places_[id], aabb);
    for (std::uint32_t place = places_[id]; place != none; place = notes_[place / width].place) {
        FilterSet& filters = notes_[place / width].filters;
        if (const FilterSet before = filters; (filters = before.merged(filter)) == before) {
            break;
        }
    }
}

void DynamicTree::move(std::uint32_t id, const Aabb& aabb) {
    boxes_[id] = aabb;
    set_box(places_[id], aabb);
    ++moves_;
}

void DynamicTree::commit_moves(std::span<const std::uint32_t> ids) {
    const bool many = ids.size() > nodes_.size() / 3;
    for (const std::uint32_t id : ids) {
        if (many) {
            nodes_[places_[id] / width].set(places_[id] % width, boxes_[id]);
        } else {
            set_box(places_[id], boxes_[id]);
        }
    }
    if (many) {
        refit();
    }
    moves_ += ids.size();
}

void DynamicTree::maintain(std::vector<Entry>& entries) {
    if (cost_ > built_cost_ + built_cost_ / 4 || moves_ > max_moves_per_leaf * boxes_.size() ||
        nodes_.size() > boxes_.size()) {
        rebuild(entries);
    }
}

void DynamicTree::clear() {
    boxes_.clear();
    filters_.clear();
    places_.clear();
    std::vector<Entry> entries;
    rebuild(entries);
}

/// Refits the boxes above the place too.
void DynamicTree::set_box(std::uint32_t place, Aabb aabb) {
    for (bool is_leaf = true; place != none; is_leaf = false) {
        Node& node = nodes_[place / width];
        const Aabb before = node.aabb(place % width);
        if (before == aabb) {
            break;
        }
        cost_ += is_leaf ? 0 : cost_of(aabb) - cost_of(before);
        node.set(place % width, aabb);
        aabb = node.whole();
        place = notes_[place / width].place;
    }
}

/// A node always comes after its parent.
void DynamicTree::refit() {
    cost_ = 0;
    for (std::size_t index = nodes_.size(); index-- > 0;) {
        if (const std::uint32_t place = notes_[index].place; place != none) {
            const Aabb aabb = nodes_[index].whole();
            nodes_[place / width].set(place % width, aabb);
            cost_ += cost_of(aabb);
        }
    }
}

/// A vacant place, or that of the leaf to share a new node with.
std::uint32_t DynamicTree::best_place(const Aabb& aabb, int& depth) const {
    for (std::uint32_t index = 0;; ++depth) {
        const Node& node = nodes_[index];
        std::size_t best = 0;
        std::size_t vacancy = width;
        std::int64_t least = detail::int64_max;
        for (std::size_t i = 0; i < width; ++i) {
            INSTEP_PREFETCH(&nodes_[node.child[i] * bit_of((node.child[i] & leaf_bit) == 0)]);
            const Aabb child = node.aabb(i);
            // Of the children that need not grow, this takes the smallest.
            const std::int64_t cost = child == Aabb{}
                                          ? detail::int64_max - 1
                                          : 16 * cost_of(child.merged(aabb)) - 15 * cost_of(child);
            vacancy = node.child[i] == vacant ? i : vacancy;
            best = cost < least ? i : best;
            least = std::min(cost, least);
        }
        if ((node.child[best] & leaf_bit) != 0 || (vacancy < width && !node.aabb(best).overlaps(aabb))) {
            return static_cast<std::uint32_t>(index * width + (vacancy < width ? vacancy : best));
        }
        index = node.child[best];
    }
}

/// Gives a leaf a place. Its box and its filter may be left for the caller to enter.
void DynamicTree::insert(std::uint32_t id) {
    int depth = 0;
    const std::uint32_t place = nodes_.empty() ? none : best_place(boxes_[id], depth);
    if (place == none || depth >= max_depth || nodes_.size() > 2 * boxes_.size() + 64) {
        std::vector<Entry> entries;
        rebuild(entries);
        return;
    }
    if (child_at(place) == vacant) {
        child_at(place) = id | leaf_bit;
        places_[id] = place;
        return;
    }
    const std::uint32_t other = child_at(place) & ~leaf_bit;
    const auto added = static_cast<std::uint32_t>(nodes_.size());
    std::array<Entry, 2> pair{{{boxes_[other], other}, {boxes_[id], id}}};
    const Aabb both = build_node(pair, depth + 1);
    take_notes(added);
    child_at(place) = added;
    notes_[added].place = place;
    cost_ += cost_of(both);
    set_box(place, both);

    // Leaves that come evenly double every subtree at about the same time, and yet keep the tree balanced.
    const bool too_deep = depth > static_cast<int>(std::bit_width(boxes_.size()));
    std::uint32_t full = none;
    int full_depth = 0;
    for (std::uint32_t above = place; above != none; above = notes_[above / width].place, --depth) {
        Notes& notes = notes_[above / width];
        notes.filters = notes.filters.merged(filters_[id]);
        if (--notes.room < 0) {
            full = above / width;
            full_depth = depth;
        }
    }
    if (too_deep && full != none) {
        rebuild_below(full, full_depth);
    }
}

/// The old nodes are left behind, with no parent, until the whole tree is next built.
void DynamicTree::rebuild_below(std::uint32_t index, int depth) {
    std::vector<Entry> entries;
    if (index == 0) {
        rebuild(entries);
        return;
    }
    const std::uint32_t place = notes_[index].place;
    for (std::vector<std::uint32_t> pending{index}; !pending.empty();) {
        const std::uint32_t old = pending.back();
        pending.pop_back();
        notes_[old].place = none;
        for (const std::uint32_t child : nodes_[old].child) {
            if (const std::uint32_t id = child & ~leaf_bit; child == id) {
                pending.push_back(child);
            } else if (child != vacant && boxes_[id] == Aabb{}) {
                places_[id] = none;
            } else if (child != vacant) {
                entries.push_back({boxes_[id], id});
            }
        }
    }
    const auto root = static_cast<std::uint32_t>(nodes_.size());
    build_node(entries, depth);
    take_notes(root);
    child_at(place) = root;
    notes_[root].place = place;
}

void DynamicTree::rebuild(std::vector<Entry>& entries) {
    entries.clear();
    for (std::uint32_t id = 0; id < boxes_.size(); ++id) {
        places_[id] = none;
        if (boxes_[id] != Aabb{}) {
            entries.push_back({boxes_[id], id});
        }
    }
    build(entries);
    notes_.clear();
    take_notes(0);
    refit();
    built_cost_ = cost_;
    moves_ = 0;
}

/// For the nodes from `first` on, which are one subtree that has just been built.
void DynamicTree::take_notes(std::uint32_t first) {
    notes_.resize(nodes_.size());
    for (auto index = static_cast<std::uint32_t>(nodes_.size()); index-- > first;) {
        Notes& notes = notes_[index];
        notes.room = 1 + spare_nodes;
        for (std::uint32_t place = index * width; place < (index + 1) * width; ++place) {
            if (const std::uint32_t child = child_at(place); (child & leaf_bit) == 0) {
                notes_[child].place = place;
                notes.filters = notes.filters.merged(notes_[child].filters);
                notes.room += notes_[child].room - spare_nodes;
            } else if (child != vacant) {
                places_[child & ~leaf_bit] = place;
                notes.filters = notes.filters.merged(filters_[child & ~leaf_bit]);
            }
        }
    }
}

}  // namespace instep::physics

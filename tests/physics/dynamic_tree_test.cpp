#include "collision/dynamic_tree.hpp"
#include "physics/stage.hpp"

#include <instep/core/random.hpp>

#include <algorithm>

namespace instep::test {
namespace {

using physics::Aabb;
using physics::DynamicTree;
using physics::Entry;
using physics::FilterSet;
using LeafIds = std::vector<std::uint32_t>;

/// A tree under random edits, and a plain list of the same leaves.
class MirroredTree {
public:
    /// Boxes lie within a square of side `spread`.
    explicit MirroredTree(std::uint32_t spread) : random_(spread), spread_(spread) {}

    void edit(std::uint32_t max_leaves) {
        const std::uint32_t id = std::min(random_.below(max_leaves), count());
        const std::uint32_t kind = random_.below(16);
        if (id == count()) {
            leaves_.emplace_back();
            put(id, any_box(), /*jumped=*/true);
        } else if (leaves_[id].is_hidden()) {
            // Whether a leaf has jumped is only a hint.
            put(id, any_box(), /*jumped=*/kind < 12);
        } else if (kind < 7) {
            tree_.move(id, leaves_[id].aabb = {});
        } else if (kind < 15) {
            tree_.move(id, leaves_[id].aabb = any_box());
        } else {
            move_several();
        }
    }

    void maintain() {
        std::vector<Entry> scratch;
        tree_.maintain(scratch);
    }

    void clear() {
        tree_.clear();
        leaves_.clear();
    }

    /// Returns how many leaves were found.
    std::size_t check_queries() {
        const Leaf asked{any_box(), any_filter()};
        LeafIds all;
        LeafIds filtered;
        const auto into = [&](LeafIds& ids) {
            return [this, &ids](const Entry& entry) {
                ids.push_back(entry.aabb == leaves_.at(entry.id).aabb ? entry.id : physics::none);
            };
        };
        tree_.query(asked.aabb, into(all));
        tree_.query(asked.aabb, asked.filter, into(filtered));
        std::ranges::sort(all);
        std::ranges::sort(filtered);
        REQUIRE(all == overlapping(asked, /*filtered=*/false));
        REQUIRE(filtered == overlapping(asked, /*filtered=*/true));
        return filtered.size();
    }

    /// The search may leave out what a leaf cannot meet, but need not.
    void check_overlaps() {
        LeafIds ids = some_leaves(2);
        ids.resize(std::min<std::size_t>(ids.size(), 1 + random_.below(DynamicTree::max_searches)));
        std::vector<LeafIds> found(ids.size());
        for (const DynamicTree::Overlap overlap : tree_.find_overlaps(ids, scratch_)) {
            found.at(overlap.search()).push_back(overlap.id());
        }
        for (std::size_t search = 0; search < ids.size(); ++search) {
            const Leaf& leaf = leaves_[ids[search]];
            std::ranges::sort(found[search]);
            if (!std::ranges::includes(found[search], overlapping(leaf, /*filtered=*/true)) ||
                !std::ranges::includes(overlapping(leaf, /*filtered=*/false), found[search])) {
                FAIL("the overlaps of leaf " << ids[search] << " are wrong");
            }
        }
    }

private:
    struct Leaf {
        Aabb aabb;
        FilterSet filter;

        [[nodiscard]] bool is_hidden() const { return aabb == Aabb{}; }
    };

    [[nodiscard]] std::uint32_t count() const { return static_cast<std::uint32_t>(leaves_.size()); }

    Aabb any_box() {
        const auto near = [&] { return static_cast<std::int32_t>(random_.below(spread_) - spread_ / 2); };
        const auto size = static_cast<std::int32_t>(1U << random_.below(28));
        const std::int32_t x = near();
        const std::int32_t y = near();
        return {x - size, y - size, x + size, y + size};
    }

    FilterSet any_filter() {
        const Filter filter{1U << random_.below(3), 1 + random_.below(7), random_.below(3)};
        const std::uint32_t kind = random_.below(4);
        return FilterSet::of(filter, /*is_sensor=*/kind == 0, /*is_dynamic=*/kind > 1);
    }

    LeafIds some_leaves(std::uint32_t one_in) {
        LeafIds ids;
        for (std::uint32_t id = 0; id < count(); ++id) {
            if (!leaves_[id].is_hidden() && random_.below(one_in) == 0) {
                ids.push_back(id);
            }
        }
        return ids;
    }

    void put(std::uint32_t id, const Aabb& aabb, bool jumped) {
        leaves_[id] = {aabb, any_filter()};
        tree_.put(id, aabb, leaves_[id].filter, jumped);
    }

    /// Many moves refit the whole tree, and a few only their own paths.
    void move_several() {
        const LeafIds ids = some_leaves(1U << random_.below(7));
        for (const std::uint32_t id : ids) {
            tree_.stage_move(id, leaves_[id].aabb = any_box());
        }
        tree_.commit_moves(ids);
    }

    [[nodiscard]] LeafIds overlapping(const Leaf& asked, bool filtered) const {
        LeafIds ids;
        for (std::uint32_t id = 0; id < count(); ++id) {
            const Leaf& leaf = leaves_[id];
            if (!leaf.is_hidden() && leaf.aabb.overlaps(asked.aabb) &&
                (!filtered || leaf.filter.may_meet(asked.filter))) {
                ids.push_back(id);
            }
        }
        return ids;
    }

    Random random_;
    std::uint32_t spread_;
    DynamicTree tree_;
    DynamicTree::SearchScratch scratch_;
    std::vector<Leaf> leaves_;
};

int depth_below(const DynamicTree& tree, std::uint32_t node) {
    int deepest = 0;
    for (const std::uint32_t child : tree.nodes()[node].child) {
        if ((child & DynamicTree::leaf_bit) == 0) {
            deepest = std::max(deepest, depth_below(tree, child));
        }
    }
    return deepest + 1;
}

}  // namespace

TEST_CASE("a dynamic tree finds what a list does, whether or not it is maintained") {
    const std::uint32_t spread = GENERATE(1U, 1U << 24, 1U << 29);
    const bool is_maintained = GENERATE(false, true);
    CAPTURE(spread, is_maintained);
    MirroredTree tree(spread);
    std::size_t found = 0;
    for (const std::uint32_t max_leaves : {300U, 1U, 6U, 40U}) {
        for (std::uint32_t edit = 0; edit < 500 + 10 * max_leaves; ++edit) {
            tree.edit(max_leaves);
            found += tree.check_queries();
            if (edit % 50 == 0) {
                tree.check_overlaps();
            }
            if (is_maintained && edit % 20 == 0) {
                tree.maintain();
            }
        }
        tree.clear();
        CHECK(tree.check_queries() == 0);
    }
    CHECK(found > 1000);
}

TEST_CASE("a dynamic tree stays low, whether its leaves come in a row or on one spot") {
    const std::int32_t spacing = GENERATE(0, 70000);
    DynamicTree tree;
    for (std::int32_t i = 0; i < 4096; ++i) {
        tree.put(static_cast<std::uint32_t>(i), {i * spacing, 0, i * spacing + 65536, 65536},
                 FilterSet::of({}, /*is_sensor=*/false, /*is_dynamic=*/true), /*jumped=*/true);
    }
    // A full tree has 6 levels.
    CHECK(depth_below(tree, 0) <= 3 * 6);
}

}  // namespace instep::test

#pragma once

#include "world/engine.hpp"

#include <instep/core/queries.hpp>

#include <algorithm>

// Finds the shapes that a query must look at. The broad phase is a cache, so they come in any order, some
// twice and some in vain: an answer may depend only on the shapes themselves.
namespace instep::physics::query {

/// Searches reach this much farther than the question, which covers all rounding in the exact tests.
inline constexpr Length search_slack = to<20>(0.002_fx);

/// A shape that has passed the filter.
struct Target {
    ShapeId id;
    const ShapeSlot* shape;
    Placed placed;
};

inline bool sees(const QueryFilter& filter, const ShapeSlot& shape) {
    return shape.alive && (shape.sensor ? filter.sensors : filter.solids) &&
           (shape.filter.category & filter.mask) != 0 &&
           (!filter.category || (shape.filter.mask & *filter.category) != 0) &&
           (filter.group == 0 || shape.filter.group != filter.group) && shape.body != filter.ignore;
}

inline bool sees(const QueryFilter& filter, const BodySlot& body) {
    if (body.is_static()) {
        return filter.static_bodies;
    }
    return body.is_dynamic() ? filter.dynamic_bodies : filter.kinematic_bodies;
}

/// The rank of an extent that cannot matter.
inline constexpr std::int64_t out_of_reach = detail::int64_max;

/// Calls `visit(id)` for the leaves whose `gauge.rank(extent)` is at most `gauge.limit`, the nearer branches
/// first. The limit may fall meanwhile.
template <class Gauge, class Visit>
void descend(const Tree& tree, const Gauge& gauge, const Visit& visit) {
    struct Branch {
        std::int64_t rank;
        std::uint32_t child;
    };
    const std::span<const Tree::Node> nodes = tree.nodes();
    std::array<Branch, Tree::most_pending> pending;
    pending[0] = {0, 0};
    for (std::size_t count = nodes.empty() ? 0 : 1; count > 0;) {
        const Branch branch = pending[--count];
        if (branch.rank > gauge.limit) {
            continue;
        }
        if ((branch.child & Tree::leaf_bit) != 0) {
            visit(branch.child & ~Tree::leaf_bit);
            continue;
        }
        const Tree::Node& node = nodes[branch.child];
        const std::size_t first = count;
        for (std::size_t i = 0; i < Tree::width; ++i) {
            pending[count] = {gauge.rank(node.extent(i)), node.child[i]};
            count += pending[count].rank <= gauge.limit ? 1 : 0;
        }
        for (std::size_t i = first + 1; i < count; ++i) {
            for (std::size_t j = i; j > first && pending[j - 1].rank < pending[j].rank; --j) {
                std::swap(pending[j - 1], pending[j]);
            }
        }
    }
}

/// Calls `visit(target)` at least once for each shape that the filter sees within the gauge's limit.
template <class Gauge, class Visit>
void search(const Engine& engine, const QueryFilter& filter, const Gauge& gauge, const Visit& visit) {
    const auto visit_shape = [&](std::uint32_t index) {
        const ShapeSlot& shape = engine.shapes[index];
        if (sees(filter, shape)) {
            const BodySlot& body = engine.bodies[shape.body.index];
            if (sees(filter, body)) {
                visit(Target{{index, shape.generation}, &shape, engine.path_of(shape, body).start()});
            }
        }
    };
    const auto search_resting = [&](const RestingIndex& index) {
        for (const std::shared_ptr<const Tree>& tree : index.trees()) {
            descend(*tree, gauge, visit_shape);
        }
        for (const Entry& entry : index.recent()) {
            if (gauge.rank(entry.extent) <= gauge.limit) {
                visit_shape(entry.id);
            }
        }
    };
    const BroadPhase& broad = engine.broad;
    if (filter.static_bodies) {
        search_resting(broad.statics);
    }
    if (!filter.dynamic_bodies && !filter.kinematic_bodies) {
        return;
    }
    search_resting(broad.sleepers);
    const auto visit_proxy = [&](std::size_t index) {
        const Proxy& proxy = broad.proxies[index];
        if (proxy.shape != none && gauge.rank(proxy.tight) <= gauge.limit) {
            visit_shape(proxy.shape);
        }
    };
    descend(broad.tree(), gauge, visit_proxy);
    for (std::size_t index = broad.tree().size(); index < broad.proxies.size(); ++index) {
        visit_proxy(index);
    }
}

/// Ranks extents by their gap to a given one along the axis on which it is wider.
class GapGauge {
public:
    GapGauge(const Extent& around, Length reach) : around_(around) { shorten(reach); }

    [[nodiscard]] std::int64_t rank(const Extent& extent) const {
        const std::int64_t gap =
            std::max({std::int64_t{0}, std::int64_t{extent.left} - around_.right,
                      std::int64_t{around_.left} - extent.right, std::int64_t{extent.bottom} - around_.top,
                      std::int64_t{around_.bottom} - extent.top});
        return extent.left > extent.right ? out_of_reach : gap;
    }

    void shorten(Length reach) { limit = to<16>(max(reach, Length{}) + search_slack).raw; }

    std::int64_t limit = 0;

private:
    Extent around_;
};

/// Whether one hit or proximity comes before another.
template <class Found>
bool precedes(const Found& one, const Found& other) {
    return one.distance != other.distance ? one.distance < other.distance : one.shape < other.shape;
}

/// Sorts hits or proximities, and drops repeats.
template <class Found>
void put_in_order(std::vector<Found>& found) {
    std::sort(found.begin(), found.end(), precedes<Found>);
    found.erase(std::unique(found.begin(), found.end()), found.end());
}

/// The first, and all, of what `test(target)` finds.
template <class Found, class Gauge, class Test>
std::optional<Found> find_first(const Engine& engine, const QueryFilter& filter, Gauge gauge,
                                const Test& test) {
    std::optional<Found> best;
    search(engine, filter, gauge, [&](const Target& target) {
        const std::optional<Found> found = test(target);
        if (found && (!best || precedes(*found, *best))) {
            best = found;
            gauge.shorten(to<20>(best->distance));
        }
    });
    return best;
}
template <class Found, class Gauge, class Test>
std::vector<Found> find_all(const Engine& engine, const QueryFilter& filter, const Gauge& gauge,
                            const Test& test) {
    std::vector<Found> all;
    search(engine, filter, gauge, [&](const Target& target) {
        if (const std::optional<Found> found = test(target)) {
            all.push_back(*found);
        }
    });
    put_in_order(all);
    return all;
}

}  // namespace instep::physics::query

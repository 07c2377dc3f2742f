#pragma once

#include "world/model.hpp"

#include <instep/core/queries.hpp>

#include <algorithm>
#include <optional>
#include <span>

// Finds the shapes that a query must look at. The broad phase is a cache, so they come in any order, some
// twice and some in vain: an answer may depend only on the shapes themselves.
namespace instep::physics {

/// Searches reach this much farther than the question, which covers all rounding in the exact tests.
inline constexpr Length search_margin = to<20>(0.002_fx);

/// A shape that has passed the filter.
struct FoundShape {
    ShapeId id;
    const ShapeSlot* shape;
    PlacedHull placed;
    /// Those of its world.
    const Tolerances* tolerances;
};

struct BoundedShape {
    FoundShape found;
    Aabb aabb;
};

/// All the shapes that a filter sees within `search_margin` of a region.
struct Neighbourhood {
    Aabb region;
    std::span<const BoundedShape> shapes;
    /// So many of them, from the first, are all that a query must test.
    std::size_t selected;
};

/// It is null if the trees must be searched.
using Shortlist = const Neighbourhood*;

inline bool passes_filter(const QueryFilter& filter, const ShapeSlot& shape) {
    return shape.alive && (shape.sensor ? filter.sensors : filter.solids) &&
           (shape.filter.category & filter.mask) != 0 &&
           (!filter.category || (shape.filter.mask & *filter.category) != 0) &&
           (filter.group == 0 || shape.filter.group != filter.group) && shape.body != filter.ignore;
}

inline bool passes_filter(const QueryFilter& filter, const BodySlot& body) {
    if (!body.enabled) {
        return false;
    }
    if (body.is_static()) {
        return filter.static_bodies;
    }
    return body.is_dynamic() ? filter.dynamic_bodies : filter.kinematic_bodies;
}

/// False only if no shape of a set passes.
inline bool passes_filter(const QueryFilter& filter, const FilterSet& shapes) {
    const int solids = (filter.dynamic_bodies ? FilterSet::dynamic_solid : 0) |
                       (filter.kinematic_bodies || filter.static_bodies ? FilterSet::other_solid : 0);
    const int kinds = (filter.solids ? solids : 0) | (filter.sensors ? FilterSet::sensor : 0);
    return (shapes.kinds & kinds) != 0 && (shapes.category & filter.mask) != 0 &&
           (!filter.category || (shapes.mask & *filter.category) != 0) &&
           (filter.group == 0 || shapes.group != filter.group);
}

template <class Visit>
INSTEP_INLINE void visit_if_seen(const Model& model, const QueryFilter& filter, std::uint32_t index,
                                 const Visit& visit) {
    const ShapeSlot& shape = model.bodies.shapes[index];
    if (passes_filter(filter, shape)) {
        const BodySlot& body = model.bodies[shape.body.index];
        if (passes_filter(filter, body)) {
            visit(FoundShape{{index, shape.generation},
                             &shape,
                             model.bodies.sweep_of(shape, body).start(),
                             &model.config.tolerances()});
        }
    }
}

/// The rank of a box that cannot matter.
inline constexpr std::int64_t out_of_reach = detail::int64_max;

/// Calls `visit(id)` for the leaves whose `metric.rank(aabb)` is at most `metric.limit`, the nearer branches
/// first. `metric.candidates(node)` has a bit for each child that may be one. The limit may fall meanwhile.
/// The root is `none` if the tree is empty. In a crowd, it enters only the nodes for which `may_hold(node)`.
template <class Nodes, class Metric, class MayHold, class Visit>
void traverse(const Nodes& nodes, std::uint32_t root, const Metric& metric, const MayHold& may_hold,
              const Visit& visit) {
    struct Branch {
        std::int64_t rank;
        std::uint32_t child;
    };
    std::array<Branch, std::max(Tree::max_stack, RestingIndex::max_stack)> pending;
    std::size_t count = 0;
    std::uint32_t leaves = 0;
    for (std::uint32_t next = root; next != none;) {
        const Tree::Node& node = nodes[next];
        unsigned bits = metric.candidates(node);
        // Most of the way down there is no choice to make.
        if (bits != 0 && (bits & (bits - 1)) == 0) {
            const auto i = static_cast<std::size_t>(std::countr_zero(bits));
            next = node.child[i];
            if ((next & Tree::leaf_bit) == 0 && metric.rank(node.aabb(i)) <= metric.limit) {
                continue;
            }
        }
        for (const std::size_t first = count; bits != 0; bits &= bits - 1) {
            const auto i = static_cast<std::size_t>(std::countr_zero(bits));
            const Branch branch{metric.rank(node.aabb(i)), node.child[i]};
            std::size_t place = count++;
            for (; place > first && pending[place - 1].rank < branch.rank; --place) {
                pending[place] = pending[place - 1];
            }
            pending[place] = branch;
        }
        for (next = none; next == none && count > 0;) {
            const Branch branch = pending[--count];
            if (branch.rank > metric.limit) {
                continue;
            }
            if ((branch.child & Tree::leaf_bit) != 0) {
                ++leaves;
                visit(branch.child & ~Tree::leaf_bit);
            } else if (leaves < crowd_size || may_hold(branch.child)) {
                next = branch.child;
            }
        }
    }
}

/// Calls `visit(target)` at least once for each shape that the filter sees within the metric's limit.
template <class Metric, class Visit>
void search(const Model& model, const QueryFilter& filter, const Metric& metric, const Visit& visit) {
    const auto visit_shape = [&](std::uint32_t index) { visit_if_seen(model, filter, index, visit); };
    const BroadPhase& broad = model.broad;
    const auto seen_in = [&](const auto& tree) {
        return [&](std::uint32_t node) { return passes_filter(filter, tree.filters_below(node)); };
    };
    if (filter.static_bodies) {
        traverse(
            broad.statics.nodes(), broad.statics.root(), metric, [](std::uint32_t) { return true; },
            visit_shape);
    }
    if (!filter.dynamic_bodies && !filter.kinematic_bodies) {
        return;
    }
    traverse(broad.sleepers.nodes(), broad.sleepers.root(), metric, seen_in(broad.sleepers), visit_shape);
    const auto visit_proxy = [&](std::size_t index) {
        const Proxy& proxy = broad.proxies[index];
        if (proxy.shape != none && metric.rank(proxy.aabb) <= metric.limit) {
            visit_shape(proxy.shape);
        }
    };
    traverse(broad.tree().nodes(), broad.tree().nodes().empty() ? none : 0, metric, seen_in(broad.tree()),
             visit_proxy);
}

/// The same among a shortlist, if there is one.
template <class Metric, class Visit>
void search(const Model& model, const QueryFilter& filter, Shortlist shortlist, const Metric& metric,
            const Visit& visit) {
    if (shortlist == nullptr) {
        search(model, filter, metric, visit);
        return;
    }
    for (const auto& [found, aabb] : shortlist->shapes.first(shortlist->selected)) {
        if (metric.rank(aabb) <= metric.limit && passes_filter(filter, *found.shape) &&
            passes_filter(filter, model.bodies[found.shape->body.index])) {
            visit(found);
        }
    }
}

/// Ranks boxes by their gap to a given one along the axis on which it is wider.
class GapMetric {
public:
    GapMetric(const Aabb& around, Length reach) : around_(around) { shorten(reach); }

    [[nodiscard]] INSTEP_INLINE std::int64_t rank(const Aabb& aabb) const {
        const std::int64_t gap =
            std::max({std::int64_t{0}, std::int64_t{aabb.left} - around_.right,
                      std::int64_t{around_.left} - aabb.right, std::int64_t{aabb.bottom} - around_.top,
                      std::int64_t{around_.bottom} - aabb.top});
        return aabb.left > aabb.right ? out_of_reach : gap;
    }

    [[nodiscard]] INSTEP_INLINE unsigned candidates(const Tree::Node& node) const {
        return node.overlapping(bounds_);
    }

    void shorten(Length reach) {
        limit = to<16>(max(reach, Length{}) + search_margin).raw;
        const auto edge = [](std::int64_t raw) {
            return wrap(bound(Q<16>{raw}, Q<16>{Aabb::edge_limit})).raw;
        };
        bounds_ = {edge(around_.left - limit), edge(around_.bottom - limit), edge(around_.right + limit),
                   edge(around_.top + limit)};
    }

    std::int64_t limit = 0;

private:
    Aabb around_;
    Aabb bounds_;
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
template <class Found, class Metric, class Test>
std::optional<Found> find_first(const Model& model, const QueryFilter& filter, Metric metric,
                                const Test& test, Shortlist shortlist = nullptr) {
    std::optional<Found> best;
    search(model, filter, shortlist, metric, [&](const FoundShape& target) {
        const std::optional<Found> found = test(target);
        if (found && (!best || precedes(*found, *best))) {
            best = found;
            metric.shorten(to<20>(best->distance));
        }
    });
    return best;
}
template <class Found, class Metric, class Test>
std::vector<Found> find_all(const Model& model, const QueryFilter& filter, const Metric& metric,
                            const Test& test, Shortlist shortlist = nullptr) {
    std::vector<Found> all;
    search(model, filter, shortlist, metric, [&](const FoundShape& target) {
        if (const std::optional<Found> found = test(target)) {
            all.push_back(*found);
        }
    });
    put_in_order(all);
    return all;
}

}  // namespace instep::physics

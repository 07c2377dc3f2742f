#include "outline/plane_sweep.hpp"

#include <algorithm>
#include <span>

namespace instep::physics::planar {
namespace {

/// A vertex, as the sweep line reaches it. The edges that the line crosses divide it into gaps, numbered from
/// below. Those from `below` to `above` touch the vertex.
struct SweepEvent {
    Vertex vertex;
    std::size_t below;
    std::size_t above;
    /// The edges that begin at it, from below.
    std::span<const Edge> outgoing;
};

template <class T>
void replace_range(std::vector<T>& list, std::size_t first, std::size_t end, std::span<const T> items) {
    const auto place = list.erase(list.begin() + static_cast<std::ptrdiff_t>(first),
                                  list.begin() + static_cast<std::ptrdiff_t>(end));
    list.insert(place, items.begin(), items.end());
}

template <class Visit>
void sweep_edges(Edges edges, const Visit& visit) {
    std::sort(edges.begin(), edges.end(), [](const Edge& a, const Edge& b) {
        return a.from != b.from ? precedes(a.from, b.from) : turn(a.from, a.onto, b.onto).raw > 0;
    });
    Edges crossed;
    std::size_t next = 0;
    for (const Vertex vertex : vertices_of(edges)) {
        std::size_t below = 0;
        while (below < crossed.size() && turn(crossed[below].from, crossed[below].onto, vertex).raw > 0) {
            ++below;
        }
        std::size_t above = below;
        while (above < crossed.size() && crossed[above].onto == vertex) {
            ++above;
        }
        const std::size_t first = next;
        while (next < edges.size() && edges[next].from == vertex) {
            ++next;
        }
        const std::span<const Edge> outgoing(edges.data() + first, next - first);
        visit(SweepEvent{vertex, below, above, outgoing});
        replace_range(crossed, below, above, outgoing);
    }
}

/// The rim of what has been triangulated within a gap, from its lower edge to its upper one.
using Chain = std::vector<Vertex>;

/// Adds a vertex at the top of a chain, or at its bottom, and cuts off the triangles that this closes.
void extend_top(Chain& chain, Vertex vertex, std::vector<Piece>& triangles) {
    while (chain.size() >= 2 && turn(chain[chain.size() - 2], vertex, chain.back()).raw > 0) {
        triangles.push_back({chain[chain.size() - 2], vertex, chain.back()});
        chain.pop_back();
    }
    chain.push_back(vertex);
}

void extend_bottom(Chain& chain, Vertex vertex, std::vector<Piece>& triangles) {
    while (chain.size() >= 2 && turn(chain[0], vertex, chain[1]).raw > 0) {
        triangles.push_back({chain[0], vertex, chain[1]});
        chain.erase(chain.begin());
    }
    chain.insert(chain.begin(), vertex);
}

}  // namespace

Edges boundary_of(const Edges& edges, FillRule rule) {
    Edges boundary;
    std::vector<Winding> gaps(1);
    std::vector<Winding> opened;
    sweep_edges(edges, [&](const SweepEvent& event) {
        Winding winding = gaps[event.below];
        opened.clear();
        for (const Edge& edge : event.outgoing) {
            const int before = rule(winding) ? 1 : 0;
            winding = winding + edge.winding;
            add_edge(boundary, edge.from, edge.onto, {(rule(winding) ? 1 : 0) - before, 0, 0});
            opened.push_back(winding);
        }
        replace_range<Winding>(gaps, event.below + 1, event.above + 1, opened);
    });
    return boundary;
}

/// The odd gaps are inside. This is the sweep of Hertel and Mehlhorn, "Fast triangulation of simple
/// polygons", 1983, for any number of edges at a vertex.
std::vector<Piece> triangulate(const Edges& boundary) {
    std::vector<Piece> triangles;
    std::vector<Chain> gaps(1);
    sweep_edges(boundary, [&](const SweepEvent& event) {
        const auto inside = [](std::size_t gap) { return gap % 2 == 1; };
        Chain lower = gaps[event.below];
        Chain upper = gaps[event.above];
        if (event.below == event.above && inside(event.below)) {
            // The vertex splits a gap, and is sure to see the last vertex of its chain that was swept.
            const auto last = std::max_element(lower.begin(), lower.end(), precedes);
            upper.assign(last, lower.end());
            lower.erase(last + 1, lower.end());
        }
        if (inside(event.below)) {
            extend_top(lower, event.vertex, triangles);
        }
        if (inside(event.above)) {
            extend_bottom(upper, event.vertex, triangles);
        }
        for (std::size_t gap = event.below + 1; gap < event.above; ++gap) {
            if (inside(gap)) {
                extend_top(gaps[gap], event.vertex, triangles);
            }
        }
        std::vector<Chain> opened(event.outgoing.size() + 1, Chain{event.vertex});
        if (event.outgoing.empty() && inside(event.below)) {
            lower.insert(lower.end(), upper.begin() + 1, upper.end());
        }
        opened.back() = std::move(upper);
        opened.front() = std::move(lower);
        replace_range<Chain>(gaps, event.below, event.above + 1, opened);
    });
    return triangles;
}

Q<32> double_area(const Edges& boundary) {
    Q<32> sum{};
    for (const Edge& edge : boundary) {
        sum += turn(boundary.front().from, edge.from, edge.onto) * edge.winding[0];
    }
    return sum;
}

}  // namespace instep::physics::planar

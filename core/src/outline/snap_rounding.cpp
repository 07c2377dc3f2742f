// Snap rounding, after Hobby, "Practical segment intersection with finite precision output", 1999.
//
// A crossing that is rounded to the grid bends its edges, which may then cross others. So each cell of the
// grid that holds an end or a crossing is *hot*, and every edge is led through the middle of each hot cell
// that it passes. That makes no new crossing. A cell includes its left and lower sides only.
#include "outline/edges.hpp"

#include <algorithm>
#include <optional>

namespace instep::physics::planar {
namespace {

/// How many steps of the grid rounding may have left between a vertex and the edge that it belongs on.
constexpr std::int64_t rounding_steps = 3;

/// The value at the share part / total of the way from a to b, with halves rounded up.
Q<16> interpolate(Q<16> a, Q<16> b, Q<32> part, Q<32> total) {
    return a < b ? a + Q<16>{detail::mul_div((b - a).raw, part.raw, total.raw)}
                 : b + Q<16>{detail::mul_div((a - b).raw, (total - part).raw, total.raw)};
}

bool opposite(Q<32> a, Q<32> b) {
    return min(a, b).raw < 0 && max(a, b).raw > 0;
}

std::optional<Vertex> crossing_of(const Edge& a, const Edge& b) {
    const Q<32> start = turn(b.from, b.onto, a.from);
    const Q<32> end = turn(b.from, b.onto, a.onto);
    if (!opposite(start, end) || !opposite(turn(a.from, a.onto, b.from), turn(a.from, a.onto, b.onto))) {
        return std::nullopt;
    }
    return Vertex{interpolate(a.from.x, a.onto.x, abs(start), abs(start - end)),
                  interpolate(a.from.y, a.onto.y, abs(start), abs(start - end))};
}

/// The value of `turn` by which a line misses the middle of a cell whose corner it touches, doubled.
Q<32> cell_width(Vertex direction) {
    return (abs(direction.x) + abs(direction.y)) * Q<16>{1};
}

bool passes_cell(Vertex from, Vertex onto, Vertex cell) {
    const Vertex direction = onto - from;
    const Q<32> miss = turn(from, onto, cell) * 2;
    const bool on_own_corner = miss == (direction.x - direction.y) * Q<16>{1};
    return cell.x >= from.x && cell.x <= onto.x && cell.y >= min(from.y, onto.y) &&
           cell.y <= max(from.y, onto.y) && (abs(miss) < cell_width(direction) || on_own_corner);
}

bool passes_nearly(Vertex from, Vertex onto, Vertex vertex) {
    return abs(turn(from, onto, vertex)) < cell_width(onto - from) * rounding_steps &&
           dot(vertex - from, onto - from).raw > 0 && dot(vertex - onto, onto - from).raw < 0;
}

/// Leads each edge through those of the vertices that it passes, and merges the edges.
void reroute(Edges& edges, const std::vector<Vertex>& vertices, bool (*passes)(Vertex, Vertex, Vertex)) {
    Edges routed;
    std::vector<Vertex> route;
    for (const Edge& edge : edges) {
        route.clear();
        for (const Vertex vertex : vertices) {
            if (passes(edge.from, edge.onto, vertex)) {
                route.push_back(vertex);
            }
        }
        std::sort(route.begin(), route.end(), [&](Vertex a, Vertex b) {
            const Q<32> ahead = dot(b - a, edge.onto - edge.from);
            return ahead.raw != 0 ? ahead.raw > 0 : precedes(a, b);
        });
        route.push_back(edge.onto);
        Vertex last = edge.from;
        for (const Vertex next : route) {
            add_edge(routed, last, next, edge.winding);
            last = next;
        }
    }
    edges = std::move(routed);
    merge_edges(edges);
}

}  // namespace

void snap_round(Edges& edges) {
    merge_edges(edges);
    std::vector<Vertex> hot = vertices_of(edges);
    for (std::size_t i = 0; i < edges.size(); ++i) {
        for (std::size_t j = i + 1; j < edges.size() && edges[j].from.x < edges[i].onto.x; ++j) {
            if (const std::optional<Vertex> crossing = crossing_of(edges[i], edges[j])) {
                hot.push_back(*crossing);
            }
        }
    }
    reroute(edges, hot, passes_cell);
}

void close_cracks(Edges& edges) {
    reroute(edges, vertices_of(edges), passes_nearly);
}

void straighten(Edges& edges) {
    std::vector<std::size_t> meeting;
    for (const Vertex vertex : vertices_of(edges)) {
        meeting.clear();
        for (std::size_t i = 0; i < edges.size(); ++i) {
            if (edges[i].from == vertex || edges[i].onto == vertex) {
                meeting.push_back(i);
            }
        }
        if (meeting.size() != 2) {
            continue;
        }
        const Edge first = edges[meeting[0]];
        const Edge second = edges[meeting[1]];
        const Vertex before = first.onto == vertex ? first.from : first.onto;
        const Vertex after = second.from == vertex ? second.onto : second.from;
        if (passes_nearly(before, after, vertex)) {
            edges.erase(edges.begin() + static_cast<std::ptrdiff_t>(meeting[1]));
            edges.erase(edges.begin() + static_cast<std::ptrdiff_t>(meeting[0]));
            add_edge(edges, before, after, first.onto == vertex ? first.winding : -first.winding);
        }
    }
}

}  // namespace instep::physics::planar

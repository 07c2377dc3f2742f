#pragma once

#include "arithmetic/vector.hpp"

#include <array>
#include <vector>

// An area as a heap of edges that form closed loops. Every vertex lies on the grid of `Fixed`, and every test
// is exact, provided that the edges lie within `max_span` of each other.
namespace instep::physics::planar {

using Vertex = Vector<16>;

inline constexpr Q<16> max_span = whole<16>(2048);

/// Left to right, and then upward. So an upright edge counts as leaning a little to the right.
constexpr bool precedes(Vertex a, Vertex b) {
    return a.x != b.x ? a.x < b.x : a.y < b.y;
}

/// Twice the area of a triangle: positive if it runs anticlockwise.
constexpr Q<32> turn(Vertex a, Vertex b, Vertex c) {
    return cross(b - a, c - a);
}

/// Winding numbers, by layer: of what a body has, of an outline, and of the outline's holes.
using Winding = std::array<std::int32_t, 3>;

inline Winding operator+(const Winding& a, const Winding& b) {
    return {a[0] + b[0], a[1] + b[1], a[2] + b[2]};
}
inline Winding operator-(const Winding& a) {
    return {-a[0], -a[1], -a[2]};
}

/// Says from the winding numbers of a place whether it belongs to an area.
using FillRule = bool (*)(const Winding&);

struct Edge {
    /// `from` precedes `onto`.
    Vertex from;
    Vertex onto;
    /// The winding numbers above it, less those below.
    Winding winding;
};

using Edges = std::vector<Edge>;

/// Adds an edge of a loop, which may run either way, or have no length.
void add_edge(Edges& edges, Vertex from, Vertex onto, const Winding& winding);

/// Sorts edges by their ends, joins those that coincide, and drops those that cancel.
void merge_edges(Edges& edges);

/// The ends of the edges, in order, each once.
std::vector<Vertex> vertices_of(const Edges& edges);

/// An upright or a level line.
struct Cut {
    bool upright;
    Q<16> at;

    /// A vertex's coordinate across the line.
    [[nodiscard]] Q<16> across(Vertex vertex) const { return upright ? vertex.x : vertex.y; }
};

/// The parts before and beyond a line, each closed along it. The edges may have any span.
std::array<Edges, 2> split(const Edges& edges, Cut cut);

/// Makes edges meet only at their ends, and merges them. No edge moves by more than a step of the grid.
void snap_round(Edges& edges);

/// Leads edges through the vertices that they miss only by rounding, so that the sides of neighbours cancel.
void close_cracks(Edges& edges);

/// Drops the vertices at which a loop goes straight on, but for rounding.
void straighten(Edges& edges);

}  // namespace instep::physics::planar

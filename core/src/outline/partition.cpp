// An area is cut in two, again and again, until each cell is small or simple. That keeps the pieces compact,
// so that a later edit touches few, and lets the work within a cell be quadratic in its few edges.
#include "outline/partition.hpp"

#include "base/checks.hpp"
#include "geometry/hull.hpp"
#include "outline/convex_pieces.hpp"

#include <algorithm>
#include <optional>

namespace instep::physics::planar {
namespace {

/// A cell is cut while it has more edges than one of these, and is longer.
struct CellLimit {
    std::size_t edges;
    Q<16> length;
};
constexpr std::array<CellLimit, 3> cell_limits{{{0, max_span}, {8, whole<16>(8)}, {96, whole<16>(1) / 4}}};

/// A side of a piece that is unfit for a shape is shrunk to a point if it is shorter than this.
constexpr Q<16> max_weld = exact(0.02_fx);
constexpr int max_weld_rounds = 4;

bool winds_forward(const Winding& winding) {
    return winding[0] > 0;
}

/// The line across the middle third of a cell that passes farthest from any vertex, so that it makes no
/// sliver.
Cut clearest_cut(const Edges& edges, bool upright, Q<16> low, Q<16> high) {
    Cut cut{upright, {}};
    const Q<16> third = (high - low) / 3;
    std::vector<Q<16>> places{low + third, high - third};
    for (const Edge& edge : edges) {
        for (const Vertex end : {edge.from, edge.onto}) {
            if (cut.across(end) > low + third && cut.across(end) < high - third) {
                places.push_back(cut.across(end));
            }
        }
    }
    std::sort(places.begin(), places.end(), [](Q<16> a, Q<16> b) { return a < b; });
    Q<16> widest{-1};
    for (std::size_t i = 1; i < places.size(); ++i) {
        if (places[i] - places[i - 1] > widest) {
            widest = places[i] - places[i - 1];
            cut.at = places[i - 1] + widest / 2;
        }
    }
    return cut;
}

std::optional<Cut> choose_cut(const Edges& edges) {
    Vertex low = edges.front().from;
    Vertex high = low;
    for (const Edge& edge : edges) {
        low = {min(low.x, edge.from.x), min(low.y, min(edge.from.y, edge.onto.y))};
        high = {max(high.x, edge.onto.x), max(high.y, max(edge.from.y, edge.onto.y))};
    }
    const Vertex size = high - low;
    for (const CellLimit& limit : cell_limits) {
        if (edges.size() > limit.edges && max(size.x, size.y) > limit.length) {
            return size.x >= size.y ? clearest_cut(edges, true, low.x, high.x)
                                    : clearest_cut(edges, false, low.y, high.y);
        }
    }
    return std::nullopt;
}

Polygon polygon_of(Piece piece) {
    std::rotate(piece.begin(), std::min_element(piece.begin(), piece.end(), precedes), piece.end());
    Polygon polygon;
    for (const Vertex corner : piece) {
        polygon.corners.push_back(to_vec2(corner));
    }
    return polygon;
}

/// Shrinks a piece's shortest side to a point in the boundary, if it is short enough. An end that is among
/// the `pinned` vertices stays, if one is.
bool weld_shortest_side(const Piece& piece, const std::vector<Vertex>& pinned, Edges& boundary) {
    Vertex kept = piece.back();
    Vertex moved = piece.front();
    for (std::size_t i = 1; i < piece.size(); ++i) {
        if (polar(piece[i] - piece[i - 1]).length < polar(moved - kept).length) {
            kept = piece[i - 1];
            moved = piece[i];
        }
    }
    if (polar(moved - kept).length >= max_weld) {
        return false;
    }
    if (std::binary_search(pinned.begin(), pinned.end(), moved, precedes)) {
        std::swap(kept, moved);
    }
    Edges welded;
    for (const auto& [from, onto, winding] : boundary) {
        add_edge(welded, from == moved ? kept : from, onto == moved ? kept : onto, winding);
    }
    boundary = std::move(welded);
    return true;
}

/// The vertices that neighbours outside the cell may share: those of the body's shapes.
std::vector<Vertex> pinned_vertices(Edges edges) {
    std::erase_if(edges, [](const Edge& edge) { return edge.winding[0] == 0; });
    return vertices_of(edges);
}

void cover_cell(Edges boundary, const std::vector<Vertex>& pinned, Partition& result) {
    std::vector<Polygon>& polygons = result.polygons;
    const std::size_t first = polygons.size();
    bool welded = true;
    for (int round = 0; welded && round <= max_weld_rounds; ++round) {
        // Straightening and welding may make edges cross.
        straighten(boundary);
        snap_round(boundary);
        boundary = boundary_of(boundary, winds_forward);
        polygons.resize(first);
        welded = false;
        for (const Piece& piece : convex_pieces(triangulate(boundary))) {
            if (Polygon polygon = polygon_of(piece); make_hull(polygon)) {
                polygons.push_back(std::move(polygon));
            } else {
                result.slivers.push_back(std::move(polygon));
                welded = weld_shortest_side(piece, pinned, boundary) || welded;
            }
        }
    }
}

}  // namespace

Result<Partition> partition(Edges edges, FillRule rule, FillRule measured) {
    Partition result;
    merge_edges(edges);
    std::vector<Edges> cells;
    cells.push_back(std::move(edges));
    std::int64_t work = 0;
    const auto affords = [&](std::size_t cost) {
        work += static_cast<std::int64_t>(std::min<std::size_t>(cost, limits::max_outline_work));
        return work < limits::max_outline_work;
    };
    const Error too_intricate{"outline is too intricate: its edges are too many, too near to each other"};
    while (!cells.empty()) {
        Edges cell = std::move(cells.back());
        cells.pop_back();
        if (cell.empty()) {
            continue;
        }
        const std::optional<Cut> cut = choose_cut(cell);
        if (!affords(cell.size() * 64) || (!cut && cell.size() > limits::max_outline_cell_edges)) {
            return too_intricate;
        }
        if (cut) {
            for (Edges& part : split(cell, *cut)) {
                cells.push_back(std::move(part));
            }
            continue;
        }
        const std::vector<Vertex> pinned = pinned_vertices(cell);
        close_cracks(cell);
        snap_round(cell);
        const Edges boundary = boundary_of(cell, rule);
        if (boundary.size() > 8 * limits::max_outline_cell_edges ||
            !affords(boundary.size() * boundary.size() + cell.size() * 64)) {
            return too_intricate;
        }
        result.measured += to_wide(double_area(boundary_of(cell, measured)) / 2);
        cover_cell(boundary, pinned, result);
    }
    return result;
}

}  // namespace instep::physics::planar

#pragma once

#include "outline/edges.hpp"

#include <instep/core/geometry.hpp>

namespace instep::physics::planar {

struct Partition {
    /// Each is fit for a shape, and begins at the corner that precedes the others.
    std::vector<Polygon> polygons;
    /// The pieces that were not, and so were left out or changed.
    std::vector<Polygon> slivers;
    /// The area that the second rule fills, m².
    Wide measured;
};

/// Covers the area that `rule` fills with convex polygons. The edges may have any span. It fails only if they
/// are past `limits::max_outline_work` or `limits::max_outline_cell_edges`.
Result<Partition> partition(Edges edges, FillRule rule, FillRule measured);

}  // namespace instep::physics::planar

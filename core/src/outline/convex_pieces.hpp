#pragma once

#include "outline/plane_sweep.hpp"

namespace instep::physics::planar {

/// Turns the triangles of a triangulation into few and stout convex polygons, none with more corners than a
/// shape may have.
std::vector<Piece> convex_pieces(std::vector<Piece> triangles);

}  // namespace instep::physics::planar

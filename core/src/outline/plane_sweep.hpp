#pragma once

#include "outline/edges.hpp"

// What one sweep from left to right finds in edges that have been snap rounded.
namespace instep::physics::planar {

/// A convex polygon, anticlockwise.
using Piece = std::vector<Vertex>;

/// The edges between what a rule fills and what it does not. They wind once around the former, in layer 0.
Edges boundary_of(const Edges& edges, FillRule rule);

/// Triangles that cover what a boundary holds, with its vertices and no others.
std::vector<Piece> triangulate(const Edges& boundary);

/// Twice the area that a boundary holds.
Q<32> double_area(const Edges& boundary);

}  // namespace instep::physics::planar

#pragma once

#include "collision/manifold.hpp"

#include <optional>

// A surface that is built of pieces has corners inside it. Left alone, they catch what slides over them.
// So where a piece's face is continued by a neighbour's, only the normals of the whole surface are allowed.
namespace instep::physics {

/// A corner of hull B at which one of its faces is continued by another surface.
struct Seam {
    std::size_t vertex;
    std::size_t face;
    /// Of the surface beyond the corner.
    Direction normal;
};

/// What became of a manifold at a seam.
enum class Smoothed : std::uint8_t {
    /// It holds, perhaps with another normal.
    kept,
    /// The contact is the neighbour's. The manifold now stands for that neighbour's surface.
    passed_on,
};

/// Whether the normal leans from the seam's face toward its corner and beyond.
bool leans_over(const Manifold& manifold, const PlacedHull& b, std::size_t vertex, std::size_t face);

/// Turns a manifold that leans over a seam to a normal that the whole surface has.
Smoothed smooth(Manifold& manifold, const PlacedHull& a, const PlacedHull& b, const Seam& seam);

/// The same for both ends of a chain link.
Smoothed smooth_link(Manifold& manifold, const PlacedHull& a, const PlacedHull& link);

/// Whether A's centroid is on the solid side of a link.
bool in_front(const PlacedHull& a, const PlacedHull& link);

/// The corner of B that the whole manifold lies near, as measured by A's thickness; none if there is none.
std::optional<std::size_t> nearby_corner(const Manifold& manifold, const PlacedHull& a, const PlacedHull& b);

/// The seam at a corner of B, if a face of the neighbour carries on from there within 60° of B's face, and
/// A lies outside it.
std::optional<Seam> find_seam(const PlacedHull& a, const PlacedHull& b, std::size_t vertex, std::size_t face,
                              const PlacedHull& neighbour);

/// How far the surface falls away beyond a seam, as a sine: negative in a hollow.
Ratio convexity(const PlacedHull& b, const Seam& seam);

}  // namespace instep::physics

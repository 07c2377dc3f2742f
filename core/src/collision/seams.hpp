#pragma once

#include "collision/manifold.hpp"

#include <optional>
#include <utility>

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
    /// A is not before B's face, but the seam is a hollow, where that face's plane runs on beneath the
    /// neighbour. The manifold stands for the plane.
    extended,
};

/// Whether the normal leans from the seam's face toward its corner and beyond.
bool leans_over(const Manifold& manifold, const PlacedHull& b, std::size_t vertex, std::size_t face);

/// Turns a manifold that leans over a seam to a normal that the whole surface has.
Smoothed smooth(Manifold& manifold, const PlacedHull& a, const PlacedHull& b, const Seam& seam);

/// The same for both ends of a chain link.
Smoothed smooth_link(Manifold& manifold, const PlacedHull& a, const PlacedHull& link);

/// Whether A's centroid is on the solid side of a link.
bool in_front(const PlacedHull& a, const PlacedHull& link);

/// What the whole surface has in place of a normal that leans over a seam; nothing if that one is real.
std::optional<Direction> surface_normal(Direction normal, const PlacedHull& b, const Seam& seam);

/// The corner of B that the whole manifold lies nearest to, if that is within `reach`.
std::optional<std::size_t> nearby_corner(const Manifold& manifold, const PlacedHull& b, Length reach);

/// Whether a face of a neighbour lies flush against a face of B, from one end of that as far as a point.
bool covers(const PlacedHull& neighbour, const PlacedHull& b, std::size_t face, std::size_t vertex,
            Point until);

/// Finds the seam at one end of a face of B. A neighbour makes one if a face of it carries on from there
/// within 60° of B's, and the viewer lies outside that face. Of several, the one that falls away least
/// counts, and then that of the lowest index.
class HighestSeam {
public:
    HighestSeam(Point viewer, const PlacedHull& b, std::size_t vertex, std::size_t face)
        : viewer_(viewer), b_(&b), vertex_(vertex), face_(face) {}

    void consider(std::uint32_t index, const PlacedHull& neighbour);

    [[nodiscard]] const std::optional<Seam>& seam() const { return seam_; }

private:
    Point viewer_;
    const PlacedHull* b_;
    std::size_t vertex_;
    std::size_t face_;
    std::optional<Seam> seam_;
    std::pair<std::int64_t, std::uint32_t> rank_;
};

}  // namespace instep::physics

#pragma once

#include "query/search.hpp"

// Flush shapes form one surface, and the faces by which they touch are buried in it. A cast that meets a
// shape at a corner may meet such a face, where it should meet the surface.
namespace instep::physics {

/// Where a cast meets a shape at or just beside one of its corners.
struct CornerHit {
    std::size_t corner;
    /// The normal that the shape alone gives.
    Direction normal;
    /// A point on the side from which the cast comes.
    Point viewer;
};

/// The normal of the whole surface at the corner, if the hit's own is that of a buried face. The target is a
/// polygon without a skin, and only the shapes that the filter sees can bury a face.
std::optional<Direction> outer_normal(const Model& model, const QueryFilter& filter, Shortlist shortlist,
                                      const FoundShape& target, const CornerHit& hit);

}  // namespace instep::physics

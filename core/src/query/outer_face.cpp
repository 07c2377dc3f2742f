#include "query/outer_face.hpp"

#include "collision/precision.hpp"
#include "collision/seams.hpp"

namespace instep::physics {

std::optional<Direction> outer_normal(const Model& model, const QueryFilter& filter, Shortlist shortlist,
                                      const FoundShape& target, const CornerHit& hit) {
    const PlacedHull& placed = target.placed;
    const Manifold met{.axis = {hit.normal, {}, Owner::neither}};
    const Point corner = placed.vertex(hit.corner);
    const Aabb spot = Aabb::between(corner, corner);
    // A shape that the cast cannot hit may still bury a face.
    Neighbourhood all;
    if (shortlist != nullptr && shortlist->region.contains(spot.grown(seam_tolerance * 2))) {
        all = {shortlist->region, shortlist->shapes, shortlist->shapes.size()};
        shortlist = &all;
    } else {
        shortlist = nullptr;
    }
    for (const std::size_t face : {hit.corner, placed.hull->previous(hit.corner)}) {
        if (!leans_over(met, placed, hit.corner, face)) {
            continue;
        }
        // What lies on the surface counts as outside it.
        HighestSeam highest(hit.viewer + toward(placed.normal(face), seam_tolerance), placed, hit.corner,
                            face);
        search(model, filter, shortlist, GapMetric(spot, seam_tolerance * 2),
               [&](const FoundShape& neighbour) {
                   if (neighbour.id != target.id && !neighbour.shape->sensor) {
                       highest.consider(neighbour.id.index, neighbour.placed);
                   }
               });
        if (const std::optional<Seam> seam = highest.seam()) {
            return surface_normal(hit.normal, placed, *seam);
        }
    }
    return std::nullopt;
}

}  // namespace instep::physics

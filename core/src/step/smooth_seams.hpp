#pragma once

#include "collision/seams.hpp"
#include "step/step_data.hpp"

namespace instep::physics {

/// Turns a pair's manifold to a normal that the whole surface has, if it lies at a seam between one of the
/// shapes and its neighbours. Those are the other shapes of its body, or for a static shape all static ones.
/// `a` and `b` are where the manifold was made.
Smoothed smooth_pair(Manifold& manifold, const CollisionView& view, const SweptPair& pair,
                     const PlacedHull& a, const PlacedHull& b);

}  // namespace instep::physics

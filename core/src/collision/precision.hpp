#pragma once

#include "arithmetic/formats.hpp"

// How exact the collision algorithms are. These belong to the algorithms, so to change one is to supersede
// all that uses it. What can be tuned without that is in `Tolerances`, of world/rules.hpp.
namespace instep::physics {

/// Faces this near to one line count as one surface.
inline constexpr Length seam_tolerance = to<20>(0.001_fx);
/// A time of impact is found to within this distance.
inline constexpr Length sweep_tolerance = to<20>(0.0005_fx);
/// Of two axes that separate about equally well, the first is kept, so that the choice does not flicker.
inline constexpr Length axis_preference = to<20>(0.0002_fx);

}  // namespace instep::physics

#pragma once

#include "arithmetic/formats.hpp"

// The distances that shape contacts. Each is part of the rules: changing one changes step results.
namespace instep::physics {

/// Shapes get a contact once they are this near, or will be within the tick.
inline constexpr Length contact_margin = to<20>(0.02_fx);
/// A manifold is kept until its shapes have moved this far against each other, at most.
inline constexpr Length reuse_distance = to<20>(0.05_fx);
/// A contact begins to touch at the first gap, and stops beyond the second.
inline constexpr Length touch_gap = to<20>(0.001_fx);
inline constexpr Length release_gap = to<20>(0.005_fx);
/// Static faces this near to one line count as one surface.
inline constexpr Length seam_tolerance = to<20>(0.001_fx);
/// A sweep ends this near to its goal.
inline constexpr Length sweep_tolerance = to<20>(0.0005_fx);
/// Of two axes that separate about equally well, the first is kept, so that the choice does not flicker.
inline constexpr Length axis_preference = to<20>(0.0002_fx);
/// A one-way shape stops what comes from within 60°, given as a cosine, and has sunk no deeper than this.
inline constexpr Ratio one_way_cone = whole_ratio / 2;
inline constexpr Length one_way_depth = to<20>(0.02_fx);
/// Editing a static shape wakes the bodies this near to it: all that can have a contact with it.
inline constexpr Length wake_distance = to<20>(0.1_fx);

}  // namespace instep::physics

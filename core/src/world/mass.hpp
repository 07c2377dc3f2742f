#pragma once

#include "world/body_set.hpp"
#include "world/rules.hpp"

namespace instep::physics {

/// How a body's mass and size are worked out. A world reaches these through its rules.
struct MassFormulas {
    /// The mass that a shape adds to a dynamic body, kg.
    Wide (*of_shape)(const ShapeSlot& shape);
    /// From a body's type, its shapes and its own mass.
    MassData (*of_body)(const BodySet& bodies, const BodySlot& body);
    /// Works out again the part that depends on the body's longest joint arm.
    void (*fit_inertia)(MassData& mass_data, const BodySlot& body);
    /// Fills in an awake body's sim, all but its rotation and its proxies.
    void (*fill_sim)(BodySim& sim, const Config& config, const BodySlot& body);
};

extern const MassFormulas mass_formulas;

}  // namespace instep::physics

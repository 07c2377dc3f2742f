#pragma once
#include <instep/core/detail/push_macros.hpp>

#include <instep/core/queries.hpp>

#include <vector>

namespace instep {

/// A blast that pushes bodies away from a point. Walls do not shield them.
struct Explosion {
    /// m.
    Vec2 position;
    /// It has its full strength within `radius`, and fades evenly to nothing over `falloff` more, m. Each is
    /// from 0 to `limits::max_shape_reach`.
    Fixed radius;
    Fixed falloff;
    /// The impulse on each metre of a body's width as seen from the blast, N s/m. A negative one pulls.
    Wide impulse_per_length;

    static void fields(auto& self, auto& f) {
        f("position", self.position);
        f("radius", self.radius);
        f("falloff", self.falloff);
        f("impulse_per_length", self.impulse_per_length);
    }
};

/// A body that an explosion reached.
struct ExplosionHit {
    BodyId body;
    /// The body's point that is nearest to the blast, m.
    Vec2 point;
    /// The share of the full strength there, from 0 to 1: for damage.
    Fixed strength;
    /// What it was given at that point, N s. Zero unless the body is dynamic.
    WideVec2 impulse;

    friend constexpr bool operator==(const ExplosionHit&, const ExplosionHit&) = default;
};

/// Pushes each body in reach once, however many shapes it has. Returns those bodies, ordered by index.
Result<std::vector<ExplosionHit>> explode(World& world, const Explosion& explosion,
                                          const QueryFilter& filter = {});

}  // namespace instep

#include <instep/core/detail/pop_macros.hpp>

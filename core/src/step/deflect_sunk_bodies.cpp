#include "collision/core_circle.hpp"
#include "step/narrow_phase.hpp"
#include "step/stages.hpp"

namespace instep::physics {

bool deflect_sunk_bodies(const DeflectSunkBodies& stage) {
    const CollisionView& view = stage.view;
    bool any = false;
    for (const Impact& impact : stage.impacts) {
        if (impact.kind != Impact::Kind::sunk) {
            continue;
        }
        const SweptPair pair = view.pair(impact.shape_a, impact.shape_b);
        const Point deflection =
            along_free_axes(*pair.a.body, CoreCircle(pair.a.sweep, pair.b.sweep).deflection());
        if (deflection == Point{} || !view.config.rules->narrow_phase->contact_at(view, pair, {})) {
            continue;
        }
        const std::uint32_t index = pair.a.body->awake;
        Point& translation = stage.motions.displacements[index].translation;
        translation = translation + deflection;
        stage.motions.translations[index] = to<32>(translation);

        // It loses the part of its velocity that leads inward.
        Velocity& velocity = stage.motions.velocities[index];
        const Direction outward = polar(deflection).direction;
        const PackedVector<20> left =
            pack(velocity.linear() - toward(outward, min(along(outward, velocity.linear()), Speed{})));
        velocity.x = left.x;
        velocity.y = left.y;
        any = true;
    }
    return any;
}

}  // namespace instep::physics

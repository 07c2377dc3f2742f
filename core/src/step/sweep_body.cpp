#include "step/sweep_body.hpp"

#include "collision/core_circle.hpp"
#include "collision/seams.hpp"
#include "step/hits.hpp"

namespace instep::physics {

std::optional<Impact> sweep_solid_pair(const SweptPair& pair) {
    const Sweep& a = pair.a.sweep;
    const Sweep& b = pair.b.sweep;
    if (b.hull->form == Form::link && !in_front(a.start(), b.start())) {
        return std::nullopt;
    }
    const Length depth = deep_overlap(
        to<20>(pair.b.body->is_dynamic() ? min(a.hull->thickness, b.hull->thickness) : a.hull->thickness));
    const Length gap = separate(a.start(), b.start()).gap;
    const bool sunk = gap <= sweep_tolerance - depth;
    constexpr TickFraction never = end_of_tick * 2;
    TickFraction fraction = sunk ? never : time_of_impact(a, b, -depth).value_or(never);
    if (pair.b.body->is_static() && (sunk || a.displacement.arc_length(max_extent_of(a)) > depth)) {
        fraction = min(fraction, CoreCircle(a, b).impact().value_or(never));
    }
    if (fraction == never) {
        return std::nullopt;
    }
    // It would sink too deep, so it is stopped where it first touches.
    if (gap > sweep_tolerance) {
        fraction = min(fraction, time_of_impact(a, b, Length{}).value_or(never));
    }
    return Impact{fraction, pair.a.index, pair.b.index, sunk ? Impact::Kind::sunk : Impact::Kind::deep};
}

void sweep_body(const CollisionView& view, std::uint32_t awake_index, bool bullet,
                std::vector<Impact>& impacts, std::vector<Impact>& sensor_crossings) {
    const auto sweep_pair = [&](std::uint32_t one, const Aabb& swept, std::uint32_t other) {
        const Relation relation = view.relation(one, other);
        if (relation == Relation::ignore) {
            return;
        }
        const SweptPair pair = view.ordered_pair(one, other);
        if (!(bullet || pair.b.body->is_static()) ||
            !swept.overlaps(view.aabb_of(pair.a.index == one ? pair.b : pair.a))) {
            return;
        }
        if (relation == Relation::sensing) {
            const auto fraction = time_of_impact(pair.a.sweep, pair.b.sweep, -sweep_tolerance);
            if (fraction && fraction->raw > 0) {
                sensor_crossings.push_back({*fraction, pair.a.index, pair.b.index});
            }
        } else if (const std::optional<Impact> impact = sweep_solid_pair(pair)) {
            impacts.push_back(*impact);
        }
    };

    const BodySim& body = view.bodies.sims[awake_index];
    const BroadPhase& broad = view.broad;
    for (std::uint32_t index = body.first_proxy; index != none; index = broad.proxies[index].next) {
        const std::uint32_t shape = broad.proxies[index].shape;
        const Aabb swept = swept_aabb(view.tolerances.aabb_margin, broad.proxies[index].aabb,
                                      view.displacements[awake_index], body.max_extent);
        const auto visit_resting = [&](const Entry& entry) { sweep_pair(shape, swept, entry.id); };
        broad.statics.query(swept, visit_resting);
        if (bullet) {
            broad.query_sleepers(swept, index, visit_resting);
            broad.query_awake(swept, index, [&](const Entry& entry) {
                sweep_pair(shape, swept, broad.proxies[entry.id].shape);
            });
        }
    }
}

}  // namespace instep::physics

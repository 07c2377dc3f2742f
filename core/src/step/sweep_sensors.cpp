#include "collision/precision.hpp"
#include "step/pairs.hpp"
#include "step/stages.hpp"

#include <algorithm>
#include <utility>

namespace instep::physics {
namespace {

/// Whether a body is kinematic or a character's, and goes far enough in this tick to jump over something.
bool needs_sweep(const CollisionView& view, std::uint32_t awake_index) {
    const BodySim& sim = view.bodies.sims[awake_index];
    const Displacement& displacement = view.displacements[awake_index];
    return rough_length(displacement.translation) + displacement.arc_length(sim.max_extent) >
               sim.min_extent / 2 &&
           (!sim.dynamic || view.bodies[view.bodies.awake[awake_index].slot].character);
}

/// When two shapes that begin apart first overlap by enough for a sensor.
std::optional<TickFraction> time_of_crossing(const CollisionView& view, const SweptPair& pair) {
    const bool swapped = pair.a.shape->hull.form == Form::plane;
    const Sweep& a = (swapped ? pair.b : pair.a).sweep;
    const Sweep& b = (swapped ? pair.a : pair.b).sweep;
    const Length depth = view.tolerances.sensor_overlap;
    const std::optional<TickFraction> fraction = time_of_impact(a, b, -depth - sweep_tolerance);
    // A sweep that gives up errs on the early side, where the shapes are still apart.
    const bool crosses =
        fraction && fraction->raw > 0 && separate(a.at(*fraction), b.at(*fraction)).gap <= -depth;
    return crosses ? fraction : std::nullopt;
}

/// Lists the pairs in which one of a body's shapes may cross a sensor, or be a sensor that is crossed.
void find_sensing_pairs(const CollisionView& view, std::uint32_t awake_index, std::vector<FastPair>& pairs) {
    const BroadPhase& broad = view.broad;
    const BodySim& sim = view.bodies.sims[awake_index];
    pairs.clear();
    for (std::uint32_t index = sim.first_proxy; index != none; index = broad.proxies[index].next) {
        const std::uint32_t shape = broad.proxies[index].shape;
        const Aabb own = view.aabb_of(view.swept_shape(shape));
        const auto add = [&](std::uint32_t other) {
            if (view.bodies.shapes[shape].sensor != view.bodies.shapes[other].sensor &&
                view.relation(shape, other) == Relation::sensing &&
                own.overlaps(view.aabb_of(view.swept_shape(other)))) {
                pairs.push_back({shape, other});
            }
        };
        const Aabb swept = own.grown(view.tolerances.aabb_margin);
        broad.statics.query(swept, [&](const Entry& entry) { add(entry.id); });
        broad.query_sleepers(swept, index, [&](const Entry& entry) { add(entry.id); });
        broad.query_awake(swept, index, [&](const Entry& entry) { add(broad.proxies[entry.id].shape); });
    }
    const auto key = [](const FastPair& pair) { return pair_key(pair.shape_a, pair.shape_b); };
    std::ranges::sort(pairs, {}, key);
    drop_repeats(pairs, key);
}

}  // namespace

void sweep_sensors(const SweepSensors& stage) {
    const CollisionView& view = stage.view;
    auto& pairs = stage.scratch.as<std::vector<FastPair>>();
    bool enlarged = false;
    std::size_t swept = 0;
    for (std::uint32_t index = 1; view.bodies.sensor_count > 0 && index < view.bodies.awake_size(); ++index) {
        if (!needs_sweep(view, index)) {
            continue;
        }
        if (!std::exchange(enlarged, true)) {
            enlarge_proxies(view.tolerances, view.bodies, view.displacements, stage.broad, stage.swept_aabbs,
                            stage.workers, stage.broad_scratch);
        }
        find_sensing_pairs(view, index, pairs);
        for (const auto& [one, other] : pairs) {
            if (++swept > limits::max_sensor_sweeps) {
                return;
            }
            const SweptPair pair = view.ordered_pair(one, other);
            if (const std::optional<TickFraction> fraction = time_of_crossing(view, pair)) {
                stage.sensor_crossings.push_back({*fraction, pair.a.index, pair.b.index});
            }
        }
    }
}

}  // namespace instep::physics

#include "step/pairs.hpp"
#include "step/stages.hpp"

#include <algorithm>
#include <iterator>
#include <tuple>

namespace instep::physics {
namespace {

SensorEvent overlap_between(const BodySet& bodies, std::uint32_t one, std::uint32_t other) {
    const auto& shapes = bodies.shapes;
    if (!shapes[one].sensor) {
        std::swap(one, other);
    }
    return {shapes.id(one), shapes.id(other), shapes[one].body, shapes[other].body};
}

bool senses(const CollisionView& view, std::uint32_t one, std::uint32_t other) {
    if (view.relation(one, other) != Relation::sensing) {
        return false;
    }
    PlacedHull a = view.bodies.placed(view.bodies.shapes[std::min(one, other)]);
    PlacedHull b = view.bodies.placed(view.bodies.shapes[std::max(one, other)]);
    if (a.hull->form == Form::plane) {
        std::swap(a, b);
    }
    return a.aabb().overlaps(b.aabb()) && separate(a, b).gap < -view.tolerances.sensor_overlap;
}

/// Whether an overlap lasts although the broad phase has no pair for it, since neither shape is awake.
bool lasts_at_rest(const UpdateSensors& stage, const SensorEvent& overlap) {
    const BodySet& bodies = stage.view.bodies;
    if (!bodies.shapes.holds(overlap.sensor) || !bodies.shapes.holds(overlap.visitor)) {
        return false;
    }
    const std::uint32_t sensor = overlap.sensor.index;
    const std::uint32_t visitor = overlap.visitor.index;
    if (bodies.owner_of(sensor).awake != 0 || bodies.owner_of(visitor).awake != 0) {
        return false;
    }
    return !stage.statics_were_edited ||
           (bodies.shapes[sensor].sensor && senses(stage.view, sensor, visitor));
}

}  // namespace

void update_sensors(const UpdateSensors& stage) {
    const BodySet& bodies = stage.view.bodies;
    const BroadPhase& broad = stage.view.broad;
    auto& present = stage.scratch.as<std::vector<SensorEvent>>();
    present.clear();
    std::ranges::copy_if(stage.overlaps, std::back_inserter(present),
                         [&](const SensorEvent& overlap) { return lasts_at_rest(stage, overlap); });
    for (const CandidatePair& pair : broad.sensing_pairs) {
        const Proxy& proxy = broad.proxies[pair.proxy];
        const std::uint32_t other = other_shape(broad, pair);
        if (proxy.aabb.overlaps(pair.both_awake() ? broad.proxies[pair.other].aabb : pair.resting) &&
            senses(stage.view, proxy.shape, other)) {
            present.push_back(overlap_between(bodies, proxy.shape, other));
        }
    }
    // What shot through a sensor within the tick is in it for this one tick.
    for (const Impact& crossing : stage.sensor_crossings) {
        const auto stop = [&](std::uint32_t shape) { return stage.stops[bodies.owner_of(shape).awake]; };
        if (crossing.fraction <= min(stop(crossing.shape_a), stop(crossing.shape_b))) {
            present.push_back(overlap_between(bodies, crossing.shape_a, crossing.shape_b));
        }
    }

    const auto rank = [](const SensorEvent& overlap) {
        return std::tuple(overlap.sensor.index, overlap.visitor.index, overlap.sensor.generation,
                          overlap.visitor.generation);
    };
    std::ranges::sort(present, {}, [&](const SensorEvent& overlap) {
        return std::tuple(rank(overlap), overlap.sensor_body, overlap.visitor_body);
    });
    drop_repeats(present, rank);
    std::ranges::set_difference(present, stage.overlaps, std::back_inserter(stage.sensor_enter), {}, rank,
                                rank);
    std::ranges::set_difference(stage.overlaps, present, std::back_inserter(stage.sensor_leave), {}, rank,
                                rank);
    stage.overlaps = present;
}

}  // namespace instep::physics

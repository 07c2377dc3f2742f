#include "step/pairs.hpp"
#include "step/stages.hpp"

#include <algorithm>
#include <iterator>
#include <tuple>

namespace instep::physics {
namespace {

constexpr std::size_t sensing_grain = 256;

struct SensorScratch {
    std::vector<Part<std::vector<SensorEvent>>> parts;
    std::vector<SensorEvent> present;
};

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

/// Whether the broad phase has no pair for an overlap, since neither shape is awake.
bool is_at_rest(const BodySet& bodies, const SensorEvent& overlap) {
    return bodies.shapes.holds(overlap.sensor) && bodies.shapes.holds(overlap.visitor) &&
           bodies.owner_of(overlap.sensor.index).awake == 0 &&
           bodies.owner_of(overlap.visitor.index).awake == 0;
}

/// An overlap at rest lasts, except that any edit of a static shape puts it to the test. One that would pass
/// need not be looked at again until its own shapes are concerned. The others stay active.
void keep_overlaps_at_rest(const UpdateSensors& stage, std::vector<SensorEvent>& present) {
    const BodySet& bodies = stage.view.bodies;
    std::erase_if(stage.overlaps.active, [&](const SensorEvent& overlap) {
        if (!is_at_rest(bodies, overlap)) {
            return false;
        }
        const bool passes = bodies.shapes[overlap.sensor.index].sensor &&
                            senses(stage.view, overlap.sensor.index, overlap.visitor.index);
        if (passes) {
            stage.overlaps.add_resting(overlap);
        } else if (!stage.statics_were_edited) {
            present.push_back(overlap);
        }
        return passes;
    });
}

/// The overlaps among some of the broad phase's pairs.
void find_overlaps(const CollisionView& view, Range range, std::vector<SensorEvent>& found) {
    const BroadPhase& broad = view.broad;
    found.clear();
    for (const CandidatePair& pair : slice(broad.sensing_pairs, range)) {
        const Proxy& proxy = broad.proxies[pair.proxy];
        const std::uint32_t other = other_shape(broad, pair);
        if (proxy.aabb.overlaps(pair.both_awake() ? broad.proxies[pair.other].aabb : pair.resting) &&
            senses(view, proxy.shape, other)) {
            found.push_back(overlap_between(view.bodies, proxy.shape, other));
        }
    }
}

}  // namespace

void update_sensors(const UpdateSensors& stage) {
    const BodySet& bodies = stage.view.bodies;
    auto& scratch = stage.scratch.as<SensorScratch>();
    std::vector<SensorEvent>& present = scratch.present;
    present.clear();
    stage.overlaps.activate(stage.unindexed_shapes);
    stage.unindexed_shapes.clear();
    keep_overlaps_at_rest(stage, present);
    for (const auto& part : stage.workers.for_each(
             stage.view.broad.sensing_pairs.size(), sensing_grain, scratch.parts,
             [&](Range range, std::vector<SensorEvent>&found) { find_overlaps(stage.view, range, found); })) {
        append(present, part);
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
    std::vector<SensorEvent>& active = stage.overlaps.active;
    std::ranges::set_difference(present, active, std::back_inserter(stage.sensor_enter), {}, rank, rank);
    std::ranges::set_difference(active, present, std::back_inserter(stage.sensor_leave), {}, rank, rank);
    active = present;
}

}  // namespace instep::physics

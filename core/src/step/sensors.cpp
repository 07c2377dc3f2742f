#include "step/encounter.hpp"
#include "step/pairs.hpp"
#include "step/stages.hpp"

#include <algorithm>
#include <iterator>
#include <tuple>

namespace instep::physics {
namespace {

/// Shapes that overlap by less than this, such as two that stand flush, are not in each other.
constexpr Length least_overlap = axis_preference * 2;

bool is_awake(const Engine& engine, BodyId body) {
    return engine.bodies[body.index].awake != 0;
}

SensorEvent overlap_between(const Engine& engine, std::uint32_t one, std::uint32_t other) {
    if (!engine.shapes[one].sensor) {
        std::swap(one, other);
    }
    return {engine.shapes.id(one), engine.shapes.id(other), engine.shapes[one].body,
            engine.shapes[other].body};
}

bool senses(const Engine& engine, std::uint32_t one, std::uint32_t other) {
    if (relation_of(engine, one, other) != Relation::sensing) {
        return false;
    }
    Placed a = engine.placed(engine.shapes[std::min(one, other)]);
    Placed b = engine.placed(engine.shapes[std::max(one, other)]);
    if (a.hull->form == Form::plane) {
        std::swap(a, b);
    }
    return a.extent().overlaps(b.extent()) && separate(a, b).gap < -least_overlap;
}

/// Whether an overlap lasts without being looked at: neither shape can have moved or changed.
bool at_rest(const Engine& engine, const SensorEvent& overlap) {
    if (!engine.shapes.holds(overlap.sensor) || !engine.shapes.holds(overlap.visitor)) {
        return false;
    }
    const std::uint32_t sensor = overlap.sensor.index;
    const std::uint32_t visitor = overlap.visitor.index;
    if (is_awake(engine, engine.shapes[sensor].body) || is_awake(engine, engine.shapes[visitor].body)) {
        return false;
    }
    return !engine.scratch.statics_were_edited ||
           (engine.shapes[sensor].sensor && senses(engine, sensor, visitor));
}

}  // namespace

void update_sensors(Engine& engine) {
    Scratch& scratch = engine.scratch;
    if (engine.sensor_count == 0 && engine.overlaps.empty()) {
        return;
    }
    std::vector<SensorEvent>& present = scratch.overlaps;
    present.clear();
    std::ranges::copy_if(engine.overlaps, std::back_inserter(present),
                         [&](const SensorEvent& overlap) { return at_rest(engine, overlap); });
    find_pairs(engine);
    for (const Candidate& pair : engine.broad.sensing_pairs) {
        const Proxy& proxy = engine.broad.proxies[pair.proxy];
        const std::uint32_t other = other_shape(engine, pair);
        if (proxy.tight.overlaps(pair.both_awake() ? engine.broad.proxies[pair.other].tight : pair.resting) &&
            senses(engine, proxy.shape, other)) {
            present.push_back(overlap_between(engine, proxy.shape, other));
        }
    }
    // What shot through a sensor within the tick is in it for this one tick.
    for (const Collision& crossing : scratch.sensor_crossings) {
        const auto stop = [&](std::uint32_t shape) {
            return scratch.stops[engine.bodies[engine.shapes[shape].body.index].awake];
        };
        if (crossing.moment <= min(stop(crossing.shape_a), stop(crossing.shape_b))) {
            present.push_back(overlap_between(engine, crossing.shape_a, crossing.shape_b));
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
    std::ranges::set_difference(present, engine.overlaps, std::back_inserter(engine.events.sensor_enter), {},
                                rank, rank);
    std::ranges::set_difference(engine.overlaps, present, std::back_inserter(engine.events.sensor_leave), {},
                                rank, rank);
    engine.overlaps = present;
}

}  // namespace instep::physics

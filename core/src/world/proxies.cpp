#include "world/proxies.hpp"

#include <algorithm>
#include <functional>
#include <utility>

namespace instep::physics {
namespace {

Proxy make_proxy(const BodySet& bodies, std::uint32_t index, std::uint32_t next) {
    const ShapeSlot& shape = bodies.shapes[index];
    const BodySlot& body = bodies[shape.body.index];
    const Sweep sweep = bodies.sweep_of(shape, body);
    return {.aabb = sweep.start().aabb(),
            .arm = sweep.arm,
            .half = shape.hull.half,
            .radius = shape.hull.radius,
            .reach = pack(max_extent_of(sweep) + to<20>(shape.hull.radius)),
            .shape = index,
            .body = body.awake,
            .next = next,
            .has_exceptions = body.joint_count > 0 || !body.excluded.empty()};
}

FilterSet filter_set_of(const BodySet& bodies, std::uint32_t index) {
    const ShapeSlot& shape = bodies.shapes[index];
    const BodySlot& body = bodies[shape.body.index];
    return FilterSet::of(shape.filter, shape.sensor, body.is_dynamic(),
                         !body.is_dynamic() && !body.character);
}

/// However many edits come between two steps, the list stays in proportion to the shapes.
void note_unindexed(Model& model, std::uint32_t shape) {
    std::vector<std::uint32_t>& shapes = model.pending.unindexed_shapes;
    shapes.push_back(shape);
    if (shapes.size() > 2 * std::size_t{model.bodies.shapes.size()}) {
        std::ranges::sort(shapes);
        drop_repeats(shapes, std::identity{});
    }
}

}  // namespace

std::uint32_t add_proxy(const BodySet& bodies, BroadPhase& broad, std::uint32_t shape, std::uint32_t next) {
    return broad.add(make_proxy(bodies, shape, next), filter_set_of(bodies, shape));
}

void refresh_proxy(const BodySet& bodies, BroadPhase& broad, std::uint32_t proxy, std::uint32_t next) {
    broad.proxies[proxy] = make_proxy(bodies, broad.proxies[proxy].shape, next);
    broad.enlarge(proxy, broad.proxies[proxy].aabb, {});
}

void add_proxies(BodySet& bodies, BroadPhase& broad, std::uint32_t awake_index) {
    std::uint32_t& first = bodies.sims[awake_index].first_proxy;
    bodies.for_each_shape(bodies[bodies.awake[awake_index].slot], [&](std::uint32_t index, const ShapeSlot&) {
        first = add_proxy(bodies, broad, index, first);
    });
}

void remove_proxies(BodySet& bodies, BroadPhase& broad, std::uint32_t awake_index) {
    for (std::uint32_t proxy = std::exchange(bodies.sims[awake_index].first_proxy, none); proxy != none;) {
        broad.remove(std::exchange(proxy, broad.proxies[proxy].next));
    }
}

void index_resting(Model& model, std::uint32_t shape) {
    const BodySet& bodies = model.bodies;
    const Aabb aabb = resting_aabb(model.config.tolerances(), bodies.placed(bodies.shapes[shape]));
    if (bodies.owner_of(shape).is_static()) {
        model.broad.statics.add({aabb, shape});
    } else {
        model.broad.sleepers.add({aabb, shape}, [&](std::uint32_t id) { return filter_set_of(bodies, id); });
    }
    model.broad.invalidate_pairs(aabb);
}

void unindex_resting(Model& model, std::uint32_t shape) {
    const BodySet& bodies = model.bodies;
    const Aabb aabb = resting_aabb(model.config.tolerances(), bodies.placed(bodies.shapes[shape]));
    (bodies.owner_of(shape).is_static() ? model.broad.statics : model.broad.sleepers).remove({aabb, shape});
    if (bodies.sensor_count > 0) {
        note_unindexed(model, shape);
    }
}

}  // namespace instep::physics

#include "world/proxies.hpp"

#include <utility>

namespace instep::physics {

void add_proxies(BodySet& bodies, BroadPhase& broad, std::uint32_t awake_index) {
    const BodySlot& body = bodies[bodies.awake[awake_index].slot];
    std::uint32_t& first = bodies.sims[awake_index].first_proxy;
    bodies.for_each_shape(body, [&](std::uint32_t index, const ShapeSlot& shape) {
        const Sweep sweep = bodies.sweep_of(shape, body);
        first = broad.add({.aabb = sweep.start().aabb(),
                           .arm = sweep.arm,
                           .half = shape.hull.half,
                           .radius = shape.hull.radius,
                           .reach = pack(max_extent_of(sweep) + to<20>(shape.hull.radius)),
                           .shape = index,
                           .body = awake_index,
                           .next = first,
                           .has_exceptions = body.joint_count > 0 || !body.excluded.empty()},
                          FilterSet::of(shape.filter, shape.sensor, body.is_dynamic(),
                                        !body.is_dynamic() && !body.character));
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
    (bodies.owner_of(shape).is_static() ? model.broad.statics : model.broad.sleepers).add({aabb, shape});
    model.broad.invalidate_pairs(aabb);
}

void unindex_resting(Model& model, std::uint32_t shape) {
    const BodySet& bodies = model.bodies;
    const Aabb aabb = resting_aabb(model.config.tolerances(), bodies.placed(bodies.shapes[shape]));
    (bodies.owner_of(shape).is_static() ? model.broad.statics : model.broad.sleepers).remove({aabb, shape});
}

}  // namespace instep::physics

#include "world/islands.hpp"

#include "world/awake_bodies.hpp"
#include "world/proxies.hpp"

#include <algorithm>
#include <utility>

namespace instep::physics {
namespace {

void update_joints_of(Model& model, std::uint32_t body) {
    if (model.bodies[body].joint_count > 0) {
        for (const std::uint32_t joint : model.joints_of(body)) {
            model.joints.follow_bodies(model.config, model.bodies, joint);
        }
    }
}

/// Adds the sleeping bodies that have a shape in a box to a list, ascending.
void list_sleepers(const Model& model, const Aabb& aabb, std::vector<std::uint32_t>& list) {
    const std::size_t first = list.size();
    model.broad.sleepers.query(aabb, [&](const Entry& entry) {
        const ShapeSlot& shape = model.bodies.shapes[entry.id];
        if (shape.alive && model.bodies[shape.body.index].island != none &&
            resting_aabb(model.config.tolerances(), model.bodies.placed(shape)).overlaps(aabb)) {
            list.push_back(shape.body.index);
        }
    });
    std::sort(list.data() + first, list.data() + list.size());
}

/// Wakes the islands of these bodies, in order.
void wake_islands(Model& model, std::vector<std::uint32_t> queue) {
    BodySet& bodies = model.bodies;
    for (std::size_t next = 0; next < queue.size(); ++next) {
        const std::uint32_t root = bodies[queue[next]].island;
        if (root == none) {
            continue;
        }
        const std::shared_ptr<const Island> island = std::move(bodies.edit(root).island_data);
        for (const std::uint32_t member : island->bodies) {
            bodies.edit(member).island = none;
            enter_awake(model, member);
            add_proxies(bodies, model.broad, bodies[member].awake);
            model.broad.sleepers.retire(bodies[member].shape_count);
        }
        for (const std::uint32_t member : island->bodies) {
            update_joints_of(model, member);
        }
        std::vector<ContactState>& woken = model.pending.woken_contacts;
        woken.insert(woken.end(), island->contacts.begin(), island->contacts.end());
        // A body that was made asleep has no contacts to tell what rests on it.
        if (island->contacts.empty()) {
            for (const std::uint32_t shape : bodies.shapes_of(root)) {
                list_sleepers(model,
                              resting_aabb(model.config.tolerances(), bodies.placed(bodies.shapes[shape])),
                              queue);
            }
        }
    }
}

}  // namespace

void wake(Model& model, std::uint32_t body) {
    if (model.bodies[body].island != none) {
        wake_islands(model, {body});
    }
    model.bodies.awake[model.bodies[body].awake].still_ticks = 0;
}

std::uint32_t wake_owner(Model& model, std::uint32_t shape) {
    const std::uint32_t body = model.bodies.shapes[shape].body.index;
    if (model.bodies[body].island != none) {
        wake(model, body);
    }
    return model.bodies[body].awake;
}

void wake_around(Model& model, const Aabb& aabb) {
    std::vector<std::uint32_t> sleepers;
    list_sleepers(model, aabb.grown(model.config.tolerances().wake_distance), sleepers);
    wake_islands(model, std::move(sleepers));
}

void put_to_sleep(Model& model, Island island) {
    BodySet& bodies = model.bodies;
    const std::uint32_t root = island.bodies.front();
    for (const std::uint32_t body : island.bodies) {
        leave_awake(model, body);
        bodies.edit(body).island = root;
    }
    for (const std::uint32_t body : island.bodies) {
        update_joints_of(model, body);
        bodies.for_each_shape(bodies[body],
                              [&](std::uint32_t shape, const ShapeSlot&) { index_resting(model, shape); });
    }
    bodies.edit(root).island_data = std::make_shared<const Island>(std::move(island));
}

}  // namespace instep::physics

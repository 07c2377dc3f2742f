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

/// Calls `visit(shape)` for the shapes of a sleeping island's contacts that are not its own.
template <class Visit>
void for_each_outside_shape(const BodySet& bodies, std::uint32_t root, const Visit& visit) {
    for (const ContactState& contact : bodies[root].island_data->contacts) {
        for (const std::uint32_t shape : {contact.shape_a, contact.shape_b}) {
            if (!bodies.shapes[shape].alive || bodies.owner_of(shape).island != root) {
                visit(shape);
            }
        }
    }
}

/// Adds the sleeping bodies that have a shape in a box to a queue of those to be woken, ascending. Those
/// shapes leave the index at once, so that a crowd does not find each of its members again and again.
void queue_sleepers(Model& model, const Aabb& aabb, std::vector<std::uint32_t>& queue) {
    const std::size_t first = queue.size();
    model.broad.sleepers.query(aabb, [&](const Entry& entry) { queue.push_back(entry.id); });
    const std::span found = std::span(queue).subspan(first);
    for (std::uint32_t& index : found) {
        unindex_resting(model, index);
        index = model.bodies.shapes[index].body.index;
    }
    std::ranges::sort(found);
}

/// Wakes the islands of these bodies, in order.
void wake_islands(Model& model, std::vector<std::uint32_t> queue) {
    BodySet& bodies = model.bodies;
    for (std::size_t next = 0; next < queue.size(); ++next) {
        const std::uint32_t root = bodies[queue[next]].island;
        if (root == none) {
            continue;
        }
        for_each_outside_shape(bodies, root,
                               [&](std::uint32_t shape) { model.islands_at.erase(shape, root); });
        const std::shared_ptr<const Island> island = std::move(bodies.edit(root).island_data);
        for (const std::uint32_t member : island->bodies) {
            bodies.for_each_shape(bodies[member], [&](std::uint32_t shape, const ShapeSlot&) {
                unindex_resting(model, shape);
            });
            bodies.edit(member).island = none;
            enter_awake(model, member);
            add_proxies(bodies, model.broad, bodies[member].awake);
        }
        for (const std::uint32_t member : island->bodies) {
            update_joints_of(model, member);
        }
        std::vector<ContactState>& woken = model.pending.woken_contacts;
        woken.insert(woken.end(), island->contacts.begin(), island->contacts.end());
        // A body that was made asleep has no contacts to tell what rests on it.
        if (island->contacts.empty()) {
            for (const std::uint32_t shape : bodies.shapes_of(root)) {
                queue_sleepers(model,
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
    queue_sleepers(model, aabb.grown(model.config.tolerances().wake_distance), sleepers);
    wake_islands(model, std::move(sleepers));
}

void put_to_sleep(Model& model, std::span<Island> islands) {
    BodySet& bodies = model.bodies;
    // All leave first, so that none is among the awake shapes that indexing the others must look at.
    for (const Island& island : islands) {
        for (const std::uint32_t body : island.bodies) {
            leave_awake(model, body);
            bodies.edit(body).island = island.bodies.front();
        }
    }
    for (Island& island : islands) {
        for (const std::uint32_t body : island.bodies) {
            update_joints_of(model, body);
            bodies.for_each_shape(
                bodies[body], [&](std::uint32_t shape, const ShapeSlot&) { index_resting(model, shape); });
        }
        const std::uint32_t root = island.bodies.front();
        bodies.edit(root).island_data = std::make_shared<const Island>(std::move(island));
        index_island(model, root);
    }
}

void index_island(Model& model, std::uint32_t root) {
    for_each_outside_shape(model.bodies, root,
                           [&](std::uint32_t shape) { model.islands_at.insert(shape, root); });
}

}  // namespace instep::physics

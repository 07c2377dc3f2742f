#include "world/awake_bodies.hpp"

#include "world/mass.hpp"
#include "world/proxies.hpp"

#include <utility>

namespace instep::physics {
namespace {

void move_awake(Model& model, std::uint32_t from, std::uint32_t onto) {
    BodySet& bodies = model.bodies;
    bodies.awake[onto] = bodies.awake[from];
    bodies.sims[onto] = bodies.sims[from];
    const std::uint32_t body = bodies.awake[onto].slot;
    bodies.edit(body).awake = onto;
    for (std::uint32_t proxy = bodies.sims[onto].first_proxy; proxy != none;
         proxy = model.broad.proxies[proxy].next) {
        model.broad.proxies[proxy].body = onto;
    }
    model.joints.for_each_on(bodies, body, [&](std::uint32_t, const JointSlot& joint) {
        if (joint.awake != none) {
            JointSim& sim = model.joints.sims.edit(joint.awake);
            (joint.end_of(body) == 0 ? sim.body_a : sim.body_b) = onto;
        }
    });
}

}  // namespace

void enter_awake(Model& model, std::uint32_t body) {
    BodySet& bodies = model.bodies;
    BodySlot& slot = bodies.edit(body);
    slot.awake = bodies.awake_size();
    bodies.awake.push_back({.motion = std::exchange(slot.rest, {}), .slot = body});
    bodies.sims.emplace_back();
    ++bodies.awake_count;
    refresh_sim(model.config, bodies, slot.awake);
}

void leave_awake(Model& model, std::uint32_t body) {
    BodySet& bodies = model.bodies;
    BodySlot& slot = bodies.edit(body);
    const std::uint32_t index = std::exchange(slot.awake, 0);
    remove_proxies(bodies, model.broad, index);
    slot.rest = {bodies.awake[index].motion.center, bodies.awake[index].motion.angle};
    slot.rest_rotation = Rotation::from(slot.rest.angle);
    bodies.awake[index] = {.edited = 1};
    --bodies.awake_count;
}

void refresh_sim(const Config& config, BodySet& bodies, std::uint32_t awake_index) {
    const AwakeBody& body = bodies.awake[awake_index];
    BodySim& sim = bodies.sims[awake_index];
    sim.rotation = Rotation::from(body.motion.angle);
    config.rules->mass->fill_sim(sim, config, bodies[body.slot]);
}

void close_gaps(Model& model, ContactSet& contacts, std::vector<std::uint32_t>& new_indices) {
    BodySet& bodies = model.bodies;
    const std::uint32_t before = bodies.awake_size();
    new_indices.assign(before, none);
    std::uint32_t count = before;
    for (std::uint32_t index = 1; index < count; ++index) {
        while (count > index && bodies.awake[index].slot == none) {
            --count;
            if (count > index && bodies.awake[count].slot != none) {
                move_awake(model, count, index);
                new_indices[count] = index;
            }
        }
    }
    if (count == before) {
        return;
    }
    bodies.awake.resize(count);
    bodies.sims.resize(count);
    contacts.renumber_bodies(count, new_indices);
    if (model.broad.sparse()) {
        model.broad.clear_awake();
        for (std::uint32_t index = 1; index < count; ++index) {
            bodies.sims[index].first_proxy = none;
            add_proxies(bodies, model.broad, index);
        }
    }
}

}  // namespace instep::physics

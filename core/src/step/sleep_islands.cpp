#include "base/union_find.hpp"
#include "step/stages.hpp"
#include "world/awake_bodies.hpp"
#include "world/islands.hpp"

#include <algorithm>

namespace instep::physics {
namespace {

struct SleepScratch {
    /// By awake index.
    std::vector<std::uint32_t> parents;
    std::vector<std::uint32_t> island_of;
    std::vector<std::uint32_t> new_indices;
    std::vector<std::uint32_t> erased;
};

/// The islands that may sleep, without their contacts. It fills in `island_of`, with `none` for other bodies.
std::vector<Island> find_still_islands(const Model& model, const ContactSet& contacts,
                                       SleepScratch& scratch) {
    const std::vector<AwakeBody>& awake = model.bodies.awake;
    const std::uint32_t count = model.bodies.awake_size();
    const std::uint32_t ready = model.config.ticks_until_sleep();
    // The ground's set holds all that must stay awake.
    UnionFind sets(scratch.parents, count);
    for (std::uint32_t index = 1; index < count; ++index) {
        if (awake[index].still_ticks < ready) {
            sets.unite(0, index);
        }
    }
    for (const ContactSim& sim : contacts.sims) {
        sets.connect(sim.body_a, sim.body_b);
    }
    for (std::uint32_t index = 0; index < model.joints.sims.size(); ++index) {
        sets.connect(model.joints.sims[index].body_a, model.joints.sims[index].body_b);
    }

    std::vector<Island> islands;
    std::vector<std::uint32_t>& island_of = scratch.island_of;
    island_of.assign(count, none);
    for (std::uint32_t index = 1; index < count; ++index) {
        const std::uint32_t root = sets.root(index);
        if (root == index) {
            island_of[root] = static_cast<std::uint32_t>(islands.size());
            islands.emplace_back();
        }
        island_of[index] = island_of[root];
        if (root != 0) {
            islands[island_of[root]].bodies.push_back(awake[index].slot);
        }
    }
    return islands;
}

}  // namespace

void sleep_islands(const SleepIslands& stage) {
    auto& scratch = stage.scratch.as<SleepScratch>();
    std::vector<Island> islands = find_still_islands(stage.model, stage.contacts, scratch);
    if (islands.empty()) {
        return;
    }
    stage.contacts.erase_if(scratch.erased, [&](const ContactState& contact, const ContactSim& sim) {
        const std::uint32_t island = scratch.island_of[sim.body_a];
        if (island == none) {
            return false;
        }
        stage.contacts.release(contact, sim);
        // A speculative contact with a static shape is dropped: the shape may lie too far off for its removal
        // to wake the island.
        if (contact.touching != 0 || sim.body_b != 0) {
            islands[island].contacts.push_back(contact);
        }
        return true;
    });
    for (Island& island : islands) {
        std::ranges::sort(island.bodies);
        for (const std::uint32_t body : island.bodies) {
            stage.fell_asleep.push_back(stage.model.bodies.id(body));
        }
    }
    put_to_sleep(stage.model, islands);
    close_gaps(stage.model, stage.contacts, scratch.new_indices);
}

}  // namespace instep::physics

#include "step/contact_array.hpp"
#include "step/stages.hpp"
#include "world/residence.hpp"

#include <algorithm>
#include <numeric>

namespace instep::physics {
namespace {

/// Groups of awake bodies, as a forest in which each group's root is its lowest place. The ground's group
/// holds all that must stay awake.
class Groups {
public:
    Groups(std::vector<std::uint32_t>& parents, std::size_t count) : parents_(&parents) {
        parents.resize(count);
        std::iota(parents.begin(), parents.end(), 0U);
    }

    std::uint32_t root(std::uint32_t place) {
        std::vector<std::uint32_t>& parents = *parents_;
        while (parents[place] != place) {
            parents[place] = parents[parents[place]];
            place = parents[place];
        }
        return place;
    }

    void unite(std::uint32_t one, std::uint32_t other) {
        one = root(one);
        other = root(other);
        (*parents_)[std::max(one, other)] = std::min(one, other);
    }

    /// A static body joins nothing together.
    void connect(std::uint32_t one, std::uint32_t other) {
        if (one != 0 && other != 0) {
            unite(one, other);
        }
    }

private:
    std::vector<std::uint32_t>* parents_;
};

}  // namespace

void update_sleep(Engine& engine) {
    const auto count = static_cast<std::uint32_t>(engine.awake.size());
    Groups groups(engine.scratch.groups, count);
    for (std::uint32_t place = 1; place < count; ++place) {
        if (engine.awake[place].still < ticks_until_sleep(engine)) {
            groups.unite(0, place);
        }
    }
    for (const ContactLink& link : engine.links) {
        groups.connect(link.body_a, link.body_b);
    }
    for (std::uint32_t place = 0; place < engine.joint_links.size(); ++place) {
        groups.connect(engine.joint_links[place].body_a, engine.joint_links[place].body_b);
    }

    std::vector<Island> islands;
    std::vector<std::uint32_t>& island_of = engine.scratch.places;
    island_of.assign(count, none);
    for (std::uint32_t place = 1; place < count; ++place) {
        const std::uint32_t root = groups.root(place);
        if (root == place) {
            island_of[root] = static_cast<std::uint32_t>(islands.size());
            islands.emplace_back();
        }
        island_of[place] = island_of[root];
        if (root != 0) {
            islands[island_of[root]].bodies.push_back(engine.awake[place].slot);
        }
    }
    if (islands.empty()) {
        return;
    }
    erase_contacts_if(engine, [&](const ContactState& contact, const ContactLink& link) {
        const std::uint32_t island = island_of[link.body_a];
        if (island == none) {
            return false;
        }
        unseat(engine, contact, link);
        // A static shape that is only expected may lie too far off for its removal to wake the island.
        if (contact.touching != 0 || link.body_b != 0) {
            islands[island].contacts.push_back(contact);
        }
        return true;
    });
    for (Island& island : islands) {
        std::ranges::sort(island.bodies);
        put_to_sleep(engine, std::move(island));
    }
    close_gaps(engine);
    tidy_resting(engine, /*thorough=*/true);
}

}  // namespace instep::physics

#include "step/stages.hpp"
#include "world/islands.hpp"

#include <utility>

namespace instep::physics {

/// Islands wake in the order of the contacts' keys, which fixes their awake indices. Of equal contacts the
/// first is kept, since it may have inherited a stale one's impulses.
void wake_touched(const WakeTouched& stage) {
    std::vector<NewContact>& contacts = stage.new_contacts;
    auto& order = stage.scratch.as<SortOrder>();
    sort_indices(order, contacts.size(), [&](std::uint32_t index) { return contacts[index].state.key(); });
    std::uint64_t previous = ~std::uint64_t{0};
    for (const auto& [key, index] : order) {
        auto& [contact, sim] = contacts[index];
        if (key == std::exchange(previous, key)) {
            contact.count = 0;
        } else if (sim.body_a == 0 || sim.body_b == 0) {
            sim.body_a = wake_owner(stage.model, contact.shape_a);
            sim.body_b = wake_owner(stage.model, contact.shape_b);
        }
    }
    std::erase_if(contacts, [](const NewContact& contact) { return contact.state.count == 0; });
}

}  // namespace instep::physics

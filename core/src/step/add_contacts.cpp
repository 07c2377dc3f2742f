#include "step/stages.hpp"

namespace instep::physics {
namespace {

struct AddContactsScratch {
    SortOrder order;
    std::vector<ContactState> dropped;
};

/// Colouring in the order of the keys would give a stack a grain, along which it sways. This is the
/// finaliser of SplitMix64, which maps no two keys to one number.
std::uint64_t scrambled(std::uint64_t key) {
    key = (key ^ (key >> 30)) * 0xbf58476d1ce4e5b9;
    key = (key ^ (key >> 27)) * 0x94d049bb133111eb;
    return key ^ (key >> 31);
}

}  // namespace

void add_contacts(const AddContacts& stage) {
    if (stage.new_contacts.empty() && stage.woken_contacts.empty()) {
        return;
    }
    auto& scratch = stage.scratch.as<AddContactsScratch>();
    std::vector<NewContact>& added = stage.new_contacts;
    const std::size_t uncoloured = added.size();
    // An edit wakes all that it makes stale, so within a step only a forged snapshot wakes a stale contact.
    scratch.dropped.clear();
    stage.contacts.reclaim_colours(stage.bodies, /*statics_edited=*/false, stage.woken_contacts, added,
                                   scratch.dropped, scratch.order);
    sort_indices(scratch.order, uncoloured,
                 [&](std::uint32_t index) { return scrambled(added[index].state.key()); });
    for (const auto& [rank, index] : scratch.order) {
        stage.contacts.assign_colour(stage.bodies, added[index]);
    }
    stage.contacts.insert(stage.bodies, added, scratch.order);
}

}  // namespace instep::physics

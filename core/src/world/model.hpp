#pragma once

#include "base/shared_set.hpp"
#include "collision/broad_phase.hpp"
#include "world/joint_set.hpp"

#include <algorithm>

namespace instep::physics {

/// What edits leave for the next step, because doing it at once would cost a pass over the contacts.
struct PendingEdits {
    /// The contacts of islands that woke, in the order of waking.
    std::vector<ContactState> woken_contacts;
    /// Shapes whose slots are kept until their contacts have ended.
    std::vector<std::uint32_t> removed_shapes;
    /// Whether every contact with a static shape is stale.
    bool statics_edited = false;
    /// Static shapes whose own contacts are stale, in any order and perhaps more than once.
    std::vector<std::uint32_t> edited_statics;
    /// Derived: false only if no awake body is edited and no contact in the array is stale.
    bool bodies_edited = false;
    /// Derived: the shapes that left a resting index while there were sensors, in any order and perhaps more
    /// than once. Their resting overlaps are to be judged again.
    std::vector<std::uint32_t> unindexed_shapes;
};

/// All that an edit can change and a query can read: the bodies, shapes and joints, and the broad phase over
/// them. Contacts and events are not in it, since only a step changes those.
///
/// Whatever changes a model may copy pages of slots, so do not keep a reference to a slot across such a call.
struct Model {
    Config config;
    BodySet bodies;
    JointSet joints;
    PendingEdits pending;
    /// Derived.
    BroadPhase broad;
    /// Derived: by shape, the sleeping islands that have a contact with it and do not hold it, each as its
    /// lowest body.
    SharedMultimap islands_at;

    /// The indices of a body's joints, ascending.
    [[nodiscard]] std::vector<std::uint32_t> joints_of(std::uint32_t body) const {
        std::vector<std::uint32_t> indices;
        joints.for_each_on(bodies, body,
                           [&](std::uint32_t index, const JointSlot&) { indices.push_back(index); });
        std::sort(indices.begin(), indices.end());
        return indices;
    }
};

}  // namespace instep::physics

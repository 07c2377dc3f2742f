#include "world/joint_set.hpp"

#include <algorithm>
#include <utility>

namespace instep::physics {
namespace {

ListNode& node_of(JointSet& joints, std::uint32_t joint, std::uint32_t body) {
    JointSlot& slot = joints.edit(joint);
    return slot.siblings[slot.end_of(body)];
}

JointEnd end_at(const BodySet& bodies, std::uint32_t body) {
    if (body == none) {
        return {};
    }
    const BodySlot& slot = bodies[body];
    return {slot.is_static(),      slot.awake,           slot.mass_data.mass, slot.mass_data.inertia,
            slot.mass_data.center, bodies.frame_of(slot)};
}

}  // namespace

bool JointSet::prevent_collision(const BodySet& bodies, std::uint32_t one, std::uint32_t other) const {
    if (bodies[one].joint_count > bodies[other].joint_count) {
        std::swap(one, other);
    }
    bool found = false;
    for_each_on(bodies, one, [&](std::uint32_t, const JointSlot& joint) {
        found = found || (joint.other_than(one) == other && !joint.setup.collide);
    });
    return found;
}

void JointSet::attach(BodySet& bodies, std::uint32_t joint) {
    for (const std::uint32_t body : std::array((*this)[joint].bodies)) {
        if (body == none) {
            continue;
        }
        BodySlot& slot = bodies.edit(body);
        node_of(*this, joint, body) = {none, slot.first_joint};
        if (slot.first_joint != none) {
            node_of(*this, slot.first_joint, body).previous = joint;
        }
        slot.first_joint = joint;
        ++slot.joint_count;
    }
}

void JointSet::detach(BodySet& bodies, std::uint32_t joint, std::uint32_t body) {
    const ListNode node = node_of(*this, joint, body);
    BodySlot& slot = bodies.edit(body);
    (node.previous == none ? slot.first_joint : node_of(*this, node.previous, body).next) = node.next;
    if (node.next != none) {
        node_of(*this, node.next, body).previous = node.previous;
    }
    --slot.joint_count;
}

void JointSet::follow_bodies(const Config& config, const BodySet& bodies, std::uint32_t joint) {
    const auto is_awake = [&](std::uint32_t body) { return body != none && bodies[body].awake != 0; };
    const bool suspended = is_suspended(bodies, (*this)[joint]);
    const bool wanted = !suspended && std::ranges::any_of((*this)[joint].bodies, is_awake);
    const bool present = (*this)[joint].awake != none;
    if (present && !wanted) {
        leave_awake(joint);
    } else if (wanted && !present) {
        JointSlot& slot = edit(joint);
        slot.awake = sims.size();
        awake.push_back({joint, std::exchange(slot.solver, {})});
        sims.append() = sim_of(config, bodies, slot);
    }
    if (suspended) {
        edit(joint).solver.impulses = {};
    }
}

void JointSet::leave_awake(std::uint32_t joint) {
    JointSlot& slot = edit(joint);
    const std::uint32_t index = std::exchange(slot.awake, none);
    slot.solver = awake[index].solver;
    const std::uint32_t last = sims.size() - 1;
    if (index != last) {
        const JointSim moved = sims[last];
        sims.edit(index) = moved;
        awake[index] = awake[last];
        edit(awake[index].slot).awake = index;
    }
    awake.pop_back();
    sims.pop();
}

void JointSet::refresh_sim(const Config& config, const BodySet& bodies, std::uint32_t joint) {
    if (const JointSlot& slot = (*this)[joint]; slot.awake != none) {
        sims.edit(slot.awake) = sim_of(config, bodies, slot);
    }
}

bool is_suspended(const BodySet& bodies, const JointSlot& joint) {
    return std::ranges::any_of(joint.bodies,
                               [&](std::uint32_t body) { return body != none && !bodies[body].enabled; });
}

JointSim sim_of(const Config& config, const BodySet& bodies, const JointSlot& joint) {
    return config.rules->joints->sim(joint.setup, end_at(bodies, joint.bodies[0]),
                                     end_at(bodies, joint.bodies[1]), config.timing);
}

JointPose pose_of(const Config& config, const BodySet& bodies, const JointSlot& joint) {
    return config.rules->joints->pose(joint.setup, end_at(bodies, joint.bodies[0]),
                                      end_at(bodies, joint.bodies[1]));
}

Fixed arm_length(const JointSlot& joint, std::uint32_t body, const BodySlot& slot) {
    return distance(joint.end_of(body) == 0 ? joint.setup.anchor_a : joint.setup.anchor_b,
                    slot.mass_data.center);
}

}  // namespace instep::physics

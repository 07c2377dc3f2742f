#include "world/joint_list.hpp"

#include "world/build.hpp"
#include "world/residence.hpp"

#include <algorithm>
#include <utility>

namespace instep::physics {
namespace {

Neighbours& siblings_at(Engine& engine, std::uint32_t joint, std::uint32_t body) {
    JointSlot& slot = engine.joints.edit(joint);
    return slot.siblings[slot.end_of(body)];
}

void unthread(Engine& engine, std::uint32_t joint, std::uint32_t body) {
    const Neighbours around = siblings_at(engine, joint, body);
    BodySlot& slot = engine.bodies.edit(body);
    (around.previous == none ? slot.first_joint : siblings_at(engine, around.previous, body).next) =
        around.next;
    if (around.next != none) {
        siblings_at(engine, around.next, body).previous = around.previous;
    }
    if (--slot.joint_count == 0 && !slot.is_static()) {
        slot.longest_arm = 0;
        fit_rim(slot.build, slot);
    }
}

void leave_awake_joints(Engine& engine, std::uint32_t joint) {
    JointSlot& slot = engine.joints.edit(joint);
    const std::uint32_t place = std::exchange(slot.awake, none);
    slot.impulses = engine.awake_joints[place].impulses;
    const std::uint32_t last = engine.joint_links.size() - 1;
    if (place != last) {
        const JointLink moved = engine.joint_links[last];
        engine.joint_links.edit(place) = moved;
        engine.awake_joints[place] = engine.awake_joints[last];
        engine.joints.edit(engine.awake_joints[place].slot).awake = place;
    }
    engine.awake_joints.pop_back();
    engine.joint_links.pop();
}

JointEnd end_at(const Engine& engine, std::uint32_t body) {
    if (body == none) {
        return {};
    }
    const BodySlot& slot = engine.bodies[body];
    return {slot.is_static(),   slot.awake,        slot.build.mass,
            slot.build.inertia, slot.build.center, engine.frame_of(slot)};
}

bool exceeds(const Reaction& reaction, const JointSetup& setup) {
    const Vector<32> force{exact(reaction.force.x), exact(reaction.force.y)};
    // A quarter of each, so that the length of a saturated force still fits.
    return (setup.break_force &&
            polar(Vector<32>{force.x / 4, force.y / 4}).length > exact(*setup.break_force) / 4) ||
           (setup.break_torque && abs(reaction.torque) > *setup.break_torque);
}

}  // namespace

void thread_joint(Engine& engine, std::uint32_t joint) {
    for (const std::uint32_t body : std::array(engine.joints[joint].bodies)) {
        if (body == none) {
            continue;
        }
        BodySlot& slot = engine.bodies.edit(body);
        siblings_at(engine, joint, body) = {none, slot.first_joint};
        if (slot.first_joint != none) {
            siblings_at(engine, slot.first_joint, body).previous = joint;
        }
        slot.first_joint = joint;
        ++slot.joint_count;
    }
}

void remove_joint(Engine& engine, std::uint32_t joint) {
    const std::array bodies = engine.joints[joint].bodies;
    for (const std::uint32_t body : bodies) {
        if (body != none) {
            wake(engine, body);
        }
    }
    if (engine.joints[joint].awake != none) {
        leave_awake_joints(engine, joint);
    }
    for (const std::uint32_t body : bodies) {
        if (body != none) {
            unthread(engine, joint, body);
            mark_edited(engine, body);
        }
    }
    engine.joints.kill(joint);
    engine.joints.release(joint);
}

void sync_joint(Engine& engine, std::uint32_t joint) {
    const auto is_awake = [&](std::uint32_t body) { return body != none && engine.bodies[body].awake != 0; };
    const bool wanted = std::ranges::any_of(engine.joints[joint].bodies, is_awake);
    const bool present = engine.joints[joint].awake != none;
    if (present && !wanted) {
        leave_awake_joints(engine, joint);
    } else if (wanted && !present) {
        JointSlot& slot = engine.joints.edit(joint);
        slot.awake = engine.joint_links.size();
        engine.awake_joints.push_back({joint, std::exchange(slot.impulses, {})});
        engine.joint_links.append() = link_of(engine, slot);
    }
}

JointLink link_of(const Engine& engine, const JointSlot& joint) {
    return link_joint(joint.setup, end_at(engine, joint.bodies[0]), end_at(engine, joint.bodies[1]),
                      engine.timing);
}

Fixed arm_length(const JointSlot& joint, std::uint32_t body, const BodySlot& slot) {
    return distance(joint.end_of(body) == 0 ? joint.setup.anchor_a : joint.setup.anchor_b, slot.build.center);
}

bool joined(const Engine& engine, std::uint32_t one, std::uint32_t other) {
    if (engine.bodies[one].joint_count > engine.bodies[other].joint_count) {
        std::swap(one, other);
    }
    bool found = false;
    engine.for_each_joint(one, [&](std::uint32_t, const JointSlot& joint) {
        found = found || (joint.other_than(one) == other && !joint.setup.collide);
    });
    return found;
}

JointPose pose_of(const Engine& engine, const JointSlot& joint) {
    return pose_of(joint.setup, end_at(engine, joint.bodies[0]), end_at(engine, joint.bodies[1]));
}

void break_joints(Engine& engine) {
    std::vector<BreakEvent>& broken = engine.events.joints_broken;
    for (const auto& [place, mean] : engine.scratch.loads) {
        const AwakeJoint& awake = engine.awake_joints[place];
        const JointSlot& joint = engine.joints[awake.slot];
        const auto [a, b] = joint.bodies;
        if (exceeds(reaction_of(engine.joint_links[place], mean, pose_of(engine, joint), engine.timing),
                    joint.setup)) {
            broken.push_back(
                {engine.joints.id(awake.slot), engine.bodies.id(a), engine.bodies.id(b), joint.setup.tag});
        }
    }
    std::ranges::sort(broken, {}, &BreakEvent::joint);
    for (const BreakEvent& event : broken) {
        remove_joint(engine, event.joint.index);
    }
}

}  // namespace instep::physics

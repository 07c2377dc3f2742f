#include "step/stages.hpp"
#include "world/joint_edit.hpp"

#include <algorithm>

namespace instep::physics {
namespace {

bool breaks(const Reaction& reaction, const JointSetup& setup) {
    const Vector<32> force{exact(reaction.force.x), exact(reaction.force.y)};
    // A quarter of each, so that the length of a saturated force still fits.
    return (setup.break_force &&
            polar(Vector<32>{force.x / 4, force.y / 4}).length > exact(*setup.break_force) / 4) ||
           (setup.break_torque && abs(reaction.torque) > *setup.break_torque);
}

}  // namespace

void break_joints(const BreakJoints& stage) {
    const Config& config = stage.model.config;
    const BodySet& bodies = stage.model.bodies;
    const JointSet& joints = stage.model.joints;
    for (const auto& [index, mean] : stage.joint_loads) {
        const std::uint32_t slot = joints.awake[index].slot;
        const JointSlot& joint = joints[slot];
        const JointPose pose = pose_of(config, bodies, joint);
        if (breaks(config.rules->joints->reaction(joints.sims[index], mean, pose, config.timing),
                   joint.setup)) {
            stage.joints_broken.push_back(
                {joints.id(slot), bodies.id(joint.bodies[0]), bodies.id(joint.bodies[1]), joint.setup.tag});
        }
    }
    std::ranges::sort(stage.joints_broken, {}, &BreakEvent::joint);
    drop_repeats(stage.joints_broken, [](const BreakEvent& event) { return event.joint; });
    for (const BreakEvent& event : stage.joints_broken) {
        remove_joint(stage.model, event.joint.index);
    }
}

}  // namespace instep::physics

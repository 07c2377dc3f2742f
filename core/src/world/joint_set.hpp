#pragma once

#include "world/body_set.hpp"
#include "world/rules.hpp"

namespace instep::physics {

/// The joints of a world. A joint is awake if one of its bodies is, and then has an awake index.
struct JointSet : Slots<JointSlot, JointId> {
    std::vector<AwakeJoint> awake;
    /// Derived, and beside `awake`.
    SharedArray<JointSim> sims;

    [[nodiscard]] const JointSolverState& solver_state(const JointSlot& joint) const {
        return joint.awake == none ? joint.solver : awake[joint.awake].solver;
    }

    /// Calls `visit(index, slot)` for each of a body's joints, in no stated order.
    template <class Visit>
    void for_each_on(const BodySet& bodies, std::uint32_t body, const Visit& visit) const {
        for (std::uint32_t index = bodies[body].first_joint; index != none;) {
            const JointSlot& joint = (*this)[index];
            visit(index, joint);
            index = joint.siblings[joint.end_of(body)].next;
        }
    }

    /// Whether a joint keeps two bodies from colliding.
    [[nodiscard]] bool prevent_collision(const BodySet& bodies, std::uint32_t one, std::uint32_t other) const;

    /// Enters a joint into the lists of its bodies; takes it out of the list of one.
    void attach(BodySet& bodies, std::uint32_t joint);
    void detach(BodySet& bodies, std::uint32_t joint, std::uint32_t body);

    /// Moves a joint into or out of the awake array, as its bodies demand.
    void follow_bodies(const Config& config, const BodySet& bodies, std::uint32_t joint);
    /// Takes a joint out of the awake array. The last one takes its index.
    void leave_awake(std::uint32_t joint);
    /// Works out a joint's sim again, if it is awake.
    void refresh_sim(const Config& config, const BodySet& bodies, std::uint32_t joint);
};

/// Whether one of a joint's bodies is disabled. The joint is then never awake.
bool is_suspended(const BodySet& bodies, const JointSlot& joint);

/// A joint's sim and pose, from its bodies as they are.
JointSim sim_of(const Config& config, const BodySet& bodies, const JointSlot& joint);
JointPose pose_of(const Config& config, const BodySet& bodies, const JointSlot& joint);

/// How far a joint's anchor on one of its bodies is from that body's centre of mass.
Fixed arm_length(const JointSlot& joint, std::uint32_t body, const BodySlot& slot);

}  // namespace instep::physics

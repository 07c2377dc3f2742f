#include "world/joint_edit.hpp"

#include "world/body_edit.hpp"
#include "world/islands.hpp"
#include "world/mass.hpp"

namespace instep::physics {
namespace {

void wake_both(Model& model, std::array<std::uint32_t, 2> bodies) {
    for (const std::uint32_t body : bodies) {
        if (body != none) {
            wake(model, body);
        }
    }
}

void set_longest_arm(Model& model, std::uint32_t body, Fixed arm) {
    BodySlot& slot = model.bodies.edit(body);
    slot.longest_arm = arm;
    model.config.rules->mass->fit_inertia(slot.mass_data, slot);
}

bool same_parts(const JointSetup& one, const JointSetup& other) {
    return one.limits.has_value() == other.limits.has_value() &&
           one.motor.has_value() == other.motor.has_value() &&
           one.spring.has_value() == other.spring.has_value();
}

}  // namespace

JointId add_joint(Model& model, const JointSlot& joint) {
    for (const std::uint32_t body : joint.bodies) {
        if (body != none && !model.bodies[body].is_static()) {
            wake(model, body);
            const BodySlot& slot = model.bodies[body];
            set_longest_arm(model, body, max(slot.longest_arm, arm_length(joint, body, slot)));
        }
    }
    const std::uint32_t index = model.joints.insert(joint);
    model.joints.attach(model.bodies, index);
    model.joints.follow_bodies(model.config, model.bodies, index);
    for (const std::uint32_t body : joint.bodies) {
        mark_edited(model, body);
    }
    return model.joints.id(index);
}

void replace_joint_setup(Model& model, std::uint32_t joint, const JointSetup& setup) {
    wake_both(model, model.joints[joint].bodies);
    JointSlot& slot = model.joints.edit(joint);
    if (!same_parts(slot.setup, setup)) {
        // The spring, the motor and the limits start cold.
        StoredImpulses& impulses =
            (slot.awake == none ? slot.solver : model.joints.awake[slot.awake].solver).impulses;
        impulses = {impulses.x, impulses.y, impulses.angle};
    }
    slot.setup = setup;
    model.joints.refresh_sim(model.config, model.bodies, joint);
}

void remove_joint(Model& model, std::uint32_t joint) {
    const std::array bodies = model.joints[joint].bodies;
    wake_both(model, bodies);
    if (model.joints[joint].awake != none) {
        model.joints.leave_awake(joint);
    }
    for (const std::uint32_t body : bodies) {
        if (body == none) {
            continue;
        }
        model.joints.detach(model.bodies, joint, body);
        if (model.bodies[body].joint_count == 0 && !model.bodies[body].is_static()) {
            set_longest_arm(model, body, 0);
        }
        mark_edited(model, body);
    }
    model.joints.kill(joint);
    model.joints.release(joint);
}

}  // namespace instep::physics

#pragma once

#include "world/model.hpp"

// Makes, changes and destroys joints, waking their bodies. The caller has checked that the change is allowed.
namespace instep::physics {

JointId add_joint(Model& model, const JointSlot& joint);
void replace_joint_setup(Model& model, std::uint32_t joint, const JointSetup& setup);
void remove_joint(Model& model, std::uint32_t joint);

}  // namespace instep::physics

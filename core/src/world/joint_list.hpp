#pragma once

#include "world/engine.hpp"

// Keeps joints in their bodies' lists and, while they are awake, in the awake array.
namespace instep::physics {

/// Enters a joint into the lists of its bodies.
void thread_joint(Engine& engine, std::uint32_t joint);

/// Destroys a joint, waking its bodies.
void remove_joint(Engine& engine, std::uint32_t joint);

/// Moves a joint into or out of the awake array, as its bodies demand.
void sync_joint(Engine& engine, std::uint32_t joint);

/// A joint's link, from the state as it is.
JointLink link_of(const Engine& engine, const JointSlot& joint);

/// How far a joint's anchor on one of its bodies is from that body's centre of mass.
Fixed arm_length(const JointSlot& joint, std::uint32_t body, const BodySlot& slot);

/// Whether a joint keeps two bodies from colliding.
bool joined(const Engine& engine, std::uint32_t one, std::uint32_t other);

/// Destroys and reports the joints that bore too much in this step.
void break_joints(Engine& engine);

/// How a joint stands.
JointPose pose_of(const Engine& engine, const JointSlot& joint);

}  // namespace instep::physics

#pragma once

// The readers of a scene's tables.

#include "scene/table.hpp"

#include <instep/app/scene.hpp>

#include <functional>
#include <map>

namespace instep::app {

/// The bodies or the joints that have a name.
template <class Id>
using Names = std::map<std::string, Id, std::less<>>;

/// Reads the key `type` of a body or an action.
BodyType read_body_type(const Table& table);

/// Makes the body that a table describes, with its shapes.
BodyId read_body(const Table& table, World& world);

/// Excludes the bodies under the key `excluded` of a body's table from it.
void read_exclusions(const Table& table, BodyId body, const Names<BodyId>& bodies, World& world);

/// The body that `name`, found under `key`, stands for.
BodyId named_body(const Table& table, std::string_view key, const std::string& name,
                  const Names<BodyId>& bodies);

/// Reads the key `motor` of a joint or an action.
std::optional<Motor> read_motor(const Table& table);

/// Makes the joint that a table describes.
JointId read_joint(const Table& table, const Names<BodyId>& bodies, World& world);

/// Reads the actions, orders them by tick, and checks that each can be done to the world.
std::vector<SceneAction> read_actions(std::span<const Table> tables, const Names<BodyId>& bodies,
                                      const Names<JointId>& joints, World world);

}  // namespace instep::app

#pragma once

#include "world/world_state.hpp"

#include <span>

// A world as bytes, as a hash, and as a description for diffs.
namespace instep::physics {

void write_world(Writer& writer, const WorldState& world);

/// Reads into a default-made state, and checks it. `known` are the rules that it may have, from number 1 on.
void read_world(Reader& reader, WorldState& world, std::span<const Rules* const> known);

/// Shows a world as its user thinks of it: each thing under its handle's index, wherever it is kept.
void describe_world(Describer& describer, Label label, const WorldState& world);

}  // namespace instep::physics

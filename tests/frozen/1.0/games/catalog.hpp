#pragma once

#include <string_view>

#include "games.hpp"

namespace cross {

/// Random edits, queries and characters, in twelve worlds one after another.
Golden edits_golden();

/// The goldens that have a world, set to start under the given rules and named as in "drum-rules2".
std::vector<Golden> world_goldens_under(std::uint32_t rules);

/// A simulation of the game of this name, or null if it is none of this release's.
std::unique_ptr<instep::Simulation> game_named(std::string_view name);

}  // namespace cross

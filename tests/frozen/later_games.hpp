#pragma once

#include "1.0/games/games.hpp"

// The games that came after the first release. Each is in tests/cross/games until a release freezes it, and
// then in that release's folder. They do not include this header, since it is not frozen.
namespace cross {

/// What rules 2 add, none of which the games of the first release use.
Golden fairground_golden();

/// Random carving and filling of terrain and of falling rocks.
Golden quarry_golden();

/// The game of edits, with the calls that rules 2 add.
Golden tinker_golden();

/// A game for sessions, which keeps a dropped player's things until the seat is released. Its context is the
/// default one or, if `rebalanced`, another.
std::unique_ptr<instep::Simulation> outpost_game(bool rebalanced);

/// The goldens above.
std::vector<Golden> later_goldens();

/// A simulation of the game of this name, or null if no release has it, nor the next.
std::unique_ptr<instep::Simulation> any_game_named(std::string_view name);

}  // namespace cross

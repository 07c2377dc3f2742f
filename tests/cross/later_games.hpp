#pragma once

#include "frozen/1.0/games/games.hpp"

namespace cross {

/// What rules 2 add, none of which the games of the first release use.
Golden fairground_golden();

/// Random carving and filling of terrain and of falling rocks.
Golden quarry_golden();

}  // namespace cross

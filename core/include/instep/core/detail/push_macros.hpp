// Every public header opens with this file and ends with pop_macros.hpp. In between, the macros that game
// programmers already have are set aside: `min` and `max` of windows.h, `check` of Unreal, `emit` of Qt, and
// `Status` and `None` of X11. There is no include guard, since the pair nests.

#pragma push_macro("min")
#undef min
#pragma push_macro("max")
#undef max
#pragma push_macro("check")
#undef check
#pragma push_macro("emit")
#undef emit
#pragma push_macro("Status")
#undef Status
#pragma push_macro("None")
#undef None

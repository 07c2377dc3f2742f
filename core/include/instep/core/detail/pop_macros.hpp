// Restores what push_macros.hpp set aside.

#pragma pop_macro("min")
#pragma pop_macro("max")
#pragma pop_macro("check")
#pragma pop_macro("emit")
#pragma pop_macro("Status")
#pragma pop_macro("None")

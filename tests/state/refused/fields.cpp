// Compiled by check.cmake, with FIELD_TYPE defined as one type after another.

#include <memory>
#include <unordered_set>

#include <instep/core/fields.hpp>
#ifdef AS_INPUT
#include <instep/replay/game.hpp>
#endif

enum LooseEnum { loose };

struct Unlisted {
    int value = 0;
};

struct Holder {
    FIELD_TYPE field{};
    static void fields(auto& self, auto& f) { f("field", self.field); }
};

instep::Bytes use(const Holder& holder) {
#ifdef AS_INPUT
    return instep::encode_input(holder);
#else
    return instep::to_bytes(holder);
#endif
}

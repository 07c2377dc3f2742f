// Compiled by check.cmake, with FIELD_TYPE defined as one type after another.

#include <memory>
#include <unordered_set>

#include <instep/core/members.hpp>
#include <instep/core/vec2.hpp>
#ifdef AS_INPUT
#include <instep/replay/game.hpp>
#endif

#define LIST_EXPANDED(...) INSTEP_FIELDS(__VA_ARGS__)

enum LooseEnum { loose };

struct Unlisted {
    int value = 0;
};

struct Holder {
    FIELD_TYPE field{};
#ifdef MEMBERS
    instep::Cache<float> cache;
    LIST_EXPANDED(MEMBERS)
#else
    static void fields(auto& self, auto& f) {
        f("field", self.field);
    }
#endif
};

#ifdef EXPRESSION
const instep::Vec2 half = EXPRESSION;
#endif

instep::Bytes use(const Holder& holder) {
#ifdef AS_INPUT
    return instep::encode_input(holder);
#else
    return instep::to_bytes(holder);
#endif
}

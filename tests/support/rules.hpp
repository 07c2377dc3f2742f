#pragma once

#include <cstdlib>

#include <instep/core/world.hpp>

namespace instep::test {

/// The newest rules, or those that INSTEP_TEST_RULES names. CTest runs the suites under rules 1 too, without
/// the tests that are tagged [rules2].
inline std::uint32_t rules_under_test() {
    const char* text = std::getenv("INSTEP_TEST_RULES");
    return text != nullptr ? static_cast<std::uint32_t>(std::strtoul(text, nullptr, 10)) : newest_rules;
}

/// A world with these settings, under those rules.
inline World make_world(WorldDef def = {}) {
    def.rules = rules_under_test();
    return World::create(def).value();
}

}  // namespace instep::test

#pragma once

#include "physics/scenery.hpp"
#include "support/catch.hpp"

#include <cstdlib>

namespace instep::test {

inline void fail(const Error& error) {
    FAIL(error.message);
}

/// How many seeds a property is tried with. INSTEP_TEST_SEEDS asks for a longer soak.
inline std::uint64_t seed_count(std::uint64_t usual) {
    const char* wish = std::getenv("INSTEP_TEST_SEEDS");
    return wish != nullptr ? std::strtoull(wish, nullptr, 10) : usual;
}

inline Approx about(double value, double margin) {
    return Approx(value).margin(margin).epsilon(0);
}

}  // namespace instep::test

#pragma once

#include "physics/scenery.hpp"
#include "support/catch.hpp"

namespace instep::test {

inline void fail(const Error& error) {
    FAIL(error.message);
}

inline Approx about(double value, double margin) {
    return Approx(value).margin(margin).epsilon(0);
}

}  // namespace instep::test

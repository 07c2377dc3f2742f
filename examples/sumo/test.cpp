#include "sumo.hpp"

#include <instep/net/testing.hpp>

#include <iostream>

// With Catch2 or another framework, each check is one line: REQUIRE(instep::sync_test(start));
int main() {
    const Sumo start = Sumo::create({});
    const instep::CheckResult repeatable = instep::sync_test(start, {.players = 4});
    const instep::CheckResult online = instep::network_test(start, {.players = 4});
    std::cout << repeatable << '\n' << online << '\n';
    return repeatable && online ? 0 : 1;
}

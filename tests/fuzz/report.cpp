// Reads, explains and reproduces a desync report.

#include "replay/fuzzing.hpp"
#include "replay/matches.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    static const instep::GameSimulation<instep::test::Skirmish> game;
    instep::test::exercise_report({data, size}, game);
    return 0;
}

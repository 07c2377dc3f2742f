// Inspects, compares, verifies, seeks and plays a replay.

#include "replay/fuzzing.hpp"
#include "replay/matches.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    static const instep::GameSimulation<instep::test::Skirmish> game;
    static const instep::Source sound = instep::test::record_skirmish().source();
    instep::test::exercise_replay({data, size}, game, sound);
    return 0;
}

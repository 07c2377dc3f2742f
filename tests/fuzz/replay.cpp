// Inspects, compares, verifies, seeks and plays a replay, and loads the context that it carries.

#include "replay/fuzzing.hpp"
#include "replay/matches.hpp"
#include "replay/patched.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    static const instep::GameSimulation<instep::test::Skirmish> game;
    static const instep::Source sound = instep::test::record_skirmish().source();
    static const instep::GameSimulation<instep::test::Brawl> brawl;
    instep::test::exercise_replay({data, size}, game, sound);
    instep::test::exercise_context({data, size}, brawl);
    return 0;
}

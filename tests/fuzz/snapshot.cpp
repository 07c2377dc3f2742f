// Loads a snapshot, of a game with a World or of one without, and steps it. Then loads it by name.

#include "replay/fuzzing.hpp"
#include "replay/games.hpp"
#include "replay/patched.hpp"
#include "replay/yard.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    static const instep::GameSimulation<instep::test::Skirmish> skirmish;
    static const instep::GameSimulation<instep::test::Yard> yard;
    static const instep::GameSimulation<instep::test::Brawl> brawl;
    instep::test::exercise_snapshot({data, size}, skirmish);
    instep::test::exercise_snapshot({data, size}, yard);
    instep::test::exercise_migration({data, size}, brawl);
    return 0;
}

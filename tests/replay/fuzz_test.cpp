// The fuzz targets' checks on seeded edits of sound files.

#include "fuzzing.hpp"
#include "matches.hpp"
#include "patched.hpp"
#include "support/catch.hpp"
#include "yard.hpp"

namespace instep::test {
namespace {

Bytes mutated(Bytes bytes, Random& random) {
    constexpr std::array<std::uint8_t, 6> telling = {0, 1, 2, 0x7F, 0x80, 0xFF};
    const auto size = static_cast<std::uint32_t>(bytes.size());
    for (std::uint32_t edits = 1 + random.below(3); edits > 0; --edits) {
        std::uint8_t& byte = bytes[random.below(size)];
        const std::uint32_t way = random.below(3);
        if (way == 0) {
            byte = telling[random.below(telling.size())];
        } else if (way == 1) {
            byte ^= static_cast<std::uint8_t>(1U << random.below(8));
        } else {
            byte = bytes[random.below(size)];
        }
    }
    return bytes;
}

/// Demands that some of the edited files are refused and some are used.
void fuzz_briefly(const Bytes& sound, int rounds, const std::function<bool(ByteView)>& exercise) {
    REQUIRE(exercise(sound));
    Random random(1);
    int used = 0;
    for (int round = 0; round < rounds; ++round) {
        used += exercise(mutated(sound, random)) ? 1 : 0;
    }
    CHECK(used > rounds / 20);
    CHECK(used < rounds);
}

}  // namespace

TEST_CASE("edited replays are used or refused, safely") {
    const Recording recording = record_skirmish({.last_tick = 140, .replace_tick = 90});
    const GameSimulation<Skirmish> game;
    fuzz_briefly(recording.bytes, 2000,
                 [&](ByteView bytes) { return exercise_replay(bytes, game, recording.source()); });
}

TEST_CASE("edited reports are used or refused, safely") {
    const GameSimulation<Skirmish> game;
    fuzz_briefly(encode_report(skirmish_report()).value(), 3000,
                 [&](ByteView bytes) { return exercise_report(bytes, game); });
}

TEST_CASE("edited snapshots step or are refused, safely") {
    GameSimulation<Skirmish> game;
    REQUIRE(game.load(skirmish_report().last_agreed->snapshot));
    fuzz_briefly(encode_snapshot(game).value(), 3000,
                 [&](ByteView bytes) { return exercise_snapshot(bytes, game); });
}

TEST_CASE("edited worlds step or are refused, safely") {
    GameSimulation<Yard> game(Yard::furnished());
    for (std::uint32_t tick = 1; tick <= 60; ++tick) {
        game.tick(tick, {});
    }
    fuzz_briefly(game.save(), 1500, [&](ByteView bytes) { return exercise_snapshot(bytes, game); });
}

TEST_CASE("edited saves and contexts load by name or are refused, safely") {
    const GameSimulation<Brawl> game;
    fuzz_briefly(old_brawl_save(World()), 600,
                 [&](ByteView bytes) { return exercise_migration(bytes, game); });
    fuzz_briefly(old_brawl_replay(), 200, [&](ByteView bytes) { return exercise_context(bytes, game); });
}

}  // namespace instep::test

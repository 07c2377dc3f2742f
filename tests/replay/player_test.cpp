#include <instep/replay/player.hpp>

#include "matches.hpp"
#include "support/catch.hpp"

namespace instep::test {
namespace {

/// A Skirmish that counts the steps taken by all its clones.
GameSimulation<Skirmish> counting_skirmish(int& steps) {
    return GameSimulation<Skirmish>(
        {}, {.after_tick = [&steps](Skirmish& /*game*/, std::uint32_t /*tick*/) { ++steps; }});
}

}  // namespace

TEST_CASE("a player steps through records, notices and effects") {
    const Recording recording = record_skirmish();
    ReplayPlayer player = ReplayPlayer::open(recording.source(), GameSimulation<Skirmish>()).value();
    CHECK(player.complete());
    CHECK(player.header().metadata.at("winner") == "south");
    std::size_t effects = 0;
    while (player.advance()) {
        REQUIRE(player.state().hash() == recording.hashes[player.tick()]);
        REQUIRE(player.record() == skirmish_tick(player.tick()));
        REQUIRE(player.notices().size() == (player.tick() == 71 ? 2 : 0));
        effects += player.effects().size();
    }
    CHECK(player.tick() == 240);
    CHECK(effects == game_of<Skirmish>(player.state()).shots);
    CHECK_FALSE(player.first_mismatch());
    CHECK_FALSE(player.advance());
    CHECK(player.status());
}

TEST_CASE("seeking in either direction gives the state that stepping gives") {
    const bool finished = GENERATE(true, false);
    const std::size_t checkpoint_bytes = GENERATE(0, 2000, 1 << 20);
    const Recording recording =
        record_skirmish({.first_tick = 50, .last_tick = 900, .replace_tick = 333, .finish = finished});
    ReplayPlayer player = ReplayPlayer::open(recording.source(), GameSimulation<Skirmish>(),
                                             {.checkpoint_bytes = checkpoint_bytes})
                              .value();
    CHECK(player.complete() == finished);
    CHECK(player.first_tick() == 50);
    CHECK(player.last_tick() == 900);
    Random random(1);
    for (int i = 0; i < 200; ++i) {
        const std::uint32_t target = random.below(950);
        REQUIRE(player.seek(target));
        REQUIRE(player.tick() == std::clamp(target, 50U, 900U));
        REQUIRE(player.state().hash() == recording.hashes[player.tick()]);
        if (player.advance()) {
            REQUIRE(player.record() == skirmish_tick(player.tick()));
        }
    }
    CHECK_FALSE(player.first_mismatch());
}

TEST_CASE("a seek starts from a keyframe, and a step back from a checkpoint") {
    int steps = 0;
    ReplayPlayer player =
        ReplayPlayer::open(record_skirmish({.last_tick = 6000}).source(), counting_skirmish(steps)).value();
    REQUIRE(player.seek(5000));
    CHECK(steps < 120);

    player = ReplayPlayer::open(record_skirmish({.last_tick = 6000, .keyframe_seconds = 0}).source(),
                                counting_skirmish(steps))
                 .value();
    REQUIRE(player.seek(5000));
    steps = 0;
    REQUIRE(player.seek(4999));
    CHECK(steps < 32);
}

TEST_CASE("a player notes a mismatch and follows the replaced state") {
    const Recording recording = record_skirmish({.glitch_tick = 101, .replace_tick = 120});
    ReplayPlayer player = ReplayPlayer::open(recording.source(), GameSimulation<Skirmish>()).value();
    while (player.advance()) {
    }
    CHECK(player.first_mismatch() == 101);
    CHECK(player.state().hash() == recording.hashes.back());
}

TEST_CASE("a replaced state counts from the step after its tick, however that is reached") {
    Bytes bytes;
    GameSimulation<Walkers> state;
    auto recorder = Recorder::start(memory_output(bytes), state, {});
    for (std::uint32_t tick = 1; tick <= 10; ++tick) {
        recorder->append({.inputs = Bytes(4)}, state);
        if (tick == 5) {
            state.game().mix = 7;
            recorder->replace_state(state);
        }
    }
    REQUIRE(recorder->finish());
    ReplayPlayer player = ReplayPlayer::open(Source::memory(bytes), state).value();
    REQUIRE(player.seek(5));
    CHECK(game_of<Walkers>(player.state()).mix == 0);
    REQUIRE(player.advance());
    CHECK(game_of<Walkers>(player.state()).mix == 7);
    CHECK_FALSE(player.first_mismatch());
}

TEST_CASE("what lies before damage plays, and so does what lies after the next keyframe") {
    Recording recording = record_skirmish({.last_tick = 900});
    recording.bytes[recording.bytes.size() / 2] ^= 1;
    ReplayPlayer player = ReplayPlayer::open(recording.source(), GameSimulation<Skirmish>()).value();
    while (player.advance()) {
    }
    const std::uint32_t sound = player.tick();
    CHECK(sound > 300);
    CHECK_FALSE(player.advance());
    CHECK(contains(player.status().error().message, "after tick " + std::to_string(sound)));
    for (const std::uint32_t tick : {850U, sound, 10U}) {
        REQUIRE(player.seek(tick));
        CHECK(player.state().hash() == recording.hashes[tick]);
    }
}

}  // namespace instep::test

// Files of format 1, as the first release wrote them. They must open for ever, so a failure here is mended in
// the library and never by writing them again.

#include <instep/replay/player.hpp>
#include <instep/replay/verify.hpp>

#include "matches.hpp"
#include "support/catch.hpp"
#include "yard.hpp"

namespace instep::test {
namespace {

std::filesystem::path sample(std::string_view name) {
    return std::filesystem::path(INSTEP_FROZEN) / "1.0/files" / name;
}

const Script& sample_script() {
    static const Script script{.replace_tick = 150};
    return script;
}

}  // namespace

TEST_CASE("the sample replay verifies, seeks and holds its stream") {
    const GameSimulation<Skirmish> game;
    const Recording recording = record_skirmish(sample_script());
    const Verification result = verify_replay(sample("skirmish-1.isr"), game).value();
    CHECK(result.complete);
    CHECK(result.hash == recording.hashes.back());
    CHECK(result.replacements == 1);
    CHECK(result.header.metadata.at("winner") == "south");
    CHECK(diff_replays(sample("skirmish-1.isr"), recording.source())->message ==
          "the replays agree on ticks 0 to 240");

    ReplayPlayer player = ReplayPlayer::open(sample("skirmish-1.isr"), game).value();
    REQUIRE(player.seek(200));
    CHECK(player.state().hash() == recording.hashes[200]);
}

TEST_CASE("the sample report opens") {
    CHECK(read_report(sample("skirmish-1.isd")).value() == skirmish_report());
}

TEST_CASE("the sample snapshot loads") {
    GameSimulation<Skirmish> game;
    CHECK(load_snapshot(sample("skirmish-1.iss"), game).value().tick == 38);
    CHECK(capture_state(game, 38) == skirmish_report().last_agreed);
    CHECK(read_snapshot(sample("skirmish-1.iss"))->state == skirmish_report().last_agreed);
}

TEST_CASE("the samples with a world of rules 1 verify and load") {
    const Verification result = verify_replay(sample("yard-1.isr"), GameSimulation<Yard>()).value();
    INFO(to_string(result));
    CHECK(result.complete);
    CHECK(result.header.identity.rules == 1);

    GameSimulation<Yard> game;
    REQUIRE(load_snapshot(sample("yard-1.iss"), game));
    CHECK(game.hash() == result.hash);
    const World& world = game.game().world;
    CHECK((world.awake_count() > 0 && world.awake_count() < world.body_count() - 1));
}

}  // namespace instep::test

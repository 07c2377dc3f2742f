#include <instep/replay/report.hpp>

#include "matches.hpp"
#include "support/catch.hpp"

namespace instep::test {
namespace {

DesyncReport through_a_file(const DesyncReport& report) {
    return read_report(Source::memory(encode_report(report).value())).value();
}

}  // namespace

TEST_CASE("a report comes back as it went, and explains itself") {
    const DesyncReport report = skirmish_report();
    CHECK(through_a_file(report) == report);
    const std::string text = to_string(report);
    CHECK(text.starts_with("desync on tick 45 of \"skirmish/1\"\n  player 0 (the host): hash "));
    CHECK(
        text.ends_with(", build two\n"
                       "in the minority of 3 peers: player 2\n"
                       "last agreed state: tick 38\n"
                       "fields that differ on tick 45, player 0 (the host) against player 2:\n"
                       "  units[3].position: 0 against 1"));
}

TEST_CASE("the minority may be the host, or nobody") {
    DesyncReport report;
    const PeerHash host{0b11, true, 1};
    report.peers = {host, {4, false, 2}};
    CHECK(minority(report).empty());
    report.peers.push_back({0, false, 2});
    CHECK(minority(report) == std::vector{host});
    CHECK(contains(to_string(report), "in the minority of 3 peers: players 0 and 1 (the host)\n"));
    report.peers.push_back({8, false, 1});
    CHECK(contains(to_string(report), "there is no majority among the 4 peers"));
}

TEST_CASE("a report says what had aged out, and holds what is left") {
    DesyncReport report = skirmish_report();
    report.last_agreed.reset();
    report.tick_is_exact = false;
    report.sides[1].state->tick = 50;
    CHECK(contains(diff_report(report).error().message, "of ticks 45 and 50"));
    report.sides[0].state->tick = 50;
    CHECK(contains(to_string(report), "these are later\nfields that differ on tick 50"));

    report.sides[0].state.reset();
    CHECK(through_a_file(report) == report);
    const std::string text = to_string(report);
    CHECK(text.starts_with("desync on tick 45 or earlier"));
    CHECK(
        text.ends_with("the last agreed state had aged out\n"
                       "no fields can be named: the state of player 0 (the host) had aged out"));
    GameSimulation<Skirmish> game;
    CHECK_FALSE(reproduce(report, game));
}

TEST_CASE("repeating a report's tick says which side this program agrees with") {
    const DesyncReport report = skirmish_report();
    GameSimulation<Skirmish> sound;
    CHECK(reproduce(report, sound)
              ->message.ends_with("the state of player 0 (the host), not that of player 2"));
    GameSimulation<Skirmish> faulty({}, {.after_tick = [](Skirmish& game, std::uint32_t tick) {
                                        game.units[3].position += tick == 45 ? 1 : 0;
                                    }});
    CHECK(reproduce(report, faulty)->matches_side == std::array{false, true});
    GameSimulation<Walkers> other;
    CHECK(contains(reproduce(report, other).error().message, "the game differs"));
}

TEST_CASE("a report that is cut or flipped anywhere is refused") {
    const Bytes whole = encode_report(skirmish_report()).value();
    for (std::size_t at = 0; at < whole.size(); ++at) {
        Bytes bytes = whole;
        bytes[at] ^= static_cast<std::uint8_t>(1U << (at % 8));
        REQUIRE_FALSE(read_report(Source::memory(bytes)));
        bytes.resize(at);
        REQUIRE_FALSE(read_report(Source::memory(bytes)));
    }
}

}  // namespace instep::test

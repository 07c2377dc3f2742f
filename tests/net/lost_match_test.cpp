// A match or a peer that goes away at a bad moment is not passed over in silence.

#include <instep/replay/player.hpp>

#include "party.hpp"
#include "support/catch.hpp"

namespace instep::test {

TEST_CASE("a peer whose host is restarted is told that its match is gone") {
    Party party(match_of(2, 0));
    Machine& guest = party.admit();
    REQUIRE(party.run_to_tick(60));
    party.host.session.reset();
    party.host.session = TallySession::host(party.network.host(), match_of(2, 0)).value();
    party.run(2s);
    CHECK(guest.count(Kind::abandoned) == 1);
    CHECK(guest.count(Kind::finished) == 0);
    CHECK(guest.count(Kind::started) == 2);
}

TEST_CASE("a desync is announced even if the peer crashes before it can be asked") {
    HostOptions options = match_of(2, 0);
    options.timeout = 1s;
    Party party(options);
    Machine& odd = party.admit(good_link, {}, with_glitch([](std::uint32_t tick) { return tick == 50; }));
    REQUIRE(party.run_until([&] { return odd->confirmed_tick() >= 52; }));
    party.crash(odd);
    party.run(2s);
    REQUIRE(party.host.count(Kind::desync) == 1);
    CHECK(mentions(party.host.first(Kind::desync).text, "or earlier"));
    CHECK(party.host->stats().desyncs == 1);
}

TEST_CASE("a recording that begins in a slowed match knows the speed") {
    Bytes file;
    Party party(match_of(1, 30));
    REQUIRE(party.run_to_tick(5));
    REQUIRE(party.host->set_speed(50));
    REQUIRE(party.host->record(memory_output(file)));
    REQUIRE(party.finish());
    ReplayPlayer player = ReplayPlayer::open(Source::memory(file), *make_simulation<Tally>()).value();
    REQUIRE(player.advance());
    REQUIRE(player.notices().size() == 1);
    CHECK(player.notices()[0].value == 50);
}

}  // namespace instep::test

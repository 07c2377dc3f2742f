// A game learns when a held seat is given up.

#include <instep/replay/verify.hpp>

#include "party.hpp"
#include "support/catch.hpp"

namespace instep::test {

TEST_CASE("a held seat is released on one tick for all, when its time is over or its player is kicked") {
    for (const bool kicks : {false, true}) {
        HostOptions options = match_of(3, 400, 4);
        options.timeout = 1s;
        options.seat_hold = kicks ? 1h : 2s;
        Party party(options);
        Machine& stayer = party.admit();
        Machine& victim = party.admit();
        Bytes file;
        REQUIRE(stayer->record(memory_output(file)));
        REQUIRE(party.run_to_tick(50));
        const PeerId id = victim->local_peer();
        party.crash(victim);
        REQUIRE(party.run_until([&] { return party.host.count(Kind::left) == 1; }));
        const std::uint32_t dropped = party.host.first(Kind::left).tick;
        if (kicks) {
            REQUIRE(party.run_to_tick(dropped + 120));
            REQUIRE(party.host->kick(id));
        }
        REQUIRE(party.finish());
        CHECK(party.disagreement().empty());

        REQUIRE(stayer.count(Kind::seat_released) == 1);
        const SessionEvent released = stayer.first(Kind::seat_released);
        CHECK(released.seat == 2);
        CHECK(released.tick == party.host.first(Kind::seat_released).tick);
        CHECK(std::abs(static_cast<int>(released.tick - dropped) - 120) <= 12);
        CHECK(stayer->confirmed().seats[2].released_on == released.tick);
        const Verification replayed = verify_replay(Source::memory(file), *make_simulation<Tally>()).value();
        CHECK(replayed.hash == stayer->confirmed_hash());
    }
}

TEST_CASE("a seat is not released if its player returns, or was never away") {
    HostOptions options = match_of(3, 500);
    options.timeout = 1s;
    options.seat_hold = 3s;
    Party party(options);
    Machine& quitter = party.admit();
    const Machine& unlucky = party.admit();
    REQUIRE(party.run_to_tick(50));
    quitter->close();
    party.network.cut(*unlucky.link, 1500ms);
    REQUIRE(party.run_until([&] { return party.host.count(Kind::joined) == 4; }));
    REQUIRE(party.host->kick(unlucky->local_peer()));
    REQUIRE(party.finish());
    CHECK(party.host.count(Kind::left) == 3);
    CHECK(party.host.count(Kind::seat_released) == 0);
}

TEST_CASE("a newcomer joins a seat only after the tick that releases it") {
    HostOptions options = match_of(2, 300);
    options.timeout = 1s;
    options.seat_hold = 0s;
    Party party(options);
    Machine& victim = party.admit();
    REQUIRE(party.run_to_tick(50));
    REQUIRE(party.host->pause());
    party.crash(victim);
    party.run(2s);
    party.admit();
    party.run(1s);
    REQUIRE(party.host->resume());
    REQUIRE(party.finish());
    CHECK(party.host.first(Kind::left).leave_reason == LeaveReason::dropped);
    CHECK(party.host.first(Kind::seat_released).tick == party.host.first(Kind::left).tick);
    CHECK(party.host.all(Kind::joined).back().tick > party.host.first(Kind::seat_released).tick);
}

}  // namespace instep::test

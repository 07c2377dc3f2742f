// A match in a room outlives its host.

#include "migrating_party.hpp"
#include "support/catch.hpp"

namespace instep::test {
namespace {

HostOptions room_of(std::uint32_t seats, std::uint32_t ticks, std::uint32_t rollback = 0) {
    HostOptions options = match_of(seats, ticks, rollback);
    options.timeout = 2s;
    return options;
}

void check_survivors(MigratingParty& party, std::initializer_list<const RoomMachine*> survivors) {
    REQUIRE(party.finish());
    const std::string problem = party.check_match();
    CAPTURE(problem, party.history());
    REQUIRE(problem.empty());
    for (const RoomMachine* machine : survivors) {
        const std::string fault = party.check_survivor(*machine);
        CAPTURE(fault);
        CHECK(fault.empty());
    }
}

void await_host(MigratingParty& party, const RoomMachine& machine) {
    REQUIRE(party.run_until([&] { return machine->is_host(); }, 10s));
}

}  // namespace

TEST_CASE("migration: a host that leaves in good order costs less than half a second") {
    for (const std::uint32_t rollback : {0U, 8U}) {
        // 80 ms between any two, and to the relay and on.
        const NodeOptions line{.nat = Nat::symmetric, .latency = 18ms};
        MigratingParty party(room_of(4, 400, rollback), {}, 1, line);
        RoomMachine& pair = party.admit({.local_players = 2}, line);
        RoomMachine& watcher = party.admit(spectator, line);
        RoomMachine& single = party.admit({}, line);
        REQUIRE(party.run_to_tick(party.host, 150));
        party.host->leave();
        check_survivors(party, {&pair, &watcher, &single});

        CHECK(party.host->close_reason() == CloseReason::quit);
        CHECK(pair->is_host());
        for (const RoomMachine* machine : {&pair, &watcher, &single}) {
            CHECK(machine->longest_stall < 500ms);
            CHECK((*machine)->current_host() == pair->local_peer());
            REQUIRE(machine->count(Kind::migrated) == 1);
            CHECK(machine->first(Kind::migrated).tick == party.host->confirmed_tick());
            CHECK(machine->first(Kind::migrated).seat == 1);
            REQUIRE(machine->count(Kind::left) == 1);
            CHECK(machine->first(Kind::left).seat == 0);
            CHECK(machine->first(Kind::left).leave_reason == LeaveReason::quit);
            CHECK(machine->first(Kind::peer_gone).close_reason == CloseReason::quit);
            CHECK(machine->count(Kind::reconnecting) == 0);
        }
    }
}

TEST_CASE("migration: a host that dies costs less than the timeout and two seconds, and can return") {
    for (const auto timeout : {500ms, 2000ms, 10'000ms}) {
        HostOptions options = room_of(3, 500, 8);
        options.timeout = timeout;
        MigratingParty party(options);
        RoomMachine& first = party.admit();
        RoomMachine& second = party.admit();
        REQUIRE(party.run_to_tick(party.host, 100));
        const std::string ticket = party.host->ticket();
        party.crash(party.host);
        REQUIRE(party.run_to_tick(second, 200));
        CHECK(second.longest_stall < timeout + 2s);
        CHECK(second.first(Kind::left).leave_reason == LeaveReason::dropped);
        CHECK(party.admit()->close_reason() == CloseReason::full);

        RoomMachine& back = party.admit({.ticket = ticket});
        check_survivors(party, {&first, &second, &back});
        CHECK(back->local_peer() == host_peer);
        CHECK(second.count(Kind::left) == 1);
        CHECK(second->confirmed().seats[0].returns == 1);
        CHECK(first.count(Kind::reconnected) == 1);
    }
}

TEST_CASE("migration: the successor collects the ticks and the kick that only another has") {
    for (const std::uint32_t players : {0U, 1U}) {
        HostOptions options = room_of(4, 300);
        options.start_players = 3;
        options.repeat_late_inputs = true;
        options.password = players == 0 ? "" : "plum";
        MigratingParty party(options);
        RoomMachine& behind = party.admit({.password = options.password});
        RoomMachine& ahead =
            party.admit({.local_players = players, .password = options.password, .may_host = false});
        RoomMachine& cheat = party.admit({.password = options.password});
        REQUIRE(party.run_to_tick(party.host, 100));
        party.internet.unplug(behind.node);
        party.run(300ms);
        REQUIRE(party.host->kick(cheat->local_peer(), "for cheating"));
        party.run(300ms);
        party.crash(party.host);
        party.run(100ms);
        party.internet.plug(behind.node);
        const std::uint32_t longest = ahead->confirmed_tick();
        REQUIRE(longest > behind->confirmed_tick() + 20);

        await_host(party, behind);
        const RoomMachine& again = party.admit({.password = options.password, .ticket = cheat->ticket()});
        CHECK(mentions(again.first(Kind::closed).text, "for cheating"));
        CHECK(party.admit({.password = "pear"})->close_reason() == CloseReason::password);
        check_survivors(party, {&behind, &ahead});
        CHECK(behind.first(Kind::migrated).tick == longest);
    }
}

TEST_CASE("migration: a successor that has no state gives way to a player that has") {
    HostOptions options = room_of(3, 200);
    options.start_players = 1;
    options.manual_start = true;
    MigratingParty party(options);
    RoomMachine& absent = party.admit();
    RoomMachine& present = party.admit();
    party.internet.unplug(absent.node);
    party.run(1800ms);
    REQUIRE(party.host->start());
    REQUIRE(party.run_to_tick(present, 20));
    party.crash(party.host);
    party.internet.plug(absent.node);
    check_survivors(party, {&present});
    CHECK(present->is_host());
    CHECK(absent.count(Kind::finished) == 1);
    const auto is_change = [](const RelayEvent& event) {
        return event.kind == RelayEvent::Kind::host_changed;
    };
    CHECK(std::count_if(party.internet.relay_events.begin(), party.internet.relay_events.end(), is_change) ==
          2);
}

TEST_CASE("migration: a hand-over says nothing of the ticks of a host that this peer never reached") {
    HostOptions options = room_of(4, 600);
    options.repeat_late_inputs = true;
    MigratingParty party(options);
    RoomMachine& first = party.admit();
    RoomMachine& stranded = party.admit();
    RoomMachine& near = party.admit({.may_host = false});
    RoomMachine& far = party.admit({.local_players = 0}, {.latency = 100ms});
    REQUIRE(party.run_to_tick(party.host, 100));
    party.host->leave();
    party.run(35ms);
    party.internet.unplug(stranded.node);
    party.run(1s);
    party.internet.unplug(near.node);
    party.run(500ms);
    party.crash(first);
    party.run(500ms);
    party.internet.plug(stranded.node);
    party.internet.plug(near.node);
    check_survivors(party, {&stranded, &near, &far});
    CHECK(stranded.count(Kind::reconnecting) == 0);
    CHECK(far.count(Kind::migrated) == 2);
}

TEST_CASE("migration: the next host finds desyncs, and the match outlives it too") {
    MigratingParty party(room_of(4, 500));
    RoomMachine& first = party.admit();
    RoomMachine& second = party.admit();
    RoomMachine& odd =
        party.admit({}, MigratingParty::home, with_glitch([](std::uint32_t tick) { return tick == 150; }));
    REQUIRE(party.run_to_tick(party.host, 100));
    party.crash(party.host);
    REQUIRE(party.run_to_tick(second, 300));
    CHECK(first.first(Kind::desync).tick == 150);
    CHECK(first.first(Kind::desync).peer == odd->local_peer());
    party.crash(first);
    REQUIRE(party.finish());
    CHECK(second->is_host());
    CHECK(odd.count(Kind::migrated) == 2);
    CHECK(odd->confirmed_hash() == second->confirmed_hash());
    CHECK(odd->confirmed_tick() == 500);
}

TEST_CASE("migration: a host that is cut off stops confirming, and comes back as a player") {
    HostOptions options = room_of(3, 600);
    // It would otherwise wait for the others' inputs anyway.
    options.repeat_late_inputs = true;
    MigratingParty party(options);
    RoomMachine& first = party.admit();
    RoomMachine& second = party.admit();
    REQUIRE(party.run_to_tick(party.host, 100));
    party.internet.unplug(party.host.node);
    party.run(4s);
    REQUIRE(first->is_host());
    CHECK(party.host.confirmed_at < first.time_of(Kind::migrated));
    party.internet.plug(party.host.node);
    check_survivors(party, {&first, &second});
    CHECK(!party.host->is_host());
    CHECK(party.host.count(Kind::started) == 2);
    CHECK(party.host->confirmed().seats[0].returns == 1);
    CHECK(party.host.first(Kind::migrated).tick == second.first(Kind::migrated).tick);
}

TEST_CASE("migration: a direct match goes on without its relay while it can account for every candidate") {
    MigratingParty party(room_of(5, 1500));
    RoomMachine& stayer = party.admit();
    RoomMachine& quitter = party.admit();
    RoomMachine& cheat = party.admit();
    RoomMachine& victim = party.admit();
    party.run(3s);
    CHECK(stayer.all(Kind::route).back().direct);
    CHECK(party.host.all(Kind::route).back().direct);
    party.internet.kill_relay(party.relay);
    quitter->close();
    REQUIRE(party.host->kick(cheat->local_peer()));
    party.run(12s);
    CHECK(stayer.longest_stall < 200ms);

    // This one may have reached the relay, and been given the room.
    party.crash(victim);
    party.run(2s);
    const std::uint32_t tick = party.host->confirmed_tick();
    party.run(3s);
    CHECK(party.host->confirmed_tick() == tick);
    party.internet.start_relay(party.relay);
    check_survivors(party, {&party.host, &stayer});
    CHECK(stayer.count(Kind::migrated) == 0);
}

TEST_CASE("migration: close ends the match, and so does leave where nobody may take over") {
    for (const int variant : {0, 1, 2}) {
        HostOptions options = room_of(2, 0);
        options.host_migration = variant != 1;
        MigratingParty party(options);
        RoomMachine& guest = party.admit({.may_host = variant != 2});
        REQUIRE(party.run_to_tick(party.host, 50));
        variant == 0 ? party.host->close() : party.host->leave();
        party.run(1s);
        CHECK(guest.first(Kind::finished).end_reason == EndReason::stopped);
        CHECK(guest->close_reason() == CloseReason::host_closed);
        CHECK(party.host->close_reason() == CloseReason::quit);
    }
}

TEST_CASE("migration: a guest that gives up says whether the relay was silent") {
    const bool relay_dies = GENERATE(false, true);
    MigratingParty party(room_of(3, 3000));
    const RoomMachine& guest = party.admit({.may_host = false});
    party.crash(party.host);
    if (relay_dies) {
        party.internet.kill_relay(party.relay);
    }
    const RoomMachine& newcomer = party.admit({.connect_timeout = 1s});
    CHECK(newcomer->status().error().message ==
          (relay_dies ? "no relay let this peer into room " + party.code + " within 1 s"
                      : "the host of room " + party.code + " did not answer within 1 s"));
    REQUIRE(party.run_until([&] { return !guest.is_open(); }));
    CHECK(mentions(guest->status().error().message, "the relay does not answer") == relay_dies);
}

TEST_CASE("migration: a host can forbid it") {
    HostOptions options = room_of(2, 0);
    options.host_migration = false;
    MigratingParty party(options);
    RoomMachine& guest = party.admit();
    REQUIRE(party.run_to_tick(party.host, 50));
    CHECK(party.host->ticket().empty());
    party.crash(party.host);
    party.run(5s);
    CHECK(guest->close_reason() == CloseReason::timed_out);
}

TEST_CASE("migration: a lobby keeps its seats, its readiness and the first host's state") {
    for (const bool dies : {false, true}) {
        HostOptions options = room_of(3, 100);
        options.manual_start = true;
        options.approve = [](const PeerInfo& /*newcomer*/) { return Status(); };
        MigratingParty party(options, {.game = {.mix = 77}});
        RoomMachine& first = party.admit({.approve = dies ? options.approve : nullptr});
        RoomMachine& second = party.admit({.may_host = false}, MigratingParty::home, {.profiles = {{"Bo"}}});
        REQUIRE(second->set_ready(true));
        REQUIRE(party.host->swap_seats(0, 2));
        party.run(500ms);
        dies ? party.crash(party.host) : party.host->leave();
        await_host(party, first);
        party.run(500ms);
        REQUIRE(first->peers().size() == 2);
        CHECK(first->peers()[1].ready);
        CHECK(second.seat() == 0);
        CHECK(second.count(Kind::admitted) == 1);
        CHECK(second.first(Kind::migrated).peer == first->local_peer());
        CHECK(first.first(Kind::migrated).peer == first->local_peer());
        CHECK(party.admit()->close_reason() == (dies ? std::nullopt : std::optional(CloseReason::denied)));

        REQUIRE(first->start());
        check_survivors(party, {&first, &second});
        CHECK(first->confirmed().seats[0].name == "Bo");
    }
}

TEST_CASE("migration: a late joiner in mid-transfer gets the state from the next host") {
    Tally large{.ballast = std::vector<std::uint8_t>(100'000)};
    Random random(3);
    std::generate(large.ballast.begin(), large.ballast.end(),
                  [&] { return static_cast<std::uint8_t>(random.next()); });
    HostOptions options = room_of(3, 400);
    options.start_players = 2;
    MigratingParty party(options, {.game = large});
    RoomMachine& first = party.admit();
    REQUIRE(party.run_to_tick(party.host, 50));
    RoomMachine& late = party.admit();
    party.run(100ms);
    REQUIRE(late->phase() == SessionPhase::loading);
    party.crash(party.host);
    check_survivors(party, {&first, &late});
    CHECK(late.first(Kind::migrated).tick == first.first(Kind::migrated).tick);
    CHECK(late->confirmed().seats[2].joins == 1);
}

TEST_CASE("migration: a pause, the speed and a seat that changed hands in the pause are kept") {
    MigratingParty party(room_of(3, 300));
    RoomMachine& first = party.admit();
    RoomMachine& cheat = party.admit();
    REQUIRE(party.run_to_tick(party.host, 50));
    REQUIRE(party.host->set_speed(200));
    REQUIRE(party.host->pause());
    REQUIRE(party.host->kick(cheat->local_peer()));
    RoomMachine& newcomer = party.admit();
    party.run(500ms);
    party.crash(party.host);
    await_host(party, first);
    party.run(1s);
    CHECK(newcomer->paused());
    CHECK(newcomer->speed() == 200);
    REQUIRE(first->resume());
    check_survivors(party, {&first, &newcomer});
    CHECK(first.all(Kind::left).back().leave_reason == LeaveReason::kicked);
    CHECK(first->confirmed().seats[2].joins == 2);
    CHECK(first->confirmed().seats[2].returns == 0);
}

TEST_CASE("migration: the successor of a finished match can start the rematch") {
    MigratingParty party(room_of(3, 60), {.game = {.mix = 77}});
    RoomMachine& first = party.admit();
    RoomMachine& second = party.admit();
    REQUIRE(party.finish());
    party.host->leave();
    await_host(party, first);
    CHECK(first->phase() == SessionPhase::finished);
    REQUIRE(first->start());
    REQUIRE(party.run_until([&] { return second.count(Kind::finished) == 2; }));
    CHECK(second.count(Kind::migrated) == 1);
    CHECK(second.all(Kind::started).back().hash == second.first(Kind::started).hash);
    CHECK(second->confirmed_hash() == first->confirmed_hash());
}

TEST_CASE("migration: a resumed match outlives its host from its first tick, and the successor can save it") {
    MigratingParty first(room_of(3, 400, 8));
    const std::string bobs = first.admit()->ticket();
    const std::string cys = first.admit()->ticket();
    REQUIRE(first.run_to_tick(first.host, 100));
    const Source save = Source::memory(first.host->save_match().value());
    const std::uint32_t tick = first.host->confirmed_tick();

    for (const std::uint32_t played : {0U, 1U, 50U}) {
        MigratingParty party(room_of(3, 400, 8));
        REQUIRE(party.host->load_match(save));
        RoomMachine& cy = party.admit({.ticket = cys});
        RoomMachine& bob = party.admit({.ticket = bobs});
        REQUIRE(party.run_to_tick(bob, tick + played));
        party.crash(party.host);
        REQUIRE(party.finish());
        CHECK((bob->confirmed_tick() == 400 && bob->confirmed_hash() == cy->confirmed_hash()));
        CHECK((bob->confirmed().seats[1].ticks == 400 && bob->confirmed().seats[2].ticks == 400));

        Party last(match_of(3, 500));
        REQUIRE(last.host->load_match(Source::memory((*party.current_host())->save_match().value()), cys));
        CHECK(last.host.seat() == 2);
    }
}

TEST_CASE("migration: a save that has not begun ends with its host, and no other match takes its place") {
    MigratingParty first(room_of(3, 400));
    const std::string ticket = first.admit()->ticket();
    first.admit();
    REQUIRE(first.run_to_tick(first.host, 20));
    HostOptions options = room_of(3, 400);
    options.start_players = 3;
    for (const bool crashes : {false, true}) {
        MigratingParty party(options);
        REQUIRE(party.host->load_match(Source::memory(first.host->save_match().value())));
        RoomMachine& guest = party.admit({.ticket = ticket});
        party.run(1s);
        crashes ? party.crash(party.host) : party.host->leave();
        party.run(10s);
        if (crashes) {
            party.admit({.local_players = 2});
            party.run(5s);
        }
        CHECK(guest->phase() == (crashes ? SessionPhase::lobby : SessionPhase::closed));
    }
}

}  // namespace instep::test

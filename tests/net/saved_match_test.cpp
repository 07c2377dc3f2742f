// Saving a match, and going on from the save in another session.

#include "host/saved_match.hpp"
#include "party.hpp"
#include "support/catch.hpp"

#include <instep/replay/verify.hpp>

namespace instep::test {
namespace {

SessionSetup<Tally> named(const std::string& name) {
    return {.profiles = {{name}}};
}

/// Three players, who have played 100 ticks and saved.
struct SavedParty {
    explicit SavedParty(bool has_names = false, std::uint32_t seats = 3) : options(match_of(seats, 300, 8)) {
        HostOptions first = options;
        first.start_players = 3;
        Party party(first, named(has_names ? "Ann" : ""));
        for (const char* name : {"Bob", "Cy"}) {
            tickets.push_back(party.admit(bad_link, {}, named(has_names ? name : ""))->ticket());
        }
        REQUIRE(party.run_to_tick(100));
        tick = party.host->confirmed_tick();
        hash = party.host->confirmed_hash();
        file = party.host->save_match({{"map", "dunes"}}).value();
    }

    [[nodiscard]] Source source() const { return Source::memory(file, "duel.iss"); }

    HostOptions options;
    /// Of seats 1 and 2.
    std::vector<std::string> tickets;
    std::uint32_t tick = 0;
    std::uint64_t hash = 0;
    Bytes file;
};

std::string refusal_of(const HostOptions& options, const Source& save, const std::string& ticket = {}) {
    Party party(options);
    const Status loaded = party.host->load_match(save, ticket);
    CHECK(party.host->peers().size() == 1);
    return loaded.error().message;
}

}  // namespace

TEST_CASE("a saved match goes on with its tick, and each player in their own seat") {
    const SavedParty saved;
    CHECK(read_snapshot(saved.source())->header.metadata.at("map") == "dunes");
    Party party(saved.options);
    REQUIRE(party.host->load_match(saved.source()));
    Bytes replay;
    REQUIRE(party.host->record(memory_output(replay)));
    const Machine& cy = party.admit(bad_link, {.ticket = saved.tickets[1]});
    party.run(30s);
    CHECK(party.host->phase() == SessionPhase::lobby);
    CHECK(!cy->peers()[1].connected);
    const Machine& bob = party.admit(bad_link, {.ticket = saved.tickets[0]});
    REQUIRE(party.finish());
    CHECK(party.disagreement().empty());
    CHECK((bob.seat() == 1 && cy.seat() == 2));
    for (const Machine& machine : party.machines) {
        CHECK(machine.first(Kind::started).tick == saved.tick);
        CHECK(machine.first(Kind::started).hash == saved.hash);
        CHECK(machine.count(Kind::joined) + machine.count(Kind::left) + machine.count(Kind::desync) == 0);
    }
    // Nobody starts while another is still loading.
    CHECK(cy.time_of(Kind::started) >= party.host.time_of(Kind::started));
    for (const Tally::Seat& seat : party.host->confirmed().seats) {
        CHECK((seat.ticks == 300 && seat.joins == 1));
    }
    const Verification verified =
        verify_replay(Source::memory(replay), party.host->confirmed_simulation()).value();
    CHECK((verified.complete && verified.hash == party.host->confirmed_hash()));
}

TEST_CASE("without tickets, the players of a save are known by their profiles") {
    const SavedParty saved(true, 4);
    HostOptions options = saved.options;
    std::vector<int> asked;
    options.approve = [&](const PeerInfo& newcomer) {
        asked.push_back(newcomer.seats.at(0).seat);
        return Status();
    };
    // Another player hosts this time, and one is there before the save is loaded.
    Party party(options, named("Cy"));
    const Machine& ann = party.admit(good_link, {}, named("Ann"));
    REQUIRE(party.host->load_match(saved.source()));
    const Machine& stranger = party.admit(good_link, {}, named("Di"));
    const Machine& bob = party.admit(good_link, {}, named("Bob"));
    REQUIRE(party.finish());
    CHECK(party.disagreement().empty());
    CHECK(std::vector{ann.seat(), bob.seat(), party.host.seat(), stranger.seat()} == std::vector{0, 1, 2, 3});
    CHECK(asked == std::vector{1, 3, 1});
    CHECK(party.host.all(Kind::joined).size() == 1);
    CHECK(party.host.first(Kind::joined).tick == saved.tick + 1);
}

TEST_CASE("one who cannot be told from another player of the save is refused") {
    const SavedParty saved;
    Party party(saved.options);
    REQUIRE(party.host->load_match(saved.source()));
    const Machine& early = party.admit();
    CHECK(early->close_reason() == CloseReason::full);
    CHECK(mentions(early->status().error().message, "known by their tickets or profiles"));
    party.admit(good_link, {.ticket = saved.tickets[0]});
    CHECK(party.admit().seat() == 2);
}

TEST_CASE("a player who leaves the lobby of a save is awaited again") {
    const SavedParty saved;
    Party party(saved.options);
    REQUIRE(party.host->load_match(saved.source()));
    party.admit(good_link, {.ticket = saved.tickets[1]})->close();
    party.run(3s);
    CHECK(party.admit(good_link, {.ticket = saved.tickets[1]}).seat() == 2);
}

TEST_CASE("a saved match can go on without a player, who drops, and returns or is given up") {
    const SavedParty saved;
    for (const bool returns : {true, false}) {
        HostOptions options = saved.options;
        options.seat_hold = 2s;
        Party party(options);
        REQUIRE(party.host->load_match(saved.source()));
        party.admit(good_link, {.ticket = saved.tickets[0]});
        party.run(5s);
        REQUIRE(party.host->start());
        REQUIRE(party.run_to_tick(saved.tick + 10));
        CHECK(party.host.first(Kind::left).tick == saved.tick + 1);
        CHECK(party.host.first(Kind::left).leave_reason == LeaveReason::dropped);

        // That it is held is saved too.
        Party later(saved.options);
        REQUIRE(later.host->load_match(Source::memory(party.host->save_match().value())));
        later.admit(good_link, {.ticket = saved.tickets[1]});
        later.admit(good_link, {.ticket = saved.tickets[0]});
        REQUIRE(later.finish());
        CHECK(later.host->confirmed().seats[2].returns == 1);

        if (returns) {
            party.join(good_link, {.ticket = saved.tickets[1]});
        }
        REQUIRE(party.finish());
        CHECK(party.disagreement().empty());
        const Tally::Seat& seat = party.host->confirmed().seats[2];
        CHECK((seat.joins == 1 && seat.returns == (returns ? 1 : 0)));
        CHECK((returns ? seat.released_on == 0 : seat.released_on > saved.tick + 100));
    }
}

TEST_CASE("a substitute plays on in the seat of a player who was kicked from the save") {
    const SavedParty saved(true);
    HostOptions options = saved.options;
    options.manual_start = true;
    Party party(options, named("Ann"));
    REQUIRE(party.host->load_match(saved.source()));
    REQUIRE(party.host->kick(party.host->peers()[1].id));
    REQUIRE(party.host->kick(party.host->peers()[1].id));
    party.admit(good_link, {}, named("Di"));
    REQUIRE(party.host->start());
    REQUIRE(party.finish());
    CHECK(party.host->confirmed().seats[1].ticks == 300);
    CHECK(party.host.first(Kind::left).seat == 2);
    CHECK(party.host.first(Kind::left).leave_reason == LeaveReason::kicked);
}

TEST_CASE("a session reloads its own save with the players that it has, or starts afresh") {
    Party party(match_of(3, 300, 8));
    Machine& bob = party.admit(bad_link);
    party.admit(bad_link);
    REQUIRE(party.run_to_tick(50));
    const Source save = Source::memory(party.host->save_match().value());
    CHECK(party.host->load_match(save).error().message == "a match is already running");
    CHECK(bob->save_match().error().message == "only the host can do this");
    REQUIRE(party.finish());
    for (const bool afresh : {false, true}) {
        REQUIRE(party.host->swap_seats(0, 1));
        REQUIRE(party.host->load_match(save));
        REQUIRE((afresh ? party.host->start({}) : party.host->start()));
        party.run(2s);
        REQUIRE(party.finish());
        CHECK(party.disagreement().empty());
        CHECK(bob.seat() == 1);
        CHECK((bob.all(Kind::started).back().tick == 0) == afresh);
        CHECK(bob->confirmed().seats[1].ticks == 300);
    }
}

TEST_CASE("a guest's ticket lets it host the save, and an offline session plays it at once") {
    const SavedParty saved;
    TallySession alone = TallySession::offline(saved.options).value();
    REQUIRE(alone.load_match(saved.source(), saved.tickets[1]));
    CHECK(alone.local_seats() == std::vector{2});
    for (Duration now{}; now < 10s; now += 16ms) {
        alone.update(now);
    }
    CHECK(alone.confirmed().seats[2].ticks == 300);
    Party party(saved.options);
    REQUIRE(party.host->load_match(Source::memory(saved.file), saved.tickets[1]));
    CHECK(party.admit(good_link, {.ticket = saved.tickets[0]}).seat() == 1);
}

TEST_CASE("a save that does not fit the session is refused by its cause, and changes nothing") {
    const SavedParty saved;
    CHECK(refusal_of(match_of(4, 300), saved.source()) ==
          "duel.iss: the number of seats is 3 in the save, and 4 in this session");
    CHECK(mentions(refusal_of({.match = {.tick_rate = 30, .seats = 3}}, saved.source()),
                   "the tick rate is 60"));
    CHECK(mentions(refusal_of(match_of(3, 100), saved.source()), "this session's last tick is 100"));
    CHECK(mentions(refusal_of(saved.options, saved.source(), std::string(saved.tickets[0].size(), '0')),
                   "no seats for this ticket"));
    HostOptions pair = saved.options;
    pair.local_players = 2;
    CHECK(mentions(refusal_of(pair, saved.source()), "no free seat"));
    CHECK(Party(saved.options).host->save_match().error().message == "no match has begun");

    const auto state = make_simulation<Tally>();
    const auto forged = [&](const net::SavedSeats& seats, std::uint32_t tick = 9) {
        const Bytes file = net::encode_saved_match(*state, {tick, {.seats = 3}}, seats).value();
        return refusal_of(match_of(3, 0), Source::memory(file));
    };
    CHECK(mentions(forged({}, UINT32_MAX), "its tick"));
    CHECK(mentions(forged({.playing = 8}), "beyond the match's"));
    CHECK(mentions(forged({.playing = 1, .held = 1}), "both played and held"));
    CHECK(mentions(forged({.playing = 1, .peers = {{}}}), "the number of a peer's seats"));
    CHECK(mentions(forged({.playing = 1, .peers = {{.seats = {{200, {}}}}}}), "seat 200"));
    CHECK(mentions(forged({.playing = 1, .peers = {{.seats = {{0, {}}, {0, {}}}}}}), "two owners"));
    const Bytes garbled =
        encode_snapshot(*state, {.settings = {.seats = 3}, .metadata = {{"instep.seats", "zz"}}}).value();
    CHECK(mentions(refusal_of(saved.options, Source::memory(garbled)), "not hexadecimal"));
}

}  // namespace instep::test

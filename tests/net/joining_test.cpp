// Coming and going: latecomers, spectators, outages, tickets and kicks.

#include <instep/replay/verify.hpp>

#include "connection_pair.hpp"
#include "party.hpp"
#include "support/catch.hpp"

namespace instep::test {
namespace {

HostOptions impatient(HostOptions options) {
    options.timeout = 2s;
    return options;
}

HostOptions open_to_latecomers(std::uint32_t ticks, std::uint32_t rollback = 0) {
    HostOptions options = match_of(3, ticks, rollback);
    options.start_players = 2;
    return options;
}

std::vector<std::tuple<Kind, int, std::uint32_t>> comings_and_goings(const Machine& machine) {
    std::vector<std::tuple<Kind, int, std::uint32_t>> found;
    for (const SessionEvent& event : machine.events) {
        if (event.kind == Kind::joined || event.kind == Kind::left) {
            found.emplace_back(event.kind, *event.seat, event.tick);
        }
    }
    return found;
}

Verification verified(const Bytes& file) {
    return verify_replay(Source::memory(file), *make_simulation<Tally>()).value();
}

}  // namespace

TEST_CASE("a latecomer and a spectator catch up while the others play on") {
    Bytes file;
    Party party(open_to_latecomers(600, GENERATE(0U, 8U)), {.game = {.ballast = *noise(150'000)}});
    Machine& early = party.join();
    party.host.input = [](int, std::uint32_t) { return Tally::Input{.action = Tally::Action::shoot}; };
    REQUIRE(party.run_to_tick(120));
    const std::uint64_t stalls = early->stats().stalls;
    Machine& late = party.join(bad_link, {}, {.profiles = {{"Late"}}});
    Machine& watcher = party.join(bad_link, spectator);
    REQUIRE(late->record(memory_output(file)));
    REQUIRE(party.finish());
    CHECK(party.disagreement().empty());
    CHECK(early->stats().stalls - stalls < 10);

    CHECK(late.first(Kind::started).tick > 120);
    CHECK(late.first(Kind::joined).tick < 300);
    CHECK(late.first(Kind::joined).tick == party.host.all(Kind::joined).at(2).tick);
    CHECK(late.first(Kind::effect).catching_up);
    CHECK_FALSE(late.all(Kind::effect).back().catching_up);
    CHECK(early->confirmed().seats[2].name == "Late");
    CHECK_FALSE(watcher.first(Kind::started).seat);
    CHECK(watcher->stats().rollbacks == 0);
    CHECK(verified(file).complete);
    CHECK(verified(file).hash == party.host.first(Kind::finished).hash);
}

TEST_CASE("a 1 MiB snapshot on a 2 Mbit/s link does not hold back the ticks beside it") {
    Party party(open_to_latecomers(0), {.game = {.ballast = *noise(1 << 20)}});
    party.host->start();
    Machine& late =
        party.admit({.round_trip = 60ms, .bytes_per_second = 250'000}, {.local = {.history_bytes = 0}});
    Duration slowest{};
    late.after_update = [&](auto /*events*/) { slowest = std::max(slowest, late->stats().round_trip); };
    const Duration begun = party.network.now();
    REQUIRE(party.run_until([&] { return late->phase() == SessionPhase::playing; }));
    // The link alone needs 4.2 s.
    CHECK(party.network.now() - begun < 7s);
    CHECK(slowest < 190ms);
}

TEST_CASE("an outage shorter than the timeout is ridden out") {
    Party party(match_of(2, 420, 8));
    Machine& guest = party.join({.round_trip = 60ms});
    REQUIRE(party.run_to_tick(60));
    party.network.cut(*guest.link, 3s);
    party.run(1s);
    CHECK(party.host->waiting_for() == seat_bit(1));
    REQUIRE(party.finish());
    CHECK(party.disagreement().empty());
    CHECK(party.host.count(Kind::left) + guest.count(Kind::reconnecting) == 0);
    CHECK(party.host.time_of(Kind::finished) - party.host.time_of(Kind::started) < 10.2s);
}

TEST_CASE("after a longer outage a player returns by itself, with its commands and a whole recording") {
    Bytes file;
    Party party(impatient(match_of(3, 600, GENERATE(0U, 8U))));
    Machine& stays = party.admit(bad_link);
    Machine& drops = party.admit(bad_link);
    REQUIRE(drops->record(memory_output(file)));
    REQUIRE(party.run_to_tick(100));
    std::uint32_t submitted = 0;
    drops.after_update = [&](auto /*events*/) {
        if (party.host->confirmed_tick() < 400 && drops->submit(2, {.serial = submitted})) {
            ++submitted;
        }
    };
    party.run(300ms);
    party.network.cut(*drops.link, 3s);
    party.run(1s);
    CHECK(stays->waiting_for() == seat_bit(2));
    REQUIRE(party.finish());
    CHECK(party.disagreement().empty());
    CHECK(drops.count(Kind::reconnecting) == 1);
    CHECK(drops.count(Kind::reconnected) == 1);
    CHECK(drops.count(Kind::started) == 1);
    CHECK(party.host.first(Kind::left).leave_reason == LeaveReason::dropped);
    CHECK(comings_and_goings(drops) == comings_and_goings(party.host));
    CHECK(stays->confirmed().seats[2].returns == 1);
    CHECK(stays->confirmed().seats[2].commands == submitted);
    CHECK(verified(file).complete);
    CHECK(verified(file).tick == 600);
}

TEST_CASE("a crashed player's seat is held for its ticket alone") {
    Party party(impatient(match_of(3, 900, 8)));
    Machine& stays = party.admit(bad_link);
    Machine& crashes = party.admit(bad_link);
    const std::string ticket = crashes->ticket();
    REQUIRE(party.run_to_tick(120));
    // With inputs still in flight.
    party.crash(crashes);
    const bool noticed = GENERATE(true, false);
    if (noticed) {
        REQUIRE(party.run_until([&] { return stays.count(Kind::left) == 1; }));
        CHECK_FALSE(stays->peers()[2].connected);
    }
    std::string forged = ticket;
    forged[0] = forged[0] == '0' ? '1' : '0';
    Machine& stranger = party.admit(good_link, {.ticket = forged});
    CHECK(stranger->close_reason() == CloseReason::full);
    CHECK(mentions(stranger->status().error().message, "full"));
    CHECK(party.admit(good_link, {.local_players = 2, .ticket = ticket})->close_reason() ==
          CloseReason::denied);

    Machine& back = party.join(bad_link, {.ticket = ticket + "\r\n"});
    REQUIRE(party.finish());
    CHECK(back.first(Kind::started).seat == 2);
    CHECK(party.disagreement().empty());
    CHECK(comings_and_goings(stays) == comings_and_goings(party.host));
    CHECK(comings_and_goings(stays).size() == 5);
}

TEST_CASE("a second process with the ticket replaces the first") {
    Party party(match_of(2, 300));
    Machine& first = party.admit();
    REQUIRE(party.run_to_tick(60));
    Machine& second = party.join(good_link, {.ticket = first->ticket()});
    REQUIRE(party.finish());
    CHECK(first->close_reason() == CloseReason::replaced);
    CHECK(second.first(Kind::finished).tick == 300);
}

TEST_CASE("a held seat is freed when its time is up") {
    HostOptions options = impatient(match_of(2, 0));
    options.seat_hold = 1s;
    Party party(options);
    Machine& crashes = party.admit();
    REQUIRE(party.run_to_tick(30));
    party.crash(crashes);
    party.run(2500ms);
    CHECK(party.host->peers().size() == 2);
    party.run(1s);
    CHECK(party.host.first(Kind::peer_gone).close_reason == CloseReason::timed_out);
    CHECK(party.admit().seat() == 1);
    party.run(1s);
    CHECK(party.host->confirmed().seats[1].joins == 2);
}

TEST_CASE("play goes on when a player drops before tick 1") {
    Party party(impatient(match_of(3, 120, GENERATE(0U, 8U))), {.game = {.ballast = Bytes(20'000, 1)}});
    Machine& stays = party.admit();
    party.crash(party.admit());
    party.run(1s);
    CHECK(party.host->phase() == SessionPhase::loading);
    CHECK(stays->waiting_for() == seat_bit(2));
    REQUIRE(party.finish());
    CHECK(party.disagreement().empty());
    CHECK(comings_and_goings(stays) == comings_and_goings(party.host));
    CHECK(comings_and_goings(stays).size() == 2);
}

TEST_CASE("a player who leaves costs no timeout, and frees the seat") {
    Bytes file;
    Party party(match_of(3, 400));
    Machine& stays = party.admit();
    Machine& leaves = party.admit();
    REQUIRE(leaves->record(memory_output(file)));
    REQUIRE(party.run_to_tick(100));
    REQUIRE(leaves->send_message("bye"));
    leaves->close();
    CHECK(party.run_until([&] { return leaves->close_reason() == CloseReason::quit; }, 300ms));
    CHECK(party.admit().seat() == 2);
    REQUIRE(party.finish());
    CHECK(party.disagreement().empty());
    CHECK(stays.count(Kind::message) == 1);
    CHECK(stays.first(Kind::left).leave_reason == LeaveReason::quit);
    CHECK(stays.first(Kind::peer_gone).close_reason == CloseReason::quit);
    CHECK(stays.time_of(Kind::finished) - stays.time_of(Kind::started) < 6.9s);
    CHECK(verified(file).complete);
}

TEST_CASE("a kicked player is told why, and its ticket is void") {
    Party party(match_of(2, 300));
    Machine& guest = party.admit(bad_link);
    const std::string ticket = guest->ticket();
    REQUIRE(party.run_to_tick(60));
    CHECK_FALSE(guest->kick(host_peer));
    CHECK_FALSE(party.host->kick(host_peer));
    CHECK_FALSE(party.host->kick(77));
    REQUIRE(party.host->kick(guest->local_peer(), "bad \x1b[31m manners"));
    party.run(1s);
    CHECK(guest->close_reason() == CloseReason::kicked);
    CHECK(mentions(guest->status().error().message, "bad \\x1b[31m manners"));
    CHECK(party.host.first(Kind::left).leave_reason == LeaveReason::kicked);
    CHECK(party.admit(good_link, {.ticket = ticket})->close_reason() == CloseReason::kicked);
    CHECK(party.finish());
}

TEST_CASE("players never stall for a spectator that freezes or is killed") {
    Party party(match_of(2, 900, 0, 8));
    Machine& freezes = party.admit(good_link, spectator);
    Machine& dies = party.admit(good_link, spectator);
    Machine& player = party.admit();
    REQUIRE(party.run_to_tick(120));
    const std::uint64_t stalls = player->stats().stalls + party.host->stats().stalls;
    party.freeze(freezes, 5s);
    party.crash(dies);
    party.run(7s);
    CHECK(party.host->confirmed_tick() - freezes->tick() < 12);
    CHECK(freezes->tick() == freezes->confirmed_tick());
    REQUIRE(party.finish());
    CHECK(party.disagreement().empty());
    CHECK(player->stats().stalls + party.host->stats().stalls == stalls);
    CHECK(party.host->peers().size() == 3);
}

TEST_CASE("silence is an error that names the host") {
    Party party(impatient(match_of(2, 0)));
    Machine& unheard = party.join({.loss = 1}, {.connect_timeout = 3s});
    Machine& guest = party.admit();
    REQUIRE(party.run_to_tick(60));
    party.crash(party.host);
    const Duration crash = party.network.now();
    party.run(6s);
    CHECK(unheard->status().error().message == "the host at simulated-host:1 did not answer within 3 s");
    CHECK(guest->close_reason() == CloseReason::timed_out);
    CHECK(std::chrono::duration<double>(guest.time_of(Kind::closed) - crash).count() ==
          Approx(4).margin(0.2));
    CHECK(guest.count(Kind::finished) == 0);
}

TEST_CASE("a host that closes ends the match on one tick for everyone") {
    Party party(match_of(3, 0, 8));
    party.join({.round_trip = 150ms, .loss = 0.25});
    Machine& behind = party.join(bad_link);
    REQUIRE(party.run_to_tick(200));
    party.freeze(behind, 1s);
    party.host->close();
    REQUIRE(party.run_until([&] { return party.host->close_reason().has_value(); }, 5s));
    party.run(1s);
    CHECK(party.disagreement().empty());
    for (const Machine& machine : party.machines) {
        CHECK(machine->close_reason());
        CHECK(machine->status());
        CHECK(machine.first(Kind::finished).end_reason == EndReason::stopped);
    }
}

TEST_CASE("a full disk is reported and does not end the match") {
    struct SmallDisk final : Output {
        Status write(ByteView bytes) override {
            return (used += bytes.size()) < 1000 ? Status() : Error{"the disk is full"};
        }
        std::size_t used = 0;
    };
    Party party(match_of(2, 600));
    party.join();
    REQUIRE(party.host->record(std::make_unique<SmallDisk>()));
    CHECK_FALSE(party.host->record(std::make_unique<SmallDisk>()));
    REQUIRE(party.finish());
    CHECK(party.disagreement().empty());
    CHECK(party.host.count(Kind::warning) == 1);
    CHECK(mentions(party.host.first(Kind::warning).text, "the disk is full"));
}

}  // namespace instep::test

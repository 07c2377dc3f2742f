// Plain matches: agreement, time keeping, traffic and inputs.

#include <instep/net/testing.hpp>
#include <instep/replay/verify.hpp>

#include "party.hpp"
#include "support/catch.hpp"

namespace instep::test {
namespace {

double play_seconds(const Machine& machine) {
    return std::chrono::duration<double>(machine.time_of(Kind::finished) - machine.time_of(Kind::started))
        .count();
}

// Gives a machine inputs that count up, and checks that each tick is asked for once and in order.
struct CountingHand {
    std::map<int, std::vector<std::uint8_t>> given;
    bool in_order = true;

    void hold(Machine& machine) {
        machine.input = [this](int seat, std::uint32_t tick) {
            std::vector<std::uint8_t>& moves = given[seat];
            in_order = in_order && tick == moves.size() + 1;
            moves.push_back(static_cast<std::uint8_t>(moves.size() * 7 + seat));
            return Tally::Input{.move = moves.back()};
        };
    }

    [[nodiscard]] bool all_landed(const Machine& witness) const {
        for (const auto& [seat, moves] : given) {
            std::vector<std::uint8_t> landed;
            for (const Machine::Confirmed& entry : witness.stream) {
                if (entry.record.is_tick) {
                    landed.push_back(entry.record.input(seat, 2)[0]);
                }
            }
            if (landed != moves) {
                return false;
            }
        }
        return in_order && !given.empty();
    }
};

}  // namespace

TEST_CASE("peers and their recordings agree, and the session closes in good order") {
    Bytes host_file;
    Bytes guest_file;
    Party party(match_of(2, 240));
    Machine& guest = party.join(bad_link);
    REQUIRE(party.host->record(memory_output(host_file)));
    REQUIRE(guest->record(memory_output(guest_file)));
    REQUIRE(party.finish());
    CHECK(party.disagreement().empty());
    CHECK(guest.first(Kind::started).seat == 1);
    CHECK(guest.first(Kind::finished).end_reason == EndReason::last_tick);
    CHECK(guest->confirmed().now == 240);
    CHECK(guest->stats().agreed_tick == 240);
    for (const Bytes& file : {host_file, guest_file}) {
        const Verification replayed = verify_replay(Source::memory(file), *make_simulation<Tally>()).value();
        CHECK(replayed.complete);
        CHECK(replayed.hash == party.host.first(Kind::finished).hash);
    }

    party.host->close();
    CHECK(party.run_until([&] { return party.host->close_reason() && guest->close_reason(); }, 3s));
    CHECK(guest->close_reason() == CloseReason::host_closed);
    CHECK(guest->status());
    CHECK(guest.events.back().kind == Kind::closed);
}

TEST_CASE("a match keeps time on a bad link") {
    using Delay = std::optional<std::uint32_t>;
    const auto [rollback, delay] = GENERATE(std::pair(0U, Delay(12)), std::pair(0U, Delay()),
                                            std::pair(16U, Delay(2)), std::pair(4U, Delay()));
    CAPTURE(rollback, delay.has_value());
    Party party(match_of(4, 600, rollback, delay));
    for (int i = 0; i < 3; ++i) {
        party.join(bad_link);
    }
    REQUIRE(party.finish());
    CHECK(party.disagreement().empty());
    for (const Machine& machine : party.machines) {
        CHECK(play_seconds(machine) == Approx(10).margin(0.35));
        CHECK(machine->stats().stalls < 30);
        CHECK((rollback > 0 || machine->stats().rollbacks == 0));
    }
}

TEST_CASE("clocks that drift by 1% cause neither stalls nor jumps") {
    Party party(match_of(3, 7200));
    party.join({.round_trip = 60ms, .clock_drift = 0.01});
    party.join({.round_trip = 60ms, .clock_drift = -0.01});
    REQUIRE(party.run_to_tick(120));
    std::uint32_t largest_step = 0;
    std::uint64_t stalls = 0;
    for (Machine& machine : party.machines) {
        machine.frame = 5ms;
        stalls += machine->stats().stalls;
        machine.after_update = [&, last = machine->tick()](auto /*events*/) mutable {
            largest_step = std::max(largest_step, machine->tick() - std::exchange(last, machine->tick()));
        };
    }
    REQUIRE(party.finish(130s));
    CHECK(largest_step == 1);
    for (const Machine& machine : party.machines) {
        stalls -= machine->stats().stalls;
    }
    CHECK(stalls == 0);
}

TEST_CASE("four players at 100 ms take at most 5 kB/s each way, whatever the size of the state") {
    const std::size_t ballast = GENERATE(0, 100'000);
    const auto [rollback, delay] = GENERATE(std::pair(0U, 12U), std::pair(8U, 2U));
    CAPTURE(ballast, rollback);
    Party party(match_of(4, 600, rollback, delay), {.game = {.ballast = Bytes(ballast, 7)}});
    for (int i = 0; i < 3; ++i) {
        party.join({.round_trip = 100ms}).frame = 2ms;
    }
    party.host.frame = 2ms;
    REQUIRE(party.run_to_tick(60));
    const LinkTraffic before = party.network.traffic(0);
    party.run(5s);
    const LinkTraffic after = party.network.traffic(0);
    const std::uint64_t up = (after.bytes_up - before.bytes_up) / 5;
    const std::uint64_t down = (after.bytes_down - before.bytes_down) / 5;
    // ENet's pings add about 50 B/s.
    CHECK(up < 4900);
    CHECK(down < 4900);
    // At least the seal of one packet a tick.
    CHECK(std::min(up, down) > 60 * 28);
    CHECK(party.machines[1]->stats().bytes_sent == Approx(static_cast<double>(after.bytes_up)).margin(400));
}

TEST_CASE("four players at 100 ms and 25% loss agree on 10,000 ticks") {
    Party party(match_of(4, 10'000, GENERATE(0U, 8U)));
    for (int i = 0; i < 3; ++i) {
        party.join({.round_trip = 100ms, .jitter = 10ms, .loss = 0.25});
    }
    REQUIRE(party.finish(200s));
    CHECK(party.disagreement().empty());
    CHECK(party.host->stats().desyncs == 0);
    CHECK(party.machines[1]->stats().loss == Approx(0.25).margin(0.08));
}

TEST_CASE("each input lands once while delays change and two players share a connection") {
    Party party(match_of(4, 900, GENERATE(0U, 6U), 4));
    Machine& pair = party.admit(bad_link, {.local_players = 2});
    Machine& single = party.join(bad_link);
    pair.frame = 33ms;
    single.frame = 7ms;
    CountingHand hand;
    for (Machine& machine : party.machines) {
        hand.hold(machine);
    }
    REQUIRE(party.run_to_tick(200));
    CHECK(pair->local_seats() == std::vector{1, 2});
    for (int seat = 0; seat < 4; ++seat) {
        REQUIRE(party.host->set_input_delay(seat, 20 + 5 * seat));
    }
    REQUIRE(party.run_to_tick(400));
    CHECK(hand.given[2].size() - hand.given[1].size() == 5);
    CHECK(party.host->stats(single->local_peer())->input_delay == 35);
    REQUIRE(pair->set_input_delay(1, 3));
    REQUIRE(party.host->set_input_delay(0, 0));
    REQUIRE(party.host->set_input_delay(3, std::nullopt));
    CHECK_FALSE(pair->set_input_delay(3, 3));
    REQUIRE(party.finish());
    CHECK(party.disagreement().empty());
    CHECK(hand.all_landed(party.host));
    CHECK(play_seconds(party.host) < 16);
}

TEST_CASE("each seat's delay follows its own round trip") {
    Party party(match_of(3, 0));
    Machine& near = party.admit({.round_trip = 10ms});
    Machine& far = party.admit({.round_trip = 200ms});
    party.run(5s);
    // Twelve ticks of round trip, up to two more for the frames at both ends, and the margins.
    CHECK(far->stats().input_delay == Approx(16).margin(2));
    CHECK(near->stats().input_delay <= 5);
    CHECK(party.host->stats().input_delay == Approx(7).margin(1));
    CHECK(std::chrono::duration<double>(far->stats().round_trip).count() == Approx(0.217).margin(0.018));

    party.network.set_link(*far.link, {.round_trip = 10ms});
    party.run(15s);
    CHECK(far->stats().input_delay <= 5);
    party.network.set_link(*near.link, {.round_trip = 150ms});
    party.run(5s);
    CHECK(near->stats().input_delay >= 11);
    const std::uint64_t stalls = party.host->stats().stalls;
    party.run(5s);
    CHECK(party.host->stats().stalls == stalls);
}

TEST_CASE("a host that does not wait repeats the last input of a late player") {
    HostOptions options = match_of(3, 600, GENERATE(0U, 8U));
    options.repeat_late_inputs = true;
    Party party(options);
    Machine& steady = party.admit();
    Machine& shaky = party.admit();
    shaky.input = [](int, std::uint32_t tick) {
        return Tally::Input{.move = static_cast<std::uint8_t>(tick)};
    };
    REQUIRE(party.run_to_tick(100));
    REQUIRE(shaky->submit(2, {.serial = 1}));
    party.network.cut(*shaky.link, 2s);
    REQUIRE(party.finish());
    CHECK(party.disagreement().empty());
    CHECK(play_seconds(steady) == Approx(10).margin(0.15));
    CHECK(party.host.count(Kind::left) == 0);
    const auto move_on = [&](std::uint32_t tick) {
        return party.host.stream[tick - 1].record.input(2, 2)[0];
    };
    CHECK(move_on(130) == move_on(200));
    CHECK(move_on(500) == 500 % 256);
    CHECK(party.host->confirmed().seats[2].commands == 1);
}

TEST_CASE("the states to draw are consecutive, and drawn time runs evenly") {
    Party party(match_of(2, 0, 12));
    Machine& guest = party.join(bad_link);
    guest.frame = 6944us;
    REQUIRE(party.run_to_tick(180));
    double last = 0;
    double worst = 0;
    bool consecutive = true;
    guest.after_update = [&](auto /*events*/) {
        consecutive = consecutive && guest->previous().now + 1 == guest->current().now &&
                      guest->current().now == guest->tick() &&
                      guest->confirmed().now == guest->confirmed_tick();
        const double drawn = guest->tick() + guest->fraction().raw() / 65536.0;
        worst = last == 0 ? 0 : std::max(worst, std::abs((drawn - last) / (60 * 0.006944) - 1));
        last = drawn;
    };
    const std::uint64_t stalls = guest->stats().stalls;
    party.run(5s);
    CHECK(consecutive);
    REQUIRE(guest->stats().stalls == stalls);
    CHECK(worst < 0.06);
}

TEST_CASE("a session with no network has the same API") {
    TallySession session =
        TallySession::offline({.match = {.seats = 4, .last_tick = 120}, .local_players = 2}).value();
    std::uint32_t reads = 0;
    for (Duration now = 5h; session.phase() != SessionPhase::finished && now < 5h + 3s; now += 7ms) {
        session.update(now, [&](int seat) {
            reads += 1;
            return Tally::Input{.move = static_cast<std::uint8_t>(1 + seat)};
        });
    }
    CHECK(session.confirmed().seats[0].moved == 120);
    CHECK(session.confirmed().seats[1].moved == 240);
    CHECK(reads == 240);
    CHECK(session.stats().stalls == 0);
    CHECK(session.stats().input_delay == 0);
}

TEST_CASE("an update keeps to its catch-up budget, and time that goes back is none") {
    TallySession session = TallySession::offline({.local = {.catch_up_ticks = 5}}).value();
    session.update(0s);
    session.update(10s);
    CHECK(session.tick() == 5);
    session.update(1s);
    session.update(1s);
    CHECK(session.tick() == 11);
    session.update(1s + 50ms);
    CHECK(session.tick() == 14);
}

TEST_CASE("64 players and 64 spectators play a match") {
    HostOptions options = match_of(64, 240, 4);
    options.local.history_bytes = 100'000;
    Party party(options);
    for (int i = 1; i < 128; ++i) {
        party.join(bad_link, {.local_players = i < 64 ? 1U : 0U, .local = options.local});
    }
    REQUIRE(party.finish());
    CHECK(party.disagreement().empty());
    CHECK(party.host->peers().size() == 128);
    CHECK(party.host->stats().desyncs == 0);
    CHECK(play_seconds(party.host) < 4.5);
    for (const Machine& machine : party.machines) {
        CHECK(machine->phase() == SessionPhase::finished);
    }
    CHECK(party.admit(good_link, spectator)->close_reason() == CloseReason::full);
}

TEST_CASE("one line tests a game on the simulated network") {
    const auto input = [](const Tally&, int, Random& random) {
        return Tally::Input{static_cast<std::uint8_t>(random.below(3))};
    };
    const auto command = [](const Tally&, int, Random& random) {
        return random.below(20) == 0 ? std::optional(Tally::Command{random.next()}) : std::nullopt;
    };
    const CheckResult sound =
        network_test<Tally>({}, {.ticks = 200, .players = 4, .input = input, .command = command});
    CHECK(sound);
    CHECK(sound.tick == 200);

    const CheckResult leaky = network_test<Tally>({.unsaved = 5, .leak_from = 77}, {.input = input});
    CHECK_FALSE(leaky.passed);
    CHECK(leaky.tick == 77);
    CHECK(leaky.field == "glitch");

    CHECK(mentions(network_test<Tally>({}, {.players = 65}).message, "65"));
    CHECK(mentions(network_test<Tally>({}, {}, {.link = {.loss = 1}}).message, "did not answer"));
}

}  // namespace instep::test

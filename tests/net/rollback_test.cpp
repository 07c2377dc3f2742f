// Predictions, corrections and effects.

#include "party.hpp"
#include "support/catch.hpp"

namespace instep::test {
namespace {

using Action = Tally::Action;

// Does one thing on the ticks from `first` to `last`, and else nothing.
auto acts(Action action, std::uint32_t first, std::uint32_t last) {
    return [=](int /*seat*/, std::uint32_t tick) {
        return Tally::Input{.action = tick >= first && tick <= last ? action : Action::none};
    };
}

// The host and a guest 100 ms away, with no input delay, so that each mispredicts the other.
struct Duel {
    explicit Duel(SessionSetup<Tally> guest_setup = {})
        : party(match_of(2, 200, 16, 0)),
          guest(party.join({.round_trip = 100ms}, {}, std::move(guest_setup))) {
        party.host.input = guest.input = acts(Action::none, 0, 0);
    }

    Party party;
    Machine& guest;
};

std::vector<std::uint64_t> hashes_of(const Machine& machine) {
    std::vector<std::uint64_t> hashes;
    hashes.reserve(machine.stream.size());
    for (const Machine::Confirmed& entry : machine.stream) {
        hashes.push_back(entry.hash);
    }
    return hashes;
}

}  // namespace

TEST_CASE("rollback gives the hashes of lockstep, even when corrections meet a full window") {
    const auto play = [](std::uint32_t window) {
        Party party(match_of(3, 300, window, 0));
        party.admit({.round_trip = 300ms, .jitter = 30ms, .loss = 0.1});
        party.admit(bad_link);
        for (Machine& machine : party.machines) {
            machine.input = [](int seat, std::uint32_t tick) {
                Random random(tick * 64 + seat);
                return Tally::Input{static_cast<std::uint8_t>(random.next()),
                                    static_cast<Action>(random.below(3))};
            };
        }
        REQUIRE(party.finish());
        // Every prediction is wrong here, the first included, and none may pass for a desync.
        CHECK(party.host->stats().desyncs == 0);
        const PeerStats far = party.machines[1]->stats();
        CHECK(far.deepest_rollback <= window);
        CHECK(far.deepest_rollback >= std::min(window, 9U));
        CHECK((window > 3 || far.stalls > 0));
        return hashes_of(party.machines[1]);
    };
    const std::vector<std::uint64_t> lockstep = play(0);
    CHECK(lockstep.size() == 301);
    CHECK(play(3) == lockstep);
    CHECK(play(16) == lockstep);
}

TEST_CASE("a shot that was predicted and never fired leaves no trace") {
    Duel duel;
    duel.party.host.input = [](int, std::uint32_t tick) {
        return Tally::Input{.action = tick == 50 || tick == 120 ? Action::shoot : Action::none};
    };
    std::uint32_t most_ids = 0;
    duel.guest.after_update = [&](auto /*events*/) {
        most_ids = std::max(most_ids, duel.guest->current().next_shot);
    };
    REQUIRE(duel.party.finish());
    CHECK(most_ids > 3);
    CHECK(duel.guest->confirmed().shots == std::vector<std::uint32_t>{1, 2});
    CHECK(duel.party.disagreement().empty());
}

TEST_CASE("a hit that is simulated five times is one event and one confirmation") {
    int simulated = 0;
    Duel duel({.game_options = {
                   .after_tick = [&](Tally&, std::uint32_t tick) { simulated += tick == 100 ? 1 : 0; }}});
    duel.party.host.input = [](int, std::uint32_t tick) {
        return Tally::Input{.move = static_cast<std::uint8_t>(tick)};
    };
    duel.party.network.set_link(0, {.round_trip = 200ms});
    duel.guest.input = acts(Action::shoot, 100, 100);
    REQUIRE(duel.party.finish());
    CHECK(simulated >= 5);
    REQUIRE(duel.guest.count(Kind::effect) == 1);
    REQUIRE(duel.guest.count(Kind::effect_confirmed) == 1);
    CHECK(duel.guest.count(Kind::effect_cancelled) == 0);
    const SessionEvent hit = duel.guest.first(Kind::effect);
    CHECK(hit.tick == 100);
    CHECK(hit.key == 1);
    CHECK(TallySession::effect(hit).seat == 1);
    CHECK_FALSE(hit.catching_up);
    CHECK(duel.guest.first(Kind::effect_confirmed).handle == hit.handle);
    CHECK(duel.guest.time_of(Kind::effect_confirmed) - duel.guest.time_of(Kind::effect) > 150ms);
}

TEST_CASE("a predicted hit that did not happen is one event and one cancellation") {
    Duel duel;
    duel.party.host.input = acts(Action::block, 100, 100);
    duel.guest.input = acts(Action::shoot, 100, 100);
    REQUIRE(duel.party.finish());
    REQUIRE(duel.guest.count(Kind::effect) == 1);
    REQUIRE(duel.guest.count(Kind::effect_cancelled) == 1);
    CHECK(duel.guest.count(Kind::effect_confirmed) == 0);
    CHECK(duel.guest.first(Kind::effect_cancelled).handle == duel.guest.first(Kind::effect).handle);
}

TEST_CASE("an effect that waits for confirmation comes only if it happened") {
    const bool blocked = GENERATE(false, true);
    Duel duel;
    duel.party.host.input = acts(blocked ? Action::block : Action::none, 100, 100);
    duel.guest.input = acts(Action::cheer, 100, 100);
    REQUIRE(duel.party.finish());
    CHECK(duel.guest.count(Kind::effect) == (blocked ? 0 : 1));
    CHECK(duel.guest.count(Kind::effect_cancelled) == 0);
    CHECK(duel.guest.time_of(Kind::effect) == duel.guest.time_of(Kind::effect_confirmed));
}

TEST_CASE("a predicted knock-out that is rolled back ends nothing, and a confirmed one ends all") {
    Duel duel;
    duel.party.host.input = acts(Action::block, 50, 50);
    duel.guest.input = [](int, std::uint32_t tick) {
        return Tally::Input{.action = tick == 50 || tick == 150 ? Action::knock_out : Action::none};
    };
    int frames_on_knock_out = 0;
    duel.guest.after_update = [&](auto /*events*/) {
        frames_on_knock_out += duel.guest->tick() == 50 ? 1 : 0;
    };
    REQUIRE(duel.party.finish());
    CHECK(frames_on_knock_out > 1);
    CHECK(duel.guest.count(Kind::finished) == 1);
    CHECK(duel.guest.first(Kind::finished).tick == 150);
    CHECK(duel.guest.first(Kind::finished).end_reason == EndReason::game);
    CHECK(duel.guest->tick() == 150);
    CHECK(duel.party.disagreement().empty());
}

TEST_CASE("one slow player does not delay corrections between two fast ones") {
    Party party(match_of(3, 300, 30, 0));
    Machine& fast = party.admit({.round_trip = 50ms});
    Machine& slow = party.admit({.round_trip = 400ms});
    slow.input = acts(Action::none, 0, 0);
    REQUIRE(party.run_to_tick(100));
    std::uint32_t deepest = 0;
    const std::uint64_t before = fast->stats().rollbacks;
    fast.after_update = [&](auto /*events*/) {
        deepest = fast->stats().rollbacks > before ? std::max(deepest, fast->stats().rollback_depth) : 0;
    };
    REQUIRE(party.run_to_tick(200));
    CHECK(fast->tick() - fast->confirmed_tick() >= 10);
    CHECK(deepest >= 1);
    CHECK(deepest <= 4);
}

namespace {

// Its input is as large as one may be.
struct Mocap {
    static constexpr std::string_view name = "mocap/1";
    struct Input {
        std::array<std::uint8_t, max_input_bytes> pose{};
        static void fields(auto& self, auto& f) { f("pose", self.pose); }
    };

    std::array<std::uint8_t, max_seats> last_bytes{};
    void tick(Tick<Input>& tick) {
        for (const auto& player : tick.players()) {
            last_bytes[player.seat] = player.input.pose.back();
        }
    }
    static void fields(auto& self, auto& f) { f("last_bytes", self.last_bytes); }
};

}  // namespace

TEST_CASE("the largest inputs of many seats get hints, in the smallest packets") {
    const auto [seats, changes_every] = GENERATE(std::pair(1U, 1U), std::pair(max_local_players, 4U));
    CAPTURE(seats);
    SimulatedNetwork network;
    HostOptions options = match_of(seats + 2, 0, 30, 0);
    options.local_players = seats;
    auto host = Session<Mocap>::host(network.host(), options).value();
    const auto join = [&](Duration round_trip) {
        const LinkOptions link{.round_trip = round_trip, .loss = 0.02, .packet_limit = min_packet_bytes};
        return Session<Mocap>::join(network.client(network.add_link(link))).value();
    };
    auto fast = join(20ms);
    auto slow = join(400ms);
    const auto pose = [period = changes_every](int /*seat*/, std::uint32_t tick) {
        Mocap::Input input;
        input.pose.back() = static_cast<std::uint8_t>(tick / period);
        return input;
    };
    // The slow player keeps each tick unconfirmed for a dozen more, so only hints can bring these inputs
    // sooner.
    std::uint32_t oldest = 0;
    for (; fast.tick() < 240 && network.now() < 10s; network.advance(16'667us)) {
        host.update(network.now(), pose);
        fast.update(network.now());
        slow.update(network.now());
        for (std::uint32_t seat = 0; seat < seats && fast.tick() > 120; ++seat) {
            oldest = std::max(oldest, fast.tick() / changes_every - fast.current().last_bytes[seat]);
        }
    }
    CHECK(fast.tick() == 240);
    CHECK(fast.tick() - fast.confirmed_tick() >= 12);
    CHECK(oldest * changes_every <= 4);
}

namespace {

// Its input counts up, and it says so.
struct Metronome {
    static constexpr std::string_view name = "metronome/1";
    struct Input {
        std::uint8_t beat = 0;
        static void fields(auto& self, auto& f) { f("beat", self.beat); }
    };
    static Input predict(const Input& last) { return {static_cast<std::uint8_t>(last.beat + 1)}; }

    std::uint32_t sum = 0;
    void tick(Tick<Input>& tick) {
        for (const auto& player : tick.players()) {
            sum += player.input.beat;
        }
    }
    static void fields(auto& self, auto& f) { f("sum", self.sum); }
};

}  // namespace

TEST_CASE("a game's own prediction is used") {
    SimulatedNetwork network;
    auto host = Session<Metronome>::host(network.host(), match_of(2, 200, 16, 0)).value();
    auto guest = Session<Metronome>::join(network.client(network.add_link({.round_trip = 100ms}))).value();
    const auto beat = [](int, std::uint32_t tick) {
        return Metronome::Input{static_cast<std::uint8_t>(tick)};
    };
    std::uint32_t predicted = 0;
    for (; guest.phase() != SessionPhase::finished && network.now() < 10s; network.advance(8ms)) {
        host.update(network.now(), beat);
        guest.update(network.now(), beat);
        predicted = std::max(predicted, guest.tick() - guest.confirmed_tick());
    }
    CHECK(guest.confirmed().sum == 200 * 201);
    CHECK(predicted >= 5);
    CHECK(guest.stats().rollbacks + host.stats().rollbacks == 0);
}

}  // namespace instep::test

// Calls and failures at awkward moments of a session's life.

#include <stdexcept>

#include <instep/replay/report.hpp>
#include <instep/replay/verify.hpp>

#include "connection_pair.hpp"
#include "host_and_guest.hpp"
#include "session/session_driver.hpp"
#include "support/catch.hpp"

namespace instep::test {
namespace {

/// Stands for a world: it has a rules number, and each build of it knows the rules up to `Newest`.
template <std::uint32_t Newest>
struct Ruled {
    std::uint32_t rules = Newest;
};

template <std::uint32_t Newest>
struct RuledGame {
    static constexpr std::string_view name = "ruled/1";
    using Input = None;
    Ruled<Newest> world;
    static void fields(auto& self, auto& f) { f("world", self.world); }
    void tick(Tick<Input>& /*tick*/) {}
};

}  // namespace
}  // namespace instep::test

template <std::uint32_t Newest>
struct instep::Codec<instep::test::Ruled<Newest>> {
    static void write(Writer& writer, const test::Ruled<Newest>& item) { writer.value(item.rules); }
    static void read(Reader& reader, test::Ruled<Newest>& item) { reader.value(item.rules); }
    static void describe(Describer& describer, Label label, const test::Ruled<Newest>& item) {
        describer(label, item.rules);
    }
    static std::uint32_t rules(const test::Ruled<Newest>& item) { return item.rules; }
};

namespace instep::test {

TEST_CASE("closing in any frame of admission is quick, and frees the seat") {
    const bool in_match = GENERATE(false, true);
    for (int frame = 0; frame < 30; ++frame) {
        CAPTURE(in_match, frame);
        HostOptions options = match_of(3, 0);
        options.start_players = in_match ? 1 : 3;
        // On this link the state would take ten seconds.
        HostAndGuest<Tally> two(options, {.game = {.ballast = *noise(500'000)}},
                                {.round_trip = 100ms, .bytes_per_second = 50'000});
        two.run(frame * two.frame);
        two.guest.close();
        CHECK(two.run_until([&] { return two.guest.close_reason() == CloseReason::quit; }, 1s));
        CHECK(two.run_until([&] { return two.host.peers().size() == 1; }, 100ms));
        two.run(500ms);
        CHECK(two.host.peers().size() == 1);
        CHECK(two.at_guest.count(Kind::closed) == 1);
    }
}

TEST_CASE("closing in any frame of a return frees the seat, once the host can hear it") {
    for (int frame = 0; frame < 8; ++frame) {
        CAPTURE(frame);
        HostOptions options = match_of(2, 0);
        options.timeout = 1s;
        HostAndGuest<Tally> two(options, {}, {.round_trip = 100ms}, {.rejoin_timeout = 10s});
        two.run(1s);
        two.network.cut(0, 2s);
        REQUIRE(two.run_until([&] { return !two.host.peers()[1].connected; }));
        REQUIRE(two.run_until([&] { return two.host.peers()[1].connected; }));
        two.run(frame * two.frame);
        two.guest.close();
        CHECK(two.run_until([&] { return two.guest.close_reason() && two.host.peers().size() == 1; }, 1s));
    }
}

TEST_CASE("input delays stay with their players when seats are swapped") {
    HostOptions options = match_of(3, 0, 0, 4);
    options.manual_start = true;
    Party party(options);
    Machine& ordered = party.admit();
    Machine& own_choice = party.admit();
    REQUIRE(party.host->set_input_delay(0, 7));
    REQUIRE(party.host->set_input_delay(1, 9));
    REQUIRE(own_choice->set_input_delay(2, 11));
    REQUIRE(party.host->swap_seats(0, 1));
    REQUIRE(party.host->swap_seats(0, 2));
    REQUIRE(party.host->start());
    REQUIRE(party.run_to_tick(30));
    CHECK(std::array{party.host.seat(), ordered.seat(), own_choice.seat()} == std::array{1, 2, 0});
    CHECK(party.host->stats().input_delay == 7);
    CHECK(ordered->stats().input_delay == 9);
    CHECK(own_choice->stats().input_delay == 11);

    const std::string ticket = ordered->ticket();
    party.crash(ordered);
    Machine& successor = party.admit(good_link, {.ticket = ticket});
    party.run(1s);
    CHECK(successor->stats().input_delay == 9);
}

TEST_CASE("an input function that throws costs that one input, on a host and on a guest") {
    const bool on_host = GENERATE(false, true);
    HostAndGuest<Tally> two(match_of(2, 100, GENERATE(0U, 8U)), {});
    TallySession& thrower = on_host ? two.host : two.guest;
    TallySession& other = on_host ? two.guest : two.host;
    int thrown = 0;
    std::size_t finishes = 0;
    for (int frame = 0; frame < 200; ++frame, two.network.advance(two.frame)) {
        other.update(two.network.now());
        try {
            const auto events = thrower.update(two.network.now(), [](int /*seat*/, std::uint32_t tick) {
                return tick == 40 || tick == 100 ? throw std::runtime_error("unplugged")
                                                 : Tally::Input{.move = 1};
            });
            finishes += std::count_if(events.begin(), events.end(),
                                      [](const SessionEvent& event) { return event.kind == Kind::finished; });
        } catch (const std::runtime_error&) {
            ++thrown;
        }
    }
    CHECK(thrown == 2);
    CHECK(finishes == 1);
    CHECK(thrower.status());
    CHECK(thrower.confirmed().seats[on_host ? 0 : 1].moved == 98);
    CHECK(thrower.confirmed_hash() == other.confirmed_hash());
}

TEST_CASE("an exception from approve refuses the newcomer, and one from on_confirmed loses no tick") {
    HostOptions options = match_of(2, 20);
    options.start_players = 1;
    options.approve = [](const PeerInfo& /*newcomer*/) -> Status { throw std::runtime_error("no database"); };
    std::uint32_t ticks_seen = 0;
    options.local.on_confirmed = [&](const Record& record, std::uint32_t tick, std::uint64_t /*hash*/) {
        ticks_seen += record.is_tick ? 1 : 0;
        if (tick == 15) {
            throw std::runtime_error("no disk");
        }
    };
    HostAndGuest<Tally> two(options, {});
    CHECK_THROWS_WITH(two.run(1s), "no database");
    CHECK_THROWS_WITH(two.run(1s), "no disk");
    two.run(1s);
    CHECK(two.guest.close_reason() == CloseReason::denied);
    CHECK(ticks_seen == 20);
    CHECK(two.host.confirmed().seats[0].ticks == 20);
}

TEST_CASE("an exception from a transport closes the session with a failure") {
    struct Broken final : Transport {
        Result<ConnectionId> connect() override { return ConnectionId{1}; }
        bool receive(Duration /*now*/, Arrival& /*arrival*/) override {
            throw std::runtime_error("no driver");
        }
        void send(ConnectionId /*connection*/, ByteView /*bytes*/) override {}
        void close(ConnectionId /*connection*/) override {}
        [[nodiscard]] std::string address(ConnectionId /*connection*/) const override { return {}; }
    };
    TallySession session = TallySession::join(std::make_unique<Broken>()).value();
    CHECK_THROWS_WITH(session.update(0s), "no driver");
    CHECK(session.phase() == SessionPhase::closed);
    CHECK(mentions(session.status().error().message, "exception"));
    CHECK(session.update(1s).back().kind == Kind::closed);
}

TEST_CASE("a desync is announced once and reported where it can be, whenever its peer dies") {
    std::size_t reports = 0;
    std::size_t whole_reports = 0;
    constexpr std::size_t moments = 30;
    for (std::size_t frame = 0; frame < moments; ++frame) {
        CAPTURE(frame);
        HostOptions options = match_of(2, 200);
        options.timeout = 1s;
        Party party(options);
        Machine& odd = party.admit({.round_trip = 100ms}, {},
                                   with_glitch([](std::uint32_t tick) { return tick == 50; }));
        REQUIRE(party.run_until([&] { return odd->confirmed_tick() >= 52; }));
        party.run(frame * odd.frame);
        party.crash(odd);
        REQUIRE(party.finish());
        CHECK(party.host.count(Kind::desync) == 1);
        CHECK(party.host.first(Kind::finished).tick == 200);
        for (const SessionEvent& event : party.host.all(Kind::report)) {
            const DesyncReport report = read_report(Source::memory(event.data)).value();
            CHECK(report.tick == 50);
            ++reports;
            whole_reports += report.sides[1].state ? 1 : 0;
        }
    }
    // It died before it named the tick, before it sent its state, and after both.
    CHECK(reports < moments);
    CHECK(whole_reports < reports);
    CHECK(whole_reports > 0);
}

TEST_CASE("a player who returns after the host's log has aged out gets a snapshot, and loses no command") {
    Bytes file;
    HostOptions options = match_of(2, 3000);
    options.timeout = 1s;
    Party party(options);
    Machine& guest = party.admit(good_link, {.rejoin_timeout = 60s});
    REQUIRE(guest->record(memory_output(file)));
    REQUIRE(party.run_to_tick(60));
    // The log reaches back twice the timeout and 30 s.
    party.network.cut(*guest.link, 40s);
    REQUIRE(guest->submit(guest.seat(), {7}));
    REQUIRE(party.finish());
    CHECK(party.disagreement().empty());
    CHECK(guest.count(Kind::reconnected) == 1);
    CHECK(guest.count(Kind::abandoned) == 0);
    REQUIRE(guest.count(Kind::started) == 2);
    CHECK(guest.all(Kind::started)[1].tick > 2000);
    CHECK(guest->confirmed().seats[1].returns == 1);
    CHECK(guest->confirmed().seats[1].commands == 1);
    CHECK(mentions(guest.first(Kind::warning).text, "missed the ticks"));
    CHECK_FALSE(verify_replay(Source::memory(file), *make_simulation<Tally>()).value().mismatch);
}

TEST_CASE("a rematch under newer rules is refused while a player lacks them, and sends a spectator away") {
    const std::uint32_t guest_players = GENERATE(0U, 1U);
    HostOptions options = match_of(2, 10);
    options.start_players = 1 + guest_players;
    HostAndGuest<RuledGame<2>, RuledGame<1>> two(options, {.game = {{1}}}, good_link,
                                                 {.local_players = guest_players});
    two.run(1s);
    REQUIRE(two.host.phase() == SessionPhase::finished);
    const Status started = two.host.start({{2}});
    two.run(1s);
    if (guest_players == 0) {
        CHECK(started);
        CHECK(two.guest.close_reason() == CloseReason::game);
        CHECK(mentions(two.guest.status().error().message, "needs physics rules 2"));
    } else {
        CHECK(
            mentions(started.error().message, "needs physics rules 2, and the newest that peer 1 has are 1"));
        CHECK(two.host.start({{1}}));
        two.run(1s);
        CHECK(two.at_guest.count(Kind::finished) == 2);
    }
}

TEST_CASE("a host need not be peer 0") {
    SimulatedNetwork network;
    REQUIRE(net::start_cryptography());
    net::SessionDriver host(
        network.host(),
        make_simulation<Tally>({}, with_glitch([](std::uint32_t tick) { return tick == 30; }).game_options),
        {});
    host.state().peer.id = 7;
    REQUIRE(host.become_host(match_of(3, 120), {to_bytes(Tally::Profile{})}));
    std::vector<TallySession> guests;
    guests.push_back(TallySession::join(network.client(network.add_link(good_link))).value());
    guests.push_back(TallySession::join(network.client(network.add_link(good_link))).value());
    Machine seen;
    for (int frame = 0; frame < 240; ++frame, network.advance(16ms)) {
        host.update(network.now(), {});
        guests[1].update(network.now());
        const auto events = guests[0].update(network.now());
        seen.events.insert(seen.events.end(), events.begin(), events.end());
        if (frame == 60) {
            CHECK(host.role().send_message(Bytes{1}, {}));
        }
    }
    CHECK(guests[0].peers().front().id == 7);
    CHECK(guests[0].local_peer() > 7);
    CHECK(seen.first(Kind::message).peer == 7);
    CHECK(seen.first(Kind::desync).peer == 7);
    CHECK(seen.first(Kind::finished).hash == host.state().playback->confirmed_hash().state);
    CHECK(host.role().stats(7)->agreed_tick == 120);
}

}  // namespace instep::test

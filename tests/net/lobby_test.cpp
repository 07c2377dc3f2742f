// The match around the ticks: the door, the lobby, messages, commands, pauses and rematches.

#include <instep/replay/player.hpp>
#include <instep/replay/verify.hpp>

#include "party.hpp"
#include "support/catch.hpp"

namespace instep::test {
namespace {

HostOptions with_lobby(std::uint32_t seats, std::uint32_t ticks) {
    HostOptions options = match_of(seats, ticks);
    options.manual_start = true;
    return options;
}

std::vector<std::string> heard(const Machine& machine) {
    std::vector<std::string> texts;
    for (const SessionEvent& event : machine.all(Kind::message)) {
        texts.push_back(std::to_string(event.peer) + ":" + std::string(event.data.begin(), event.data.end()));
    }
    return texts;
}

// The ticks on which a seat's commands landed, by serial, in the order of landing.
std::vector<std::pair<std::uint32_t, std::uint32_t>> landings(const Machine& machine, int seat) {
    std::vector<std::pair<std::uint32_t, std::uint32_t>> found;
    for (const Machine::Confirmed& entry : machine.stream) {
        for (const StreamEvent& event : entry.record.events) {
            if (event.kind == StreamEvent::Kind::command && event.seat == seat) {
                found.emplace_back(from_bytes<Tally::Command>(event.data).value().serial, entry.tick);
            }
        }
    }
    return found;
}

}  // namespace

TEST_CASE("the host approves, seats and starts, and everyone sees who is ready") {
    HostOptions options = with_lobby(4, 60);
    options.approve = [](const PeerInfo& newcomer) {
        return TallySession::profile(newcomer.seats.at(0)).name == "Troll" ? Error{"no trolls"} : Status();
    };
    Party party(options, {.profiles = {{"Host"}}});
    Machine& troll = party.admit(bad_link, {}, {.profiles = {{"Troll"}}});
    CHECK(troll->close_reason() == CloseReason::denied);
    CHECK(mentions(troll->status().error().message, "no trolls"));

    Machine& blue = party.admit(bad_link, {}, {.profiles = {{"Blue"}}});
    Machine& red = party.join(bad_link, {}, {.profiles = {{"Red"}}});
    REQUIRE(red->set_ready(true));
    REQUIRE(blue->set_profile(1, {"Bleu"}));
    REQUIRE(blue->set_profile(1, {"Troll"}));
    CHECK_FALSE(blue->set_profile(0, {"Thief"}));
    CHECK(mentions(blue->set_profile(1, {std::string(2000, 'x')}).error().message, "1024"));
    party.run(2s);
    REQUIRE(party.host->swap_seats(0, 2));
    REQUIRE(party.host->swap_seats(1, 3));
    CHECK_FALSE(party.host->swap_seats(1, 4));
    party.run(1s);
    CHECK(blue->phase() == SessionPhase::lobby);
    REQUIRE(blue->peers().size() == 3);
    CHECK(blue->peers()[2].ready);
    CHECK_FALSE(blue->peers()[1].ready);
    CHECK(TallySession::profile(red->peers()[1].seats[0]).name == "Bleu");
    CHECK(blue->peers()[2].address.empty());

    CHECK_FALSE(blue->start());
    REQUIRE(party.host->start({.next_shot = 42}));
    CHECK_FALSE(party.host->start());
    CHECK_FALSE(party.host->swap_seats(0, 1));
    REQUIRE(party.finish());
    CHECK(party.disagreement().empty());
    const Tally& end = red->confirmed();
    CHECK(end.next_shot == 42);
    CHECK(end.seats[0].name + end.seats[1].name + end.seats[2].name + end.seats[3].name == "RedHostBleu");
    CHECK_FALSE(blue->peers()[2].ready);
}

TEST_CASE("other content is refused by name at the door") {
    const Tally::Context modded{.balance = 2};
    Party party(match_of(2, 60));
    Machine& guest = party.admit(good_link, {}, {.game_options = {.context = &modded}});
    CHECK(guest->close_reason() == CloseReason::game);
    CHECK(mentions(guest->status().error().message, "\"balance\""));
    CHECK(party.host->peers().size() == 1);
}

TEST_CASE("a password lets in only those who know it") {
    HostOptions options = match_of(2, 30);
    options.password = "grüne Tür";
    Party party(options);
    for (const char* guess : {"green door", ""}) {
        Machine& stranger = party.admit(bad_link, {.password = guess});
        CHECK(stranger->close_reason() == CloseReason::password);
        CHECK(mentions(stranger->status().error().message, "password"));
    }
    CHECK(party.network.now() < 2s);
    Machine& guest = party.join(bad_link, {.password = "grüne Tür"});
    REQUIRE(party.finish());
    CHECK(guest.first(Kind::finished).tick == 30);

    Party open(match_of(2, 30));
    CHECK(open.admit(good_link, {.password = "any"})->close_reason() == CloseReason::password);
}

TEST_CASE("a guest that takes seconds to stretch the password does not lose its seat to itself") {
    HostOptions options = match_of(2, 600);
    options.password = "slow";
    options.start_players = 1;
    Party party(options);
    Machine& guest = party.join(good_link, {.password = "slow"});
    REQUIRE(party.run_until([&] { return guest->stats().bytes_sent > 0; }));
    // The update that stretched it has only now sent the request, and the next one sees the time that it
    // took.
    guest->update(party.network.now(*guest.link) + max_handshake_time * 3 / 4);
    REQUIRE(party.finish());
    CHECK(guest.count(Kind::admitted) == 1);
    CHECK(guest.first(Kind::finished).tick == 600);
}

TEST_CASE("options out of range are refused with the value and the limit") {
    const auto problem = [](const HostOptions& options) {
        return TallySession::offline(options).error().message;
    };
    CHECK(problem({.rollback = 61}) == "the rollback window is 61 ticks; it must be 0 to 60 ticks");
    CHECK(mentions(problem({.input_delay = 121}), "121"));
    CHECK(mentions(problem({.timeout = 0s}), "timeout"));
    CHECK(mentions(problem({.match = {.seats = 65}}), "65"));
    CHECK(mentions(problem({.local_players = 3}), "0 to 2"));
    CHECK(mentions(problem({.start_players = 3}), "0 to 2"));
    CHECK(mentions(problem({.local = {.catch_up_ticks = 0}}), "catch-up"));
    CHECK_FALSE(TallySession::offline({}, {.profiles = {{}, {}}}));
    CHECK_FALSE(TallySession::join(nullptr));
    SimulatedNetwork network;
    CHECK(mentions(TallySession::join(network.client(0), {.ticket = "abc"}).error().message, "ticket"));
}

TEST_CASE("messages arrive in order before tick 0, in a stall, and for spectators") {
    Party party(with_lobby(3, 0));
    Machine& talker = party.admit({.round_trip = 100ms, .jitter = 40ms, .loss = 0.2});
    Machine& stuck = party.admit();
    Machine& watcher = party.admit(bad_link, spectator);
    party.run(1s);
    REQUIRE(talker->send_message("a"));
    REQUIRE(talker->send_message("b", std::array{watcher->local_peer()}));
    REQUIRE(talker->send_message(""));
    party.run(2s);
    REQUIRE(party.host->start());
    REQUIRE(party.run_to_tick(60));
    party.freeze(stuck, 4s);
    party.run(1s);
    const std::uint32_t stalled_on = party.host->confirmed_tick();
    REQUIRE(watcher->send_message("c"));
    party.run(1s);
    REQUIRE(party.host->send_message("d"));
    party.run(1s);
    CHECK(party.host->confirmed_tick() == stalled_on);
    using Texts = std::vector<std::string>;
    CHECK(heard(party.host) == Texts{"1:a", "1:", "3:c"});
    CHECK(heard(watcher) == Texts{"1:a", "1:b", "1:", "0:d"});
    CHECK(heard(talker) == Texts{"3:c", "0:d"});
}

TEST_CASE("messages are bounded in size and rate, and an honest talker is never dropped") {
    Party party(with_lobby(2, 0));
    Machine& talker = party.admit();
    CHECK(mentions(talker->send_message(std::string(1025, 'x')).error().message, "1025"));
    CHECK_FALSE(talker->send_message("x", std::array<PeerId, 1>{9}));
    std::size_t sent = 0;
    talker.after_update = [&](auto /*events*/) {
        while (party.network.now() < 20s && talker->send_message(std::string(1024, 'x'))) {
            ++sent;
        }
    };
    party.run(5s);
    party.network.cut(*talker.link, 9s);
    party.run(17s);
    CHECK(sent == Approx(30 + 10 * 20).margin(3));
    CHECK(party.host.count(Kind::message) == sent);
}

TEST_CASE("eight orders of 3,000 units on one tick at 5% loss land once, on the same tick everywhere") {
    Party party(match_of(8, 300, GENERATE(0U, 8U)));
    for (int i = 1; i < 8; ++i) {
        party.join(bad_link);
    }
    for (Machine& machine : party.machines) {
        machine.input = [&machine](int seat, std::uint32_t tick) {
            if (tick == 100) {
                CHECK(machine->submit(seat, {.serial = 1, .units = std::vector<std::uint16_t>(3000, 9)}));
            }
            return Tally::Input{};
        };
    }
    REQUIRE(party.finish());
    CHECK(party.disagreement().empty());
    for (int seat = 0; seat < 8; ++seat) {
        const auto landed = landings(party.host, seat);
        REQUIRE(landed.size() == 1);
        CHECK(landed[0].second >= 100);
        CHECK(landed[0].second < 160);
        for (const Machine& machine : party.machines) {
            CHECK(landings(machine, seat) == landed);
            CHECK(machine->confirmed().seats[seat].units == 3000);
        }
    }
}

TEST_CASE("at 30 and at 144 frames a second no command is lost, doubled or reordered") {
    Party party(match_of(3, 400, 8));
    party.host.frame = 33'333us;
    party.admit(bad_link).frame = 33'333us;
    party.admit({.round_trip = 100ms, .jitter = 30ms, .loss = 0.15, .duplicates = 0.1}).frame = 6'944us;
    REQUIRE(party.run_to_tick(30));
    std::array<std::uint32_t, 3> submitted{};
    for (Machine& machine : party.machines) {
        machine.after_update = [&](auto /*events*/) {
            if (machine->tick() < 300 &&
                machine->submit(machine.seat(), {.serial = submitted[machine.seat()]})) {
                ++submitted[machine.seat()];
            }
        };
    }
    REQUIRE(party.finish());
    CHECK(party.disagreement().empty());
    CHECK(submitted[2] > 4 * submitted[1]);
    for (int seat = 0; seat < 3; ++seat) {
        std::uint32_t in_order = 0;
        for (const auto& [serial, tick] : landings(party.machines[1], seat)) {
            in_order += serial == in_order ? 1 : 1000;
        }
        CHECK(in_order == submitted[seat]);
    }
}

TEST_CASE("beyond its budget a seat's command fails, and those before it all land") {
    Party party(match_of(2, 0));
    Machine& guest = party.admit();
    REQUIRE(party.run_to_tick(10));
    for (Machine* machine : {&party.host, &guest}) {
        TallySession& session = *machine->session;
        const int seat = machine->seat();
        CHECK(mentions(session.submit(seat, {.units = std::vector<std::uint16_t>(33'000)}).error().message,
                       "65536"));
        CHECK(mentions(session.submit(1 - seat, {}).error().message, "not this peer's"));
        const Tally::Command large{.units = std::vector<std::uint16_t>(30'000)};
        for (int i = 0; i < 4; ++i) {
            CHECK(session.submit(seat, large));
        }
        CHECK(mentions(session.submit(seat, large).error().message, "budget of 262144"));
    }
    party.run(8s);
    CHECK(guest->confirmed().seats[0].commands == 4);
    CHECK(guest->confirmed().seats[1].commands == 4);
    // Two fit the first second's allowance, and each further one waits most of a second.
    CHECK(landings(guest, 0).back().second - landings(guest, 0).front().second > 90);
    CHECK(guest->submit(1, {}));
}

TEST_CASE("everyone pauses on one tick, and pauses and speeds are kept in the replay") {
    Bytes file;
    HostOptions options = match_of(2, 400, GENERATE(0U, 8U));
    options.players_may_pause = true;
    Party party(options);
    Machine& guest = party.admit(bad_link);
    CHECK_FALSE(guest->pause());
    REQUIRE(guest->record(memory_output(file)));
    REQUIRE(party.run_to_tick(100));
    REQUIRE(guest->pause());
    party.run(1s);
    Machine& watcher = party.admit(good_link, spectator);
    REQUIRE(guest->submit(1, {}));
    party.run(30s);
    CHECK_FALSE(watcher->resume());
    CHECK(party.host.first(Kind::paused).seat == 1);
    for (const Machine& machine : party.machines) {
        CHECK(machine->paused());
        CHECK(machine->tick() == party.host.first(Kind::paused).tick);
    }
    CHECK_FALSE(guest->set_speed(200));
    CHECK_FALSE(party.host->set_speed(801));
    REQUIRE(party.host->set_speed(200));
    REQUIRE(party.host->resume());
    REQUIRE(party.finish());
    CHECK(party.disagreement().empty());
    CHECK(guest.first(Kind::speed_changed).speed == 200);
    CHECK(guest->confirmed().seats[1].commands == 1);
    const double seconds =
        std::chrono::duration<double>(guest.time_of(Kind::finished) - guest.time_of(Kind::resumed)).count();
    CHECK(seconds == Approx((400 - guest.first(Kind::paused).tick) / 120.0).margin(0.35));

    ReplayPlayer player = ReplayPlayer::open(Source::memory(file), *make_simulation<Tally>()).value();
    std::vector<StreamEvent::Kind> notices;
    while (player.advance()) {
        for (const StreamEvent& notice : player.notices()) {
            notices.push_back(notice.kind);
        }
    }
    CHECK(notices ==
          std::vector{StreamEvent::Kind::pause, StreamEvent::Kind::speed, StreamEvent::Kind::resume});
}

TEST_CASE("the host can hold the match for a player to return") {
    HostOptions options = match_of(3, 300);
    options.timeout = 1s;
    options.pause_for_rejoin = 5s;
    Party party(options);
    Machine& stays = party.admit();
    Machine& crashes = party.admit();
    CHECK(mentions(stays->pause().error().message, "no match"));
    REQUIRE(party.run_to_tick(60));
    CHECK(mentions(stays->pause().error().message, "only the host"));
    const std::string ticket = crashes->ticket();
    party.crash(crashes);
    party.run(3s);
    CHECK(stays->paused());
    CHECK(stays->waiting_for() == seat_bit(2));
    const bool returns = GENERATE(true, false);
    if (returns) {
        party.join(good_link, {.ticket = ticket});
    }
    REQUIRE(party.finish());
    CHECK(party.disagreement().empty());
    const Duration rest = stays.time_of(Kind::resumed) - stays.time_of(Kind::paused);
    CHECK(std::chrono::duration<double>(rest).count() == Approx(returns ? 2.3 : 5).margin(0.3));
    CHECK(stays.count(Kind::left) == (returns ? 0 : 1));
    CHECK(stays->confirmed().seats[2].ticks == (returns ? 300 : stays.first(Kind::left).tick));
}

TEST_CASE("the host can slow to its slowest machine, and speeds up again") {
    HostOptions options = match_of(2, 0);
    options.slow_to_slowest = true;
    Party party(options);
    // One tick in each of 40 frames a second.
    Machine& slow = party.admit(good_link, {.local = {.catch_up_ticks = 1}});
    slow.frame = 25ms;
    party.run(15s);
    CHECK(slow->speed() == Approx(66).margin(14));
    slow.frame = 5ms;
    party.run(15s);
    CHECK(slow->speed() == 100);
}

TEST_CASE("the same connections play a rematch with its own start and recording") {
    std::array<Bytes, 2> files;
    Party party(match_of(2, 100, GENERATE(0U, 8U)));
    Machine& guest = party.join({.round_trip = 150ms, .jitter = 30ms, .loss = 0.15});
    Machine& watcher = party.join(bad_link, spectator);
    REQUIRE(guest->record(memory_output(files[0])));
    std::vector<std::uint32_t> ids_at_end;
    guest.after_update = [&](std::span<const SessionEvent> events) {
        for (const SessionEvent& event : events) {
            if (event.kind == Kind::finished) {
                ids_at_end.push_back(guest->confirmed().next_shot);
                CHECK((ids_at_end.size() == 2 || guest->record(memory_output(files[1]))));
            }
        }
    };
    REQUIRE(party.run_until([&] { return party.host->phase() == SessionPhase::finished; }));
    // It crosses the end of the first match, and must not land in the second.
    CHECK(guest->submit(guest.seat(), {}));
    REQUIRE(party.host->swap_seats(0, 1));
    REQUIRE(party.host->start({.next_shot = 9}));
    REQUIRE(party.run_until(
        [&] { return guest.count(Kind::finished) == 2 && watcher.count(Kind::finished) == 2; }));
    CHECK(party.disagreement().empty());
    CHECK(ids_at_end == std::vector<std::uint32_t>{1, 9});
    CHECK(guest.all(Kind::started).at(1).seat == 0);
    CHECK(guest->confirmed().seats[0].commands + guest->confirmed().seats[1].commands == 0);
    for (std::size_t match = 0; match < 2; ++match) {
        const Verification replayed =
            verify_replay(Source::memory(files[match]), *make_simulation<Tally>()).value();
        CHECK(replayed.complete);
        CHECK(replayed.hash == party.host.all(Kind::finished).at(match).hash);
    }
}

TEST_CASE("a callback may submit and close, but not pull the match from under the update") {
    TallySession session = TallySession::offline().value();
    session.update(0s);
    session.update(50ms, [&] {
        CHECK(mentions(session.end_match().error().message, "callback"));
        CHECK(session.update(1s).empty());
        CHECK(session.submit(0, {}));
        return Tally::Input{};
    });
    CHECK(session.confirmed().seats[0].commands == 2);
    session.update(70ms, [&] {
        session.close();
        return Tally::Input{};
    });
    session.update(80ms);
    CHECK(session.close_reason() == CloseReason::quit);
    CHECK_FALSE(session.start());
}

namespace {

struct Surveyed {
    static constexpr std::string_view name = "surveyed/1";

    struct Input {
        bool step = false;

        static void fields(auto& self, auto& f) { f("step", self.step); }
    };

    struct Context {
        explicit Context(std::uint8_t size) : width(size) {}

        std::uint8_t width;

        static void fields(auto& self, auto& f) { f("width", self.width); }
    };

    std::uint32_t walked = 0;

    void tick(Tick<Surveyed>& tick) { walked += tick.context().width; }

    static void fields(auto& self, auto& f) { f("walked", self.walked); }
};

}  // namespace

TEST_CASE("a session says so when it lacks a context that it cannot make") {
    CHECK(Session<Surveyed>::offline().error().message.find("needs its Context") != std::string::npos);
    CHECK(Session<Surveyed>::join(nullptr).error().message.find("needs its Context") != std::string::npos);
    const Surveyed::Context map(7);
    CHECK(Session<Surveyed>::offline({}, {.game_options = {.context = &map}}).ok());
}

}  // namespace instep::test

// Each stated limit at its value, from the call on one machine to the state on another.

#include <instep/replay/verify.hpp>

#include "connection_pair.hpp"
#include "host_and_guest.hpp"
#include "support/catch.hpp"

namespace instep::test {
namespace {

/// A game whose state, input, command and profile can each have their largest size.
struct Bulk {
    static constexpr std::string_view name = "bulk/1";
    struct Input {
        std::array<std::uint8_t, max_input_bytes> keys{};
        static void fields(auto& self, auto& f) { f("keys", self.keys); }
    };
    struct Command {
        Bytes data;
        static void fields(auto& self, auto& f) { f("data", self.data); }
    };
    using Profile = Command;

    std::uint64_t input_sum = 0;
    std::uint64_t command_bytes = 0;
    std::uint64_t profile_bytes = 0;
    std::array<Bytes, 4> parts;

    static void fields(auto& self, auto& f) {
        f("input_sum", self.input_sum);
        f("command_bytes", self.command_bytes);
        f("profile_bytes", self.profile_bytes);
        f("parts", self.parts);
    }
    void tick(Tick<Bulk>& tick) {
        for (const auto& player : tick.players()) {
            input_sum += player.input.keys.back();
            profile_bytes += player.joined ? to_bytes(player.profile).size() : 0;
        }
        for (const auto& issued : tick.commands()) {
            command_bytes += to_bytes(issued.command).size();
        }
    }
};

/// A command or a profile with exactly this many bytes, its count included.
Bulk::Command of_size(std::size_t bytes) {
    Bulk::Command value{*noise(bytes)};
    value.data.resize(bytes - (to_bytes(value).size() - bytes));
    REQUIRE(to_bytes(value).size() == bytes);
    return value;
}

/// Each part has a count of four bytes, and may have up to `max_list_size` elements.
Bulk state_of_size(std::size_t bytes) {
    constexpr std::size_t other_bytes = 3 * 8 + 4 * 4;
    Bulk state;
    state.parts = {Bytes(max_list_size), Bytes(max_list_size), Bytes(max_list_size),
                   Bytes(bytes - 3 * max_list_size - other_bytes)};
    return state;
}

}  // namespace

TEST_CASE("a state of the largest size reaches a guest, and one byte more is refused by name") {
    const std::size_t size = max_snapshot_bytes + GENERATE(0U, 1U);
    HostOptions options = match_of(2, 0);
    HostAndGuest<Bulk> two(options, {.game = state_of_size(size)});
    two.frame = 50ms;
    // A guest sends its first input once the state has loaded and has the host's hash.
    REQUIRE(two.run_until([&] { return two.at_host.count(Kind::started) == 1; }, 10min));
    if (size == max_snapshot_bytes) {
        CHECK(two.at_host.count(Kind::peer_gone) == 0);
        CHECK(two.guest.confirmed().parts[3].size() == two.host.confirmed().parts[3].size());
    } else {
        CHECK(
            mentions(two.at_host.first(Kind::peer_gone).text, "268435457 bytes, and no more than 268435456"));
    }
}

TEST_CASE("all seats play with the largest inputs, profiles and commands, and the longest delay and window") {
    constexpr std::uint32_t ticks = 150;
    const SessionSetup<Bulk> setup{.profiles = std::vector(max_local_players, of_size(max_profile_bytes))};
    HostOptions options = match_of(max_seats, ticks, max_rollback, GENERATE(0U, max_input_delay));
    options.local_players = max_local_players;
    options.local.catch_up_ticks = max_catch_up_ticks;
    SimulatedNetwork network;
    std::vector<Session<Bulk>> peers;
    peers.push_back(Session<Bulk>::host(network.host(), options, setup).value());
    while (peers.size() < max_seats / max_local_players) {
        const std::size_t link = network.add_link(
            {.round_trip = 40ms, .packet_limit = peers.size() == 1 ? min_packet_bytes : max_packet_bytes});
        peers.push_back(
            Session<Bulk>::join(network.client(link), {.local_players = max_local_players}, setup).value());
    }
    Bytes file;
    REQUIRE(peers[1].record(memory_output(file)));
    const Bulk::Command command = of_size(max_command_bytes);
    const auto finished = [](const Session<Bulk>& peer) {
        return peer.phase() == SessionPhase::finished || peer.close_reason();
    };
    while (!std::all_of(peers.begin(), peers.end(), finished) && network.now() < 5min) {
        network.advance(16ms);
        for (Session<Bulk>& peer : peers) {
            peer.update(network.now(), [&](int seat, std::uint32_t tick) {
                if (tick == 1 && seat < static_cast<int>(max_local_players)) {
                    CHECK(peer.submit(seat, command));
                }
                Bulk::Input input;
                input.keys.fill(static_cast<std::uint8_t>(tick / 10 * 37));
                input.keys.back() = 1;
                return input;
            });
        }
    }
    for (const Session<Bulk>& peer : peers) {
        CAPTURE(peer.local_peer(), peer.status().error().message);
        CHECK(peer.confirmed().input_sum == ticks * max_seats);
        CHECK(peer.confirmed().profile_bytes == max_seats * max_profile_bytes);
        CHECK(peer.confirmed().command_bytes == max_local_players * max_command_bytes);
    }
    CHECK_FALSE(verify_replay(Source::memory(file), *make_simulation<Bulk>()).value().mismatch);
}

TEST_CASE("a guest's whole budget of commands lands, at the stated rate") {
    HostAndGuest<Bulk> two(match_of(2, 0), {});
    REQUIRE(two.run_until([&] { return two.guest.confirmed_tick() > 0; }));
    const Bulk::Command quarter = of_size(max_pending_command_bytes / 4 - command_overhead_bytes);
    CHECK(mentions(two.guest.submit(1, of_size(max_command_bytes + 1)).error().message, "65537 bytes"));
    for (int i = 0; i < 4; ++i) {
        REQUIRE(two.guest.submit(1, quarter));
    }
    CHECK(mentions(two.guest.submit(1, {}).error().message, "budget"));
    REQUIRE(
        two.run_until([&] { return two.guest.confirmed().command_bytes == 4 * to_bytes(quarter).size(); }));

    const std::uint32_t first_tick = two.guest.confirmed_tick();
    const std::uint64_t before = two.guest.confirmed().command_bytes;
    const Bulk::Command small = of_size(1024 - command_overhead_bytes);
    for (int frame = 0; frame < 600; ++frame) {
        while (two.guest.submit(1, small)) {
        }
        two.run(two.frame);
    }
    const double seconds = (two.guest.confirmed_tick() - first_tick) / 60.0;
    const std::uint64_t landed = (two.guest.confirmed().command_bytes - before) / to_bytes(small).size();
    CHECK(static_cast<double>(landed * 1024) / seconds == Approx(max_command_bytes_per_second).epsilon(0.12));
    CHECK_FALSE(two.guest.close_reason());
}

TEST_CASE("the most spectators watch, each hears the largest message, and one more is refused") {
    HostOptions options = match_of(1, 0);
    options.spectators = max_spectators;
    options.manual_start = true;
    Party party(options);
    for (std::uint32_t i = 0; i < max_spectators; ++i) {
        party.join({}, spectator).frame = 50ms;
    }
    REQUIRE(party.run_until([&] { return party.host->peers().size() == 1 + max_spectators; }));
    Machine& extra = party.admit({}, spectator);
    CHECK(extra->close_reason() == CloseReason::full);
    std::vector<PeerId> everyone;
    for (const PeerInfo& peer : party.host->peers()) {
        everyone.push_back(peer.id);
    }
    const Bytes message = *noise(max_message_bytes);
    REQUIRE(party.machines[1]->send_message(message, everyone));
    REQUIRE(party.host->start());
    party.run(1s);
    const auto is_served = [&](const Machine& machine) {
        return machine.first(Kind::message).data == message && machine->confirmed_tick() > 0;
    };
    CHECK(std::count_if(party.machines.begin(), party.machines.end(), is_served) == 1 + max_spectators);
}

TEST_CASE("a match keeps time at the ends of the tick rates and speeds") {
    const std::uint32_t tick_rate = GENERATE(1U, 1000U);
    const std::uint32_t speed = GENERATE(min_speed_percent, max_speed_percent);
    const auto timeout = GENERATE(min_timeout, max_timeout);
    CAPTURE(tick_rate, speed, timeout.count());
    const LocalOptions local{.catch_up_ticks = max_catch_up_ticks};
    HostAndGuest<Tally> two(
        {.match = {.tick_rate = tick_rate, .seats = 2}, .timeout = timeout, .local = local}, {},
        {.round_trip = 2ms}, {.local = local});
    two.frame = tick_rate == 1 ? 16ms : 2ms;
    REQUIRE(two.run_until([&] { return two.host.phase() == SessionPhase::playing; }));
    REQUIRE(two.host.set_speed(speed));
    two.run(2s);
    const std::uint32_t first_tick = two.guest.confirmed_tick();
    const int seconds = tick_rate == 1 ? 60 : 2;
    two.run(seconds * 1s);
    CHECK(two.guest.confirmed_tick() - first_tick ==
          Approx(seconds * tick_rate * speed / 100).epsilon(0.05).margin(1));
    CHECK(two.at_guest.count(Kind::reconnecting) == 0);
}

TEST_CASE("an outage just short of the longest timeout is ridden out") {
    HostOptions options = match_of(2, 0);
    options.timeout = max_timeout;
    HostAndGuest<Tally> two(options, {});
    two.run(1s);
    two.network.cut(0, max_timeout - 1s);
    two.run(max_timeout + 2s);
    CHECK(two.guest.confirmed_tick() > 150);
    CHECK(two.at_host.count(Kind::left) + two.at_guest.count(Kind::reconnecting) == 0);
}

TEST_CASE("a session makes its most reports, and repairs desyncs after that") {
    HostOptions options = match_of(2, 60 * (max_desync_reports + 2));
    options.max_resyncs = 100;
    Party party(options);
    Machine& odd = party.join(good_link, {}, with_glitch([](std::uint32_t tick) { return tick % 60 == 10; }));
    REQUIRE(party.finish());
    CHECK(party.disagreement().empty());
    for (const Machine* machine : {&party.host, &odd}) {
        CHECK(machine->count(Kind::report) == max_desync_reports);
        CHECK(machine->count(Kind::resynced) == max_desync_reports + 2);
    }
}

}  // namespace instep::test

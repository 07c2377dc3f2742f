// Faults planted in a game are traced, through a match on a bad link and its report, to their tick and field.

#include <instep/net/session.hpp>
#include <instep/net/simulated_network.hpp>
#include <instep/replay/report.hpp>

#include "replay/faults.hpp"
#include "support/catch.hpp"

namespace instep::test {
namespace {

using SoundRunners = Faulty<Fault::none>;

/// From tick 120 the width of each peer's own window leaks into the state.
struct LeakyRunners : SoundRunners {
    struct Context {
        std::int32_t window_width = 1280;
        [[nodiscard]] std::uint64_t content_hash() const { return 1; }
    };

    void tick(Tick<LeakyRunners>& tick) {
        Tick<SoundRunners> sound_tick({.number = tick.number(), .players = tick.players()});
        SoundRunners::tick(sound_tick);
        runners[3].position = tick.number() >= 120 ? tick.context().window_width / 2 : 0;
    }
};

/// What each of three peers saw of a match. Peer N has seat N, and peer 0 hosts.
struct Traces {
    std::array<std::vector<DesyncReport>, 3> reports;
    std::array<std::optional<std::uint64_t>, 3> last_hashes;
};

/// Plays 300 ticks. The last peer joins while the others are already playing.
template <class Game>
Traces trace_match(std::uint32_t rollback, const std::array<GameOptions<Game>, 3>& options = {}) {
    using std::chrono::milliseconds;
    SimulatedNetwork network;
    std::vector<Session<Game>> peers;
    const HostOptions hosting{
        .match = {.seats = 3, .last_tick = 300}, .start_players = 2, .rollback = rollback};
    peers.push_back(Session<Game>::host(network.host(), hosting, {.game_options = options[0]}).value());
    Traces traces;
    const auto play = [](int seat, std::uint32_t tick) {
        return typename Game::Input{static_cast<std::int8_t>(tick / 7 * (seat + 3)), tick % 20 < 3};
    };
    for (std::uint32_t host_tick = 0; network.now() < std::chrono::seconds(20);
         network.advance(milliseconds(8))) {
        if (peers.size() == 1 || (peers.size() == 2 && host_tick >= 1)) {
            const std::size_t link =
                network.add_link({.round_trip = milliseconds(60), .jitter = milliseconds(5), .loss = 0.05});
            peers.push_back(
                Session<Game>::join(network.client(link), {}, {.game_options = options[peers.size()]})
                    .value());
        }
        for (std::size_t peer = 0; peer < peers.size(); ++peer) {
            for (const SessionEvent& event : peers[peer].update(network.now(), play)) {
                if (event.kind == SessionEvent::Kind::report) {
                    traces.reports[peer].push_back(read_report(Source::memory(event.data)).value());
                } else if (event.kind == SessionEvent::Kind::finished) {
                    traces.last_hashes[peer] = event.hash;
                } else if (event.kind == SessionEvent::Kind::joined && peer == 0) {
                    host_tick = event.tick;
                }
            }
        }
    }
    return traces;
}

/// The host's and the odd peer's first reports must both name this tick, this seat and this one field.
void check_traced(const Traces& traces, std::size_t odd_peer, int minority_seat, std::uint32_t tick,
                  const Difference& field) {
    for (const std::size_t peer : {std::size_t{0}, odd_peer}) {
        REQUIRE_FALSE(traces.reports[peer].empty());
        const DesyncReport& report = traces.reports[peer].front();
        INFO(to_string(report));
        CHECK(report.tick == tick);
        CHECK(report.tick_is_exact);
        CHECK(diff_report(report).value().fields == std::vector{field});
        REQUIRE(minority(report).size() == 1);
        CHECK(minority(report).front().seats == seat_bit(minority_seat));
    }
}

}  // namespace

TEST_CASE("an unsaved member is traced to its tick and field") {
    using Game = Faulty<Fault::unsaved_member>;
    const Traces traces = trace_match<Game>(GENERATE(0, 8));
    check_traced(traces, 2, 2, 100, {"runners[1].health", "1", "0"});
    CHECK(traces.reports[1].empty());
}

TEST_CASE("a per-peer value that leaks into the state is traced, even on the host") {
    const std::uint32_t rollback = GENERATE(0, 8);
    const LeakyRunners::Context usual;
    const LeakyRunners::Context wide{1920};
    check_traced(trace_match<LeakyRunners>(rollback, {{{&usual}, {&wide}, {&usual}}}), 1, 1, 120,
                 {"runners[3].position", "640", "960"});
    check_traced(trace_match<LeakyRunners>(rollback, {{{&wide}, {&usual}, {&usual}}}), 1, 0, 120,
                 {"runners[3].position", "960", "640"});
}

TEST_CASE("a one-time glitch is traced though it does not recur when the tick is repeated") {
    bool struck = false;
    const GameOptions<SoundRunners> glitchy{.after_tick = [&](SoundRunners& game, std::uint32_t tick) {
        if (tick == 150 && !std::exchange(struck, true)) {
            game.runners[2].health ^= 4;
        }
    }};
    const Traces traces = trace_match<SoundRunners>(0, {{{}, glitchy, {}}});
    check_traced(traces, 1, 1, 150, {"runners[2].health", "0", "4"});

    GameSimulation<SoundRunners> same_program({}, glitchy);
    CHECK(reproduce(traces.reports[1].front(), same_program).value().matches_side == std::array{true, false});
    CHECK(traces.reports[1].size() == 1);
    CHECK(traces.last_hashes[1].value() == traces.last_hashes[0].value());
}

}  // namespace instep::test

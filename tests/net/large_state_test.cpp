// Big levels: what a session, a transfer and a desync report cost when most of the state stands still.

#include <instep/core/world.hpp>
#include <instep/replay/report.hpp>

#include "client/desync_responder.hpp"
#include "connection_pair.hpp"
#include "host_and_guest.hpp"
#include "proxy.hpp"
#include "support/catch.hpp"

namespace instep::test {
namespace {

/// Terrain that copies of a game share. It counts how often its content is written and described.
struct Terrain {
    struct Content {
        Bytes heights;
        BlockDigest digest;
        mutable int writes = 0;
        mutable int descriptions = 0;
    };
    std::shared_ptr<const Content> content = std::make_shared<Content>();
};

}  // namespace
}  // namespace instep::test

template <>
struct instep::Codec<instep::test::Terrain> {
    static void write(Writer& writer, const test::Terrain& terrain) {
        writer.block(terrain.content->digest, [&](Writer& inner) {
            ++terrain.content->writes;
            inner.value(terrain.content->heights);
        });
    }
    static void read(Reader& reader, test::Terrain& terrain) {
        terrain.content =
            std::make_shared<test::Terrain::Content>(test::Terrain::Content{reader.read<Bytes>()});
    }
    static void describe(Describer& describer, Label label, const test::Terrain& terrain) {
        const test::Terrain::Content& content = *terrain.content;
        describer.begin(label);
        if (describer.wants_block(0, content.digest, [&](Writer& inner) { inner.value(content.heights); })) {
            ++content.descriptions;
            describer("heights", content.heights);
        }
        describer.end();
    }
};

namespace instep::test {
namespace {

struct BigLevel {
    static constexpr std::string_view name = "big-level/1";
    using Input = None;

    World world;
    Terrain terrain;
    std::vector<std::uint32_t> tiles;
    std::map<std::string, std::int32_t> flags;
    std::uint32_t score = 0;

    static void fields(auto& self, auto& f) {
        f("world", self.world);
        f("terrain", self.terrain);
        f("tiles", self.tiles);
        f("flags", self.flags);
        f("score", self.score);
    }
    void tick(Tick<Input>& /*tick*/) { world.step(); }
};

BigLevel big_level(int boxes) {
    BigLevel level{.terrain = {std::make_shared<Terrain::Content>(Terrain::Content{Bytes(1'100'000, 3)})},
                   .tiles = std::vector<std::uint32_t>(5000)};
    for (int i = 0; i < boxes; ++i) {
        level.world
            .create_body({.type = BodyType::static_body,
                          .position = {i % 100 * 3, i / 100 * 3},
                          .shapes = {{.geometry = Box{1, 1}}}})
            .value();
    }
    for (int i = 0; i < 300; ++i) {
        level.flags[std::to_string(i)] = i;
    }
    level.world.create_body({.position = {-50, 0}, .shapes = {{.geometry = Circle{1}}}}).value();
    return level;
}

SessionSetup<BigLevel> with_fault(const std::function<void(BigLevel&)>& fault) {
    return {.game_options = {.after_tick = [fault](BigLevel& level, std::uint32_t tick) {
                if (tick == 20) {
                    fault(level);
                }
            }}};
}

Bytes report_of_size(std::size_t snapshot_bytes) {
    DesyncReport report{.identity = make_simulation<Tally>()->identity()};
    report.sides[0].state = CapturedState{.snapshot = Bytes(snapshot_bytes)};
    return encode_report(report).value();
}

DesyncReport first_report(const Machine& machine) {
    REQUIRE(machine.count(Kind::report) == 1);
    return read_report(Source::memory(machine.first(Kind::report).data)).value();
}

}  // namespace

TEST_CASE("a running session does not serialise what has not changed") {
    const BigLevel level = big_level(0);
    HostAndGuest<BigLevel> two(match_of(2, 0), {.game = level});
    REQUIRE(two.run_until([&] { return two.guest.confirmed_tick() > 0; }));
    const int host_writes = level.terrain.content->writes;
    const int guest_writes = two.guest.confirmed().terrain.content->writes;
    two.run(5s);
    CHECK(two.guest.confirmed_tick() > 256);
    CHECK(level.terrain.content->writes == host_writes);
    CHECK(two.guest.confirmed().terrain.content->writes == guest_writes);
}

TEST_CASE("the report of a large state names what a full comparison names, and costs only that") {
    const std::vector<std::function<void(BigLevel&)>> faults = {
        [](BigLevel& level) { ++level.score; },
        [](BigLevel& level) { level.tiles[4321] = 9; },
        [](BigLevel& level) { level.tiles.push_back(1); },
        [](BigLevel& level) { level.flags.erase("123"); },
        [](BigLevel& level) {
            level.world.set_position(level.world.bodies()[1500], {-9, 9});
        },
        [](BigLevel& level) { level.world.destroy_body(level.world.bodies()[7]); },
        [](BigLevel& level) {
            level.world.set_velocity(level.world.bodies().back(), {1, 0});
        },
    };
    const BigLevel level = big_level(3000);
    BigLevel sound = level;
    for (int tick = 0; tick < 20; ++tick) {
        sound.world.step();
    }
    for (std::size_t kind = 0; kind < faults.size(); ++kind) {
        CAPTURE(kind);
        const int descriptions = level.terrain.content->descriptions;
        HostAndGuest<BigLevel> two(match_of(2, 0), {.game = level}, good_link, {}, with_fault(faults[kind]));
        REQUIRE(two.run_until(
            [&] { return two.at_guest.count(Kind::report) + two.at_guest.count(Kind::resynced) == 2; }));
        CHECK(level.terrain.content->descriptions == descriptions);
        CHECK(two.network.traffic(0).bytes_up < 400'000);

        // The terrain is equal, and would only slow the reference down.
        BigLevel left = sound;
        left.terrain = {};
        BigLevel right = left;
        faults[kind](right);
        const StateDiff expected = diff_states(*make_simulation(left), *make_simulation(right)).value();
        for (const Machine* machine : {&two.at_host, &two.at_guest}) {
            const DesyncReport report = first_report(*machine);
            CHECK(report.tick == 20);
            CHECK(diff_report(report).value().fields == expected.fields);
            CHECK(machine->first(Kind::report).data.size() < 600 + 60 * expected.count);
            CHECK(mentions(reproduce(report, *make_simulation<BigLevel>()).error().message, "too large"));
        }
        CHECK(expected.count > 0);
        two.run(1s);
        CHECK(two.guest.stats().agreed_tick + 30 > two.host.confirmed_tick());
    }
}

TEST_CASE("a host can have large states kept whole in a report") {
    HostOptions options = match_of(2, 0);
    options.report_snapshot_bytes = 2'000'000;
    HostAndGuest<BigLevel> two(options, {.game = big_level(0)}, good_link, {},
                               with_fault([](BigLevel& level) { ++level.score; }));
    REQUIRE(two.run_until([&] { return two.at_host.count(Kind::report) == 1; }));
    CHECK(reproduce(first_report(two.at_host), *make_simulation<BigLevel>()).value().matches_side ==
          std::array{true, false});
}

TEST_CASE("a state that differs in more than a report can hold is reported in part, and repaired") {
    HostOptions options = match_of(2, 0);
    options.report_snapshot_bytes = GENERATE(std::size_t{0}, max_snapshot_bytes);
    const auto fault = [](BigLevel& level) {
        level.tiles[0] = 1;
        level.flags[std::string().append(9'000'000, 'x')] = 1;
    };
    HostAndGuest<BigLevel> two(options, {.game = {.tiles = {0}}}, good_link,
                               {.local = {.history_bytes = SIZE_MAX}}, with_fault(fault));
    REQUIRE(two.run_until(
        [&] { return two.at_guest.count(Kind::report) + two.at_guest.count(Kind::resynced) == 2; }));
    const std::string text = to_string(first_report(two.at_guest));
    CHECK(mentions(text, "only the first part"));
    CHECK(mentions(text, "tiles[0]: 0 against 1"));
    CHECK_FALSE(two.guest.close_reason());
}

TEST_CASE("a transfer may take any time while it progresses") {
    // At least 150 s, which is over `max_loading_time`.
    HostAndGuest<Tally> two(match_of(2, 0), {.game = {.ballast = *noise(3'000'000)}},
                            {.round_trip = 60ms, .bytes_per_second = 20'000});
    REQUIRE(two.run_until([&] { return two.host.confirmed_tick() > 0 || two.guest.close_reason(); }, 10min));
    CHECK(two.network.now() > max_loading_time);
    CHECK(two.guest.status().error().message.empty());
    CHECK(two.at_guest.count(Kind::reconnecting) == 0);
}

TEST_CASE("a transfer that stands still is given up, though its peer keeps talking") {
    // Lets only small packets in, as a path with too small an MTU does.
    struct Narrow final : Transport {
        explicit Narrow(std::unique_ptr<Transport> wide) : inner(std::move(wide)) {}
        Result<ConnectionId> connect() override { return inner->connect(); }
        bool receive(Duration now, Arrival& arrival) override {
            while (inner->receive(now, arrival)) {
                if (arrival.bytes.size() < 380) {
                    return true;
                }
            }
            return false;
        }
        void send(ConnectionId connection, ByteView bytes) override { inner->send(connection, bytes); }
        void close(ConnectionId connection) override { inner->close(connection); }
        [[nodiscard]] std::string address(ConnectionId connection) const override {
            return inner->address(connection);
        }
        std::unique_ptr<Transport> inner;
    };
    HostOptions options = match_of(2, 0);
    options.timeout = 3s;
    HostAndGuest<Tally> two(options, {.game = {.ballast = *noise(2'000'000)}});
    two.guest = TallySession::join(std::make_unique<Narrow>(two.network.client(0))).value();
    REQUIRE(two.run_until([&] { return two.at_host.count(Kind::peer_gone) == 1; }, 8s));
    CHECK(two.network.now() > 2 * options.timeout);
    CHECK(two.at_host.first(Kind::peer_gone).close_reason == CloseReason::too_slow);
}

TEST_CASE("a client takes only so many reports from its host, and nothing else, and stays in the match") {
    const bool is_report = GENERATE(false, true);
    ProxiedMatch match(match_of(3, 0));
    match.run(40);
    for (std::uint32_t i = 0; i <= max_desync_reports; ++i) {
        match.to_client.inject(net::ReportFile{i, {is_report ? report_of_size(1) : Bytes{'M', 'Z'}}});
    }
    match.run(40);
    const Machine seen{.events = match.proxied_events};
    CHECK(seen.count(Kind::report) == (is_report ? max_desync_reports : 0));
    CHECK(seen.count(Kind::warning) == 1);
    CHECK(match.proxied.phase() == SessionPhase::playing);
}

TEST_CASE("a client takes only so many bytes of reports") {
    net::PeerState peer(make_simulation<Tally>(), {});
    net::DesyncResponder responder;
    const std::size_t half = max_received_report_bytes / 2;
    const std::size_t overhead = report_of_size(half).size() - half;
    for (const std::size_t size : {half, half + 1, half, overhead}) {
        responder.accept({1, {report_of_size(size - overhead)}}, peer);
    }
    CHECK(peer.reports == 2);
    CHECK(peer.events.back().data.size() == half);
}

TEST_CASE("a state that a client sends unasked, or over its limit, costs no connection") {
    ProxiedMatch match(match_of(3, 200));
    match.run(40);
    match.to_host.connection->transfer(net::share(net::DivergedState{}));
    match.run(260);
    CHECK(match.proxied.confirmed_tick() == 200);
    CHECK_FALSE(match.proxied.close_reason());
}

}  // namespace instep::test

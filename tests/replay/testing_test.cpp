#include <instep/replay/testing.hpp>

#include "faults.hpp"
#include "matches.hpp"
#include "support/catch.hpp"
#include "yard.hpp"

namespace instep::test {
namespace {

/// Tidies its state on loading, which no running peer does.
struct Tidy : Walkers {
    void restored() { mix = 0; }
};

/// Walkers with a change of behaviour from tick 200.
struct ChangedWalkers : Walkers {
    void tick(Tick<Input>& tick) {
        Walkers::tick(tick);
        walkers[1].y += tick.number() == 200 ? Fixed::epsilon() : Fixed();
    }
};

/// A game that cannot do without a context from its caller.
struct Mapped : Walkers {
    struct Context {
        explicit Context(std::uint64_t map) : hash(map) {}
        [[nodiscard]] std::uint64_t content_hash() const { return hash; }
        std::uint64_t hash;
    };
    void tick(Tick<Mapped>& tick) { mix += static_cast<std::uint32_t>(tick.context().hash); }
};

}  // namespace

TEST_CASE("sound games pass the sync test") {
    REQUIRE(sync_test<Walkers>());
    REQUIRE(sync_test<Faulty<Fault::none>>());
    REQUIRE(sync_test(Yard::furnished()));
    CHECK(sync_test<Skirmish>({}, {.ticks = 99, .players = 64}).tick == 99);
    CHECK(sync_test<Walkers>({}, {.players = 0}).message == "the match has 0 seats; it must have 1 to 64");
    CHECK_FALSE(sync_test<Walkers>({}, {.rollback = 0}));
}

TEST_CASE("a sync test plays the game's own bots, until the game ends") {
    const Skirmish::Context context{.shots_to_win = 40};
    bool ordered = false;
    const BotOptions<Skirmish> bots{
        .context = &context,
        .input =
            [&](const Skirmish& game, int seat, Random& /*random*/) {
                ordered = game.units[1].position > 0 && game.names.at(1) == "1";
                return Skirmish::Input{.fire = seat == 0};
            },
        .command =
            [](const Skirmish& /*game*/, int seat, Random& random) {
                return std::optional(
                    Skirmish::Command{{static_cast<std::uint16_t>(seat)}, random.between(1, 9)});
            },
        .profile = [](int seat) { return Skirmish::Profile{std::to_string(seat)}; }};
    const CheckResult result = sync_test<Skirmish>({}, bots);
    CHECK(result);
    CHECK(result.tick == 40);
    CHECK(ordered);
}

TEST_CASE("a check says so when it lacks a context that it cannot make") {
    CHECK(contains(sync_test<Mapped>().message, "the game needs its Context"));
    CHECK(contains(check_golden<Mapped>("unread.isr").message, "the game needs its Context"));
    const Mapped::Context map(7);
    CHECK(sync_test<Mapped>({}, {.context = &map}));
}

TEST_CASE("the sync test catches a member left out of fields") {
    CheckResult result = sync_test<Faulty<Fault::unsaved_member>>();
    CHECK_FALSE(result);
    CHECK(result.tick == 100);
    CHECK(result.field == "runners[1].health");
    CHECK(result.message ==
          "tick 100 differs when repeated from a snapshot:\n"
          "  runners[1].health: 1 against 0\n"
          "Look for a member that is left out of `fields`, or a cache that `restored` does not rebuild.");

    result = sync_test<Faulty<Fault::slow_unsaved_member>>();
    CHECK(result.field == "runners[2].health");
    CHECK(result.message.starts_with("tick 10 differs when repeated in a rollback to a snapshot of tick 8"));
    CHECK(sync_test<Faulty<Fault::unsaved_effect>>().message.starts_with("tick 30 emits other effects"));
}

TEST_CASE("the sync test catches a static counter") {
    const CheckResult result = sync_test<Faulty<Fault::static_counter>>();
    CHECK_FALSE(result);
    CHECK(result.tick == 50);
    CHECK(result.field == "last_spawn");
    CHECK(contains(result.message, "a static or global variable"));
}

TEST_CASE("the sync test catches a hook that changes what was saved") {
    const CheckResult result = sync_test<Tidy>();
    CHECK(result.field == "mix");
    CHECK(contains(result.message, "differs once saved and loaded"));
}

TEST_CASE("a golden replay passes its own game and fails a changed one") {
    const ScratchFolder folder;
    const std::filesystem::path path = folder.path() / "golden.isr";
    REQUIRE(record_golden<Walkers>(path));
    REQUIRE(check_golden<Walkers>(path));

    const CheckResult changed = check_golden<ChangedWalkers>(path);
    CHECK_FALSE(changed);
    CHECK(changed.tick == 200);
    CHECK(changed.field == "walkers[1].y");

    std::filesystem::resize_file(path, std::filesystem::file_size(path) - 1);
    CHECK_FALSE(check_golden<Walkers>(path));
    CHECK_FALSE(check_golden<Walkers>(folder.path() / "missing.isr"));
}

TEST_CASE("a sync test hands the rest of the match to fresh processes, and then narrows a failure down") {
    std::vector<std::uint32_t> starts;
    const auto sound = [&](ByteView bytes) {
        const Source replay = Source::memory({bytes.begin(), bytes.end()});
        starts.push_back(inspect_file(replay).value().header.tick);
        return check_golden<Walkers>(replay);
    };
    CHECK(sync_test<Walkers>({}, {.ticks = 80, .fresh_process = sound}));
    CHECK(starts == std::vector<std::uint32_t>{10, 20, 40, 60});

    const auto differing = [](ByteView bytes) {
        return check_golden<ChangedWalkers>(Source::memory({bytes.begin(), bytes.end()}));
    };
    const CheckResult result = sync_test<Walkers>({}, {.ticks = 240, .fresh_process = differing});
    CHECK((!result && result.tick == 200 && result.field == "walkers[1].y"));
    CHECK(contains(result.message, "continues from a snapshot of tick 30"));
    CHECK(contains(result.message, "keyframe, tick 200"));
}

}  // namespace instep::test

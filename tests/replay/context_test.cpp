// Replays that carry their context.

#include <instep/replay/player.hpp>
#include <instep/replay/verify.hpp>

#include "matches.hpp"
#include "patched.hpp"
#include "reseal.hpp"
#include "support/catch.hpp"

namespace instep::test {
namespace {

/// Brawl's first release, before its Context had a `revision`.
template <class Assets>
struct FirstBrawl {
    static constexpr std::string_view name = Brawl::name;
    using Input = Brawl::Input;
    using Context = Assets;

    Brawl state;

    void tick(Tick<FirstBrawl>& tick) { state.kills += tick.context().damage; }
    static void fields(auto& self, auto& f) { Brawl::fields(self.state, f); }
};

struct FirstAssets {
    std::int16_t damage = 35;
    INSTEP_FIELDS(damage)
};

/// It can be hashed, which is all that a Context must allow, but not read.
struct ComputedAssets {
    struct Entry {
        const std::int32_t cost;
        static void fields(const Entry& self, auto& f) { f("cost", self.cost); }
    };

    std::int32_t damage = 35;
    std::vector<Entry> entries;

    static void fields(const ComputedAssets& self, auto& f) {
        f("twice", self.damage * 2);
        f("entries", self.entries);
    }
};

Source recorded_with(const Brawl::Context& context, bool embed = true) {
    return Source::memory(record_briefly(GameSimulation<Brawl>({}, {.context = &context}), embed), "old.isr");
}

}  // namespace

TEST_CASE("a replay plays with its own context after a balance patch, but only on request") {
    const Source old = recorded_with({.presets = Roster<Fighter>::filled(new_fighter)});
    const Brawl::Context patched{.damage = 30, .presets = Roster<Fighter>::filled(new_fighter)};
    const GameSimulation<Brawl> game({}, {.context = &patched});
    CHECK(contains(verify_replay(old, game).error().message, "asset \"damage\""));
    CHECK(contains(ReplayPlayer::open(old, game).error().message, "asset \"damage\""));

    const Verification verified = verify_replay(old, game, {.use_embedded_context = true}).value();
    CHECK((verified.complete && verified.used_embedded_context));
    CHECK(verified.changed_assets == std::vector<std::string>{"damage"});
    CHECK(to_string(verified).ends_with("own context, which differs in \"damage\""));

    std::unique_ptr<Simulation> kept;
    {
        ReplayPlayer player = ReplayPlayer::open(old, game, {.use_embedded_context = true}).value();
        REQUIRE(player.seek(9));
        CHECK((player.used_embedded_context() && !player.first_mismatch()));
        CHECK(player.changed_assets() == verified.changed_assets);
        kept = player.state().clone();
    }
    kept->tick(10, {});
    CHECK(kept->hash() == verified.hash);

    const Source fresh = recorded_with(patched);
    CHECK_FALSE(verify_replay(fresh, game, {.use_embedded_context = true}).value().used_embedded_context);
    CHECK(diff_replays(old, fresh).value().message.ends_with("contexts differ in\n  damage: 35 against 30"));
    CHECK(contains(to_string(inspect_file(old).value()), "context:   embedded"));
}

TEST_CASE("a context without hooks is carried too, and the rest of the file is as it would be") {
    const Skirmish::Context fast{.speed = 9};
    const GameSimulation<Skirmish> recorded({}, {.context = &fast});
    const Bytes with = record_briefly(recorded);
    const auto verified =
        verify_replay(Source::memory(with), GameSimulation<Skirmish>(), {.use_embedded_context = true});
    CHECK(verified.value().changed_assets == std::vector<std::string>{"speed"});
    const Source without = Source::memory(record_briefly(recorded, false));
    CHECK(inspect_file(without).value().replay.context_bytes == 0);
    CHECK(diff_replays(Source::memory(with), without).value().kind == ReplayDiff::Kind::none);
    CHECK(verify_replay(without, GameSimulation<Skirmish>(), {.use_embedded_context = true})
              .error()
              .message.ends_with("has no embedded context"));
}

TEST_CASE("a revision in the context keeps old replays playing when the code changes") {
    const Source old = Source::memory(record_briefly(GameSimulation<FirstBrawl<FirstAssets>>()));
    const GameSimulation<Brawl> game;
    const Verification verified = verify_replay(old, game, {.use_embedded_context = true}).value();
    CHECK(verified.complete);
    CHECK(verified.changed_assets == std::vector<std::string>{"revision"});
    CHECK(verify_replay(recorded_with({}), game).value().hash != verified.hash);
}

TEST_CASE("a context that cannot be carried is left out") {
    const GameSimulation<FirstBrawl<ComputedAssets>> computed;
    CHECK(record_briefly(computed) == record_briefly(computed, false));
    const GameSimulation<Walkers> plain;
    CHECK(record_briefly(plain) == record_briefly(plain, false));
    Brawl::Context large;
    large.presets.by_name[std::string(max_embedded_context_bytes / 2, 'a')] = {};
    CHECK(inspect_file(recorded_with(large)).value().replay.context_bytes == 0);
}

TEST_CASE("a carried context goes through the game's check") {
    const Source file = recorded_with({.damage = 900});
    Bytes forged = *file.bytes();
    // The description has the name, and then 900 as a signed count.
    const Bytes saved{'a', 'g', 'e', 0x88, 0x0E};
    const auto at = std::search(forged.begin(), forged.end(), saved.begin(), saved.end());
    REQUIRE(at != forged.end());
    at[4] = 0x7F;
    CHECK(verify_replay(Source::memory(resealed(forged)), GameSimulation<Brawl>(),
                        {.use_embedded_context = true})
              .error()
              .message.ends_with("its embedded context does not load: bad damage"));
}

}  // namespace instep::test

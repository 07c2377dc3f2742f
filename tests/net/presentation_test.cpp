// What a session tells of its rollbacks and its time, and its clips.

#include "party.hpp"
#include "play/effect_ledger.hpp"
#include "support/catch.hpp"

#include <instep/core/world.hpp>
#include <instep/replay/player.hpp>

#include <map>

namespace instep::test {
namespace {

struct CountingProfiler final : Profiler {
    void begin(const char* zone) override {
        ++counts[zone];
        open.emplace_back(zone);
    }
    void end(const char* zone) override {
        nests = nests && !open.empty() && open.back() == zone;
        open.pop_back();
    }

    std::map<std::string, std::uint32_t> counts;
    std::vector<std::string> open;
    bool nests = true;
};

}  // namespace

TEST_CASE("each rollback is reported, with the ticks that were repeated") {
    CountingProfiler profiler;
    std::vector<std::uint32_t> simulated;
    const auto note = [&](const Simulation& previous, const Simulation& current, std::uint32_t tick) {
        if (game_of<Tally>(previous).now == tick - 1 && game_of<Tally>(current).now == tick) {
            simulated.push_back(tick);
        }
    };
    Party party(match_of(2, 300, 12, 0));
    Machine& guest = party.join(bad_link, {.local = {.on_simulated = note, .profiler = &profiler}});
    std::uint32_t shown = 0;
    std::size_t steps = 0;
    guest.after_update = [&](std::span<const SessionEvent> events) {
        const auto report = std::find_if(events.begin(), events.end(), [](const SessionEvent& event) {
            return event.kind == Kind::rolled_back;
        });
        if (!simulated.empty() && guest->phase() == SessionPhase::playing) {
            CHECK(simulated.front() == (report != events.end() ? report->tick : shown + 1));
            CHECK((report == events.end() || report->depth == shown + 1 - report->tick));
        }
        steps += std::exchange(simulated, {}).size();
        shown = guest->tick();
    };
    REQUIRE(party.finish());
    CHECK(guest.count(Kind::rolled_back) > 10);
    CHECK(guest.count(Kind::rolled_back) == guest->stats().rollbacks);

    CHECK((profiler.nests && profiler.open.empty()));
    CHECK(profiler.counts["tick"] == 300);
    CHECK(profiler.counts["hash"] == 300);
    CHECK(profiler.counts["rollback"] == steps - 300);
    CHECK(profiler.counts["save"] == steps);
}

TEST_CASE("a profiled step has a zone for each phase, and the same result") {
    CountingProfiler profiler;
    World world;
    REQUIRE(world.create_body({.shapes = {{.geometry = Circle{1}}}}));
    World plain = world;
    world.profiled_step(&profiler);
    plain.step();
    CHECK(hash_of(world) == hash_of(plain));
    CHECK((profiler.nests && profiler.open.empty()));
    for (const char* zone : {"step", "edits", "predict", "collide", "solve", "sweep", "move", "sense"}) {
        CHECK(profiler.counts[zone] == 1);
    }
}

TEST_CASE("an effect is recognised as far as its window reaches") {
    for (const auto& [window, shift, same] : {std::tuple(2U, 2U, true),
                                              {2, 3, false},
                                              {12, 12, true},
                                              {12, 13, false},
                                              {UINT32_MAX, max_effect_window, true},
                                              {UINT32_MAX, max_effect_window + 1, false}}) {
        CAPTURE(window, shift);
        std::vector<SessionEvent> events;
        net::EffectLedger ledger(events);
        const auto emit = [&ledger, window = window](std::uint32_t tick) {
            std::vector<EmittedEffect> effects;
            Tick<Tally>({.effects = &effects}).emit(7, {}, {.window = window});
            ledger.on_simulated(tick, effects);
        };
        emit(10);
        ledger.on_undone(10);
        for (std::uint32_t tick = 10; tick < 10 + shift; ++tick) {
            ledger.on_confirmed(tick);
        }
        emit(10 + shift);
        ledger.on_confirmed(10 + shift);
        CHECK(events.size() == (same ? 2 : 4));
        CHECK((events.front().handle == events.back().handle) == same);
    }
}

TEST_CASE("a clip replays the last seconds while the match goes on, and after its end") {
    Party party(match_of(2, 400, 8));
    Machine& guest = party.join(bad_link, {.local = {.clip_seconds = 2}});
    CHECK(guest->clip().error().message == "no match has begun");
    for (const std::uint32_t tick : {50U, 200U, 207U, 400U}) {
        REQUIRE(party.run_until([&] { return guest->confirmed_tick() >= tick; }));
        const std::uint32_t last = guest->confirmed_tick();
        const std::uint64_t hash = guest->confirmed_hash();
        auto player =
            ReplayPlayer::open(Source::memory(guest->clip().value()), guest->confirmed_simulation()).value();
        CHECK(player.first_tick() == last - std::min(last, 120U));
        while (player.advance()) {
        }
        CHECK((player.tick() == last && player.state().hash() == hash));
        CHECK((player.complete() && !player.first_mismatch()));
    }
    CHECK(mentions(party.host->clip().error().message, "clip_seconds is 0"));
    CHECK(mentions(TallySession::offline({.local = {.clip_seconds = max_clip_seconds + 1}}).error().message,
                   "the length of a clip"));
}

TEST_CASE("a clip begins after a resync, so that it plays") {
    Party party(match_of(2, 300));
    Machine& guest = party.join(good_link, {.local = {.clip_seconds = 10}},
                                with_glitch([](std::uint32_t tick) { return tick == 100; }));
    REQUIRE(party.finish());
    auto player =
        ReplayPlayer::open(Source::memory(guest->clip().value()), *make_simulation<Tally>()).value();
    CHECK(player.first_tick() > 100);
    REQUIRE(player.seek(300));
    CHECK(player.state().hash() == party.host->confirmed_hash());
}

}  // namespace instep::test

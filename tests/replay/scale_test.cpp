#include <instep/replay/player.hpp>
#include <instep/replay/testing.hpp>
#include <instep/replay/verify.hpp>

#include <chrono>
#include <iostream>

#include "heap.hpp"
#include "matches.hpp"
#include "support/catch.hpp"

namespace instep::test {
namespace {

constexpr std::uint32_t ticks_an_hour = 60 * 3600;

/// Walkers with a state of a chosen size.
struct Laden : Walkers {
    Bytes cargo;
    static void fields(auto& self, auto& f) {
        Walkers::fields(self, f);
        f("cargo", self.cargo);
    }
};

struct LongMatch {
    FileInfo info;
    std::size_t recording_heap = 0;
    std::size_t verifying_heap = 0;
    double verifying_seconds = 0;

    [[nodiscard]] std::uint64_t stream_bytes() const { return info.file_bytes - info.replay.keyframe_bytes; }
};

using Play = decltype(BotMatch::play);

/// Each of four players flicks a stick to a new place six times a second.
void flick_sticks(const Simulation& /*state*/, std::uint32_t /*tick*/, Record& record, Random& random) {
    for (std::size_t seat = 0; seat < 4; ++seat) {
        if (random.below(10) == 0) {
            record.inputs[2 * seat] = static_cast<std::uint8_t>(random.next());
            record.inputs[2 * seat + 1] = static_cast<std::uint8_t>(random.next());
        }
    }
}

/// Every axis of every stick moves by up to 4 on every tick.
void stir_sticks(const Simulation& /*state*/, std::uint32_t /*tick*/, Record& record, Random& random) {
    for (std::uint8_t& axis : record.inputs) {
        axis = static_cast<std::uint8_t>(axis + random.between(-4, 4));
    }
}

LongMatch play_long_match(std::uint32_t ticks, std::size_t cargo_bytes, const Play& play = flick_sticks) {
    const ScratchFolder folder;
    const std::filesystem::path path = folder.path() / "long.isr";
    Laden start;
    start.cargo.resize(cargo_bytes);
    const GameSimulation<Laden> game(start);
    LongMatch match;
    match.recording_heap = peak_heap_during([&] {
        REQUIRE(record_golden(create_file(path).value(), game, {.ticks = ticks, .players = 4, .play = play}));
    });
    const auto began = std::chrono::steady_clock::now();
    match.verifying_heap = peak_heap_during([&] { REQUIRE(check_golden(path, game).tick == ticks); });
    match.verifying_seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count();
    match.info = inspect_file(path).value();
    REQUIRE(match.info.complete);
    return match;
}

}  // namespace

TEST_CASE("an hour of four players fits 2 MB, and keyframes at most triple it") {
    const LongMatch hour = play_long_match(ticks_an_hour, 8000);
    CHECK(hour.stream_bytes() <= 2'000'000);
    CHECK(hour.info.file_bytes <= 3 * hour.stream_bytes());
    CHECK(hour.info.file_bytes > 2 * hour.stream_bytes());

    // Only the index grows, up to a bound that the next test reaches.
    const LongMatch minutes = play_long_match(ticks_an_hour / 20, 8000);
    CHECK(hour.recording_heap < minutes.recording_heap + 32'000);
    CHECK(hour.verifying_heap < minutes.verifying_heap + 32'000);
}

TEST_CASE("the index stays bounded and still serves every tick") {
    constexpr std::uint32_t ticks = 60'000;
    int steps = 0;
    GameSimulation<Walkers> state({}, {.after_tick = [&](Walkers& game, std::uint32_t tick) {
                                      game.mix = tick;
                                      ++steps;
                                  }});
    Bytes bytes;
    auto recorder =
        Recorder::start(memory_output(bytes), state, {.settings = {.tick_rate = 2}, .keyframe_seconds = 1});
    const Record record{.inputs = Bytes(4)};
    for (std::uint32_t tick = 1; tick <= ticks; ++tick) {
        state.tick(tick, record);
        recorder->append(record, state);
    }
    const std::size_t before_ending = bytes.size();
    REQUIRE(recorder->finish());
    CHECK(inspect_file(Source::memory(bytes))->replay.keyframes > 4 * 4096);
    CHECK(bytes.size() - before_ending < 4096 * 13 + 100);

    ReplayPlayer player = ReplayPlayer::open(Source::memory(bytes), state).value();
    for (const std::uint32_t tick : {59'999U, 31'111U, 777U}) {
        steps = 0;
        REQUIRE(player.seek(tick));
        CHECK(game_of<Walkers>(player.state()).mix == tick);
        CHECK(steps < 32);
    }
}

TEST_CASE("a warm tick, hash, save and copy allocate nothing") {
    GameSimulation<Walkers> state;
    const Record record{.present = 0b11, .inputs = {1, 2, 3, 4}};
    state.tick(1, record);
    const auto copy = state.clone();
    Bytes snapshot = state.save();
    BlockDigest digest;
    const std::size_t heap = peak_heap_during([&] {
        state.tick(2, record);
        copy->assign(state);
        state.save(snapshot);
        static_cast<void>(hash_written(
            [&](Writer& writer) { writer.block(digest, [&](Writer& inner) { state.write(inner); }); }));
    });
    CHECK(heap == 0);
    CHECK(copy->hash() == hash_bytes(snapshot));
    CHECK(peak_heap_during([&] { snapshot = state.save(); }) > 0);
}

TEST_CASE("measure long replays", "[.measure]") {
    const auto measure = [](std::string_view name, const LongMatch& match) {
        std::cout << name << ": stream " << match.stream_bytes() << " B, file " << match.info.file_bytes
                  << " B, " << match.info.replay.keyframes << " keyframes, heap " << match.recording_heap
                  << " B recording and " << match.verifying_heap << " B verifying, verified in "
                  << match.verifying_seconds << " s\n";
    };
    measure("1 hour, 20 kB state", play_long_match(ticks_an_hour, 20'000));
    measure("10 hours, 20 kB state", play_long_match(10 * ticks_an_hour, 20'000));
    measure("1 hour, tiny state", play_long_match(ticks_an_hour, 0));
    measure("10 hours, tiny state", play_long_match(10 * ticks_an_hour, 0));
    measure("1 hour, tiny state, sticks never still", play_long_match(ticks_an_hour, 0, stir_sticks));
}

}  // namespace instep::test

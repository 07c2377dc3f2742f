#include <instep/replay/verify.hpp>

#include "matches.hpp"
#include "reseal.hpp"
#include "support/catch.hpp"

namespace instep::test {
namespace {

Result<Verification> verify_skirmish(Bytes bytes) {
    return verify_replay(Source::memory(std::move(bytes), "match.isr"), GameSimulation<Skirmish>());
}

}  // namespace

TEST_CASE("a recording verifies to its last tick and hash") {
    const std::uint32_t first_tick = GENERATE(0, 77);
    const Recording recording = record_skirmish({.first_tick = first_tick});
    const Verification result = verify_skirmish(recording.bytes).value();
    CHECK(result.complete);
    CHECK(result.header.tick == first_tick);
    CHECK(result.tick == 240);
    CHECK(result.hash == recording.hashes.back());
    CHECK(result.header.metadata == Metadata{{"map", "valley"}, {"winner", "south"}});
    CHECK(verify_skirmish(record_skirmish({.last_tick = 0}).bytes)->complete);
}

TEST_CASE("a replay holds the whole stream") {
    std::uint32_t ticks = 0;
    const Recording recording = record_skirmish();
    const auto compare = [&](std::uint32_t tick, const Record& record, std::uint32_t hash) {
        REQUIRE(hash == short_hash(recording.hashes[tick]));
        REQUIRE((record.is_tick ? record == skirmish_tick(++ticks) : tick == 70));
    };
    const FileInfo info = inspect_file(recording.source(), {.on_record = compare}).value();
    CHECK(ticks == 240);
    CHECK(info.replay.seats_used == 0b111);
    CHECK(info.file_bytes == recording.bytes.size());
    CHECK(contains(
        to_string(info),
        "ticks:     0 to 240 (0:00:04)\nevents:    seats used 3, joins 4, leaves 1, commands 5, pauses 1\n"));
}

TEST_CASE("a mismatch is named by its tick and, from the next keyframe, its field") {
    // Whether the state is replaced or not, and whether the keyframe is a regular, a discarded or the last
    // one.
    const std::uint32_t glitch = GENERATE(1, 101, 240);
    const std::uint32_t replaced = GENERATE(0, 105);
    const Recording recording = record_skirmish({.glitch_tick = glitch, .replace_tick = replaced});
    const Verification result = verify_skirmish(recording.bytes).value();
    CHECK_FALSE(result.complete);
    CHECK(result.tick == glitch - 1);
    CHECK(result.hash == recording.hashes[glitch - 1]);
    REQUIRE(result.mismatch);
    CHECK(result.mismatch->tick == glitch);
    CHECK(result.mismatch->recorded_hash == short_hash(recording.hashes[glitch]));
    REQUIRE(result.mismatch->fields.count == 1);
    CHECK(result.mismatch->fields.fields[0].path == "units[3].position");
    CHECK(to_string(result).starts_with("tick " + std::to_string(glitch) + " differs"));
}

TEST_CASE("without a keyframe a mismatch still names its tick") {
    const Verification result =
        verify_skirmish(record_skirmish({.glitch_tick = 9, .keyframe_seconds = 0}).bytes).value();
    CHECK(result.mismatch.value().tick == 9);
    CHECK(to_string(result).ends_with("no keyframe follows from which to name the fields"));
}

TEST_CASE("verification follows a replaced state") {
    Bytes bytes;
    GameSimulation<Walkers> state;
    auto recorder = Recorder::start(memory_output(bytes), state, {});
    const Record record{.present = 1, .inputs = {1, 2, 0, 0}};
    for (std::uint32_t tick = 1; tick <= 10; ++tick) {
        state.tick(tick, record);
        REQUIRE(recorder->append(record, state));
        if (tick % 5 == 0) {
            state.game().mix = tick;
            REQUIRE(recorder->replace_state(state));
        }
    }
    REQUIRE(recorder->finish(&state));
    CHECK(recorder->append(record, state).error().message == "the recording is finished");
    const Verification result = verify_replay(Source::memory(bytes), state).value();
    CHECK(result.complete);
    CHECK(result.replacements == 2);
    CHECK(result.hash == state.hash());
}

TEST_CASE("a keyframe that is not the state of its tick fails verification") {
    const bool first = GENERATE(true, false);
    const bool with_its_hash = GENERATE(false, true);
    const Recording recording = record_skirmish({.last_tick = 20});
    GameSimulation<Skirmish> state;
    for (std::uint32_t tick = 1; !first && tick <= 20; ++tick) {
        state.tick(tick, skirmish_tick(tick));
    }
    Bytes bytes = recording.bytes;
    const auto overwrite = [&](const Bytes& from, const Bytes& to) {
        const auto place = std::search(bytes.begin(), bytes.end(), from.begin(), from.end());
        REQUIRE(place != bytes.end());
        std::copy(to.begin(), to.end(), place);
    };
    GameSimulation<Skirmish> edited(state);
    edited.game().shots += 1000;
    overwrite(state.save(), edited.save());
    if (with_its_hash) {
        overwrite(to_bytes(state.hash()), to_bytes(edited.hash()));
    }
    const std::uint32_t first_wrong = with_its_hash ? 1 : 0;
    CHECK(verify_skirmish(resealed(bytes))->mismatch.value().tick == (first ? first_wrong : 20));
}

TEST_CASE("a file cut at any byte verifies as far as it goes") {
    const Recording recording = record_skirmish({.last_tick = 130});
    std::optional<std::uint32_t> reached;
    for (auto end = recording.bytes.begin(); end != recording.bytes.end(); ++end) {
        const auto result = verify_skirmish({recording.bytes.begin(), end});
        if (!result) {
            REQUIRE_FALSE(reached);
            REQUIRE(contains(result.error().message, "cut short"));
            continue;
        }
        REQUIRE_FALSE((result->complete || result->damage || result->mismatch));
        REQUIRE(result->tick - reached.value_or(0) <= 30);
        REQUIRE(result->hash == recording.hashes[result->tick]);
        reached = result->tick;
    }
    CHECK(reached == 130);
}

TEST_CASE("a flipped bit in any byte is found and located") {
    const Recording recording = record_skirmish({.last_tick = 130});
    Random random(1);
    std::optional<std::uint32_t> reached;
    for (std::size_t at = 0; at < recording.bytes.size(); ++at) {
        Bytes bytes = recording.bytes;
        bytes[at] ^= static_cast<std::uint8_t>(1U << random.below(8));
        const auto result = verify_skirmish(bytes);
        if (!result) {
            REQUIRE_FALSE(reached);
            REQUIRE(contains(result.error().message, "damaged"));
            continue;
        }
        REQUIRE_FALSE((result->complete || result->mismatch));
        REQUIRE(at - result->damage.value().offset < 400);
        REQUIRE(contains(result->damage->message, "after tick " + std::to_string(result->tick)));
        REQUIRE(result->tick - reached.value_or(0) <= 30);
        reached = result->tick;
    }
    CHECK(reached == 130);
}

TEST_CASE("bytes after the ending are damage") {
    Bytes bytes = record_skirmish().bytes;
    bytes.push_back(0);
    CHECK(verify_skirmish(bytes)->damage.value().message.ends_with("1 bytes follow the file's ending"));
}

TEST_CASE("a newer format, another game and another kind of file are refused by name") {
    const Recording recording = record_skirmish();
    Bytes newer = recording.bytes;
    newer[8] = 2;
    CHECK(verify_skirmish(resealed(newer)).error().message ==
          "match.isr is a replay of the newer format 2; this program reads formats up to 1");
    CHECK(
        verify_replay(recording.source(), GameSimulation<Walkers>()).error().message ==
        R"(match.isr does not suit this program: the game differs: the match is of "skirmish/1", not "walkers/1")");
    const Skirmish::Context faster{.speed = 9};
    CHECK(contains(
        verify_replay(recording.source(), GameSimulation<Skirmish>({}, {.context = &faster})).error().message,
        R"(asset "speed")"));
    CHECK(verify_skirmish(encode_report(skirmish_report()).value()).error().message ==
          "match.isr is a desync report, not a replay");
    CHECK(contains(verify_skirmish(Bytes(100, 'a')).error().message, "is not an Instep replay"));
}

TEST_CASE("an unknown chunk is passed over if it is optional, and refused if not") {
    Bytes bytes = record_skirmish({.last_tick = 20, .finish = false}).bytes;
    const Bytes longer = record_skirmish({.last_tick = 20}).bytes;
    const std::size_t at = bytes.size();
    bytes.insert(bytes.end(), {64, 2, 0, 0, 0, 0, 0, 0, 0, 'h', 'i', 0, 0, 0, 0});
    bytes.insert(bytes.end(), longer.begin() + static_cast<std::ptrdiff_t>(at), longer.end());
    CHECK(verify_skirmish(resealed(bytes))->complete);
    bytes[at] = 63;
    CHECK(verify_skirmish(resealed(bytes))->damage.value().offset == at);
}

TEST_CASE("long work reports progress and can be stopped") {
    const Recording recording = record_skirmish();
    std::vector<Progress> calls;
    const auto watch = [&](const Progress& progress) {
        calls.push_back(progress);
        return progress.tick < 100;
    };
    CHECK(
        verify_replay(recording.source(), GameSimulation<Skirmish>(), {.progress = watch}).error().message ==
        "reading match.isr was stopped at tick 100");
    CHECK(calls.front().bytes_done < calls.back().bytes_done);
    CHECK(calls.back().bytes_total == recording.bytes.size());
}

TEST_CASE("a server can demand a whole match from the state that it expects") {
    const GameSimulation<Skirmish> start;
    const auto judge = [&](const Source& replay) {
        Verification verified = verify_replay(replay, start, {.expected_start = &start}).value();
        CHECK(verified.complete == !verified.rejection);
        CHECK(verify_replay(replay, start).value().complete);
        return verified;
    };
    CHECK(judge(record_skirmish().source()).complete);
    CHECK(to_string(judge(record_skirmish({.first_tick = 20}).source())) ==
          "the replay begins in mid-match, on tick 20");
    CHECK(to_string(judge(record_skirmish({.replace_tick = 90}).source()))
              .starts_with("the state is replaced after tick 90"));

    Bytes forged;
    Recorder::start(memory_output(forged), GameSimulation<Skirmish>({.shots = 99}), {}).value().finish();
    const Verification verified = judge(Source::memory(forged));
    CHECK(verified.rejection.value().fields.fields == std::vector<Difference>{{"shots", "99", "0"}});
    CHECK(to_string(verified).ends_with("recorded against expected:\n  shots: 99 against 0"));
}

}  // namespace instep::test

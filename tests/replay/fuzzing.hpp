#pragma once

// What the fuzz targets and their seeded stand-ins do with a file. Checksums are repaired first, so that the
// parsers behind them are reached. Each function returns whether the file got as far as being used.

#include <cstdio>
#include <cstdlib>

#include <instep/replay/player.hpp>
#include <instep/replay/report.hpp>
#include <instep/replay/verify.hpp>

#include "reseal.hpp"

namespace instep::test {

inline void insist(bool truth, const char* claim) {
    if (!truth) {
        static_cast<void>(std::fprintf(stderr, "not true: %s\n", claim));
        std::abort();
    }
}

inline void insist_printable(std::string_view text) {
    for (const char character : text) {
        const auto byte = static_cast<unsigned char>(character);
        insist(byte == '\n' || (byte >= 0x20 && byte != 0x7F), "text is safe to print");
    }
}

/// Checks the text of a result, or of its error.
template <class T>
bool check_text(const Result<T>& result) {
    if constexpr (requires { result->message; }) {
        insist_printable(result ? result->message : result.error().message);
    } else if constexpr (requires { to_string(*result); }) {
        insist_printable(result ? to_string(*result) : result.error().message);
    } else {
        insist_printable(result.error().message);
    }
    return result.ok();
}

inline Source resealed_source(ByteView bytes) {
    return Source::memory(resealed({bytes.begin(), bytes.end()}));
}

/// `sound` is a replay to compare the file with.
inline bool exercise_replay(ByteView bytes, const Simulation& game, const Source& sound) {
    const Source source = resealed_source(bytes);
    const Result<FileInfo> info = inspect_file(source);
    check_text(info);
    check_text(diff_replays(sound, source));
    const Result<Verification> verified = verify_replay(source, game);
    if (!check_text(verified)) {
        return false;
    }
    insist(info && (info->complete || !verified->complete), "a replay that verifies is whole");

    Result<ReplayPlayer> player = ReplayPlayer::open(source, game);
    insist(player.ok(), "a replay whose first state verifies opens");
    for (const std::uint32_t tick : {player->last_tick(), player->first_tick() + 33, verified->tick, 0U}) {
        insist_printable(player->seek(tick).error().message);
        player->advance();
        insist_printable(player->status().error().message);
    }
    if (verified->complete) {
        while (player->advance()) {
        }
        insist(
            player->status() && player->tick() == verified->tick && player->state().hash() == verified->hash,
            "playback ends where verification does");
    }
    return true;
}

inline bool exercise_report(ByteView bytes, const Simulation& game) {
    const Source source = resealed_source(bytes);
    check_text(inspect_file(source));
    const Result<DesyncReport> report = read_report(source);
    if (!check_text(report)) {
        return false;
    }
    check_text(reproduce(*report, *game.clone()));
    insist(read_report(Source::memory(encode_report(*report).value())).value() == *report,
           "a report that was read is written alike");
    return true;
}

/// Loads a snapshot file, or the bare bytes of a state, and then steps it.
inline bool exercise_snapshot(ByteView bytes, const Simulation& game) {
    const Source source = resealed_source(bytes);
    if (const Result<SnapshotFile> file = read_snapshot(source); check_text(file)) {
        check_text(diff_descriptions(describe_state(game), file->state.description));
    }
    const std::unique_ptr<Simulation> state = game.clone();
    if (!check_text(load_snapshot(source, *state)) && !state->load(bytes)) {
        return false;
    }
    const std::unique_ptr<Simulation> restored = game.clone();
    const Record record{.present = 1, .inputs = game.default_input()};
    for (std::uint32_t tick = 1; tick <= 3; ++tick) {
        insist(restored->load(state->save()).ok(), "a state loads from its own snapshot");
        state->tick(tick, record);
        restored->tick(tick, record);
        insist(state->hash() == restored->hash(), "a restored state steps alike");
    }
    insist(diff_states(*state, *restored).value().count == 0, "equal states have equal fields");
    return true;
}

/// Loads a snapshot file by name.
inline bool exercise_migration(ByteView bytes, const Simulation& game) {
    const std::unique_ptr<Simulation> state = game.clone();
    if (!check_text(load_snapshot(resealed_source(bytes), *state, {.migrate = true}))) {
        insist(state->save() == game.save(), "a refused save leaves the state as it was");
        return false;
    }
    const std::unique_ptr<Simulation> again = game.clone();
    insist(load_snapshot(Source::memory(encode_snapshot(*state).value()), *again, {.migrate = true}) &&
               again->save() == state->save(),
           "a migrated state is saved and migrated unchanged");
    return true;
}

/// Verifies a replay with the context that it carries.
inline bool exercise_context(ByteView bytes, const Simulation& game) {
    const Result<Verification> verified =
        verify_replay(resealed_source(bytes), game, {.use_embedded_context = true});
    return check_text(verified) && verified->used_embedded_context;
}

}  // namespace instep::test

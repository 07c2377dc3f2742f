#pragma once
#include <instep/core/detail/push_macros.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <instep/replay/diff.hpp>
#include <instep/replay/info.hpp>

namespace instep {

/// The first tick on which a simulation parts from a recording.
struct Mismatch {
    std::uint32_t tick = 0;
    /// 32 bits of each hash.
    std::uint32_t recorded_hash = 0;
    std::uint32_t simulated_hash = 0;
    /// The next keyframe from that tick on, if there is one, and the fields that differ there: the recorded
    /// values on the left, the simulated ones on the right.
    std::optional<std::uint32_t> keyframe_tick;
    StateDiff fields;
};

/// Why a replay is not a whole match from `VerifyOptions::expected_start`.
struct Rejection {
    /// Safe to print.
    std::string message;
    /// If its first state is another: the recorded values on the left, the expected ones on the right.
    StateDiff fields;
};

/// The result of `verify_replay`.
struct Verification {
    FileHeader header;
    /// The last tick verified, and its whole hash.
    std::uint32_t tick = 0;
    std::uint64_t hash = 0;
    /// True if every tick was verified and the file has its ending.
    bool complete = false;
    /// At most one of these and `rejection` is set. With none, the replay is sound as far as it goes.
    std::optional<Mismatch> mismatch;
    std::optional<Damage> damage;
    /// How often the recording peer's state was replaced after a desync, up to `tick`.
    std::uint32_t replacements = 0;
    /// Only with `VerifyOptions::expected_start`.
    std::optional<Rejection> rejection;
    /// Whether it was simulated with the file's context and not the game's, and the assets in which those
    /// differ.
    bool used_embedded_context = false;
    std::vector<std::string> changed_assets;
};

/// How to verify.
struct VerifyOptions {
    ProgressCallback progress;
    /// The most differing fields to list.
    std::size_t max_fields = 1000;
    /// Rejects a replay that does not begin on tick 0 in this state, or whose state is replaced later.
    /// Without it, the states in the file are taken on trust.
    const Simulation* expected_start = nullptr;
    /// Verifies a replay of other content with the context that it carries, if it has one. Whoever wrote the
    /// file chose that context, so leave this off to judge a result.
    bool use_embedded_context = false;
};

/// Simulates a replay's inputs again and compares the hash of every tick, in memory that does not grow with
/// its length. `game` is any simulation of the right game, and is cloned. It is an error if the file cannot
/// be opened, is of another game or a newer format, or is cut or damaged before the end of its first state.
Result<Verification> verify_replay(const Source& source, const Simulation& game,
                                   const VerifyOptions& options = {});

/// The outcome as lines of text, safe to print.
[[nodiscard]] std::string to_string(const Verification& verification);

}  // namespace instep

#include <instep/core/detail/pop_macros.hpp>

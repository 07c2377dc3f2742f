#pragma once
#include <instep/core/detail/push_macros.hpp>

// Reading a file without the game's code.

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include <instep/replay/file.hpp>
#include <instep/replay/simulation.hpp>

namespace instep {

/// What every file says of itself. Its text comes from the file: pass it through `printable` to show it.
struct FileHeader {
    FileKind kind = FileKind::replay;
    std::uint32_t format_version = file_format_version;
    Identity identity;
    MatchSettings settings;
    /// A replay's first tick, a report's first differing tick, or a snapshot's tick.
    std::uint32_t tick = 0;
    /// The `build_description` of the program that wrote it.
    std::string build;
    Metadata metadata;
};

/// What a replay holds, as far as it is sound.
struct ReplayContents {
    std::uint32_t last_tick = 0;
    /// The seats that had a player at some time.
    SeatSet seats_used = 0;
    std::uint64_t joins = 0;
    std::uint64_t leaves = 0;
    std::uint64_t commands = 0;
    std::uint64_t pauses = 0;
    /// States in the file, the first included, and the bytes that they take.
    std::uint64_t keyframes = 0;
    std::uint64_t keyframe_bytes = 0;
    /// How often the recording peer's state was replaced after a desync.
    std::uint64_t replacements = 0;
    /// The size of the context that it carries; 0 without one.
    std::uint64_t context_bytes = 0;
};

/// The result of `inspect_file`.
struct FileInfo {
    FileHeader header;
    std::uint64_t file_bytes = 0;
    /// False if the file was cut short or is damaged.
    bool complete = false;
    std::optional<Damage> damage;
    /// For a replay.
    ReplayContents replay;
};

/// How to inspect a file.
struct InspectOptions {
    ProgressCallback progress;
    /// Called with each record of a replay. A tick comes with its number and the 32 bits of its hash; a
    /// notice with those of the tick before it.
    std::function<void(std::uint32_t tick, const Record& record, std::uint32_t hash)> on_record;
};

/// Reads all of a file of any kind and checks its checksums. A replay that is cut or damaged after its first
/// state gives a result that says so; any other fault is an error.
Result<FileInfo> inspect_file(const Source& source, const InspectOptions& options = {});

/// The same as lines of text, safe to print.
[[nodiscard]] std::string to_string(const FileInfo& info);

}  // namespace instep

#include <instep/core/detail/pop_macros.hpp>

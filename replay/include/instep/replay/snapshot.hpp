#pragma once
#include <instep/core/detail/push_macros.hpp>

// One state in a file of its own (.iss): a saved game, or a state to compare between machines.

#include <cstdint>

#include <instep/replay/info.hpp>

namespace instep {

/// A state in the two forms that files keep.
struct CapturedState {
    std::uint32_t tick = 0;
    std::uint64_t hash = 0;
    /// For `Simulation::load`.
    Bytes snapshot;
    /// For `diff_descriptions`.
    Bytes description;

    bool operator==(const CapturedState&) const = default;
};

/// Captures the state of a tick.
[[nodiscard]] CapturedState capture_state(const Simulation& state, std::uint32_t tick);

/// What a snapshot file keeps besides the state.
struct SnapshotOptions {
    std::uint32_t tick = 0;
    MatchSettings settings;
    Metadata metadata;
};

/// The content of a snapshot file.
struct SnapshotFile {
    FileHeader header;
    CapturedState state;
};

/// The bytes of a snapshot file, for `write_file`. It fails only beyond a limit of size.
Result<Bytes> encode_snapshot(const Simulation& state, const SnapshotOptions& options = {});

/// Reads a snapshot file without the game's code.
Result<SnapshotFile> read_snapshot(const Source& source);

/// Loads a snapshot file into a simulation, after checking that it is of the same game and content. If the
/// game's fields have changed so that a value would land under another name, the error gives that field's
/// path. On failure the state stays as it was.
Result<FileHeader> load_snapshot(const Source& source, Simulation& state);

/// How a snapshot file is loaded.
struct LoadOptions {
    /// Accepts a save from another build of the game: its content, its inputs and the part of its `name`
    /// after the last slash may differ. Fields load by name, and new ones take their defaults. A saved field
    /// that matches none is refused by its path, unless an `upgrade` hook deals with it; see upgrade.hpp.
    bool migrate = false;
};

/// The same with options.
Result<FileHeader> load_snapshot(const Source& source, Simulation& state, const LoadOptions& options);

namespace detail {

/// Reads no more of a snapshot file than its header.
Result<FileHeader> read_snapshot_header(const Source& source);

/// `Simulation::load`, which also checks the loaded fields against the description, if there is one. The
/// error is safe to print.
Status load_captured(const CapturedState& captured, Simulation& state);

}  // namespace detail

}  // namespace instep

#include <instep/core/detail/pop_macros.hpp>

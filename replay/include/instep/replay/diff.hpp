#pragma once
#include <instep/core/detail/push_macros.hpp>

// Comparing states field by field, and replays tick by tick. None of it needs the game's code.

#include <cstdint>
#include <string>
#include <vector>

#include <instep/replay/file.hpp>
#include <instep/replay/simulation.hpp>

namespace instep {

/// The deepest that a description may nest, and the most fields and groups that it may have.
inline constexpr std::size_t max_description_depth = 256;
inline constexpr std::size_t max_description_nodes = std::size_t{1} << 25;

/// One field that differs. All of its text is safe to print.
struct Difference {
    /// As in `world.bodies[17].velocity.x`.
    std::string path;
    /// The two values. A field that one side lacks is "missing" there; a group on the other is "present".
    std::string left;
    std::string right;

    bool operator==(const Difference&) const = default;
};

/// The fields in which two states differ, by default in the order of the left one's fields.
struct StateDiff {
    /// The first `DiffOptions::max_fields` of them.
    std::vector<Difference> fields;
    /// How many there are in all.
    std::uint64_t count = 0;
};

/// How to compare.
struct DiffOptions {
    std::size_t max_fields = 1000;
    /// For replays.
    ProgressCallback progress;
    /// Lists the game's own fields, then those of its worlds, and last what a world derives from them, such
    /// as contacts and events. That puts causes before their effects.
    bool game_fields_first = false;
};

/// A state as self-describing bytes: a tree of named values.
[[nodiscard]] Bytes describe_state(const Simulation& state);

/// Walks such bytes, which need not be trusted.
Status read_description(ByteView description, Describer& describer);

/// Compares two descriptions, which need not be trusted.
Result<StateDiff> diff_descriptions(ByteView left, ByteView right, const DiffOptions& options = {});

/// Compares two states.
Result<StateDiff> diff_states(const Simulation& left, const Simulation& right,
                              const DiffOptions& options = {});

/// One indented line a field, as in "  world.bodies[17].velocity.x: 1.25 against 1.250015", for at most
/// `max_lines` of them, and then how many more there are.
[[nodiscard]] std::string to_string(const StateDiff& diff, std::size_t max_lines = 20);

/// Where two replays part.
struct ReplayDiff {
    /// What differs first.
    enum class Kind : std::uint8_t {
        none,        ///< they agree on every tick that both have
        setup,       ///< the game, its content, the tick rate or the seats
        no_overlap,  ///< they have no tick in common
        inputs,      ///< who is seated, an input, a join, a leave or a command
        hashes,      ///< the same inputs led to different states, or the first states differ
    };

    Kind kind = Kind::none;
    /// The tick on which they part; with `none`, the last one compared.
    std::uint32_t tick = 0;
    /// With `inputs`: how, as in `seats[1].input.push`.
    StateDiff inputs;
    /// All of this as lines of text, safe to print.
    std::string message;
};

/// Finds the first tick on which two replays' inputs or hashes part. They may begin and end on different
/// ticks. Pauses and changes of speed do not count. Damage before that tick is an error.
Result<ReplayDiff> diff_replays(const Source& left, const Source& right, const DiffOptions& options = {});

}  // namespace instep

#include <instep/core/detail/pop_macros.hpp>

#pragma once
#include <instep/core/detail/push_macros.hpp>

// The desync report (.isd): all that is known about the first tick on which two peers differ.

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <instep/replay/diff.hpp>
#include <instep/replay/snapshot.hpp>

namespace instep {

/// The most peers, and the most records, in a report.
inline constexpr std::size_t max_report_peers = 1024;
inline constexpr std::size_t max_report_records = 16384;

/// One peer's hash of the tick in question.
struct PeerHash {
    /// Its seats; none for a spectator or a dedicated host.
    SeatSet seats = 0;
    bool is_host = false;
    std::uint64_t hash = 0;

    bool operator==(const PeerHash&) const = default;
    static void fields(auto& self, auto& f) {
        f("seats", self.seats);
        f("is_host", self.is_host);
        f("hash", self.hash);
    }
};

/// One of the two peers whose states a report holds.
struct DesyncSide {
    PeerHash peer;
    /// Its `build_description`.
    std::string build;
    /// Its state on the report's tick. If that had aged out, a later state or none; fields can be compared
    /// only if both sides hold the same tick. Of a large state the snapshot is empty, and the description has
    /// only the fields that differ.
    std::optional<CapturedState> state;

    bool operator==(const DesyncSide&) const = default;
};

/// The content of a desync report.
struct DesyncReport {
    Identity identity;
    MatchSettings settings;
    /// The first tick whose hashes differ.
    std::uint32_t tick = 0;
    /// False if the hashes of earlier ticks had aged out too, so that the peers may have parted before
    /// `tick`.
    bool tick_is_exact = true;
    /// The host, then the peer that differs from it.
    std::array<DesyncSide, 2> sides;
    /// Every peer whose hash of `tick` is known, the two sides included.
    std::vector<PeerHash> peers;
    /// The latest state kept on which both agreed, and the records that lead from it to `tick` or beyond.
    /// Without that state, the last of the records is that of `tick`.
    std::optional<CapturedState> last_agreed;
    std::vector<Record> records;
    Metadata metadata;

    bool operator==(const DesyncReport&) const = default;
};

/// The bytes of a report, for `write_file`. It fails only on a malformed record or beyond a limit of size.
Result<Bytes> encode_report(const DesyncReport& report);

/// Reads a report without the game's code.
Result<DesyncReport> read_report(const Source& source);

/// The peers whose hash is not the most common one. Empty if no hash is more common than all others.
[[nodiscard]] std::vector<PeerHash> minority(const DesyncReport& report);

/// A peer in words: "player 2", "players 0 and 1 (the host)", "the host", "a spectator".
[[nodiscard]] std::string to_string(const PeerHash& peer);

/// The fields in which the two sides differ, the host's on the left. Fails if their states had aged out.
Result<StateDiff> diff_report(const DesyncReport& report, const DiffOptions& options = {});

/// The report as lines of text, safe to print: the tick, who is in the minority, each side's build, what had
/// aged out, and up to `max_fields` differing fields.
[[nodiscard]] std::string to_string(const DesyncReport& report, std::size_t max_fields = 20);

/// What this program makes of a report's tick.
struct Reproduction {
    /// The hash that it computes, and whether each side has the same.
    std::uint64_t hash = 0;
    std::array<bool, 2> matches_side{};
    /// That as a line of text.
    std::string message;
};

/// Simulates from the last agreed state up to the report's tick. `game` is any simulation of the right game,
/// and is left in that tick's state, so a debugger can stop in the step that went wrong.
Result<Reproduction> reproduce(const DesyncReport& report, Simulation& game);

}  // namespace instep

#include <instep/core/detail/pop_macros.hpp>

#pragma once
#include <instep/core/detail/push_macros.hpp>

// Finds the fields in which two machines' states differ, at a cost that follows the difference. One machine
// sends the keys of its blocks. The other describes all but those that it has too, and says which it lacks.
// The first then describes the same parts, and keeps what differs.

#include <cstdint>
#include <string_view>
#include <vector>

#include <instep/replay/simulation.hpp>

namespace instep::detail {

/// Each is a hash of a block's place and content; see `Describer::wants_block`. They ascend.
using BlockKeys = std::vector<std::uint64_t>;

/// The most keys of one state. The blocks beyond them are always described.
inline constexpr std::size_t max_block_keys = std::size_t{1} << 17;

/// A report has this key in its metadata if its descriptions are cut short.
inline constexpr std::string_view cut_short_key = "cut_short";

/// The keys of a state's outermost blocks.
[[nodiscard]] BlockKeys block_keys(const Simulation& state);

struct PartialDescription {
    Bytes bytes;
    /// The keys that were to be skipped and were not met.
    BlockKeys unmet;
    /// It stops early, at the limit.
    bool cut_short = false;
};

/// Describes a state without the blocks in `skip`, in about `limit` bytes at most.
[[nodiscard]] PartialDescription describe_except(const Simulation& state, const BlockKeys& skip,
                                                 std::size_t limit);

/// Reduces two descriptions, which need not be trusted, to the fields in which they differ. If either is cut
/// short, a field that only one has proves nothing, and is dropped too.
Status keep_differences(Bytes& left, Bytes& right, bool cut_short);

}  // namespace instep::detail

#include <instep/core/detail/pop_macros.hpp>

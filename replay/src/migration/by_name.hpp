#pragma once

// States and contexts that another build of a game has stored.

#include <memory>
#include <optional>
#include <string_view>

#include <instep/replay/snapshot.hpp>

namespace instep::detail {

/// Loads a state by the names of its fields. `game` is the name under which it was saved. On failure the
/// state stays as it was, and the error is safe to print.
Status load_by_name(const CapturedState& captured, std::string_view game, Simulation& state);

/// A Context in the two forms that a state is kept in.
struct CapturedContext {
    Bytes values;
    Bytes description;
};

/// Nothing if the game has no Context that can be made from its fields, or if that is too large.
[[nodiscard]] std::optional<CapturedContext> capture_context(const Simulation& game);

/// A copy of a simulation with a context that is loaded by name. The error is safe to print.
Result<std::unique_ptr<Simulation>> with_context(const Simulation& game, const CapturedContext& context);

}  // namespace instep::detail

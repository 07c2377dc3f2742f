#pragma once

#include <memory>
#include <string>
#include <vector>

#include "file/replay_reader.hpp"

namespace instep::detail {

/// The simulation with which a replay is played.
struct ReplayGame {
    std::unique_ptr<Simulation> simulation;
    bool used_embedded_context = false;
    std::vector<std::string> changed_assets;
};

/// A clone of `game`, if that can play the replay. If only its context stands in the way, and that is asked
/// for, the clone gets the one in the file.
Result<ReplayGame> game_for_replay(const Source& source, const ReplayReader& reader, const Simulation& game,
                                   bool use_embedded_context);

}  // namespace instep::detail

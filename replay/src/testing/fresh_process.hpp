#pragma once

#include <instep/replay/testing.hpp>

namespace instep::detail {

/// Hands `match.fresh_process` replays that begin at several points of a recorded match.
CheckResult continue_in_fresh_processes(const Source& recording, const Simulation& game,
                                        const BotMatch& match);

}  // namespace instep::detail

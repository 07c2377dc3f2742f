#pragma once
#include <instep/core/detail/push_macros.hpp>

// A whole match on the simulated network, for any test framework:
//
//     REQUIRE(instep::network_test(Sumo::create({}), {.players = 4}));
//
// It comes with the checks of replay/testing.hpp.

#include <chrono>
#include <cstdint>
#include <optional>

#include <instep/net/simulated_network.hpp>
#include <instep/replay/testing.hpp>

namespace instep {

/// The network that a test match is played on.
struct NetworkTestOptions {
    /// The link of every peer but the host.
    LinkOptions link{.round_trip = std::chrono::milliseconds(100),
                     .jitter = std::chrono::milliseconds(10),
                     .loss = 0.05,
                     .duplicates = 0.02};
    /// Ticks a second, 1 to `max_tick_rate`.
    std::uint32_t tick_rate = 60;
    /// In ticks; by default it follows the round trip.
    std::optional<std::uint32_t> input_delay;
    /// Spectators, which join halfway and so put the game's snapshots to the test.
    std::uint32_t spectators = 1;
};

/// Plays `match` with each player on a peer of its own, the first of them the host, and `match.rollback` as
/// the rollback window (0 to `max_rollback`). It passes if all peers end on the same tick and hash with no
/// desync, and the host's recording verifies. After a desync it names the tick and the first field that
/// differs.
CheckResult network_test(const Simulation& start, const BotMatch& match = {},
                         const NetworkTestOptions& network = {});

/// The same for a game's own type.
template <detail::HasFields Game>
CheckResult network_test(Game start = {}, const BotOptions<Game>& options = {},
                         const NetworkTestOptions& network = {}) {
    if (CheckResult check = detail::check_context<Game>(options.context); !check) {
        return check;
    }
    return network_test(*make_simulation<Game>(std::move(start), {.context = options.context}),
                        detail::erase_bots(options), network);
}

}  // namespace instep

#include <instep/core/detail/pop_macros.hpp>

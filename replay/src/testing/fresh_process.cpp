// A static cache gives a process the same answers however often it repeats a tick. It shows only in another
// process, which starts from a snapshot as a latecomer does, and so fills the cache from later states.

#include "testing/fresh_process.hpp"

#include <array>

#include <instep/replay/player.hpp>
#include <instep/replay/recorder.hpp>

namespace instep::detail {
namespace {

/// Where the fresh processes start, in eighths of the match.
constexpr std::array<std::uint64_t, 4> starting_eighths = {1, 2, 4, 6};

constexpr std::string_view process_state_advice =
    "Look for something that outlives the game's value: a static or thread_local cache, or a global that "
    "only "
    "setting up a match fills.";

/// A replay of the ticks from `first` to `last`. With `keep_last` it has the last state however large that
/// is, so that a difference on that tick has its fields named.
Result<Bytes> excerpt(ReplayPlayer& player, std::uint32_t first, std::uint32_t last, bool keep_last) {
    if (const Status status = player.seek(first); !status) {
        return status.error();
    }
    Bytes bytes;
    auto recorder = Recorder::start(memory_output(bytes), player.state(),
                                    {.settings = player.header().settings, .first_tick = first});
    if (!recorder) {
        return recorder.error();
    }
    while (player.tick() < last && player.advance()) {
        recorder->append(player.record(), player.state());
    }
    if (keep_last) {
        recorder->replace_state(player.state(), &player.state());
    }
    if (const Status status = recorder->finish(&player.state()); !status) {
        return status.error();
    }
    return bytes;
}

CheckResult continue_from(std::uint32_t first, ReplayPlayer& player, const BotMatch& match) {
    const Result<Bytes> rest = excerpt(player, first, player.last_tick(), false);
    if (!rest) {
        return {.tick = first, .message = rest.error().message};
    }
    CheckResult result = match.fresh_process(*rest);
    if (result) {
        return result;
    }
    const bool tick_is_known = result.tick > first && result.tick <= player.last_tick();
    if (tick_is_known) {
        // The fields of that very tick say more than those of the next keyframe.
        if (const Result<Bytes> shorter = excerpt(player, first, result.tick, true)) {
            if (CheckResult again = match.fresh_process(*shorter); !again) {
                result = std::move(again);
            }
        }
    }
    std::string message =
        "the match differs when a fresh process continues from a snapshot of tick " + std::to_string(first);
    message.append(result.message.empty() ? "" : ":\n").append(result.message);
    message.append("\n").append(process_state_advice);
    return {false, tick_is_known ? result.tick : first, result.field, message};
}

}  // namespace

CheckResult continue_in_fresh_processes(const Source& recording, const Simulation& game,
                                        const BotMatch& match) {
    auto player = ReplayPlayer::open(recording, game, {.checkpoint_bytes = 0, .check_hashes = false});
    if (!player) {
        return {.message = player.error().message};
    }
    std::optional<std::uint32_t> previous;
    for (const std::uint64_t eighths : starting_eighths) {
        const auto first = static_cast<std::uint32_t>(player->last_tick() * eighths / 8);
        if (std::exchange(previous, first) == first) {
            continue;
        }
        if (CheckResult result = continue_from(first, *player, match); !result) {
            return result;
        }
    }
    return {.passed = true};
}

}  // namespace instep::detail

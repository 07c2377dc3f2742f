#include "commands/commands.hpp"
#include "commands/fresh_process.hpp"
#include "common/relaunch.hpp"
#include "match/bot.hpp"

#include <instep/replay/testing.hpp>

namespace instep::app {

int synctest_command(const Invocation& call) {
    if (const std::optional<int> status = serve_as_fresh_process(call)) {
        return *status;
    }
    const Arguments& arguments = call.arguments;
    BotMatch match;
    match.ticks = arguments.ticks.value_or(match.ticks);
    match.players = arguments.players.value_or(match.players);
    match.rollback = arguments.rollback.value_or(match.rollback);
    match.seed = arguments.seed;
    const std::unique_ptr<Simulation> start = create_start(call, match.players, {});

    std::vector<Bot> bots;
    for (std::uint32_t seat = 0; seat < match.players; ++seat) {
        bots.emplace_back(call.game, match.seed * max_seats + seat);
    }
    const std::size_t input_bytes = start->default_input().size();
    ProgressLine progress("testing");
    match.play = [&](const Simulation& state, std::uint32_t tick, Record& record, Random& /*random*/) {
        std::uint8_t seat = 0;
        for (Bot& bot : bots) {
            if (std::optional<Bytes> command = bot.play(state, seat, record.input(seat, input_bytes))) {
                record.events.push_back({StreamEvent::Kind::command, seat, 0, std::move(*command)});
            }
            ++seat;
        }
        progress.update(tick, match.ticks, tick);
    };
    std::uint32_t fresh_processes = 0;
    Status launched;
    // A program that makes up the arguments of run_cli may do anything else when it is run again.
    if (!arguments.one_process && was_launched_with(arguments.command)) {
        match.fresh_process = [&](ByteView replay) {
            ++fresh_processes;
            const Result<CheckResult> checked = check_in_fresh_process(replay);
            launched = checked ? launched : checked.error();
            return checked ? *checked : CheckResult{};
        };
    } else if (!arguments.one_process) {
        call.console.warn("this program cannot be run again as it was, so a static cache will go unnoticed");
    }
    const CheckResult result = sync_test(*start, match);
    progress.clear();
    if (!launched) {
        throw CommandError{"cannot start a fresh process: " + launched.error().message +
                           "; --one-process does without"};
    }
    call.console.print(Json::object({{"passed", result.passed},
                                     {"tick", result.tick},
                                     {"field", result.field.empty() ? Json() : Json(result.field)},
                                     {"message", result.message},
                                     {"fresh_processes", fresh_processes}}),
                       result.message);
    return result ? exit_ok : exit_states_differ;
}

}  // namespace instep::app

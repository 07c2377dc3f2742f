#include "commands/commands.hpp"
#include "match/bot.hpp"

#include <instep/replay/testing.hpp>

namespace instep::app {

int synctest_command(const Invocation& call) {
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
        int seat = 0;
        for (Bot& bot : bots) {
            bot.play(state, seat, record.input(seat, input_bytes));
            ++seat;
        }
        progress.update(tick, match.ticks, tick);
    };
    const CheckResult result = sync_test(*start, match);
    progress.clear();
    call.console.print(Json::object({{"passed", result.passed},
                                     {"tick", result.tick},
                                     {"field", result.field.empty() ? Json() : Json(result.field)},
                                     {"message", result.message}}),
                       result.message);
    return result ? exit_ok : exit_states_differ;
}

}  // namespace instep::app

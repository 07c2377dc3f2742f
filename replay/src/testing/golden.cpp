#include <instep/replay/recorder.hpp>
#include <instep/replay/testing.hpp>
#include <instep/replay/verify.hpp>

#include "testing/bots.hpp"

namespace instep {

CheckResult check_golden(const Source& replay, const Simulation& game) {
    const Result<Verification> result = verify_replay(replay, game);
    if (!result) {
        return {.message = result.error().message};
    }
    CheckResult check{result->complete, result->tick, {}, replay.name() + ": " + to_string(*result)};
    if (const auto& mismatch = result->mismatch) {
        check.tick = mismatch->tick;
        check.field = mismatch->fields.fields.empty() ? "" : mismatch->fields.fields.front().path;
    }
    return check;
}

CheckResult record_golden(std::unique_ptr<Output> output, const Simulation& start, const BotMatch& match) {
    if (const Status status = detail::Bots::check(match); !status) {
        return {.message = status.error().message};
    }
    auto recorder = Recorder::start(std::move(output), start,
                                    {.settings = {.seats = match.players, .last_tick = match.ticks}});
    if (!recorder) {
        return {.message = recorder.error().message};
    }
    const std::unique_ptr<Simulation> state = start.clone();
    detail::Bots bots(start, match);
    for (bool finished = false; !finished && recorder->status() && recorder->tick() < match.ticks;) {
        const std::uint32_t tick = recorder->tick() + 1;
        const Record& record = bots.next(*state, tick);
        finished = state->tick(tick, record).finished;
        recorder->append(record, *state);
    }
    const Status status = recorder->finish(state.get());
    return {status.ok(),
            recorder->tick(),
            {},
            status ? "recorded " + std::to_string(recorder->tick()) + " ticks" : status.error().message};
}

}  // namespace instep

#include <instep/replay/diff.hpp>
#include <instep/replay/recorder.hpp>
#include <instep/replay/testing.hpp>

#include "testing/bots.hpp"
#include "testing/fresh_process.hpp"

namespace instep {
namespace {

constexpr std::string_view external_state_advice =
    "Look for something outside the game's value: a static or global variable, a clock, an address, or data "
    "that copies share.";
constexpr std::string_view unsaved_member_advice =
    "Look for a member that is left out of `fields`, or a cache that `restored` does not rebuild.";

/// One tick as it first went.
struct PlayedTick {
    std::uint32_t number = 0;
    Record record;
    std::unique_ptr<Simulation> state;
    std::uint64_t hash = 0;
    std::vector<EmittedEffect> effects;
    bool finished = false;
};

class SyncTester {
public:
    /// The recorder, if there is one, gets each tick as it first went.
    SyncTester(const Simulation& start, const BotMatch& match, Recorder* recorder)
        : match_(&match),
          recorder_(recorder),
          bots_(start, match),
          state_(start.clone()),
          copy_(start.clone()),
          restored_(start.clone()) {}

    CheckResult run() {
        std::uint32_t tick = 0;
        for (bool finished = false; !finished && tick < match_->ticks;) {
            if (!check_restoring(tick) || !play(++tick)) {
                return std::move(failure_);
            }
            finished = played_.back().finished;
            if ((played_.size() == match_->rollback || finished || tick == match_->ticks) && !roll_back()) {
                return std::move(failure_);
            }
        }
        if (!check_restoring(tick)) {
            return std::move(failure_);
        }
        return {true, tick, {}, std::to_string(tick) + " ticks came out the same when restored and repeated"};
    }

private:
    bool fail(std::uint32_t tick, const std::string& what, std::string_view advice) {
        failure_.tick = tick;
        failure_.message = "tick " + std::to_string(tick) + ' ' + what + '\n' + std::string(advice);
        return false;
    }

    bool fail_on_state(std::uint32_t tick, const std::string& what, const Simulation& first,
                       const Simulation& second, std::string_view advice) {
        const Result<StateDiff> diff = diff_states(first, second, {.game_fields_first = true});
        if (!diff || diff->fields.empty()) {
            return fail(
                tick, what + ", though no field does",
                "Look for a Codec that hashes what it does not describe, or a block whose digest is stale.");
        }
        failure_.field = diff->fields.front().path;
        return fail(tick, what + ":\n" + to_string(*diff), advice);
    }

    /// Leaves the present state in `snapshot_` and `restored_`.
    bool check_restoring(std::uint32_t tick) {
        state_->save(snapshot_);
        if (const Status status = restored_->load(snapshot_); !status) {
            return fail(tick, "does not load from its own snapshot:", status.error().message);
        }
        return restored_->hash() == state_->hash() ||
               fail_on_state(tick, "differs once saved and loaded", *state_, *restored_,
                             "Look for a `restored` hook or a Codec that changes what was saved.");
    }

    bool play(std::uint32_t tick) {
        if (played_.empty()) {
            run_start_ = snapshot_;
        }
        copy_->assign(*state_);
        PlayedTick& played = played_.emplace_back();
        played.number = tick;
        played.record = bots_.next(*state_, tick);
        played.finished = state_->tick(tick, played.record, &played.effects).finished;
        played.hash = state_->hash();
        played.state = state_->clone();
        if (recorder_ != nullptr) {
            recorder_->append(played.record, *state_, played.hash);
        }
        // The copy goes first: it holds every member, so what fails here is not a matter of `fields`.
        return repeat(played, *copy_, "from a copy of the state", external_state_advice) &&
               repeat(played, *restored_, "from a snapshot", unsaved_member_advice);
    }

    bool repeat(const PlayedTick& played, Simulation& state, const std::string& how,
                std::string_view advice) {
        effects_.clear();
        const bool finished = state.tick(played.number, played.record, &effects_).finished;
        if (state.hash() != played.hash) {
            return fail_on_state(played.number, "differs when repeated " + how, *played.state, state, advice);
        }
        if (effects_ != played.effects) {
            return fail(played.number, "emits other effects when repeated " + how, advice);
        }
        return finished == played.finished ||
               fail(played.number, "differs on ending the match when repeated " + how, advice);
    }

    /// Catches what shows only after some ticks, or only when ticks run out of order.
    bool roll_back() {
        const std::uint32_t from = played_.front().number - 1;
        if (const Status status = restored_->load(run_start_); !status) {
            return fail(from, "does not load from its own snapshot:", status.error().message);
        }
        const std::string how = "in a rollback to a snapshot of tick " + std::to_string(from);
        const std::string advice =
            std::string(unsaved_member_advice) + '\n' + std::string(external_state_advice);
        for (const PlayedTick& played : played_) {
            if (!repeat(played, *restored_, how, advice)) {
                return false;
            }
        }
        played_.clear();
        return true;
    }

    const BotMatch* match_;
    Recorder* recorder_;
    detail::Bots bots_;
    std::unique_ptr<Simulation> state_;
    std::unique_ptr<Simulation> copy_;
    std::unique_ptr<Simulation> restored_;
    Bytes snapshot_;
    Bytes run_start_;
    std::vector<PlayedTick> played_;
    std::vector<EmittedEffect> effects_;
    CheckResult failure_;
};

}  // namespace

CheckResult sync_test(const Simulation& start, const BotMatch& match) {
    if (const Status status = detail::Bots::check(match); !status) {
        return {.message = status.error().message};
    }
    if (!match.fresh_process) {
        return SyncTester(start, match, nullptr).run();
    }
    Bytes recording;
    auto recorder = Recorder::start(memory_output(recording), start, {.settings = {.seats = match.players}});
    if (!recorder) {
        return {.message = recorder.error().message};
    }
    CheckResult result = SyncTester(start, match, &*recorder).run();
    if (!result) {
        return result;
    }
    if (const Status status = recorder->finish(); !status) {
        return {.tick = result.tick, .message = status.error().message};
    }
    if (CheckResult fresh =
            detail::continue_in_fresh_processes(Source::memory(std::move(recording)), start, match);
        !fresh) {
        return fresh;
    }
    result.message += ", and when continued in fresh processes";
    return result;
}

}  // namespace instep

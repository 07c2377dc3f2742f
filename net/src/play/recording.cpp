#include "play/recording.hpp"

namespace instep::net {

void Recording::request(std::unique_ptr<Output> output, RecorderOptions options) {
    output_ = std::move(output);
    options_ = std::move(options);
}

void Recording::check(const Status& status) {
    if (!status) {
        events_->push_back({.kind = SessionEvent::Kind::warning,
                            .text = "the recording has stopped: " + status.error().message});
        recorder_.reset();
    }
}

void Recording::begin(const Simulation& state, std::uint32_t tick, const MatchSettings& settings,
                      std::uint32_t speed, bool paused) {
    if (!output_) {
        return;
    }
    options_.settings = settings;
    options_.first_tick = tick;
    Result<Recorder> started = Recorder::start(std::move(output_), state, options_);
    if (started) {
        recorder_ = std::move(*started);
    } else {
        check(started.error());
    }
    // A recording that begins in mid-match has missed these notices.
    if (speed != 100) {
        append({.is_tick = false, .events = {{StreamEvent::Kind::speed, no_seat, speed}}}, state, 0);
    }
    if (paused) {
        append({.is_tick = false, .events = {{StreamEvent::Kind::pause, no_seat}}}, state, 0);
    }
}

void Recording::append(const Record& record, const Simulation& state, std::uint64_t hash) {
    if (recorder_) {
        check(recorder_->append(record, state, hash));
    }
}

void Recording::replace_state(const Simulation& replacement, const Simulation& discarded) {
    if (recorder_) {
        check(recorder_->replace_state(replacement, &discarded));
    }
}

void Recording::finish(const Simulation& state) {
    if (recorder_) {
        check(recorder_->finish(&state));
        recorder_.reset();
    }
}

void Recording::abandon() {
    if (recorder_) {
        check(recorder_->flush());
        recorder_.reset();
    }
}

}  // namespace instep::net

#include "play/clip.hpp"

#include <algorithm>

#include <instep/replay/recorder.hpp>

namespace instep::net {

void ClipBuffer::restart(const Simulation& state, std::uint32_t tick) {
    keyframes_.clear();
    ticks_.clear();
    if (length_ != 0) {
        keyframes_.push_back({tick, state.clone()});
    }
}

void ClipBuffer::append(const Record& record, const Simulation& state, std::uint64_t hash) {
    if (length_ == 0 || !record.is_tick) {
        return;
    }
    ticks_.push_back({record, hash});
    if (last_tick() - keyframes_.back().tick >= (settings_.tick_rate + 3) / 4) {
        keyframes_.push_back({last_tick(), state.clone()});
    }
    if (keyframes_.size() > 1 && last_tick() - keyframes_[1].tick >= length_) {
        const auto dropped = static_cast<std::ptrdiff_t>(keyframes_[1].tick - keyframes_[0].tick);
        ticks_.erase(ticks_.begin(), ticks_.begin() + dropped);
        keyframes_.pop_front();
    }
}

Result<Bytes> ClipBuffer::encode() const {
    if (length_ == 0) {
        return Error{"no clip is kept, since clip_seconds is 0"};
    }
    const std::unique_ptr<Simulation> state = keyframes_.front().state->clone();
    std::uint32_t first_tick = keyframes_.front().tick;
    auto entry = ticks_.begin();
    for (; last_tick() - first_tick > length_; ++entry) {
        state->tick(++first_tick, entry->record);
    }
    Bytes file;
    Result<Recorder> recorder =
        Recorder::start(memory_output(file), *state,
                        {.settings = settings_, .first_tick = first_tick, .keyframe_seconds = 0});
    if (!recorder) {
        return recorder.error();
    }
    // A recorder reads the state only for a keyframe, and keeps its first failure.
    for (; entry != ticks_.end(); ++entry) {
        recorder->append(entry->record, *state, entry->hash);
    }
    if (const Status finished = recorder->finish(); !finished) {
        return finished.error();
    }
    return file;
}

}  // namespace instep::net

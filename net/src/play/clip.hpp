#pragma once

#include <deque>
#include <memory>

#include <instep/replay/simulation.hpp>

namespace instep::net {

/// The last seconds of a match's confirmed ticks, with a copy of the state for each quarter of a second.
class ClipBuffer {
public:
    /// With 0 seconds it keeps nothing.
    ClipBuffer(const MatchSettings& settings, std::uint32_t seconds)
        : settings_(settings), length_(seconds * settings.tick_rate) {}

    /// Forgets all that came before this state.
    void restart(const Simulation& state, std::uint32_t tick);
    /// As `Recorder::append`.
    void append(const Record& record, const Simulation& state, std::uint64_t hash);

    /// A replay file of those seconds.
    [[nodiscard]] Result<Bytes> encode() const;

private:
    struct Keyframe {
        std::uint32_t tick = 0;
        std::unique_ptr<Simulation> state;
    };
    struct Entry {
        Record record;
        std::uint64_t hash = 0;
    };

    [[nodiscard]] std::uint32_t last_tick() const {
        return keyframes_.front().tick + static_cast<std::uint32_t>(ticks_.size());
    }

    MatchSettings settings_;
    std::uint32_t length_;
    std::deque<Keyframe> keyframes_;
    // Those after the first keyframe.
    std::deque<Entry> ticks_;
};

}  // namespace instep::net

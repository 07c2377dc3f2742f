#pragma once

#include <algorithm>
#include <memory>
#include <vector>

#include "file/replay_reader.hpp"

namespace instep::detail {

/// States that playback has passed through, kept so that a step backwards need not start from a keyframe.
class Checkpoints {
public:
    struct Checkpoint {
        ReplayReader::Cursor cursor;
        std::unique_ptr<Simulation> state;
    };

    /// A state is kept on ticks that are a multiple of this.
    static constexpr std::uint32_t spacing = 32;

    explicit Checkpoints(std::size_t budget) : budget_(budget) {}

    /// Keeps a state if it is due, giving up the ones farthest from it to stay within the budget.
    void offer(const ReplayReader::Cursor& cursor, const Simulation& state) {
        if (budget_ == 0 || cursor.tick % spacing != 0) {
            return;
        }
        if (const Checkpoint* known = latest_at(cursor.tick);
            known != nullptr && known->cursor.tick == cursor.tick) {
            return;
        }
        state.save(scratch_);
        const std::size_t room = std::min(max_kept, budget_ / (scratch_.size() * memory_per_byte + 1));
        const auto nearer = [&](const Checkpoint& a, const Checkpoint& b) {
            return distance(a.cursor.tick, cursor.tick) < distance(b.cursor.tick, cursor.tick);
        };
        while (!kept_.empty() && kept_.size() >= room) {
            kept_.erase(std::max_element(kept_.begin(), kept_.end(), nearer));
        }
        if (room != 0) {
            kept_.push_back({cursor, state.clone()});
        }
    }

    /// The latest one at or before a tick, or null.
    [[nodiscard]] const Checkpoint* latest_at(std::uint32_t tick) const {
        const Checkpoint* best = nullptr;
        for (const Checkpoint& checkpoint : kept_) {
            if (checkpoint.cursor.tick <= tick &&
                (best == nullptr || checkpoint.cursor.tick > best->cursor.tick)) {
                best = &checkpoint;
            }
        }
        return best;
    }

private:
    static constexpr std::size_t max_kept = 256;
    /// An estimate of how much larger a state is in memory, with its caches, than as a snapshot.
    static constexpr std::size_t memory_per_byte = 3;

    static std::uint32_t distance(std::uint32_t a, std::uint32_t b) { return a < b ? b - a : a - b; }

    std::size_t budget_;
    std::vector<Checkpoint> kept_;
    Bytes scratch_;
};

}  // namespace instep::detail

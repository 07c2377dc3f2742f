#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <utility>

#include <instep/net/options.hpp>

#include "play/effect_ledger.hpp"

namespace instep::net {

/// How many ticks' hashes are kept.
inline constexpr std::size_t hash_history_ticks = 8192;

struct TickHash {
    std::uint64_t state = 0;
    /// Of this tick and all before it, so one comparison covers every tick, even one that differed and
    /// healed.
    std::uint64_t running = 0;
};

/// A confirmed state to go on from.
struct Origin {
    std::unique_ptr<Simulation> state;
    std::uint32_t tick = 0;
    /// At tick 0 there is none yet.
    std::optional<std::uint64_t> running_hash;
    /// The seats and inputs of that tick.
    Record record;
};

/// One state for each tick, from some confirmed ones in the past to the last predicted. A prediction that
/// proves right is confirmed as it is, so a tick is only simulated twice if it was wrong.
class Timeline {
public:
    /// Overwrites guessed inputs with those that are known.
    using KnownInputs = std::function<void(std::uint32_t tick, Record& guess)>;

    /// Keeps up to `history_ticks` confirmed states, as far as they fit the options' `history_bytes`.
    Timeline(Origin origin, std::size_t history_ticks, const LocalOptions& options, EffectLedger& effects);

    [[nodiscard]] std::uint32_t confirmed() const { return confirmed_; }
    /// The last tick simulated.
    [[nodiscard]] std::uint32_t current() const {
        return first_ + static_cast<std::uint32_t>(slots_.size()) - 1;
    }
    /// The oldest tick whose state is kept.
    [[nodiscard]] std::uint32_t oldest() const { return first_; }

    /// The state and the record of a tick from `oldest` to `current`.
    [[nodiscard]] const Simulation& state(std::uint32_t tick) const { return *slots_[tick - first_].state; }
    [[nodiscard]] const Record& record(std::uint32_t tick) const { return slots_[tick - first_].record; }

    /// The hashes of a confirmed tick from `oldest_hash` on, or null.
    [[nodiscard]] const TickHash* hash(std::uint32_t tick) const;
    [[nodiscard]] std::uint32_t oldest_hash() const {
        return confirmed_ + 1 - static_cast<std::uint32_t>(hashes_.size());
    }

    /// Confirms the next tick. Returns true if the game finished on it.
    bool confirm(const Record& record);

    /// Corrects the predictions and extends them to `tick`, but not past one on which the game finishes.
    void predict(std::uint32_t tick, const KnownInputs& known);

    /// Forgets all predictions.
    void rewind() { undo_from(confirmed_ + 1); }

    /// Starts again from another state, and confirms the records since without their effects.
    void restart(Origin origin, std::span<const Record> since);

    /// The ticks that corrections have undone.
    struct Rollback {
        std::uint32_t first_tick = UINT32_MAX;
        std::uint32_t depth = 0;
    };
    /// Those since the last call.
    Rollback take_rollback() { return std::exchange(rollback_, {}); }

private:
    struct Slot {
        std::unique_ptr<Simulation> state;
        Record record;
        bool finished = false;
        /// An estimate, made when the tick is confirmed.
        std::size_t memory = 0;
    };

    void step(const Record& record, bool with_effects);
    Slot& add_slot();
    void note_confirmed();
    void correct_from(std::uint32_t tick);
    void undo_from(std::uint32_t tick);
    void guess_after(const Record& before, std::uint32_t tick, const KnownInputs& known);

    const LocalOptions* options_;
    EffectLedger* effects_;
    std::size_t input_bytes_;
    std::size_t history_ticks_;
    std::size_t kept_bytes_ = 0;
    std::uint32_t first_ = 0;
    std::uint32_t confirmed_ = 0;
    // The last tick that has ever been simulated.
    std::uint32_t furthest_ = 0;
    Rollback rollback_;
    std::deque<Slot> slots_;
    // Slots whose capacity waits to be used again.
    std::vector<Slot> spare_;
    std::deque<TickHash> hashes_;
    Record guess_;
    std::vector<EmittedEffect> emitted_;
};

}  // namespace instep::net

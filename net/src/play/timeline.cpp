#include "play/timeline.hpp"

#include <algorithm>
#include <array>

#include <instep/net/limits.hpp>
#include <instep/replay/detail/seats.hpp>
#include <instep/replay/hash.hpp>

namespace instep::net {
namespace {

struct Measured {
    std::uint64_t hash = 0;
    std::size_t memory = 0;
};

// A state's memory cannot be measured. A block whose digest is known is shared with the state before, so what
// this one adds is taken as twice the bytes that its hash had to read.
Measured hash_and_measure(const Simulation& state, Profiler* profiler) {
    const ProfileZone zone(profiler, "hash");
    constexpr std::size_t slot_overhead = 512;
    Measured measured;
    measured.hash = hash_written([&](Writer& writer) {
        state.write(writer);
        measured.memory = 2 * writer.bytes_written() + slot_overhead;
    });
    return measured;
}

std::uint64_t extend_running_hash(std::uint64_t running, std::uint64_t state) {
    std::array<std::uint8_t, sizeof state> bytes{};
    for (std::size_t i = 0; i < bytes.size(); ++i) {
        bytes[i] = static_cast<std::uint8_t>(state >> (8 * i));
    }
    return hash_bytes(bytes, running);
}

}  // namespace

Timeline::Timeline(Origin origin, std::size_t history_ticks, const LocalOptions& options,
                   EffectLedger& effects)
    : options_(&options),
      effects_(&effects),
      input_bytes_(origin.state->default_input().size()),
      history_ticks_(std::max<std::size_t>(history_ticks, 1)) {
    restart(std::move(origin), {});
}

void Timeline::restart(Origin origin, std::span<const Record> since) {
    effects_->on_undone(confirmed_ + 1);
    const std::uint64_t hash = origin.state->hash();
    hashes_.assign(1, {hash, origin.running_hash.value_or(hash)});
    kept_bytes_ = 0;
    first_ = confirmed_ = origin.tick;
    slots_.clear();
    slots_.push_back({std::move(origin.state), std::move(origin.record)});
    for (const Record& record : since) {
        step(record, false);
        note_confirmed();
    }
}

const TickHash* Timeline::hash(std::uint32_t tick) const {
    return tick >= oldest_hash() && tick <= confirmed_ ? &hashes_[tick - oldest_hash()] : nullptr;
}

Timeline::Slot& Timeline::add_slot() {
    const ProfileZone zone(options_->profiler, "save");
    const Simulation& before = *slots_.back().state;
    if (spare_.empty()) {
        slots_.push_back({before.clone()});
    } else {
        slots_.push_back(std::move(spare_.back()));
        spare_.pop_back();
        slots_.back().state->assign(before);
    }
    return slots_.back();
}

void Timeline::step(const Record& record, bool with_effects) {
    Slot& slot = add_slot();
    slot.record = record;
    {
        const ProfileZone zone(options_->profiler, current() > furthest_ ? "tick" : "rollback");
        slot.finished = slot.state->tick(current(), record, with_effects ? &emitted_ : nullptr).finished;
    }
    furthest_ = std::max(furthest_, current());
    effects_->on_simulated(current(), emitted_);
    if (options_->on_simulated) {
        options_->on_simulated(state(current() - 1), *slot.state, current());
    }
}

void Timeline::note_confirmed() {
    Slot& slot = slots_[++confirmed_ - first_];
    const auto [hash, memory] = hash_and_measure(*slot.state, options_->profiler);
    hashes_.push_back({hash, extend_running_hash(hashes_.back().running, hash)});
    if (hashes_.size() > hash_history_ticks) {
        hashes_.pop_front();
    }
    slot.memory = memory;
    kept_bytes_ += memory;
    // The state before the confirmed one is always kept, for drawing.
    for (; confirmed_ - first_ > (kept_bytes_ > options_->history_bytes ? 1 : history_ticks_); ++first_) {
        kept_bytes_ -= std::exchange(slots_.front().memory, 0);
        if (spare_.size() < max_rollback) {
            spare_.push_back(std::move(slots_.front()));
        }
        slots_.pop_front();
    }
}

bool Timeline::confirm(const Record& record) {
    const std::uint32_t tick = confirmed_ + 1;
    if (tick <= current() && record != this->record(tick)) {
        correct_from(tick);
    }
    if (tick > current()) {
        step(record, true);
    }
    note_confirmed();
    effects_->on_confirmed(tick);
    return slots_[tick - first_].finished;
}

void Timeline::correct_from(std::uint32_t tick) {
    rollback_.first_tick = std::min(rollback_.first_tick, tick);
    rollback_.depth += current() + 1 - tick;
    undo_from(tick);
}

void Timeline::undo_from(std::uint32_t tick) {
    while (current() >= tick) {
        spare_.push_back(std::move(slots_.back()));
        slots_.pop_back();
    }
    effects_->on_undone(tick);
}

// Joins, leaves and commands are never guessed, so none can happen twice or in vain.
void Timeline::guess_after(const Record& before, std::uint32_t tick, const KnownInputs& known) {
    const SeatSet leavers = before.seats_with(StreamEvent::Kind::leave);
    guess_.present = before.present & ~leavers;
    guess_.inputs = before.inputs;
    for (const int seat : detail::each_seat(before.present)) {
        const std::span<std::uint8_t> input = guess_.input(seat, input_bytes_);
        if ((leavers & seat_bit(seat)) != 0) {
            std::fill(input.begin(), input.end(), std::uint8_t{0});
        } else {
            slots_.back().state->predict_input(input);
        }
    }
    known(tick, guess_);
}

void Timeline::predict(std::uint32_t tick, const KnownInputs& known) {
    for (std::uint32_t next = confirmed_ + 1; next <= tick; ++next) {
        const Slot& before = slots_[next - 1 - first_];
        if (before.finished) {
            return;
        }
        guess_after(before.record, next, known);
        if (next <= current() && guess_ != record(next)) {
            correct_from(next);
        }
        if (next > current()) {
            step(guess_, true);
        }
    }
}

}  // namespace instep::net

#include "play/effect_ledger.hpp"

#include <algorithm>

namespace instep::net {

void EffectLedger::announce(Entry& entry) {
    entry.handle = ++last_handle_;
    events_->push_back({.kind = SessionEvent::Kind::effect,
                        .tick = entry.tick,
                        .handle = entry.handle,
                        .key = entry.effect.key,
                        .catching_up = catching_up_,
                        .data = std::move(entry.effect.data)});
}

void EffectLedger::conclude(const Entry& entry, SessionEvent::Kind kind) {
    events_->push_back({.kind = kind, .tick = entry.tick, .handle = entry.handle, .key = entry.effect.key});
}

void EffectLedger::on_simulated(std::uint32_t tick, std::vector<EmittedEffect>& effects) {
    for (EmittedEffect& effect : effects) {
        Entry& entry = live_.emplace_back(Entry{.tick = tick, .effect = std::move(effect)});
        const std::uint32_t window = entry.effect.window = std::min(entry.effect.window, max_effect_window);
        // The earliest in reach is taken, so that a run of like effects that shifts as a whole keeps its
        // order.
        const auto earlier = undone_.lower_bound({entry.effect.key, tick - std::min(tick, window)});
        if (earlier != undone_.end() && earlier->first <= std::pair(entry.effect.key, tick + window)) {
            entry.handle = earlier->second.handle;
            undone_.erase(earlier);
        } else if (!entry.effect.wait_for_confirmation) {
            announce(entry);
        }
    }
    effects.clear();
}

void EffectLedger::on_undone(std::uint32_t tick) {
    const auto first = std::partition_point(live_.begin(), live_.end(),
                                            [&](const Entry& entry) { return entry.tick < tick; });
    for (auto entry = first; entry != live_.end(); ++entry) {
        if (entry->handle != 0) {
            undone_.emplace(std::pair(entry->effect.key, entry->tick),
                            Undone{entry->handle, entry->effect.window});
        }
    }
    live_.erase(first, live_.end());
}

void EffectLedger::on_confirmed(std::uint32_t tick) {
    auto entry = live_.begin();
    for (; entry != live_.end() && entry->tick <= tick; ++entry) {
        if (entry->handle == 0) {
            announce(*entry);
        }
        conclude(*entry, SessionEvent::Kind::effect_confirmed);
    }
    live_.erase(live_.begin(), entry);
    for (auto undone = undone_.begin(); undone != undone_.end();) {
        const auto [key, undone_tick] = undone->first;
        if (undone_tick + undone->second.window > tick) {
            ++undone;
            continue;
        }
        conclude({.tick = undone_tick, .handle = undone->second.handle, .effect = {.key = key}},
                 SessionEvent::Kind::effect_cancelled);
        undone = undone_.erase(undone);
    }
}

void EffectLedger::on_ended() {
    on_undone(0);
    on_confirmed(UINT32_MAX);
}

}  // namespace instep::net

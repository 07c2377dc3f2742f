#pragma once

#include <instep/app/detail/adapter.hpp>

#include <deque>

namespace instep::app {

/// The effects that are being drawn.
class EffectList {
public:
    /// Older ones make way.
    static constexpr std::size_t max_effects = 1024;

    /// It begins on `tick`.
    void add(std::uint64_t handle, std::uint32_t tick, Bytes data) {
        effects_.push_back({handle, tick, std::move(data)});
        if (effects_.size() > max_effects) {
            effects_.pop_front();
        }
    }

    void cancel(std::uint64_t handle) {
        std::erase_if(effects_, [&](const Effect& effect) { return effect.handle == handle; });
    }

    void clear() { effects_.clear(); }

    /// Draws each with the game's hook, and forgets those that are over.
    void draw(const detail::GameAdapter& game, const Simulation& state, std::uint32_t tick, Canvas& canvas) {
        std::erase_if(effects_, [&](const Effect& effect) {
            const double ticks = std::max(0.0, canvas.fraction() + tick - effect.tick);
            return !game.draw_effect(state, effect.data, ticks / game.tick_rate(state), canvas);
        });
    }

private:
    struct Effect {
        std::uint64_t handle = 0;
        std::uint32_t tick = 0;
        Bytes data;
    };

    std::deque<Effect> effects_;
};

}  // namespace instep::app

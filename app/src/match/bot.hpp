#pragma once

#include <instep/app/detail/adapter.hpp>

namespace instep::app {

/// Plays one seat, through the game's `bot` hook or else at random.
class Bot {
public:
    Bot(const detail::GameAdapter& game, std::uint64_t seed) : game_(&game), random_(seed) {}

    /// Fills in the seat's input for its next tick, and returns its command if it has one.
    std::optional<Bytes> play(const Simulation& state, int seat, std::span<std::uint8_t> input);

private:
    const detail::GameAdapter* game_;
    Random random_;
    /// A record of one seat, with the input that is being held.
    Record held_{.present = seat_bit(0)};
    std::uint32_t ticks_to_hold_ = 0;
};

}  // namespace instep::app

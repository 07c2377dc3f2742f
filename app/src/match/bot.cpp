#include "match/bot.hpp"

#include <instep/replay/testing.hpp>

#include <algorithm>

namespace instep::app {

void Bot::play(const Simulation& state, int seat, std::span<std::uint8_t> input) {
    if (held_.inputs.empty()) {
        held_.inputs = state.default_input();
    }
    if (!game_->traits().has_bot) {
        detail::change_inputs_at_random(state, held_, random_);
    } else if (ticks_to_hold_ > 0) {
        --ticks_to_hold_;
    } else {
        // Reacting after 0.05 to 0.15 s is fair to people, and spares the network a change on every tick.
        const std::uint32_t tenth = game_->tick_rate(state) / 10;
        ticks_to_hold_ = tenth / 2 + random_.below(tenth);
        game_->bot(state, seat, random_, held_.inputs);
    }
    std::copy(held_.inputs.begin(), held_.inputs.end(), input.begin());
}

}  // namespace instep::app

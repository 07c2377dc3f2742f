#include "match/bot.hpp"

#include <instep/replay/testing.hpp>

#include <algorithm>

namespace instep::app {

std::optional<Bytes> Bot::play(const Simulation& state, int seat, std::span<std::uint8_t> input) {
    if (held_.inputs.empty()) {
        held_.inputs = state.default_input();
    }
    const detail::GameTraits traits = game_->traits();
    if (!traits.has_bot) {
        detail::change_inputs_at_random(state, held_, random_);
    }
    std::optional<Bytes> command;
    if (ticks_to_hold_ > 0) {
        --ticks_to_hold_;
    } else if (traits.has_bot || traits.has_bot_command) {
        // Reacting after 0.05 to 0.15 s is fair to people, and spares the network a change on every tick.
        const std::uint32_t tenth = game_->tick_rate(state) / 10;
        ticks_to_hold_ = tenth / 2 + random_.below(tenth);
        game_->bot(state, seat, random_, held_.inputs);
        command = game_->bot_command(state, seat, random_);
    }
    std::copy(held_.inputs.begin(), held_.inputs.end(), input.begin());
    return command;
}

}  // namespace instep::app

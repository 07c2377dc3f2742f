#include "testing/bots.hpp"

#include <instep/replay/detail/seats.hpp>

namespace instep::detail {

void change_inputs_at_random(const Simulation& state, Record& record, Random& random) {
    constexpr std::uint32_t mean_ticks_held = 10;
    const std::size_t size = state.default_input().size();
    for (const int seat : each_seat(record.present)) {
        if (random.below(mean_ticks_held) != 0) {
            continue;
        }
        const std::span<std::uint8_t> input = record.input(seat, size);
        for (std::uint8_t& byte : input) {
            const std::uint8_t before = byte;
            // Half of the draws are 0 or 1, since a flag takes nothing else.
            const std::uint32_t values = random.below(2) == 0 ? 2 : 256;
            byte = static_cast<std::uint8_t>(random.below(values));
            if (!state.check_input(input)) {
                byte = before;
            }
        }
    }
}

Status Bots::check(const BotMatch& match) {
    constexpr std::uint32_t max_rollback = 1000;
    if (match.rollback < 1 || match.rollback > max_rollback) {
        return Error{"the rollback is " + std::to_string(match.rollback) + " ticks; it must be 1 to " +
                     std::to_string(max_rollback)};
    }
    return check_settings({.seats = match.players});
}

Bots::Bots(const Simulation& start, const BotMatch& match) : match_(&match), random_(match.seed) {
    const Bytes input = start.default_input();
    for (std::uint8_t seat = 0; seat < static_cast<std::uint8_t>(match.players); ++seat) {
        record_.present |= seat_bit(seat);
        record_.inputs.insert(record_.inputs.end(), input.begin(), input.end());
        record_.events.push_back({StreamEvent::Kind::join, seat, 0, start.default_profile()});
    }
}

const Record& Bots::next(const Simulation& state, std::uint32_t tick) {
    if (tick > 1) {
        record_.present &= ~record_.seats_with(StreamEvent::Kind::leave);
        record_.events.clear();
    }
    if (match_->play) {
        match_->play(state, tick, record_, random_);
    } else {
        change_inputs_at_random(state, record_, random_);
    }
    return record_;
}

}  // namespace instep::detail

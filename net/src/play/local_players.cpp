#include "play/local_players.hpp"

#include <algorithm>

namespace instep::net {

void LocalPlayers::open(const std::vector<int>& seats, std::uint32_t first_tick) {
    players_.clear();
    for (const int seat : seats) {
        players_.push_back({seat, InputQueue(peer_->default_input.size(), first_tick)});
    }
    first_tick_ = first_tick;
    handed_over_ = first_tick - 1;
    complete_.present = seat_bit(static_cast<int>(seats.size())) - 1;
}

std::uint32_t LocalPlayers::delay(int seat) const {
    for (const auto& [player, ticks] : player_delays_) {
        if (player < players_.size() && players_[player].seat == seat) {
            return ticks.value_or(automatic_);
        }
    }
    const auto chosen = delays_.find(seat);
    return (chosen != delays_.end() ? chosen->second : peer_->config.input_delay).value_or(automatic_);
}

std::uint32_t LocalPlayers::shortest_delay() const {
    std::uint32_t shortest = is_open() ? max_input_delay : peer_->config.input_delay.value_or(automatic_);
    for (const Seat& player : players_) {
        shortest = std::min(shortest, delay(player.seat));
    }
    return shortest;
}

void LocalPlayers::read(std::uint32_t clock, const SessionBase::InputSource& source) {
    const std::uint32_t last_tick = peer_->config.settings.last_tick;
    for (Seat& player : players_) {
        const std::uint32_t wanted = std::max(clock + delay(player.seat), first_tick_);
        while (player.inputs.end() <= (last_tick != 0 ? std::min(wanted, last_tick) : wanted)) {
            scratch_ = peer_->default_input;
            if (source) {
                source(player.seat, player.inputs.end(), scratch_);
            }
            player.inputs.push(scratch_);
        }
    }
}

std::uint32_t LocalPlayers::next_tick(int seat) const {
    for (const Seat& player : players_) {
        if (player.seat == seat) {
            return player.inputs.end();
        }
    }
    return 0;
}

bool LocalPlayers::next_complete() {
    complete_.inputs.clear();
    for (const Seat& player : players_) {
        if (!player.inputs.has(handed_over_ + 1)) {
            return false;
        }
        const ByteView input = player.inputs.at(handed_over_ + 1);
        complete_.inputs.insert(complete_.inputs.end(), input.begin(), input.end());
    }
    handed_over_ += is_open() ? 1 : 0;
    return is_open();
}

void LocalPlayers::correct(std::uint32_t tick, Record& guess) const {
    for (const Seat& player : players_) {
        if (player.inputs.has(tick) && (guess.present & seat_bit(player.seat)) != 0) {
            const ByteView input = player.inputs.at(tick);
            std::copy(input.begin(), input.end(), guess.input(player.seat, input.size()).begin());
        }
    }
}

void LocalPlayers::forget_through(std::uint32_t tick) {
    for (Seat& player : players_) {
        player.inputs.drop_through(std::min(tick, handed_over_));
    }
}

}  // namespace instep::net

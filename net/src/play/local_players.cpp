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

void LocalPlayers::follow(double needed, Time now) {
    const double wanted = std::min<double>(needed, peer_->config.max_automatic_delay);
    automatic_ = follower_.follow(wanted, peer_->config.settings.tick_rate, now);
    planned_ = automatic_ > 0 && wanted + 1 <= automatic_ ? automatic_ - 1 : automatic_;
}

std::uint32_t LocalPlayers::delay(std::size_t player, std::uint32_t automatic) const {
    const auto chosen = delays_.find(player);
    return (chosen != delays_.end() ? chosen->second : peer_->config.input_delay).value_or(automatic);
}

std::uint32_t LocalPlayers::shortest_delay(std::uint32_t automatic) const {
    // Before the seats are open, the first player stands for all.
    std::uint32_t shortest = delay(0, automatic);
    for (std::size_t player = 1; player < players_.size(); ++player) {
        shortest = std::min(shortest, delay(player, automatic));
    }
    return shortest;
}

void LocalPlayers::read(std::uint32_t clock, const SessionBase::InputSource& source) {
    const std::uint32_t last_tick = peer_->config.settings.last_tick;
    for (std::size_t place = 0; place < players_.size(); ++place) {
        Seat& player = players_[place];
        const std::uint32_t wanted = std::max(clock + delay(place, automatic_), first_tick_);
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

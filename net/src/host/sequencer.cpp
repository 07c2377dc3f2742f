#include "host/sequencer.hpp"

#include <algorithm>

#include <instep/replay/detail/seats.hpp>

#include "protocol/checks.hpp"

namespace instep::net {
namespace {

Status check_lead(std::string_view what, std::uint32_t tick, std::uint32_t lowest, std::uint32_t fixed) {
    return check_range(what, tick, lowest, std::int64_t{fixed} + max_input_lead);
}

}  // namespace

Sequencer::Sequencer(const MatchSettings& settings, const Bytes& default_input)
    : default_input_(default_input),
      allowance_per_tick_(static_cast<double>(max_command_bytes_per_second) / settings.tick_rate),
      seats_(settings.seats),
      record_{.inputs = Bytes(settings.seats * default_input.size())} {}

void Sequencer::inherit(std::uint32_t tick, const StreamCoder& coder, const SeatLedger& ledger,
                        SeatSet kept) {
    tick_ = tick;
    playing_ = record_.present = coder.seated();
    record_.inputs.assign(coder.last_inputs().begin(), coder.last_inputs().end());
    held_ = ledger.held & ~playing_ & (~SeatSet{0} >> (max_seats - seats_.size()));
    for (const int seat : detail::each_seat(kept & (playing_ | held_))) {
        const ByteView input = record_.input(seat, default_input_.size());
        seats_[seat].last_input.assign(input.begin(), input.end());
        seats_[seat].has_played = true;
        seats_[seat].commands_landed = ledger.seats[seat].commands;
    }
}

void Sequencer::list_commands(int seat, std::uint8_t player, std::vector<SubmitCommand>& commands) const {
    for (const Order& order : seats_[seat].orders) {
        commands.push_back({.player = player, .tick = order.tick, .command = order.command});
    }
}

void Sequencer::arrive(int seat, const Bytes& profile, Entrance entrance) {
    Seat& place = seats_[seat];
    place.profile = profile;
    place.allowance = max_command_bytes_per_second;
    const bool was_saved = ((playing() | (held_ & ~releasing_)) & seat_bit(seat)) != 0;
    if (entrance == Entrance::late || (entrance == Entrance::opening && !was_saved)) {
        place.has_played = false;
        place.commands_landed = 0;
    }
    // A player who has followed the match to a new host has never been away.
    arriving_ |= seat_bit(seat) & ~playing();
    opening_ |= entrance == Entrance::opening ? seat_bit(seat) : 0;
}

void Sequencer::depart(int seat, LeaveReason reason) {
    Seat& place = seats_[seat];
    if ((playing() & seat_bit(seat)) != 0) {
        leaving_ |= seat_bit(seat);
        place.leave_reason = reason;
        held_ |= reason == LeaveReason::dropped ? seat_bit(seat) : 0;
    } else if (reason != LeaveReason::dropped) {
        releasing_ |= held_ & seat_bit(seat);
    }
    place.inputs = InputQueue();
    place.orders.clear();
    place.order_bytes = 0;
    arriving_ &= ~seat_bit(seat);
    opening_ &= ~seat_bit(seat);
    sending_ &= ~seat_bit(seat);
}

Status Sequencer::open_inputs(int seat, std::uint32_t first_tick) {
    Status status = check_range("the first tick of the inputs", first_tick, 1, std::int64_t{tick_} + 1);
    if (status) {
        seats_[seat].inputs = InputQueue(default_input_.size(), first_tick);
        seats_[seat].last_input = default_input_;
    }
    return status;
}

void Sequencer::take_inputs_through(Seat& seat) const {
    const std::uint32_t newest = std::min(tick_, seat.inputs.end() - 1);
    if (seat.inputs.has(newest)) {
        const ByteView input = seat.inputs.at(newest);
        seat.last_input.assign(input.begin(), input.end());
        seat.inputs.drop_through(newest);
    }
}

Status Sequencer::add_input(int seat, ByteView input) {
    Seat& place = seats_[seat];
    Status status = check_lead("the tick of an input", place.inputs.end(), 1, tick_);
    if (status) {
        place.inputs.push(input);
        take_inputs_through(place);
        sending_ |= seat_bit(seat);
    }
    return status;
}

Status Sequencer::add_command(int seat, std::uint32_t tick, Bytes command) {
    Seat& place = seats_[seat];
    Status status = first_failure({check_lead("the tick of a command", tick, 0, tick_),
                                   check_command_budget(seat, place.order_bytes, command)});
    if (status) {
        place.order_bytes += command_cost(command);
        place.orders.push_back({tick, std::move(command)});
    }
    return status;
}

SeatSet Sequencer::missing() const {
    SeatSet seats = 0;
    for (const int seat : detail::each_seat(playing() | opening_)) {
        seats |= seats_[seat].inputs.has(tick_ + 1) ? 0 : seat_bit(seat);
    }
    return seats;
}

void Sequencer::land_commands() {
    // With one more command on top, this keeps a record within a frame and within `max_record_events`.
    constexpr std::size_t max_tick_bytes = std::size_t{512} * 1024;
    std::size_t total = 0;
    for (const int seat : detail::each_seat(playing())) {
        Seat& place = seats_[seat];
        place.allowance =
            std::min<double>(place.allowance + allowance_per_tick_, max_command_bytes_per_second);
        while (!place.orders.empty() && place.orders.front().tick <= tick_ && place.allowance > 0 &&
               total < max_tick_bytes) {
            Bytes& command = place.orders.front().command;
            const std::size_t cost = command_cost(command);
            total += cost;
            place.order_bytes -= cost;
            place.allowance -= static_cast<double>(cost);
            ++place.commands_landed;
            record_.events.push_back(
                {StreamEvent::Kind::command, static_cast<std::uint8_t>(seat), 0, std::move(command)});
            place.orders.pop_front();
        }
    }
}

const Record& Sequencer::fix_tick() {
    ++tick_;
    record_.events.clear();
    // A seat is not left or released, and taken again, on one tick.
    const SeatSet joining = arriving_ & sending_ & ~playing_ & ~releasing_;
    for (const int seat : detail::each_seat(joining)) {
        Seat& place = seats_[seat];
        record_.events.push_back({StreamEvent::Kind::join, static_cast<std::uint8_t>(seat),
                                  place.has_played ? 1U : 0U, place.profile});
        place.has_played = true;
    }
    arriving_ &= ~joining;
    opening_ = 0;
    playing_ |= joining;

    for (const int seat : detail::each_seat(sending_)) {
        take_inputs_through(seats_[seat]);
    }
    // A leaver keeps the input of the tick before, which is still in the record.
    for (const int seat : detail::each_seat(record_.present & ~playing_)) {
        const std::span<std::uint8_t> input = record_.input(seat, default_input_.size());
        std::fill(input.begin(), input.end(), std::uint8_t{0});
    }
    for (const int seat : detail::each_seat(playing())) {
        const Bytes& input = seats_[seat].last_input;
        std::copy(input.begin(), input.end(), record_.input(seat, input.size()).begin());
    }
    record_.present = playing_;
    land_commands();

    for (const int seat : detail::each_seat(leaving_)) {
        record_.events.push_back({StreamEvent::Kind::leave, static_cast<std::uint8_t>(seat),
                                  static_cast<std::uint32_t>(seats_[seat].leave_reason)});
    }
    for (const int seat : detail::each_seat(releasing_)) {
        record_.events.push_back({StreamEvent::Kind::release, static_cast<std::uint8_t>(seat)});
    }
    held_ &= ~(joining | std::exchange(releasing_, 0));
    playing_ &= ~leaving_;
    leaving_ = 0;
    return record_;
}

void Sequencer::correct(std::uint32_t tick, Record& guess) const {
    for (const int seat : detail::each_seat(guess.present & playing())) {
        if (const InputQueue& inputs = seats_[seat].inputs; inputs.has(tick)) {
            const ByteView input = inputs.at(tick);
            std::copy(input.begin(), input.end(), guess.input(seat, input.size()).begin());
        }
    }
}

void Sequencer::collect_hints(const Simulation& game, std::vector<Hint>& hints) {
    hints.clear();
    for (const int seat : detail::each_seat(playing())) {
        const InputQueue& inputs = seats_[seat].inputs;
        ByteView before = record_.input(seat, default_input_.size());
        for (std::uint32_t tick = tick_ + 1; inputs.has(tick); ++tick) {
            guess_.assign(before.begin(), before.end());
            game.predict_input(guess_);
            before = inputs.at(tick);
            if (!std::equal(before.begin(), before.end(), guess_.begin())) {
                hints.push_back({tick, static_cast<std::uint8_t>(seat), before});
            }
        }
    }
    std::sort(hints.begin(), hints.end(), [](const Hint& a, const Hint& b) {
        return std::pair(a.tick, a.seat) < std::pair(b.tick, b.seat);
    });
}

}  // namespace instep::net

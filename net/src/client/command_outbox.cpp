#include "client/command_outbox.hpp"

#include "protocol/checks.hpp"

namespace instep::net {

void CommandOutbox::Queue::pop() {
    bytes -= command_cost(orders.front().command);
    orders.pop_front();
    sent -= std::min<std::size_t>(sent, 1);
    ++landed;
}

void CommandOutbox::begin(const Begin& begin, const std::vector<int>& seats, bool same_seats) {
    // The records that are about to come may yet be lost with their host, so their commands are kept till
    // then.
    const auto has_seat = [](const Queue& queue, int seat) { return queue.seat == seat; };
    if (same_seats && begin.resumed &&
        std::equal(queues_.begin(), queues_.end(), seats.begin(), seats.end(), has_seat)) {
        for (std::size_t player = 0; player < queues_.size(); ++player) {
            Queue& queue = queues_[player];
            queue.sent = std::min<std::size_t>(
                begin.commands[player] - std::min(queue.landed, begin.commands[player]), queue.orders.size());
        }
        return;
    }
    if (!same_seats || begin.match != match_) {
        queues_.clear();
    }
    match_ = begin.match;
    counted_tick_ = begin.tick;
    queues_.resize(seats.size());
    for (std::size_t player = 0; player < seats.size(); ++player) {
        Queue& queue = queues_[player];
        while (queue.landed < begin.commands[player] && !queue.orders.empty()) {
            queue.pop();
        }
        queue.seat = seats[player];
        queue.landed = begin.commands[player];
        queue.sent = 0;
        // They may be meant for ticks of a stream that went further than this host's.
        for (SubmitCommand& order : queue.orders) {
            order.tick = std::min(order.tick, begin.tick + 1);
        }
    }
}

void CommandOutbox::inherit(MatchId match, std::uint32_t tick, const std::vector<int>& seats,
                            const SeatLedger& ledger, const std::vector<SubmitCommand>& commands) {
    match_ = match;
    counted_tick_ = tick;
    for (const int seat : seats) {
        queues_.push_back({.seat = seat, .landed = ledger.seats[seat].commands});
    }
    for (const SubmitCommand& order : commands) {
        add(order.player, order.tick, order.command);
    }
}

std::vector<SubmitCommand> CommandOutbox::pending() const {
    std::vector<SubmitCommand> commands;
    for (const Queue& queue : queues_) {
        commands.insert(commands.end(), queue.orders.begin(), queue.orders.end());
    }
    return commands;
}

Status CommandOutbox::add(std::size_t player, std::uint32_t tick, ByteView command) {
    Queue& queue = queues_[player];
    Status status = check_command_budget(queue.seat, queue.bytes, command);
    if (status) {
        queue.bytes += command_cost(command);
        queue.orders.push_back(
            {match_, static_cast<std::uint8_t>(player), tick, Bytes(command.begin(), command.end())});
    }
    return status;
}

void CommandOutbox::send_new(Connection& connection) {
    for (Queue& queue : queues_) {
        for (; queue.sent < queue.orders.size(); ++queue.sent) {
            send(connection, queue.orders[queue.sent]);
        }
    }
}

void CommandOutbox::on_confirmed(const Record& record, std::uint32_t tick) {
    for (const StreamEvent& event : record.events) {
        for (Queue& queue : queues_) {
            if (event.kind == StreamEvent::Kind::command && event.seat == queue.seat &&
                tick > counted_tick_ && !queue.orders.empty()) {
                queue.pop();
            }
        }
    }
}

}  // namespace instep::net

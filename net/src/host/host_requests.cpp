// What the host's own user asks of it.

#include <algorithm>

#include <instep/replay/text.hpp>

#include "host/host.hpp"
#include "protocol/checks.hpp"

namespace instep::net {

Status Host::set_ready(bool ready) {
    self().info.ready = ready;
    roster_.publish(self());
    return {};
}

Status Host::set_profile(std::size_t player, ByteView profile) {
    self().info.seats[player].profile.assign(profile.begin(), profile.end());
    roster_.publish(self());
    return {};
}

Status Host::submit(std::size_t /*player*/, int seat, ByteView command) {
    if (!in_match()) {
        return Error{"no match is running"};
    }
    return match_->sequencer().add_command(seat, players().next_tick(seat),
                                           Bytes(command.begin(), command.end()));
}

Status Host::set_input_delay(int seat, std::optional<std::uint32_t> ticks) {
    Member* member = roster_.find_by_seat(seat);
    if (member == nullptr) {
        return Error{"seat " + std::to_string(seat) + " is free"};
    }
    if (member->info.id == host_peer) {
        players().set_delay(seat, ticks);
        return {};
    }
    ordered_delays_[seat] = ticks;
    if (member->connection) {
        send(*member->connection, SetDelay{static_cast<std::uint8_t>(seat), ticks});
    }
    return {};
}

Status Host::set_paused(bool paused) {
    match_->set_paused(paused, no_seat);
    return {};
}

Status Host::set_speed(std::uint32_t percent) {
    match_->set_speed(percent);
    return {};
}

Status Host::end_match() {
    if (!in_match()) {
        return Error{"no match is running"};
    }
    match_->end(EndReason::stopped);
    return {};
}

void Host::deliver(PeerId sender, ByteView message, std::span<const PeerId> recipients) {
    const Heard heard{sender, Bytes(message.begin(), message.end())};
    const Bytes encoded = encode(heard);
    for (auto& [id, member] : roster_.members()) {
        if (recipients.empty() ? id == sender
                               : std::find(recipients.begin(), recipients.end(), id) == recipients.end()) {
            continue;
        }
        if (id == host_peer) {
            peer().events.push_back(
                {.kind = SessionEvent::Kind::message, .peer = sender, .data = heard.message});
        } else if (member.connection) {
            member.connection->send(Heard::stream, FrameKind::message, encoded);
        }
    }
}

Status Host::send_message(ByteView message, std::span<const PeerId> recipients) {
    deliver(host_peer, message, recipients);
    return {};
}

Status Host::swap_seats(int first, int second) {
    if (in_match()) {
        return Error{"seats can only change between matches"};
    }
    for (auto& [id, member] : roster_.members()) {
        for (SeatInfo& seat : member.info.seats) {
            if (seat.seat == first || seat.seat == second) {
                seat.seat = first + second - seat.seat;
            }
        }
        roster_.publish(member);
    }
    return {};
}

Status Host::start(std::unique_ptr<Simulation> state) {
    if (in_match() || next_match_) {
        return Error{"a match is already running"};
    }
    if (!state) {
        state = peer().game->clone();
    }
    if (state->type_tag() != peer().game->type_tag()) {
        return Error{"the state is of another game"};
    }
    if (Status same = check_compatible(state->identity(), peer().identity); !same) {
        return same;
    }
    if (match_) {
        next_match_ = std::move(state);
        next_match_since_ = now();
    } else {
        begin_match(std::move(state));
    }
    return {};
}

Status Host::kick(PeerId id, std::string_view reason) {
    Member* member = roster_.find(id);
    if (member == nullptr || id == host_peer) {
        return Error{"there is no client " + std::to_string(id) + " to kick"};
    }
    remove(*member,
           {CloseReason::kicked, reason.empty() ? "it was kicked" : "it was kicked: " + printable(reason)});
    return {};
}

}  // namespace instep::net

// What the host's own user asks of it.

#include <algorithm>

#include <instep/replay/text.hpp>

#include "host/host.hpp"
#include "protocol/checks.hpp"

namespace instep::net {

Status Host::set_ready(bool ready) {
    roster_.set_ready(roster_.host(), ready);
    return {};
}

Status Host::set_profile(std::size_t player, ByteView profile) {
    PeerInfo info = roster_.host().info;
    info.seats[player].profile.assign(profile.begin(), profile.end());
    roster_.publish(std::move(info));
    return {};
}

Status Host::submit(std::size_t /*player*/, int seat, ByteView command) {
    if (!in_match()) {
        return Error{"no match is running"};
    }
    return match_->sequencer().add_command(seat, session().players.next_tick(seat),
                                           Bytes(command.begin(), command.end()));
}

Status Host::set_remote_delay(int seat, std::optional<std::uint32_t> ticks) {
    const Member* member = roster_.find_by_seat(seat);
    if (member == nullptr) {
        return Error{"seat " + std::to_string(seat) + " is free"};
    }
    const std::vector<SeatInfo>& seats = member->info.seats;
    const auto place =
        std::find_if(seats.begin(), seats.end(), [&](const SeatInfo& each) { return each.seat == seat; });
    const auto player = static_cast<std::uint8_t>(place - seats.begin());
    roster_.set_delay(*member, player, ticks);
    if (member->connection) {
        send(*member->connection, SetDelay{player, ticks});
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
    const DeliverMessage delivery{sender, Bytes(message.begin(), message.end())};
    const Bytes encoded = encode(delivery);
    for (const auto& [id, member] : roster_.members()) {
        if (recipients.empty() ? id == sender
                               : std::find(recipients.begin(), recipients.end(), id) == recipients.end()) {
            continue;
        }
        if (id == peer().id) {
            peer().events.push_back(
                {.kind = SessionEvent::Kind::message, .peer = sender, .data = delivery.message});
        } else if (member.connection) {
            member.connection->send(DeliverMessage::stream, FrameKind::message, encoded);
        }
    }
}

Status Host::send_message(ByteView message, std::span<const PeerId> recipients) {
    deliver(peer().id, message, recipients);
    return {};
}

Status Host::swap_seats(int first, int second) {
    if (in_match()) {
        return Error{"seats can only change between matches"};
    }
    for (const auto& [id, member] : roster_.members()) {
        PeerInfo info = member.info;
        for (SeatInfo& seat : info.seats) {
            if (seat.seat == first || seat.seat == second) {
                seat.seat = first + second - seat.seat;
            }
        }
        roster_.publish(std::move(info));
    }
    return {};
}

Status Host::start(std::unique_ptr<Simulation> state) {
    if (in_match() || next_match_) {
        return Error{"a match is already running"};
    }
    const bool resumes = !state && saved_;
    if (resumes) {
        state = saved_->state->clone();
    }
    if (!state && !has_first_state_) {
        return Error{
            "the first host left before its starting state had reached this peer, so start needs a state"};
    }
    if (!state) {
        state = peer().game->clone();
    }
    if (!detail::same_game_type(*state, *peer().game)) {
        return Error{"the state is of another game"};
    }
    const Identity identity = state->identity();
    Status able = check_compatible(identity, peer().identity);
    roster_.for_each_client([&](const Member& member) {
        if (able && member.is_available() && !member.info.seats.empty()) {
            able = check_has_rules(member, identity);
        }
    });
    if (!able) {
        return able;
    }
    if (saved_ && !resumes) {
        forget_save();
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
    const Member* member = roster_.find(id);
    if (member == nullptr || id == peer().id) {
        return Error{"there is no client " + std::to_string(id) + " to kick"};
    }
    remove(*member,
           {CloseReason::kicked, reason.empty() ? "it was kicked" : "it was kicked: " + printable(reason)});
    return {};
}

}  // namespace instep::net

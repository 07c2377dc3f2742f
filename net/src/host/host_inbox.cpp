// What the host does with all that a client sends. A handler fails only on what no sound client would send.

#include "host/host.hpp"
#include "protocol/checks.hpp"

namespace instep::net {
namespace {

Status check_player(const Member& member, std::uint8_t player) {
    if (player < member.info.seats.size()) {
        return {};
    }
    return Error{"it speaks for its player " + std::to_string(player) + ", but has " +
                 std::to_string(member.info.seats.size())};
}

}  // namespace

void Host::read_packet(Member& member, ByteView packet) {
    if (member.dismissal) {
        return;
    }
    Status status;
    if (const ByteView note = member.connection->receive(packet, now()); !note.empty()) {
        ClientNote progress;
        if (!decode_note(note, progress)) {
            status = Error{"a note is malformed"};
        } else if (judge_) {
            status = judge_->on_progress(member, progress, now());
        }
    }
    status = status ? read_frames(member, StreamId::main) : status;
    status = status ? read_frames(member, StreamId::side) : status;
    if (!status) {
        member.dismiss(CloseReason::protocol, "it sent nonsense: " + status.error().message);
    }
}

Status Host::read_frames(Member& member, StreamId stream) {
    while (const std::optional<Frame> frame = member.connection->next_frame(stream)) {
        Status status;
        if (frame->kind == FrameKind::entry) {
            status = read_inputs(member, frame->bytes);
        } else if (Result<ToHost> message = decode_to_host(frame->bytes)) {
            status = std::visit([&](auto& body) { return handle(member, std::move(body)); }, *message);
        } else {
            status = Error{"a message is malformed: " + message.error().message};
        }
        if (!status) {
            return status;
        }
    }
    const std::string& fault = member.connection->fault();
    return fault.empty() ? Status() : Error{fault};
}

Status Host::read_inputs(Member& member, ByteView entry) {
    if (!member.inputs_match) {
        return Error{"it sends inputs without saying for which tick"};
    }
    if (!in_match() || *member.inputs_match != match_->id() || member.leaving_since) {
        return {};
    }
    const StreamCoder::Decoded decoded = member.inputs.decode(entry, inputs_);
    const int players = static_cast<int>(member.info.seats.size());
    if (decoded.outcome != StreamCoder::Outcome::decoded || decoded.size != entry.size() ||
        !inputs_.is_tick || !inputs_.events.empty() || inputs_.present != seat_bit(players) - 1) {
        return Error{"an entry is not one input for each of its players"};
    }
    for (int player = 0; player < players; ++player) {
        if (const Status valid = peer().game->check_input(inputs_.input(player, peer().default_input.size()));
            !valid) {
            return Error{"an input is malformed: " + valid.error().message};
        }
    }
    return match_->add_inputs(member, inputs_);
}

Status Host::count_request(Member& member) {
    if (member.requests.take(now())) {
        return {};
    }
    return Error{"it sends more than " + std::to_string(max_messages_per_second) + " messages a second"};
}

Status Host::handle(Member& /*member*/, const JoinRequest& /*request*/) {
    return Error{"it asks to join twice"};
}

Status Host::handle(Member& member, const InputsFrom& from) {
    if (std::exchange(member.inputs_match, from.match) == from.match) {
        return Error{"it begins its inputs twice"};
    }
    if (!in_match() || from.match != match_->id() || member.leaving_since) {
        return {};
    }
    if (member.info.seats.empty() || (seats_of(member.info) & match_->sequencer().sending()) != 0) {
        return Error{"it begins inputs, but has no seat that needs them"};
    }
    member.inputs = StreamCoder(member.info.seats.size(), peer().default_input.size());
    for (const SeatInfo& seat : member.info.seats) {
        if (Status opened = match_->sequencer().open_inputs(seat.seat, from.tick); !opened) {
            return opened;
        }
    }
    return {};
}

Status Host::handle(Member& member, CommandOrder order) {
    Status status =
        first_failure({check_player(member, order.player), check_command(*peer().game, order.command)});
    if (!status || !in_match() || order.match != match_->id() || member.leaving_since) {
        return status;
    }
    return match_->sequencer().add_command(member.info.seats[order.player].seat, order.tick,
                                           std::move(order.command));
}

Status Host::handle(Member& member, const Say& say) {
    Status status = first_failure({count_request(member), check_message(say.message, say.recipients.size())});
    if (status) {
        deliver(member.info.id, say.message, say.recipients);
    }
    return status;
}

Status Host::handle(Member& member, const SetReady& request) {
    member.info.ready = request.ready;
    roster_.publish(member);
    return count_request(member);
}

Status Host::handle(Member& member, SetProfile request) {
    Status status = first_failure({count_request(member), check_player(member, request.player),
                                   check_profile(*peer().game, request.profile)});
    // One that crosses the start of a match comes too late.
    if (!status || in_match()) {
        return status;
    }
    PeerInfo changed = member.info;
    changed.seats[request.player].profile = std::move(request.profile);
    if (!options_.approve || options_.approve(changed)) {
        member.info = std::move(changed);
        roster_.publish(member);
    }
    return status;
}

Status Host::handle(Member& member, const SetPaused& request) {
    if (!options_.players_may_pause || member.info.seats.empty()) {
        return Error{"it may not pause"};
    }
    Status status = count_request(member);
    if (status && phase() == SessionPhase::playing) {
        match_->set_paused(request.paused, static_cast<std::uint8_t>(member.info.seats.front().seat));
    }
    return status;
}

Status Host::handle(Member& member, const OwnStats& own) {
    member.own_stats = own;
    return {};
}

Status Host::handle(Member& member, const FirstDifference& answer) {
    return judge_ ? judge_->on_answer(member, answer, now()) : Error{"it answers what was never asked"};
}

Status Host::handle(Member& member, OddState state) {
    if (!judge_) {
        return Error{"it sends a state that was never asked for"};
    }
    judge_->on_state(member, std::move(state));
    return {};
}

Status Host::handle(Member& member, const Leave& leave) {
    member.leaving_since = member.leaving_since.value_or(now());
    if (in_match()) {
        match_->leave(member, LeaveReason::quit, now());
    }
    return judge_ && leave.progress ? judge_->on_progress(member, *leave.progress, now()) : Status();
}

}  // namespace instep::net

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

void Host::read_packet(const Member& member, ByteView packet) {
    Status status;
    if (const ByteView note = member.connection->receive(packet, now()); !note.empty()) {
        ClientNote progress;
        status = decode_note(note, progress) ? read_progress(member, progress) : Error{"a note is malformed"};
    }
    status = status ? read_frames(member, StreamId::main) : status;
    status = status ? read_frames(member, StreamId::side) : status;
    if (!status) {
        remove(member, {CloseReason::protocol, "it sent nonsense: " + status.error().message});
    } else if (member.connection->take_skipped_transfer()) {
        desyncs_.on_state(member, std::nullopt);
    }
}

Status Host::read_progress(const Member& member, const ClientNote& progress) {
    if (progress.epoch == member.epoch) {
        roster_.apply(member, MemberEvent::reported, now());
    }
    return desyncs_.on_progress(member, progress);
}

// False for what was sent before the client heard that its match was over.
bool Host::plays_in(const Member& member, MatchId match) const {
    return in_match() && match == match_->id() && member.is_in_stream();
}

Status Host::read_frames(const Member& member, StreamId stream) {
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

Status Host::read_inputs(const Member& member, ByteView entry) {
    if (!member.inbox->inputs_match) {
        return Error{"it sends inputs without saying for which tick"};
    }
    if (!plays_in(member, *member.inbox->inputs_match)) {
        return {};
    }
    const StreamCoder::Decoded decoded = member.inbox->inputs.decode(entry, inputs_);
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

Status Host::count_request(const Member& member) {
    if (member.inbox->requests.take(now())) {
        return {};
    }
    return Error{"it sends more than " + std::to_string(max_messages_per_second) + " messages a second"};
}

Status Host::handle(const Member& /*member*/, const JoinRequest& /*request*/) {
    return Error{"it asks to join twice"};
}

Status Host::handle(const Member& member, const InputsFrom& from) {
    if (std::exchange(member.inbox->inputs_match, from.match) == from.match) {
        return Error{"it begins its inputs twice"};
    }
    if (!plays_in(member, from.match)) {
        return {};
    }
    if (member.info.seats.empty() || (seats_of(member.info) & match_->sequencer().sending()) != 0) {
        return Error{"it begins inputs, but has no seat that needs them"};
    }
    member.inbox->inputs = StreamCoder(member.info.seats.size(), peer().default_input.size());
    for (const SeatInfo& seat : member.info.seats) {
        if (Status opened = match_->sequencer().open_inputs(seat.seat, from.tick); !opened) {
            return opened;
        }
    }
    return {};
}

Status Host::handle(const Member& member, SubmitCommand order) {
    Status status =
        first_failure({check_player(member, order.player), check_command(*peer().game, order.command)});
    if (!status || !plays_in(member, order.match)) {
        return status;
    }
    return match_->sequencer().add_command(member.info.seats[order.player].seat, order.tick,
                                           std::move(order.command));
}

Status Host::handle(const Member& member, const ForwardMessage& request) {
    Status status =
        first_failure({count_request(member), check_message(request.message, request.recipients.size())});
    if (status) {
        deliver(member.info.id, request.message, request.recipients);
    }
    return status;
}

Status Host::handle(const Member& member, const SetReady& request) {
    roster_.set_ready(member, request.ready);
    return count_request(member);
}

Status Host::handle(const Member& member, SetProfile request) {
    Status status = first_failure({count_request(member), check_player(member, request.player),
                                   check_profile(*peer().game, request.profile)});
    // One that crosses the start of a match comes too late.
    if (!status || in_match()) {
        return status;
    }
    PeerInfo changed = member.info;
    changed.seats[request.player].profile = std::move(request.profile);
    if (!options_.approve || options_.approve(changed)) {
        roster_.publish(std::move(changed));
    }
    return status;
}

Status Host::handle(const Member& member, const SetPaused& request) {
    if (!options_.players_may_pause || member.info.seats.empty()) {
        return Error{"it may not pause"};
    }
    Status status = count_request(member);
    if (status && phase() == SessionPhase::playing) {
        match_->set_paused(request.paused, static_cast<std::uint8_t>(member.info.seats.front().seat));
    }
    return status;
}

Status Host::handle(const Member& member, const OwnStats& own) {
    roster_.set_own_stats(member, own);
    return {};
}

Status Host::handle(const Member& member, const FirstDifference& answer) {
    return match_ ? desyncs_.on_answer(member, answer, match_->snapshot_bytes())
                  : Error{"it answers what was never asked"};
}

Status Host::handle(const Member& member, DivergedState state) {
    desyncs_.on_state(member, std::move(state));
    return {};
}

// It was asked for by this peer while it took over, and has come too late.
Status Host::handle(const Member& /*member*/, const StreamTail& /*tail*/) {
    return {};
}

Status Host::handle(const Member& member, const Leave& leave) {
    cancel_snapshot(member);
    roster_.apply(member, MemberEvent::left, now());
    if (authority_) {
        authority_->forget(member.info.id);
    }
    if (in_match()) {
        match_->leave(member, LeaveReason::quit, now());
    }
    return leave.progress ? desyncs_.on_progress(member, *leave.progress) : Status();
}

}  // namespace instep::net

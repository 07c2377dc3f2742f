// What a client's own user asks of it.

#include "client/client.hpp"

namespace instep::net {

template <class Message>
Status Client::request(const Message& message) {
    if (!is_online()) {
        return Error{"this peer is not connected to the host"};
    }
    if (!requests_.take(now())) {
        return Error{"too many messages; the limit is " + std::to_string(max_messages_per_second) +
                     " a second and " + std::to_string(max_message_burst) + " at once"};
    }
    send(*connection_, message);
    return {};
}

Status Client::set_ready(bool ready) {
    if (!is_online()) {
        pending_ready_ = ready;
        return {};
    }
    return request(SetReady{ready});
}

Status Client::set_profile(std::size_t player, ByteView profile) {
    const SetProfile change{static_cast<std::uint8_t>(player), Bytes(profile.begin(), profile.end())};
    Status status = request(change);
    if (status) {
        profiles_[player] = change.profile;
    }
    return status;
}

Status Client::submit(std::size_t player, int seat, ByteView command) {
    if (!match_ || phase() == SessionPhase::finished) {
        return Error{"no match is running"};
    }
    return match_->outbox().add(player, session().players.next_tick(seat), command);
}

Status Client::set_remote_delay(int seat, std::optional<std::uint32_t> /*ticks*/) {
    return Error{"seat " + std::to_string(seat) + " is not this peer's"};
}

Status Client::set_paused(bool paused) {
    if (!peer().config.players_may_pause || profiles_.empty()) {
        return Error{profiles_.empty() ? "a spectator cannot pause or resume"
                                       : "only the host may pause or resume this match"};
    }
    return request(SetPaused{paused});
}

Status Client::send_message(ByteView message, std::span<const PeerId> recipients) {
    return request(ForwardMessage{{recipients.begin(), recipients.end()}, {message.begin(), message.end()}});
}

}  // namespace instep::net

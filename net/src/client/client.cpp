#include "client/client.hpp"

#include "client/desync_witness.hpp"
#include "protocol/checks.hpp"

namespace instep::net {

Client::Client(std::unique_ptr<Transport> transport, std::unique_ptr<Simulation> game, JoinOptions options,
               std::vector<Bytes> profiles, std::optional<Token> ticket)
    : Role(std::move(game), options.local),
      transport_(std::move(transport)),
      options_(std::move(options)),
      profiles_(std::move(profiles)),
      ticket_(ticket),
      dialer_(*transport_, options_.password) {}

SessionPhase Client::phase() const {
    if (ending()) {
        return SessionPhase::closed;
    }
    if (!match_) {
        return admitted_ ? SessionPhase::lobby : SessionPhase::connecting;
    }
    const Playback* playing = match_->playback();
    if (playing != nullptr && playing->ended()) {
        return SessionPhase::finished;
    }
    return playing != nullptr && playing->started() ? SessionPhase::playing : SessionPhase::loading;
}

std::optional<PeerStats> Client::stats(PeerId id) const {
    if (id != peer().id) {
        return std::nullopt;
    }
    PeerStats own = peer().stats;
    if (connection_) {
        add_link_stats(*connection_, own);
    }
    own.input_delay = profiles_.empty() ? 0 : players().shortest_delay();
    own.ticks_ahead = match_ ? match_->ticks_ahead() : 0;
    return own;
}

void Client::fail(CloseReason reason, const std::string& text) {
    const std::string host = dialer_.address().empty() ? "the host" : "the host at " + dialer_.address();
    hang_up();
    transport_->flush();
    end_session(reason, host + " " + text);
}

void Client::hang_up() {
    if (connection_) {
        peer().stats.bytes_sent += connection_->bytes_sent();
        peer().stats.bytes_received += connection_->bytes_received();
    }
    connection_.reset();
    dialer_.reset();
    snapshot_.reset();
    welcomed_ = following_ = hung_up_on_ = false;
    if (match_) {
        match_->disconnect();
    }
}

void Client::advance(Time elapsed, const SessionBase::InputSource& source) {
    // Before anything is received, so that a match's last state is still there in the update that reports its
    // end.
    load_snapshot();
    if (match_) {
        match_->advance_clock(elapsed, now());
    }
    if (is_closing() && !leaving_since_ && !ending()) {
        begin_leaving();
    }
    receive();
    if (goodbye_ && !ending()) {
        part();
    } else if (!ending()) {
        keep_connected();
    }
    if (match_ && !ending() && !goodbye_ && !leaving_since_) {
        match_->play(welcomed_ ? connection_.get() : nullptr, source);
    }
    if (match_ && match_->feed().failure() && !ending()) {
        const Goodbye why = *match_->feed().failure();
        fail(why.reason,
             (why.reason == CloseReason::protocol ? "sent nonsense: " : "is too fast: ") + why.text);
    }
    send_packets();
}

void Client::load_snapshot() {
    if (!snapshot_ || !match_ || !match_->expects(*snapshot_) || !match_->has_reached_expected() ||
        leaving_since_) {
        return;
    }
    Result<Origin> origin = load_origin(*snapshot_, *peer().game, match_->origin_record());
    snapshot_.reset();
    if (!origin) {
        fail(CloseReason::game, "cannot be followed: " + origin.error().message);
    } else if (match_->playback() != nullptr) {
        match_->resync(std::move(*origin));
    } else {
        match_->attach(begin_playback(std::move(*origin), true));
    }
}

void Client::receive() {
    // A flood must not keep the update from returning.
    constexpr int max_arrivals = 1 << 14;
    for (int count = 0; count < max_arrivals && !ending() && transport_->receive(now(), arrival_); ++count) {
        if (arrival_.connection != dialer_.id() || goodbye_) {
            continue;
        }
        if (arrival_.closed) {
            hung_up_on_ = true;
        } else if (PacketCipher::is_sealed(arrival_.bytes)) {
            read_packet(arrival_.bytes);
        } else if (connection_ && connection_->has_heard()) {
            // Anyone could have sent this.
        } else if (std::unique_ptr<Connection> sealed = dialer_.receive(arrival_.bytes, now())) {
            connection_ = std::move(sealed);
            connection_->set_frame_limit(max_host_frame);
            connection_->set_transfer_limit(max_transfer_bytes);
            const bool can_resume = match_ && match_->playback() != nullptr;
            send(*connection_,
                 JoinRequest{peer().identity, profiles_, ticket_,
                             can_resume ? std::optional(match_->feed().resume_point()) : std::nullopt});
        }
    }
}

void Client::keep_connected() {
    // The host may be busy with a report, so this is longer than it waits for anything while it parts.
    constexpr Time leaving_time = 25s;
    constexpr Time leaving_silence = 2s;
    const Time timeout = peer().config.timeout();
    if (leaving_since_) {
        if (!welcomed_ || hung_up_on_ || connection_->silence(now()) > leaving_silence ||
            now() - *leaving_since_ > leaving_time) {
            hang_up();
            end_session(CloseReason::quit, "the session was closed");
        }
        return;
    }
    if (welcomed_) {
        if (!hung_up_on_ && connection_->silence(now()) <= timeout &&
            connection_->backlog() <= max_backlog_bytes) {
            return;
        }
        hang_up();
        dialing_since_ = now();
        peer().events.push_back({.kind = SessionEvent::Kind::reconnecting, .peer = peer().id});
    } else if (hung_up_on_ || (connection_ && connection_->silence(now()) > max_handshake_time / 2)) {
        hang_up();
    }

    const Time patience =
        admitted_
            ? Time(options_.rejoin_timeout.value_or(std::chrono::milliseconds(peer().config.timeout_ms)))
            : Time(options_.connect_timeout);
    if (const std::optional<Goodbye> refusal = dialer_.failure()) {
        fail(refusal->reason,
             (refusal->reason == CloseReason::timed_out ? "cannot be reached: " : "refused this peer: ") +
                 refusal->text);
    } else if (now() - dialing_since_ >= patience) {
        fail(CloseReason::timed_out, admitted_
                                         ? "is gone: the connection was lost, and " + seconds_text(patience) +
                                               " of trying did not bring it back"
                                         : "did not answer within " + seconds_text(patience));
    } else if (!connection_ || !connection_->has_heard()) {
        dialer_.update(now());
    }
}

void Client::begin_leaving() {
    leaving_since_ = now();
    if (welcomed_) {
        if (following_) {
            match_->outbox().send_new(*connection_);
        }
        send(*connection_, Leave{match_ ? match_->progress() : std::nullopt});
    }
    if (Playback* playing = match_ ? match_->playback() : nullptr; playing != nullptr && !playing->ended()) {
        peer().recording.finish(playing->confirmed_state());
        playing->abandon();
    }
}

// The host has had its last word.
void Client::part() {
    if (connection_) {
        connection_->send_packet(now());
        hang_up();
    }
    const auto& [reason, text] = *goodbye_;
    if (reason != CloseReason::quit && reason != CloseReason::host_closed) {
        fail(reason, (admitted_ ? "dropped this peer: " : "refused this peer: ") + text);
        return;
    }
    const Playback* playing = match_ ? match_->playback() : nullptr;
    if (playing != nullptr) {
        match_->play_out(peer().options.catch_up_ticks);
    }
    if (playing == nullptr || playing->ended() || match_->feed().waiting() == 0) {
        end_session(reason,
                    reason == CloseReason::quit ? "the session was closed" : "the host closed the session");
    }
}

void Client::send_own_stats() {
    const PeerStats own = *stats(peer().id);
    const auto byte = [](std::uint32_t value) { return static_cast<std::uint8_t>(std::min(value, 255U)); };
    send(*connection_, OwnStats{.ticks_ahead = static_cast<std::int16_t>(
                                    std::clamp(own.ticks_ahead * 16, -32768.0, 32767.0)),
                                .input_delay = byte(own.input_delay),
                                .rollback_depth = byte(own.rollback_depth),
                                .deepest_rollback = byte(own.deepest_rollback),
                                .stalls = static_cast<std::uint32_t>(own.stalls),
                                .rollbacks = static_cast<std::uint32_t>(own.rollbacks)});
    stats_sent_at_ = now();
}

void Client::send_packets() {
    if (connection_) {
        const bool playing = welcomed_ && phase() == SessionPhase::playing && !match_->playback()->paused();
        if (playing && now() - stats_sent_at_ >= 1s) {
            send_own_stats();
        }
        const std::optional<ClientNote> progress = match_ ? match_->progress() : std::nullopt;
        const bool news = !playing && progress && progress->tick != reported_tick_;
        if (connection_->is_due(now(), match_cadence(peer().config.settings, !playing), news)) {
            note_.clear();
            if (progress) {
                encode_note(*progress, note_);
                reported_tick_ = progress->tick;
            }
            connection_->send_packet(now(), note_);
        }
        connection_->send_backlog(now());
    }
    transport_->flush();
}

template <class Message>
Status Client::request(const Message& message) {
    if (!welcomed_) {
        return Error{"this peer is not connected to the host"};
    }
    Status allowed = spend_message();
    if (allowed) {
        send(*connection_, message);
    }
    return allowed;
}

Status Client::set_ready(bool ready) {
    if (!welcomed_) {
        ready_wish_ = ready;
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
    return match_->outbox().add(player, players().next_tick(seat), command);
}

Status Client::set_input_delay(int seat, std::optional<std::uint32_t> ticks) {
    const PeerInfo* self = admitted_ ? peer().find_peer(peer().id) : nullptr;
    if (self == nullptr || (seats_of(*self) & seat_bit(seat)) == 0) {
        return Error{"seat " + std::to_string(seat) + " is not this peer's"};
    }
    players().set_delay(seat, ticks);
    return {};
}

Status Client::set_paused(bool paused) {
    if (!peer().config.players_may_pause || profiles_.empty()) {
        return Error{profiles_.empty() ? "a spectator cannot pause or resume"
                                       : "only the host may pause or resume this match"};
    }
    return request(SetPaused{paused});
}

Status Client::send_message(ByteView message, std::span<const PeerId> recipients) {
    return request(Say{{recipients.begin(), recipients.end()}, {message.begin(), message.end()}});
}

}  // namespace instep::net

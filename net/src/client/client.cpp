#include "client/client.hpp"

#include <algorithm>

#include <instep/replay/hash.hpp>

#include "protocol/checks.hpp"

namespace instep::net {
namespace {

// The host may be busy with a report, so this is longer than it waits for anything while it closes a
// connection.
constexpr Time leaving_time = 25s;
constexpr Time leaving_silence = 2s;

// The state in a snapshot from the host, if it loads and has the hash that the host says.
Result<Origin> load_origin(const Snapshot& snapshot, const Simulation& game, Record record) {
    std::unique_ptr<Simulation> state = game.clone();
    if (const Status loaded = state->load(snapshot.state.bytes); !loaded) {
        return Error{"the host's state does not load, so it breaks a limit or the two builds differ: " +
                     loaded.error().message};
    }
    if (const std::uint64_t hash = state->hash(); hash != snapshot.hash) {
        return Error{"the host's state has the hash " + hash_text(snapshot.hash) + " there but " +
                     hash_text(hash) + " here, so the two builds differ or loading changes the state"};
    }
    return Origin{std::move(state), snapshot.tick, snapshot.running_hash, std::move(record)};
}

}  // namespace

Client::Client(SessionState& session, JoinOptions options, std::vector<Bytes> profiles,
               std::optional<Token> old_ticket)
    : Role(session),
      options_(std::move(options)),
      profiles_(std::move(profiles)),
      dialer_(*session.transport, options_.password),
      since_(session.now),
      old_ticket_(old_ticket),
      own_state_hash_(session.room() != nullptr ? session.peer.game->hash() : 0) {}

bool Client::apply(ClientEvent event) {
    const std::optional<ClientState> next = next_state(state_, event);
    if (!next) {
        return false;
    }
    if (*next == ClientState::leaving || (*next == ClientState::dialing && is_online())) {
        since_ = now();
    }
    state_ = *next;
    return true;
}

SessionPhase Client::phase() const {
    if (!match_) {
        return was_ever_admitted() ? SessionPhase::lobby : SessionPhase::connecting;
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
    own.input_delay = profiles_.empty() ? 0 : session().players.shortest_delay();
    own.ticks_ahead = match_ ? match_->ticks_ahead() : 0;
    return own;
}

void Client::update(Time elapsed, const SessionBase::InputSource& source) {
    // Before anything is received, so that a match's last state is still there in the update that reports its
    // end.
    load_snapshot();
    if (match_) {
        match_->advance_clock(elapsed, now());
    }
    if (session().close_requested && is_staying()) {
        leave();
    }
    waiting_since_ = waiting_since_.value_or(now());
    receive();
    watch_connection();
    if (session().room() != nullptr) {
        watch_room();
    }
    if (state_ == ClientState::taking_over) {
        take_over();
    }
    if (inheritance_) {
        return;
    }
    if (state_ == ClientState::dialing || state_ == ClientState::requesting) {
        keep_dialing();
    } else if (state_ == ClientState::dismissed) {
        play_last_ticks();
    }
    if (match_ && is_staying() && !takeover_) {
        match_->play(is_online() ? connection_.get() : nullptr, source);
    }
    if (match_ && match_->confirmed_stream().failure() && state_ != ClientState::closed) {
        const Goodbye why = *match_->confirmed_stream().failure();
        fail(why.reason,
             (why.reason == CloseReason::protocol ? "sent nonsense: " : "is too fast: ") + why.text);
    }
    send_packets();
}

void Client::load_snapshot() {
    if (!snapshot_ || !match_ || !match_->expects(*snapshot_) || !match_->has_reached_expected() ||
        !is_staying()) {
        return;
    }
    Result<Origin> origin = load_origin(*snapshot_, *peer().game, match_->origin_record());
    snapshot_.reset();
    if (!origin) {
        fail(CloseReason::game, "cannot be followed: " + origin.error().message);
    } else if (match_->playback() != nullptr) {
        match_->resync(std::move(*origin));
    } else {
        match_->attach(session().begin_playback(std::move(*origin)));
    }
}

void Client::receive() {
    // A flood must not keep the update from returning.
    constexpr int max_arrivals = 1 << 14;
    for (int count = 0; count < max_arrivals && state_ < ClientState::dismissed && !takeover_ &&
                        session().transport->receive(now(), arrival_);
         ++count) {
        if (arrival_.connection != dialer_.id()) {
            continue;
        }
        if (arrival_.closed) {
            lose_connection();
        } else if (PacketCipher::is_sealed(arrival_.bytes)) {
            read_packet(arrival_.bytes);
            if (hand_over_ && is_online()) {
                lose_connection();
            }
        } else if (connection_ && connection_->has_heard()) {
            // Anyone could have sent this.
        } else if (std::unique_ptr<Connection> sealed = dialer_.receive(arrival_.bytes, now())) {
            request_to_join(std::move(sealed));
        }
    }
}

void Client::request_to_join(std::unique_ptr<Connection> connection) {
    apply(ClientEvent::keys_agreed);
    connection_ = std::move(connection);
    connection_->set_frame_limit(max_host_frame);
    connection_->set_transfer_limit(max_transfer_bytes);
    has_answered_query_ = false;
    requested_at_ = now();
    waiting_since_.reset();
    send(*connection_,
         JoinRequest{peer().identity, profiles_, ticket_ ? ticket_ : old_ticket_,
                     has_match_state() ? std::optional(match_->confirmed_stream().log().end()) : std::nullopt,
                     session().room() != nullptr ? std::optional(room_request()) : std::nullopt});
}

void Client::watch_connection() {
    if (!connection_) {
        return;
    }
    const Time silence = connection_->silence(now());
    bool lost = false;
    if (state_ == ClientState::requesting) {
        lost = waiting_since_ && std::min(silence, now() - *waiting_since_) > max_handshake_time / 2;
    } else if (state_ == ClientState::leaving) {
        lost = silence > leaving_silence || now() - since_ > leaving_time;
    } else if (is_online()) {
        lost = silence > peer().config.timeout() || connection_->backlog() > max_backlog_bytes;
    }
    if (lost) {
        lose_connection();
    }
}

void Client::time_out(Time patience) {
    const RoomLink* room = session().room();
    const std::string time = seconds_text(patience);
    if (room != nullptr && room->status().code.empty()) {
        end(CloseReason::timed_out, "no relay let this peer into " + dialer_.address() + " within " + time);
        return;
    }
    std::string text = was_ever_admitted() ? "is gone: the connection was lost, and " + time +
                                                 " of trying did not bring it back"
                                           : "did not answer within " + time;
    if (room != nullptr && room->status().is_relay_silent) {
        text += "; the relay does not answer either";
    }
    fail(CloseReason::timed_out, text);
}

void Client::keep_dialing() {
    const Time patience = was_ever_admitted() ? rejoin_patience() : Time(options_.connect_timeout);
    if (const std::optional<Goodbye> refusal = dialer_.failure()) {
        fail(refusal->reason,
             (refusal->reason == CloseReason::timed_out ? "cannot be reached: " : "refused this peer: ") +
                 refusal->text);
    } else if (now() - since_ >= patience) {
        time_out(patience);
    } else if (!connection_ || !connection_->has_heard()) {
        dialer_.update(now());
    }
}

void Client::lose_connection() {
    if (is_online()) {
        heard_host_at_ = now() - connection_->silence(now());
        host_heard_at_ = std::max(host_heard_at_, connection_->acknowledged_at().value_or(host_heard_at_));
        has_announced_outage_ = !hand_over_;
        if (has_announced_outage_) {
            peer().events.push_back({.kind = SessionEvent::Kind::reconnecting, .peer = peer().id});
        }
    }
    apply(ClientEvent::connection_lost);
    hang_up();
    if (state_ == ClientState::closed) {
        end(CloseReason::quit, "the session was closed");
    }
}

void Client::hang_up() {
    if (connection_) {
        peer().stats.bytes_sent += connection_->bytes_sent();
        peer().stats.bytes_received += connection_->bytes_received();
    }
    connection_.reset();
    is_direct_.reset();
    dialer_.reset();
    snapshot_.reset();
    desyncs_.forget_state();
    if (match_) {
        match_->disconnect();
    }
}

void Client::leave() {
    if (state_ == ClientState::following) {
        match_->outbox().send_new(*connection_);
    }
    if (Playback* playing = match_ ? match_->playback() : nullptr; playing != nullptr && !playing->ended()) {
        peer().recording.finish(playing->confirmed_state());
        playing->abandon();
    }
    apply(ClientEvent::close_called);
    if (state_ == ClientState::leaving) {
        send(*connection_, Leave{match_ ? match_->progress() : std::nullopt});
    } else {
        end(CloseReason::quit, "the session was closed");
    }
}

void Client::play_last_ticks() {
    if (connection_) {
        // Acknowledges the goodbye.
        connection_->send_packet(now());
        hang_up();
    }
    const auto& [reason, text] = goodbye_;
    if (!is_orderly(reason)) {
        fail(reason, (was_ever_admitted() ? "dropped this peer: " : "refused this peer: ") + text);
        return;
    }
    const Playback* playing = match_ ? match_->playback() : nullptr;
    if (playing != nullptr) {
        match_->play_out(peer().options.catch_up_ticks);
    }
    if (playing == nullptr || playing->ended() || match_->confirmed_stream().waiting() == 0) {
        end(reason, reason == CloseReason::quit ? "the session was closed" : "the host closed the session");
    }
}

void Client::end(CloseReason reason, std::string text) {
    apply(ClientEvent::ended);
    takeover_.reset();
    if (RoomLink* room = session().room()) {
        room->set_claiming(false);
    }
    hang_up();
    session().end(reason, std::move(text));
}

void Client::fail(CloseReason reason, const std::string& text) {
    const std::string place = (session().room() != nullptr ? "of " : "at ") + dialer_.address() + " ";
    end(reason, "the host " + (dialer_.address().empty() ? "" : place) + text);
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
        const bool playing = is_online() && phase() == SessionPhase::playing && !match_->playback()->paused();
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
    session().transport->flush();
}

}  // namespace instep::net

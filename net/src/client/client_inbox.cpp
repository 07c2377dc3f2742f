// What a client does with all that the host sends. A handler fails only on what no sound host would send.

#include <instep/replay/text.hpp>

#include "client/client.hpp"
#include "protocol/checks.hpp"

namespace instep::net {
namespace {

// The host has made its text printable already. Escaping that again would double its backslashes, so this is
// only for a host that has not.
std::string host_text(const std::string& text) {
    constexpr std::size_t limit = 2000;
    std::string plain = text;
    std::erase(plain, '\\');
    return text.size() <= limit && printable(plain, limit) == plain ? text : printable(text, limit);
}

}  // namespace

void Client::read_packet(ByteView packet) {
    if (!connection_) {
        return;
    }
    const ByteView note = connection_->receive(packet, now());
    Status status = read_frames(StreamId::main);
    // The side stream can overtake the welcome.
    status = status && state_ != ClientState::requesting ? read_frames(StreamId::side) : status;
    if (status && !note.empty() && state_ == ClientState::following) {
        if (decode_note(note, peer().default_input.size(), host_note_)) {
            match_->observe(host_note_, connection_->meter(), now());
        } else {
            status = Error{"a note is malformed"};
        }
    }
    if (!status) {
        fail(CloseReason::protocol, "sent nonsense: " + status.error().message);
    }
}

Status Client::read_frames(StreamId stream) {
    while (const std::optional<Frame> frame = connection_->next_frame(stream)) {
        Status status;
        if (frame->kind == FrameKind::message) {
            status = read_message(frame->bytes);
        } else if (state_ == ClientState::following) {
            match_->confirmed_stream().push(frame->bytes);
        } else if (is_staying()) {
            status = Error{"a tick came before its match"};
        }
        if (!status || (hand_over_ && is_online())) {
            return status;
        }
    }
    return connection_->fault().empty() ? Status() : Error{connection_->fault()};
}

Status Client::read_message(ByteView bytes) {
    Result<ToClient> message = decode_to_client(bytes);
    if (!message) {
        return Error{"a message is malformed: " + message.error().message};
    }
    const bool is_welcome = std::holds_alternative<Welcome>(*message);
    if (std::holds_alternative<Goodbye>(*message)) {
        // It may come at any time.
    } else if (!is_staying()) {
        // A client on its way out enters nothing, but hears of peers, messages and desyncs to the last.
        if (is_welcome || std::holds_alternative<Begin>(*message) || !was_ever_admitted()) {
            return {};
        }
    } else if ((is_welcome || std::holds_alternative<StreamQuery>(*message)) !=
               (state_ == ClientState::requesting)) {
        return Error{"the welcome must come first, and once"};
    }
    Status status = std::visit([&](auto& body) { return handle(std::move(body)); }, *message);
    // After a welcome that was passed over, even a sound message may not fit what this peer knows.
    return is_staying() ? status : Status();
}

Status Client::check_peer(const PeerUpdate& update) const {
    const bool own = update.id == peer().id;
    Status status =
        check_range("the number of a peer's seats", std::ssize(update.seats), own ? std::ssize(profiles_) : 0,
                    own ? std::ssize(profiles_) : max_local_players);
    for (const auto& [seat, profile] : update.seats) {
        status = first_failure({status, check_range("a seat", seat, 0, peer().config.settings.seats - 1),
                                check_profile(*peer().game, profile)});
    }
    if (peer().peers.size() >= max_peers && peer().find_peer(update.id) == nullptr) {
        return Error{"there are more than " + std::to_string(max_peers) + " peers"};
    }
    return status;
}

Status Client::handle(const Welcome& welcome) {
    const auto lists = [&](PeerId id) {
        return std::any_of(welcome.peers.begin(), welcome.peers.end(),
                           [&](const PeerUpdate& update) { return update.id == id; });
    };
    if (Status status = check_config(welcome.config); !status) {
        return status;
    }
    if (welcome.id == welcome.host || welcome.peers.size() > max_peers || !lists(welcome.id) ||
        !lists(welcome.host)) {
        return Error{"the welcome does not list this peer and the host"};
    }
    if (Status status = accept_charter(welcome); !status) {
        return status;
    }
    // With other settings, another host has taken the address.
    if (match_ && (!welcome.begins || welcome.config.settings != peer().config.settings)) {
        match_->give_up(true);
        match_.reset();
    }
    if (std::exchange(has_announced_outage_, false)) {
        peer().events.push_back({.kind = SessionEvent::Kind::reconnected, .peer = welcome.id});
    }
    recognised_ = std::exchange(ticket_, welcome.ticket) == welcome.ticket;
    if (!recognised_) {
        peer().events.push_back({.kind = SessionEvent::Kind::admitted, .peer = welcome.id});
    }
    peer().id = welcome.id;
    peer().host = welcome.host;
    peer().config = welcome.config;
    apply(ClientEvent::welcome);

    for (const PeerInfo& known : std::vector(peer().peers)) {
        if (!lists(known.id)) {
            peer().remove_peer(known.id, CloseReason::timed_out, "it left while this peer was away");
        }
    }
    for (const PeerUpdate& update : welcome.peers) {
        if (Status status = handle(update); !status) {
            return status;
        }
    }
    if (welcome.migrated_tick) {
        peer().announce_host(*welcome.migrated_tick);
    }
    if (const std::optional<bool> ready = std::exchange(pending_ready_, std::nullopt)) {
        send(*connection_, SetReady{*ready});
    }
    return {};
}

Status Client::handle(const Goodbye& goodbye) {
    const bool known = goodbye.reason <= CloseReason::no_room;
    if (apply(ClientEvent::goodbye)) {
        goodbye_ = Goodbye{known ? goodbye.reason : CloseReason::protocol, host_text(goodbye.text)};
    }
    return {};
}

Status Client::handle(const PeerUpdate& update) {
    Status status = check_peer(update);
    if (status) {
        peer().update_peer(to_info(update));
    }
    return status;
}

Status Client::handle(const PeerGone& gone) {
    if (gone.id == peer().id) {
        return Error{"it says that this peer is gone"};
    }
    peer().remove_peer(gone.id, gone.why.reason, host_text(gone.why.text));
    return {};
}

Status Client::handle(const Begin& begin) {
    Status status = first_failure({
        check_range("the number of players", std::ssize(begin.commands), std::ssize(profiles_),
                    std::ssize(profiles_)),
        check_range("the speed", begin.speed, min_speed_percent, max_speed_percent, "%"),
        check_range("the first tick", begin.tick, 0, max_first_tick),
        check_range("the number of seats", std::ssize(begin.ledger.seats), peer().config.settings.seats,
                    peer().config.settings.seats),
    });
    const bool same_match = match_ && match_->confirmed_stream().match() == begin.match;
    if (status && begin.resumed && (!same_match || match_->playback() == nullptr)) {
        status = Error{"it resumes a match that this peer is not in"};
    }
    if (!status) {
        return status;
    }
    if (!begin.resumed) {
        auto next = std::make_unique<ClientMatch>(peer(), session().players, begin, charter_.has_value());
        if (match_) {
            next->outbox() = std::move(match_->outbox());
            match_->give_up(!same_match);
        }
        match_ = std::move(next);
    }
    match_->connect(begin, session().local_seats());
    match_->outbox().begin(begin, session().local_seats(), recognised_);
    apply(ClientEvent::begin);
    awaits_begin_ = false;
    if (charter_) {
        charter_->matches = begin.number;
    }
    return {};
}

Status Client::handle(Snapshot snapshot) {
    keep_first_state(snapshot);
    if (snapshot.match != no_match) {
        snapshot_ = std::move(snapshot);
    }
    return {};
}

Status Client::handle(DeliverMessage delivery) {
    Status status = check_message(delivery.message, 0);
    if (status) {
        peer().events.push_back({.kind = SessionEvent::Kind::message,
                                 .peer = delivery.sender,
                                 .data = std::move(delivery.message)});
    }
    return status;
}

Status Client::handle(const SetDelay& order) {
    Status status = first_failure(
        {check_delay(order.ticks), check_range("a player", order.player, 0, max_local_players - 1)});
    if (status) {
        session().players.set_player_delay(order.player, order.ticks);
    }
    return status;
}

Status Client::handle(const HashQuery& query) {
    if (match_ && match_->progress() && query.epoch == match_->epoch()) {
        desyncs_.answer(query, match_->playback()->timeline(), *connection_);
    }
    return {};
}

Status Client::handle(const StateQuery& query) {
    desyncs_.answer(query, *connection_);
    return {};
}

Status Client::handle(const Verdict& verdict) {
    ++peer().stats.desyncs;
    peer().events.push_back(
        {.kind = SessionEvent::Kind::desync,
         .tick = verdict.tick,
         .peer = verdict.peer,
         .seat = verdict.seat ? std::optional<int>(*verdict.seat % max_seats) : std::nullopt,
         .text = host_text(verdict.text)});
    return {};
}

Status Client::handle(ReportFile report) {
    desyncs_.accept(std::move(report), peer());
    return {};
}

Status Client::handle(const Resync& order) {
    if (state_ == ClientState::following) {
        match_->expect_resync(order);
    }
    return {};
}

Status Client::handle(const RegistryUpdate& update) {
    if (!charter_) {
        return Error{"it updates a registry that it has not sent"};
    }
    Status status = check_update(update, charter_->registry, peer().config.settings, *peer().game);
    if (status) {
        charter_->registry.apply(update);
    }
    return status;
}

Status Client::handle(const StreamQuery& query) {
    if (!charter_ || std::exchange(has_answered_query_, true)) {
        return Error{"it asks for a stream that this peer has not offered"};
    }
    StreamTail tail;
    if (query.after && has_match_state() && match_->confirmed_stream().log().reaches(*query.after)) {
        match_->confirmed_stream().log().for_each_after(*query.after, [&](ByteView record) {
            tail.records.bytes.insert(tail.records.bytes.end(), record.begin(), record.end());
        });
    }
    if (query.wants_registry) {
        tail.registry = charter_->registry;
    }
    if (is_staying()) {
        connection_->transfer(share(std::move(tail)));
    }
    return {};
}

Status Client::handle(const HandOver& notice) {
    if (!charter_) {
        return Error{"it hands over a room that cannot change hands"};
    }
    hand_over_ = notice;
    hand_over_epoch_ = charter_->registry.epoch;
    return {};
}

}  // namespace instep::net

#include "host/handshaker.hpp"

namespace instep::net {

std::optional<JoinAttempt> Handshaker::receive(const Arrival& arrival, Time now) {
    const ConnectionId id = arrival.connection;
    auto found = pending_.find(id);
    std::string address_key = found == pending_.end() ? transport_->address_key(id) : std::string();
    if (arrival.closed || (found == pending_.end() && !has_room(address_key))) {
        transport_->close(id);
        pending_.erase(id);
        return std::nullopt;
    }
    if (found == pending_.end()) {
        found = pending_.emplace(id, PendingConnection{.address_key = std::move(address_key), .since = now})
                    .first;
    }
    PendingConnection& pending = found->second;
    if (!PacketCipher::is_sealed(arrival.bytes)) {
        if (const std::optional<HandshakePacket> packet = decode_handshake(arrival.bytes)) {
            on_handshake(id, pending, *packet, now);
        }
        return std::nullopt;
    }
    if (!pending.connection) {
        return std::nullopt;
    }
    std::optional<JoinAttempt> attempt = on_sealed(pending, arrival.bytes, now);
    if (!pending.connection) {
        pending_.erase(found);
    }
    return attempt;
}

bool Handshaker::has_room(const std::string& address_key) const {
    const auto has_same_key = [&](const auto& entry) { return entry.second.address_key == address_key; };
    return pending_.size() < max_handshakes && std::count_if(pending_.begin(), pending_.end(), has_same_key) <
                                                   std::ptrdiff_t{max_handshakes_per_address};
}

// An attempt costs a key exchange and tries one password. One that is over the rate gets no answer yet, and
// since a client repeats its hello, it merely waits its turn.
bool Handshaker::may_attempt(const std::string& address_key, Time now) {
    constexpr std::size_t max_addresses = 4096;
    if (attempts_.size() >= max_addresses && !attempts_.contains(address_key)) {
        return false;
    }
    return attempts_.try_emplace(address_key, max_attempts_per_second, max_attempt_burst)
        .first->second.take(now);
}

void Handshaker::answer_hello(ConnectionId id, PendingConnection& pending, const Hello& hello, Time now) {
    const KeyPair keys = make_key_pair();
    if (const std::optional<PacketCipher> seal =
            PacketCipher::agree(Side::host, keys, hello.public_key, password_.key)) {
        pending.answer = encode_handshake({.body = Challenge{keys.public_key, password_.salt}});
        pending.proof = seal->proof();
        pending.connection = std::make_unique<Connection>(*transport_, id, *seal, now);
        pending.connection->set_frame_limit(max_pending_frame);
    }
}

void Handshaker::on_handshake(ConnectionId id, PendingConnection& pending, const HandshakePacket& packet,
                              Time now) {
    if (packet.version != protocol_version) {
        transport_->send(id, encode_handshake({.body = Rejection{CloseReason::version}}));
    } else if (const auto* hello = std::get_if<Hello>(&packet.body)) {
        if (pending.answer.empty() && may_attempt(pending.address_key, now)) {
            answer_hello(id, pending, *hello, now);
        }
        if (!pending.answer.empty()) {
            transport_->send(id, pending.answer);
        }
    } else if (const auto* proof = std::get_if<Proof>(&packet.body); proof != nullptr && pending.connection) {
        // One connection gets one guess.
        if (pending.rejected || !same_token(proof->proof, pending.proof)) {
            pending.rejected = true;
            transport_->send(id, encode_handshake({.body = Rejection{CloseReason::password}}));
        }
    }
}

std::optional<JoinAttempt> Handshaker::on_sealed(PendingConnection& pending, ByteView packet, Time now) {
    if (pending.rejected) {
        return std::nullopt;
    }
    Connection& connection = *pending.connection;
    connection.receive(packet, now);
    if (!connection.has_heard()) {
        pending.rejected = ++pending.unopened > max_unopened;
        return std::nullopt;
    }
    const std::optional<Frame> frame = connection.next_frame(StreamId::main);
    std::string fault = connection.fault();
    if (frame) {
        Result<ToHost> message = decode_to_host(frame->bytes);
        if (message && frame->kind == FrameKind::message && std::holds_alternative<JoinRequest>(*message)) {
            return JoinAttempt{std::move(pending.connection), std::get<JoinRequest>(std::move(*message))};
        }
        fault = "its first message is not a request to join";
    }
    if (!fault.empty()) {
        closing_->add(std::move(pending.connection),
                      {CloseReason::protocol, "this peer sent nonsense: " + fault}, false, now);
    }
    return std::nullopt;
}

void Handshaker::update(Time now) {
    for (auto& [id, pending] : pending_) {
        if (now - pending.since > max_handshake_time) {
            transport_->close(id);
        } else if (pending.connection && pending.connection->has_heard()) {
            pending.connection->send_due(now);
        }
    }
    std::erase_if(pending_, [&](const auto& entry) { return now - entry.second.since > max_handshake_time; });
    for (auto entry = attempts_.begin(); entry != attempts_.end();) {
        entry = entry->second.is_full(now) ? attempts_.erase(entry) : std::next(entry);
    }
}

}  // namespace instep::net

#include "host/handshaker.hpp"

namespace instep::net {

std::optional<Applicant> Handshaker::receive(const Arrival& arrival, Time now) {
    const ConnectionId id = arrival.connection;
    auto found = strangers_.find(id);
    std::string address = found == strangers_.end() ? transport_->address(id) : std::string();
    address.resize(std::min(address.size(), address.rfind(':')));
    if (arrival.closed || (found == strangers_.end() && !has_room(address))) {
        transport_->close(id);
        strangers_.erase(id);
        return std::nullopt;
    }
    if (found == strangers_.end()) {
        found = strangers_.emplace(id, Stranger{.address = std::move(address), .since = now}).first;
    }
    Stranger& stranger = found->second;
    if (!PacketCipher::is_sealed(arrival.bytes)) {
        if (const std::optional<HandshakePacket> packet = decode_handshake(arrival.bytes)) {
            on_handshake(id, stranger, *packet, now);
        }
        return std::nullopt;
    }
    if (!stranger.connection) {
        return std::nullopt;
    }
    std::optional<Applicant> applicant = on_sealed(stranger, arrival.bytes, now);
    if (!stranger.connection) {
        strangers_.erase(found);
    }
    return applicant;
}

bool Handshaker::has_room(const std::string& address) const {
    const auto is_neighbour = [&](const auto& entry) { return entry.second.address == address; };
    return strangers_.size() < max_handshakes &&
           std::count_if(strangers_.begin(), strangers_.end(), is_neighbour) <
               std::ptrdiff_t{max_handshakes_per_address};
}

// An attempt costs a key exchange and tries one password. One that is over the rate gets no answer yet, and
// since a client repeats its hello, it merely waits its turn.
bool Handshaker::may_attempt(const std::string& address, Time now) {
    constexpr std::size_t max_addresses = 4096;
    if (attempts_.size() >= max_addresses && !attempts_.contains(address)) {
        return false;
    }
    return attempts_.try_emplace(address, max_attempts_per_second, max_attempt_burst).first->second.take(now);
}

void Handshaker::greet(ConnectionId id, Stranger& stranger, const Hello& hello, Time now) {
    const KeyPair keys = make_key_pair();
    if (const std::optional<PacketCipher> seal =
            PacketCipher::agree(Side::host, keys, hello.public_key, password_)) {
        stranger.answer = encode_handshake({.body = Challenge{keys.public_key, salt_}});
        stranger.proof = seal->proof();
        stranger.connection = std::make_unique<Connection>(*transport_, id, *seal, now);
        stranger.connection->set_frame_limit(max_stranger_frame);
    }
}

void Handshaker::on_handshake(ConnectionId id, Stranger& stranger, const HandshakePacket& packet, Time now) {
    if (packet.version != protocol_version) {
        transport_->send(id, encode_handshake({.body = Rejection{CloseReason::version}}));
    } else if (const auto* hello = std::get_if<Hello>(&packet.body)) {
        if (stranger.answer.empty() && may_attempt(stranger.address, now)) {
            greet(id, stranger, *hello, now);
        }
        if (!stranger.answer.empty()) {
            transport_->send(id, stranger.answer);
        }
    } else if (const auto* proof = std::get_if<Proof>(&packet.body);
               proof != nullptr && stranger.connection) {
        // One connection gets one guess.
        if (stranger.rejected || !same_token(proof->proof, stranger.proof)) {
            stranger.rejected = true;
            transport_->send(id, encode_handshake({.body = Rejection{CloseReason::password}}));
        }
    }
}

std::optional<Applicant> Handshaker::on_sealed(Stranger& stranger, ByteView packet, Time now) {
    if (stranger.rejected) {
        return std::nullopt;
    }
    Connection& connection = *stranger.connection;
    connection.receive(packet, now);
    if (!connection.has_heard()) {
        stranger.rejected = ++stranger.unopened > max_unopened;
        return std::nullopt;
    }
    const std::optional<Frame> frame = connection.next_frame(StreamId::main);
    std::string fault = connection.fault();
    if (frame) {
        Result<ToHost> message = decode_to_host(frame->bytes);
        if (message && frame->kind == FrameKind::message && std::holds_alternative<JoinRequest>(*message)) {
            return Applicant{std::move(stranger.connection), std::get<JoinRequest>(std::move(*message))};
        }
        fault = "its first message is not a request to join";
    }
    if (!fault.empty()) {
        closing_->add(std::move(stranger.connection),
                      {CloseReason::protocol, "this peer sent nonsense: " + fault}, false, now);
    }
    return std::nullopt;
}

void Handshaker::update(Time now) {
    for (auto& [id, stranger] : strangers_) {
        if (now - stranger.since > max_handshake_time) {
            transport_->close(id);
        } else if (stranger.connection && stranger.connection->has_heard()) {
            stranger.connection->send_due(now);
        }
    }
    std::erase_if(strangers_,
                  [&](const auto& entry) { return now - entry.second.since > max_handshake_time; });
    for (auto entry = attempts_.begin(); entry != attempts_.end();) {
        entry = entry->second.is_full(now) ? attempts_.erase(entry) : std::next(entry);
    }
}

}  // namespace instep::net

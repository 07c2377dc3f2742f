#include "client/dialer.hpp"

namespace instep::net {

void Dialer::reset() {
    if (id_ && !sealed_) {
        transport_->close(*id_);
    }
    id_.reset();
    sealed_ = false;
}

void Dialer::update(Time now) {
    // ENet doubles the wait between its attempts to connect, so starting afresh finds a host sooner.
    constexpr Time patience = 3s;
    constexpr Time repeat_interval = 40ms;
    if (id_ && !sealed_ && now - opened_at_ > patience) {
        reset();
    }
    if (!id_) {
        const Result<ConnectionId> opened = transport_->connect();
        if (!opened) {
            failure_ = Goodbye{CloseReason::timed_out, opened.error().message};
            return;
        }
        id_ = *opened;
        address_ = transport_->address(*id_);
        opened_at_ = now;
        keys_ = make_key_pair();
        unanswered_ = encode_handshake({.body = Hello{keys_.public_key}});
        sent_at_.reset();
    }
    if (!sent_at_ || now - *sent_at_ >= repeat_interval) {
        transport_->send(*id_, unanswered_);
        sent_at_ = now;
    }
}

void Dialer::refuse_password() {
    failure_ =
        Goodbye{CloseReason::password, password_.empty() ? "it needs a password" : "the password is wrong"};
}

std::unique_ptr<Connection> Dialer::answer(const Challenge& challenge, Time now) {
    const bool needs_password = challenge.salt != Token{};
    // Else anyone in the way could pose as the host by claiming to have no password.
    if (!needs_password && !password_.empty()) {
        failure_ = Goodbye{CloseReason::password, "a password was given, but this host has none"};
        return nullptr;
    }
    if (needs_password && password_.empty()) {
        refuse_password();
        return nullptr;
    }
    if (challenge.salt != stretched_.salt) {
        const Result<Key> key = stretch_password(password_, challenge.salt);
        if (!key) {
            failure_ = Goodbye{CloseReason::password, key.error().message};
            return nullptr;
        }
        stretched_ = {challenge.salt, *key};
    }
    const std::optional<PacketCipher> seal =
        PacketCipher::agree(Side::client, keys_, challenge.public_key, stretched_.key);
    if (!seal) {
        return nullptr;
    }
    sealed_ = true;
    unanswered_ = encode_handshake({.body = Proof{seal->proof()}});
    sent_at_.reset();
    return std::make_unique<Connection>(*transport_, *id_, *seal, now);
}

std::unique_ptr<Connection> Dialer::receive(ByteView packet, Time now) {
    const std::optional<HandshakePacket> decoded = decode_handshake(packet);
    if (!decoded || failure_) {
        return nullptr;
    }
    if (decoded->version != protocol_version) {
        failure_ = Goodbye{CloseReason::version, "the protocol version differs: the host has " +
                                                     std::to_string(decoded->version) + ", not " +
                                                     std::to_string(protocol_version)};
    } else if (const auto* challenge = std::get_if<Challenge>(&decoded->body);
               challenge != nullptr && !sealed_) {
        return answer(*challenge, now);
    } else if (std::holds_alternative<Rejection>(decoded->body)) {
        refuse_password();
    }
    return nullptr;
}

}  // namespace instep::net

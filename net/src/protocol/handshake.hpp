#pragma once

#include <optional>
#include <variant>

#include <instep/net/events.hpp>
#include <instep/net/limits.hpp>

#include "channel/packet_cipher.hpp"

// The four packets that are not sealed. Each starts with four magic bytes, the sender's protocol version and
// a type; no later version may change that much, or the refusal for a version that differs.

namespace instep::net {

/// Client: my key. It is as long as the answer, so that a forged sender address gains nobody anything.
struct Hello {
    Key public_key{};
    Token padding{};

    static void fields(auto& self, auto& f) {
        f("public_key", self.public_key);
        f("padding", self.padding);
    }
};

/// Host: my key, and the salt that my password was stretched with, or zeros if I have none.
struct Challenge {
    Key public_key{};
    Token salt{};

    static void fields(auto& self, auto& f) {
        f("public_key", self.public_key);
        f("salt", self.salt);
    }
};

/// Client: what my keys came to. It lets the host tell a wrong password from a damaged packet.
struct Proof {
    Token proof{};

    static void fields(auto& self, auto& f) { f("proof", self.proof); }
};

/// Host: no, because of the version or the password.
struct Rejection {
    CloseReason reason = CloseReason::version;

    static void fields(auto& self, auto& f) { f("reason", self.reason); }
};

using HandshakeBody = std::variant<Hello, Challenge, Proof, Rejection>;

struct HandshakePacket {
    std::uint16_t version = protocol_version;
    /// Not read if the version differs.
    HandshakeBody body;
};

Bytes encode_handshake(const HandshakePacket& packet);
std::optional<HandshakePacket> decode_handshake(ByteView bytes);

}  // namespace instep::net

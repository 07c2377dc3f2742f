#pragma once

#include <map>
#include <memory>
#include <string>

#include "host/closing_connections.hpp"
#include "protocol/handshake.hpp"

namespace instep::net {

/// A peer that has the password and has said what it wants.
struct JoinAttempt {
    std::unique_ptr<Connection> connection;
    JoinRequest request;
};

/// The host's side of the handshake. All that a peer that is not yet admitted can make it spend is bounded
/// here.
class Handshaker {
public:
    Handshaker(Transport& transport, ClosingConnections& closing, const PasswordKey& password)
        : transport_(&transport), closing_(&closing), password_(password) {}

    [[nodiscard]] const PasswordKey& password() const { return password_; }
    /// Those who send nonsense are handed to this from now on.
    void set_closing(ClosingConnections& closing) { closing_ = &closing; }

    /// Takes an arrival on a connection that is nobody else's.
    std::optional<JoinAttempt> receive(const Arrival& arrival, Time now);

    /// Hangs up on those who have taken too long.
    void update(Time now);

private:
    static constexpr int max_unopened = 8;

    struct PendingConnection {
        /// See `Transport::address_key`.
        std::string address_key;
        Time since;
        /// What a repeated hello is answered with.
        Bytes answer;
        /// From the hello until it is handed on.
        std::unique_ptr<Connection> connection;
        Token proof{};
        /// It has the wrong password, by its proof or by sealed packets that would not open, each of which
        /// could be another guess.
        bool rejected = false;
        int unopened = 0;
    };

    void on_handshake(ConnectionId id, PendingConnection& pending, const HandshakePacket& packet, Time now);
    void answer_hello(ConnectionId id, PendingConnection& pending, const Hello& hello, Time now);
    std::optional<JoinAttempt> on_sealed(PendingConnection& pending, ByteView packet, Time now);
    [[nodiscard]] bool has_room(const std::string& address_key) const;
    bool may_attempt(const std::string& address_key, Time now);

    Transport* transport_;
    ClosingConnections* closing_;
    PasswordKey password_;
    std::map<ConnectionId, PendingConnection> pending_;
    std::map<std::string, TokenBucket> attempts_;
};

}  // namespace instep::net

#pragma once

#include <memory>
#include <string>

#include "protocol/handshake.hpp"
#include "protocol/messages.hpp"

namespace instep::net {

/// The client's side of the handshake, from nothing to a sealed connection. It keeps trying until told to
/// stop.
class Dialer {
public:
    Dialer(Transport& transport, std::string password, const PasswordKey& stretched = {})
        : transport_(&transport), password_(std::move(password)), stretched_(stretched) {}

    /// As the last host had it.
    [[nodiscard]] const PasswordKey& password_key() const { return stretched_; }

    /// Forgets the last connection, so that the next update opens another.
    void reset();

    /// Repeats whatever is unanswered. Not to be called once the sealed connection has been heard from.
    void update(Time now);

    /// Takes a packet that is not sealed. Returns the sealed connection, once.
    std::unique_ptr<Connection> receive(ByteView packet, Time now);

    /// The connection being tried, or last handed out.
    [[nodiscard]] std::optional<ConnectionId> id() const { return id_; }
    /// The host, for messages.
    [[nodiscard]] const std::string& address() const { return address_; }
    /// Why there is no point in trying on.
    [[nodiscard]] const std::optional<Goodbye>& failure() const { return failure_; }

private:
    std::unique_ptr<Connection> answer(const Challenge& challenge, Time now);
    void refuse_password();

    Transport* transport_;
    std::string password_;
    // The password is stretched once for each salt, not for each attempt.
    PasswordKey stretched_;
    std::optional<ConnectionId> id_;
    std::string address_;
    KeyPair keys_;
    // The hello, and later the proof.
    Bytes unanswered_;
    bool sealed_ = false;
    Time opened_at_{};
    std::optional<Time> sent_at_;
    std::optional<Goodbye> failure_;
};

}  // namespace instep::net

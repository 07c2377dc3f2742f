#pragma once

#include <instep/net/events.hpp>

#include "relay/wire.hpp"

namespace instep::net::relay {

struct Failure {
    CloseReason reason = CloseReason::no_room;
    std::string text;
};

/// A member's link to one relay. It finds the relay's address, makes the link, and makes a new one whenever
/// requests go unanswered, as they do after the relay has restarted. Meanwhile it looks the name up again,
/// since the relay may have moved.
class RelayClient {
public:
    RelayClient(DatagramSocket& socket, const KeyPair& keys, std::string name)
        : socket_(&socket), keys_(keys), name_(std::move(name)) {}

    void update(Time now);

    /// What a datagram held. Its bytes are valid until the next call.
    struct Delivery {
        std::optional<Answer> answer;
        MemberId sender = nobody;
        ByteView frame;
    };
    Delivery receive(const Datagram& datagram, Time now);

    /// Both do nothing without a link.
    void request(const Request& request, Time now);
    void forward(MemberId to, ByteView frame);
    /// Tells the relay, which would otherwise wait for the silence.
    void leave();

    /// How many links there have been. A new one is in no room.
    [[nodiscard]] std::uint32_t links() const { return links_; }
    /// How long a request has gone unanswered.
    [[nodiscard]] Time silence(Time now) const { return now - unanswered_since_.value_or(now); }
    [[nodiscard]] Time round_trip() const { return round_trip_; }
    [[nodiscard]] const std::string& name() const { return name_; }
    [[nodiscard]] const Endpoint& endpoint() const { return endpoint_; }
    /// Why there is no link. It keeps trying, unless the name is unknown.
    [[nodiscard]] const std::optional<Failure>& failure() const { return failure_; }

private:
    struct Handshake {
        std::uint64_t nonce = random_number();
        std::uint64_t greetings = 0;
        Time sent_at = long_ago;
        /// Since the last answer.
        int attempts = 0;
        Endpoint endpoint;
        std::optional<Pong> pong;
    };

    void look_up(Time now);
    void greet(Handshake& handshake, Time now);
    void on_greeting(Handshake& handshake, const Greeting& greeting, const Endpoint& from, Time now);
    void send(ByteView body);

    DatagramSocket* socket_;
    KeyPair keys_;
    std::string name_;
    std::vector<Endpoint> endpoints_;
    Time look_up_at_{};
    std::optional<Handshake> handshake_;
    std::optional<Failure> failure_;

    Endpoint endpoint_;
    std::uint32_t link_ = 0;
    std::uint32_t links_ = 0;
    std::optional<PacketCipher> cipher_;
    Time round_trip_{};
    std::optional<Time> unanswered_since_;
    bool relay_closed_ = false;

    Bytes received_;
    Bytes body_;
    Bytes datagram_;
};

/// "the relay at NAME".
std::string relay_title(const RelayClient& relay);

/// A refusal in words. `code` is that of the room that was asked for, if any.
Failure explain(const Refusal& refusal, const RelayClient& relay, Code code = 0);

}  // namespace instep::net::relay

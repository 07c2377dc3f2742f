#pragma once

#include <map>

#include "room/frame.hpp"
#include "room/membership.hpp"

namespace instep::net::relay {

/// Unanswered probes that a transport sends to one IPv4 address or IPv6 /64 in a second, and at once, whoever
/// asks for them.
inline constexpr double max_probes_per_second = 0.5;
inline constexpr double max_probe_burst = 48;

/// What the routes of one transport share.
class RouteContext {
public:
    RouteContext(DatagramSocket& socket, Membership& membership, MemberId self)
        : socket_(&socket), membership_(&membership), self_(self) {}

    [[nodiscard]] MemberId self() const { return self_; }
    [[nodiscard]] RelayClient& relay() const { return membership_->relay(); }
    [[nodiscard]] const Endpoint& public_address() const { return membership_->public_address(); }
    std::uint32_t next_serial() { return ++last_serial_; }

    void send(const Endpoint& to, PacketCipher& cipher, ByteView frame);

    /// Where this peer might be reached.
    const std::vector<WireEndpoint>& addresses(Time now);
    /// False for what cannot be one other machine.
    [[nodiscard]] bool is_worth_probing(const Endpoint& address) const;

    bool may_probe(const Endpoint& address, Time now);
    void refund_probe(const Endpoint& address);

private:
    DatagramSocket* socket_;
    Membership* membership_;
    MemberId self_;
    std::uint32_t last_serial_ = 0;
    std::vector<WireEndpoint> addresses_;
    Endpoint listed_for_;
    Time listed_at_ = long_ago;
    std::map<Endpoint, TokenBucket> probes_;
    Time pruned_at_ = long_ago;
    Bytes datagram_;
};

/// The way to one other member: through the relay, or to an address that has answered and still does.
///
/// Hole punching goes in rounds. In a round each end offers its addresses through the relay and probes the
/// other's, a few times. A router lets a probe in once its own side has sent one out.
class Route {
public:
    Route(RouteContext& context, MemberId peer) : context_(&context), peer_(peer) {}

    /// Until this is called, the peer is told no address and is sent nothing directly.
    void allow_direct(Time now);
    [[nodiscard]] bool is_direct(Time now) const;

    /// Sets the frame's `hearing_flag`.
    void send(Bytes& frame, Time now);
    void update(Time now);

    void on_offer(ByteView frame, Time now);
    /// Opens a direct packet. True if `frame` then holds one for a connection.
    bool open(ByteView sealed, const Endpoint& from, Bytes& frame, Time now);

private:
    struct Path {
        Endpoint address;
        std::uint64_t nonce = random_number();
    };

    struct Round {
        Time started_at{};
        std::size_t step = 0;
        bool invites = false;
    };

    void agree_keys();
    void start_round(bool invites, Time now);
    void run_round(Round& round, Time now);
    void keep_alive(const Path& path, Time now);
    void on_echo(std::uint64_t nonce, Time now);
    void send_direct(const Endpoint& to, Bytes& frame, Time now);
    void send_nonce(FrameType type, const Endpoint& to, std::uint64_t nonce, Time now);

    RouteContext* context_;
    MemberId peer_;
    std::optional<KeyPair> keys_;
    std::uint32_t serial_ = 0;
    Offer theirs_;
    std::optional<PacketCipher> cipher_;
    std::uint64_t newest_packet_ = 0;

    std::vector<Path> offered_;
    /// Where the peer's newest packet came from, if that is not the proven path.
    std::optional<Path> observed_;
    Time observed_probed_at_ = long_ago;
    std::optional<Path> proven_;
    Time proven_probed_at_ = long_ago;
    Time heard_at_ = long_ago;
    /// When the proven path was last known to work both ways.
    Time confirmed_at_ = long_ago;
    bool was_direct_ = false;

    std::optional<Round> round_;
    TokenBucket rounds_{0.2, 6};
    Endpoint offered_address_;
    Time answered_at_ = long_ago;
    Time retry_at_{};
    Time retry_wait_{};
};

}  // namespace instep::net::relay

#pragma once

#include <deque>
#include <list>

#include "channel/room_link.hpp"
#include "relay/steady_time.hpp"
#include "room/route.hpp"

namespace instep::net::relay {

/// The most other members that a transport remembers, and how long it remembers one without a connection.
inline constexpr std::size_t max_known_members = 1024;
inline constexpr Time max_member_idleness = 60s;

/// Connections to the members of a room, each over whatever route that member has at the time.
class RoomTransport final : public Transport, public RoomLink {
public:
    RoomTransport(std::unique_ptr<DatagramSocket> socket, const RoomOptions& options, Goal goal);
    ~RoomTransport() override;

    /// Looks for the room before there is a session, and leaves all later datagrams to that.
    void search(Time now);
    /// Null once it is in a room.
    [[nodiscard]] const RoomFinder* finder() const { return finder_ ? &*finder_ : nullptr; }
    /// The next time is on the session's clock.
    void change_clock();

    Result<ConnectionId> connect() override;
    bool receive(Time now, Arrival& arrival) override;
    void send(ConnectionId connection, ByteView bytes) override;
    void flush() override { update(); }
    void close(ConnectionId connection) override;
    [[nodiscard]] std::string address(ConnectionId connection) const override;
    [[nodiscard]] std::string address_key(ConnectionId connection) const override;
    /// That of a relayed packet. A direct one has 4 bytes less.
    [[nodiscard]] std::size_t packet_overhead() const override {
        return Envelope::overhead + member_id_bytes + data_header_bytes;
    }
    [[nodiscard]] RoomLink* room() override { return this; }

    [[nodiscard]] const RoomStatus& status() const override { return status_; }
    [[nodiscard]] bool is_direct(ConnectionId connection) const override;
    [[nodiscard]] bool is_reliable(ConnectionId connection) const override;
    [[nodiscard]] Bytes credentials() const override;
    void set_seats(std::uint32_t taken, std::uint32_t all) override;
    void set_credentials(ByteView credentials) override;
    void set_claiming(bool claiming) override;
    void hand_over(ConnectionId successor) override;
    void resign() override;
    void close_room() override;

private:
    /// After a change of host, each of two members may have dialled the other.
    struct Peer {
        MemberId id = nobody;
        Route route;
        std::optional<Introduction> introduction;
        ConnectionId dialed = 0;
        ConnectionId accepted = 0;
        std::optional<std::uint16_t> last_accepted;
        Time used_at{};
    };

    struct Channel {
        /// Null while it is not known who hosts.
        Peer* peer = nullptr;
        /// Chosen by the end that dials.
        std::uint16_t number = 0;
        bool dialed = false;
        bool heard = false;
        /// The other end's link to the relay loses nothing.
        bool reliable = false;
    };

    /// What there is once the relay has let this peer in.
    struct Inside {
        Inside(Entry entry, DatagramSocket& socket, MemberId self, bool hidden, Time now)
            : membership(std::move(entry), self, hidden, now), routes(socket, membership, self) {}

        Membership membership;
        RouteContext routes;
    };

    [[nodiscard]] Time now() const { return time_.now(); }
    void update();
    void publish_status();
    bool follow_host();

    void on_datagram();
    void on_delivery(const RelayClient::Delivery& delivery);
    void on_frame(Peer& peer, ByteView frame);
    void identify(MemberId member);
    void accept(Peer& peer, std::uint16_t number);

    Peer* find_peer(MemberId id);
    Peer* add_peer(MemberId id);
    [[nodiscard]] const Peer* peer_of(ConnectionId connection) const;
    void send_frame(const Channel& channel, FrameType type, ByteView bytes = {});
    void forget(ConnectionId connection);
    void lose(ConnectionId connection);

    std::unique_ptr<DatagramSocket> socket_;
    KeyPair keys_ = make_key_pair();
    MemberId self_ = member_id_of(keys_.public_key);
    bool hidden_;
    Goal goal_;
    SteadyTime time_;
    std::optional<RoomFinder> finder_;
    std::unique_ptr<Inside> inside_;
    RoomStatus status_;

    // In the order of their coming, which unlike that of their ids is the same in every run of a test.
    std::list<Peer> peers_;
    std::map<MemberId, Peer*> peers_by_id_;
    TokenBucket identifications_{20, 100};
    std::map<ConnectionId, Channel> channels_;
    ConnectionId last_connection_ = 0;
    ConnectionId dialing_ = 0;
    std::uint16_t last_number_ = 0;

    std::deque<Arrival> arrivals_;
    Datagram datagram_;
    Bytes opened_;
    Bytes frame_;
};

}  // namespace instep::net::relay

// The ENet transport, on 127.0.0.1 and in real time.

#include <enet/enet.h>

#include <thread>

#include <instep/net/enet.hpp>

#include "party.hpp"
#include "support/catch.hpp"

#ifdef __linux__
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>

namespace {

std::uint16_t unreachable_port = 0;
int refused_sends = 0;

}  // namespace

// Stands in for the C library's, which ENet calls, so that the route to one port can fail.
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
extern "C" ssize_t sendmsg(int socket, const msghdr* message, int flags) {
    const auto* to = static_cast<const sockaddr_in*>(message->msg_name);
    if (unreachable_port != 0 && to != nullptr && ntohs(to->sin_port) == unreachable_port) {
        ++refused_sends;
        errno = ENETUNREACH;
        return -1;
    }
    return syscall(SYS_sendmsg, socket, message, flags);
}
#endif

namespace instep::test {
namespace {

const std::string loopback = "127.0.0.1";

Duration real_time() {
    return std::chrono::steady_clock::now().time_since_epoch();
}

// The limit only ends a test that has failed.
bool repeat_until(const std::function<bool()>& done) {
    for (const Duration end = real_time() + 20s; real_time() < end; std::this_thread::sleep_for(1ms)) {
        if (done()) {
            return true;
        }
    }
    return false;
}

std::vector<Arrival> drain(Transport& transport, Duration now = {}) {
    std::vector<Arrival> arrivals;
    for (Arrival arrival; transport.receive(now, arrival);) {
        arrivals.push_back(arrival);
    }
    transport.flush();
    return arrivals;
}

// A transport at each end, connected.
struct Wire {
    Listener host = enet_listen({.address = loopback, .port = 0}).value();
    std::unique_ptr<Transport> client = enet_connect(loopback, host.port).value();
    ConnectionId at_client = 0;
    ConnectionId at_host = 0;

    Wire() { connect(); }

    void connect() {
        at_client = client->connect().value();
        REQUIRE(repeat_until([&] {
            client->send(at_client, Bytes{0});
            drain(*client);
            const std::vector<Arrival> arrivals = drain(*host.transport);
            at_host = arrivals.empty() ? 0 : arrivals.back().connection;
            return !arrivals.empty() && !arrivals.back().closed;
        }));
    }
};

// A client that uses ENet directly, and so can do what the transport never would.
struct BareClient {
    ENetAddress address{};
    ENetHost* host = nullptr;
    ENetPeer* peer = nullptr;
    bool connected = false;
    bool disconnected = false;

    BareClient(std::uint16_t port, enet_uint32 mtu) {
        enet_address_set_host_ip(&address, loopback.c_str());
        host = enet_host_create(&address, 1, 4, 0, 0);
        address.port = port;
        host->mtu = host->peers->mtu = mtu;
        peer = enet_host_connect(host, &address, 4, 0);
    }
    BareClient(const BareClient&) = delete;
    BareClient& operator=(const BareClient&) = delete;
    ~BareClient() { enet_host_destroy(host); }

    void service() {
        for (ENetEvent event; enet_host_service(host, &event, 0) > 0;) {
            connected = connected || event.type == ENET_EVENT_TYPE_CONNECT;
            disconnected = disconnected || event.type == ENET_EVENT_TYPE_DISCONNECT;
            enet_packet_destroy(event.packet);
        }
    }

    void connect(Transport& listener) {
        REQUIRE(repeat_until([&] {
            service();
            drain(listener);
            return connected && peer->packetThrottleDeceleration == 0;
        }));
    }

    void send(std::size_t size, enet_uint32 flags) const {
        enet_peer_send(peer, 0, enet_packet_create(Bytes(size).data(), size, flags));
        enet_host_flush(host);
    }
};

}  // namespace

TEST_CASE("a match over ENet survives stray datagrams, and refuses one too many with a reason") {
    Listener listener = enet_listen({.address = loopback, .port = 0}).value();
    BareClient stray(listener.port, 1400);
    TallySession host =
        TallySession::host(std::move(listener.transport), {.match = {.tick_rate = 240, .last_tick = 120}})
            .value();
    TallySession guest = TallySession::join(enet_connect(loopback, listener.port).value()).value();
    std::optional<TallySession> extra;
    Random noise(7);
    REQUIRE(repeat_until([&] {
        // ENet 1.3.17 reports the largest of these as a failure.
        Bytes datagram(std::array{0, 1, 12, 48, 1400, 9000}[noise.below(6)]);
        std::generate(datagram.begin(), datagram.end(),
                      [&] { return static_cast<std::uint8_t>(noise.next()); });
        ENetBuffer buffer{};
        buffer.data = datagram.data();
        buffer.dataLength = datagram.size();
        enet_socket_send(stray.host->socket, &stray.address, &buffer, 1);

        host.update(real_time(),
                    [](int, std::uint32_t tick) { return Tally::Input{static_cast<std::uint8_t>(tick)}; });
        guest.update(real_time());
        if (extra) {
            extra->update(real_time());
        } else if (host.tick() > 0) {
            extra = TallySession::join(enet_connect(loopback, listener.port).value()).value();
        }
        if (host.phase() == SessionPhase::finished && extra->close_reason()) {
            host.close();
        }
        return host.close_reason() && guest.close_reason();
    }));
    CHECK(guest.close_reason() == CloseReason::host_closed);
    CHECK(guest.confirmed().seats[0].moved == 120 * 121 / 2);
    CHECK(guest.confirmed_hash() == host.confirmed_hash());
    CHECK(extra->close_reason() == CloseReason::full);
    CHECK(mentions(extra->status().error().message, "127.0.0.1:" + std::to_string(listener.port)));
}

TEST_CASE("no packet is throttled away when the loop's interval varies from 1 to 33 ms") {
    Wire wire;
    Random random(1);
    std::size_t sent = 0;
    std::size_t arrived = 0;
    const auto count = [&](Transport& transport) {
        for (const Arrival& arrival : drain(transport)) {
            arrived += arrival.bytes.size() == 40 ? 1 : 0;
        }
    };
    // Long enough for several of the pings that ENet's throttle goes by.
    for (const Duration end = real_time() + 3s; real_time() < end; sent += 20) {
        for (int i = 0; i < 10; ++i) {
            wire.client->send(wire.at_client, Bytes(40));
            wire.host.transport->send(wire.at_host, Bytes(40));
        }
        count(*wire.client);
        std::this_thread::sleep_for(1ms * random.between(1, 33));
        count(*wire.host.transport);
    }
    CHECK(repeat_until([&] {
        count(*wire.client);
        count(*wire.host.transport);
        return arrived == sent;
    }));
}

TEST_CASE("what is queued before a hang-up is sent, and a reused slot gets a new number") {
    Wire wire;
    const ConnectionId first = wire.at_host;
    drain(*wire.client);
    wire.host.transport->send(wire.at_host, Bytes{1, 2, 3});
    wire.host.transport->close(wire.at_host);
    wire.host.transport->flush();
    std::vector<Arrival> arrivals;
    REQUIRE(repeat_until([&] {
        for (const Arrival& arrival : drain(*wire.client)) {
            arrivals.push_back(arrival);
        }
        drain(*wire.host.transport);
        return !arrivals.empty() && arrivals.back().closed;
    }));
    CHECK(arrivals.front().bytes == Bytes{1, 2, 3});
    wire.connect();
    CHECK(wire.at_host != first);
    CHECK(wire.host.transport->address(first).empty());
}

#ifdef __linux__
TEST_CASE("a peer that cannot be sent to holds back nobody else's packets") {
    Wire wire;
    const std::unique_ptr<Transport> other = enet_connect(loopback, wire.host.port).value();
    const ConnectionId dialled = other->connect().value();
    Transport& host = *wire.host.transport;
    ConnectionId other_at_host = 0;
    REQUIRE(repeat_until([&] {
        other->send(dialled, Bytes{1});
        drain(*other);
        for (const Arrival& arrival : drain(host)) {
            other_at_host = arrival.bytes == Bytes{1} ? arrival.connection : other_at_host;
        }
        return other_at_host != 0;
    }));
    // Connection attempts are counted by machine, whatever the port.
    CHECK(host.address_key(other_at_host) == loopback);
    CHECK(host.address_key(wire.at_host) == loopback);

    const std::string first = host.address(wire.at_host);
    unreachable_port = static_cast<std::uint16_t>(std::stoi(first.substr(first.rfind(':') + 1)));
    refused_sends = 0;
    for (int i = 0; i < 20; ++i) {
        host.send(wire.at_host, Bytes(1000));
        host.send(other_at_host, Bytes(1000));
    }
    host.flush();
    unreachable_port = 0;
    CHECK(refused_sends >= 20);
    // The host does nothing more, so that one flush must have sent them all.
    std::size_t arrived = 0;
    CHECK(repeat_until([&] { return (arrived += drain(*other).size()) == 20; }));
}
#endif

TEST_CASE("a small MTU caps packets, and a large packet from a stranger is not taken in") {
    const Listener listener = enet_listen({.address = loopback, .port = 0}).value();
    BareClient client(listener.port, 576);
    client.connect(*listener.transport);
    CHECK(client.peer->channelCount == 1);
    client.send(10, ENET_PACKET_FLAG_UNSEQUENCED);
    client.send(20'000, ENET_PACKET_FLAG_RELIABLE);
    std::vector<Arrival> arrivals;
    for (int i = 0; i < 50 || (arrivals.empty() && i < 20'000); ++i, std::this_thread::sleep_for(1ms)) {
        client.service();
        for (const Arrival& arrival : drain(*listener.transport)) {
            arrivals.push_back(arrival);
        }
    }
    REQUIRE(arrivals.size() == 1);
    CHECK(arrivals[0].bytes.size() == 10);
    CHECK(listener.transport->packet_limit(arrivals[0].connection) == 576 - 32);
}

TEST_CASE("a connection that never speaks loses its slot") {
    const Listener listener = enet_listen({.address = loopback, .port = 0, .max_connections = 1}).value();
    BareClient mute(listener.port, 1400);
    mute.connect(*listener.transport);
    Duration now{};
    CHECK(repeat_until([&] {
        mute.service();
        drain(*listener.transport, now += 300ms);
        return mute.disconnected;
    }));
    CHECK(now > 5s);
    BareClient(listener.port, 1400).connect(*listener.transport);
}

TEST_CASE("a port in use and options out of range are errors that say so") {
    const Listener listener = enet_listen({.address = loopback, .port = 0}).value();
    CHECK(mentions(enet_listen({.address = loopback, .port = listener.port}).error().message,
                   "127.0.0.1:" + std::to_string(listener.port)));
    CHECK(mentions(enet_listen({.address = loopback, .port = 0, .max_connections = 5000}).error().message,
                   "5000"));
    CHECK_FALSE(enet_connect(loopback, 0));
    CHECK_FALSE(enet_connect("", 1));
    CHECK_FALSE(listener.transport->connect());
    CHECK_FALSE(enet_listen({.address = "", .port = 0}));
}

TEST_CASE("names and short forms of IPv4 addresses are read before the call returns") {
    const std::string address = GENERATE("localhost", "127.1");
    const Listener listener = enet_listen({.address = address, .port = 0}).value();
    CHECK(enet_connect(address, listener.port).value()->address(0) ==
          "127.0.0.1:" + std::to_string(listener.port));
}

}  // namespace instep::test

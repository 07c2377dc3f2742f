// The plain UDP transport, with its datagrams carried by hand.

#include <deque>

#include "party.hpp"
#include "support/catch.hpp"
#include "transport/plain_udp.hpp"

namespace instep::test {
namespace {

struct Trays {
    std::deque<Datagram> in;
    /// With the recipient in `from`.
    std::deque<Datagram> out;
};

class TraySocket final : public DatagramSocket {
public:
    explicit TraySocket(Trays& trays) : trays_(&trays) {}

    void send(const Endpoint& to, std::span<const std::uint8_t> bytes) override {
        trays_->out.push_back({to, {bytes.begin(), bytes.end()}});
    }

    bool receive(Datagram& datagram) override {
        if (trays_->in.empty()) {
            return false;
        }
        datagram = trays_->in.front();
        trays_->in.pop_front();
        return true;
    }

    [[nodiscard]] std::vector<Endpoint> local_endpoints() const override { return {}; }

private:
    Trays* trays_;
};

struct TrayEnd {
    Trays trays;
    std::unique_ptr<Transport> transport;
    Duration now{};

    std::vector<Arrival> take(const char* sender, const Bytes& bytes) {
        trays.in.push_back({Endpoint::parse(sender).value(), bytes});
        std::vector<Arrival> arrivals;
        for (Arrival arrival; transport->receive(now, arrival);) {
            arrivals.push_back(arrival);
        }
        return arrivals;
    }

    Bytes last_sent() {
        REQUIRE(trays.out.size() == 1);
        return std::exchange(trays.out, {}).front().bytes;
    }
};

struct TrayHost : TrayEnd {
    explicit TrayHost(const UdpListenOptions& limits = {}) {
        transport = net::plain_udp_host(std::make_unique<TraySocket>(trays), limits);
    }
};

// A client that has got its token, and has the datagram ready that opens its connection.
struct TrayClient : TrayEnd {
    static constexpr const char* host_address = "192.0.2.1:1";

    ConnectionId id = 0;
    Bytes opening;

    TrayClient(TrayHost& host, const char* address) {
        transport =
            net::plain_udp_client(std::make_unique<TraySocket>(trays), Endpoint::parse(host_address).value());
        id = transport->connect().value();
        transport->send(id, Bytes{7});
        REQUIRE(host.take(address, last_sent()).empty());
        REQUIRE(take(host_address, host.last_sent()).empty());
        opening = last_sent();
    }
};

}  // namespace

TEST_CASE("plain UDP opens a connection only for the address that got the token, and only for a while") {
    TrayHost host;
    const TrayClient client(host, "192.0.2.7:70");
    const TrayClient late(host, "192.0.2.7:70");
    CHECK(host.take("192.0.2.8:70", client.opening).empty());
    CHECK(host.take("192.0.2.7:71", client.opening).empty());
    host.now = 19s;
    const std::vector<Arrival> first = host.take("192.0.2.7:70", client.opening);
    REQUIRE(first.size() == 1);
    CHECK(first[0].bytes == Bytes{7});
    CHECK(host.transport->address(first[0].connection) == "192.0.2.7:70");
    host.now = 20s;
    CHECK(host.take("192.0.2.7:70", client.opening).at(0).connection == first[0].connection);
    CHECK(host.take("192.0.2.7:70", late.opening).empty());
    CHECK(host.trays.out.empty());
}

TEST_CASE("junk opens no plain UDP connection, and gets no answer larger than itself") {
    TrayHost host;
    Random random(3);
    std::size_t answers = 0;
    for (int round = 0; round < 5000; ++round) {
        Bytes junk(random.below(2) == 0 ? random.below(24) : random.below(1400));
        std::generate(junk.begin(), junk.end(),
                      [&] { return static_cast<std::uint8_t>(0x3f + random.below(8)); });
        REQUIRE(host.take("192.0.2.9:9", junk).empty());
        if (!host.trays.out.empty()) {
            ++answers;
            REQUIRE(host.last_sent().size() <= junk.size());
        }
    }
    CHECK(answers > 100);
}

TEST_CASE("plain UDP limits connections in all and for each /64, and frees their places") {
    TrayHost host({.max_connections = 3, .max_connections_per_address = 2});
    const auto open = [&](const char* address) {
        const std::vector<Arrival> arrivals = host.take(address, TrayClient(host, address).opening);
        return arrivals.empty() ? 0 : arrivals[0].connection;
    };
    const ConnectionId first = open("[2001:db8::1]:1");
    CHECK(host.transport->address_key(first) == host.transport->address_key(open("[2001:db8::2]:1")));
    CHECK(open("[2001:db8::3]:1") == 0);
    CHECK(open("[2001:db8:0:1::3]:1") != 0);
    CHECK(open("192.0.2.7:1") == 0);
    host.transport->close(first);
    host.last_sent();
    CHECK(open("[2001:db8::3]:1") > first);
}

TEST_CASE("a plain UDP client whose address has changed learns at once that it must reconnect") {
    TrayHost host;
    TrayClient client(host, "192.0.2.7:70");
    const ConnectionId at_host = host.take("192.0.2.7:70", client.opening).at(0).connection;
    host.transport->send(at_host, Bytes(max_packet_bytes, 1));
    Bytes data = host.last_sent();
    CHECK(client.take(TrayClient::host_address, data).at(0).bytes == Bytes(max_packet_bytes, 1));
    data[3] ^= 1U;
    CHECK(client.take(TrayClient::host_address, data).empty());

    client.transport->send(client.id, Bytes{8});
    data = client.last_sent();
    CHECK(data.size() == 1 + client.transport->packet_overhead());
    CHECK(host.take("192.0.2.7:70", data).at(0).bytes == Bytes{8});
    CHECK(host.take("198.51.100.7:70", data).empty());
    CHECK(client.take(TrayClient::host_address, host.last_sent()).at(0).closed);
}

}  // namespace instep::test

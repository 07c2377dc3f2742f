// The system's sockets, on loopback and in real time. Names are answered by the tests.

#include <atomic>
#include <thread>

#include <instep/net/udp.hpp>

#include "party.hpp"
#include "support/catch.hpp"
#include "transport/direct_client.hpp"
#include "transport/plain_udp.hpp"

namespace instep::test {
namespace {

Duration steady_time() {
    return std::chrono::steady_clock::now().time_since_epoch();
}

// The limit only ends a test that has failed.
bool poll_until(const std::function<bool()>& done) {
    for (const Duration end = steady_time() + 20s; steady_time() < end; std::this_thread::sleep_for(1ms)) {
        if (done()) {
            return true;
        }
    }
    return false;
}

Datagram next_datagram(DatagramSocket& socket) {
    Datagram datagram;
    REQUIRE(poll_until([&] { return socket.receive(datagram); }));
    return datagram;
}

bool has_ipv6_loopback() {
    const bool has = udp_socket("::1").ok();
    if (!has) {
        WARN("this machine has no ::1, so IPv6 is not tested");
    }
    return has;
}

std::unique_ptr<Transport> plain_guest(const char* address, std::uint16_t port) {
    return net::plain_udp_client(udp_socket(address).value(), Endpoint::parse(address, port).value());
}

}  // namespace

TEST_CASE("one port serves ENet, plain UDP on both families and a room's datagrams at once") {
    UdpListener listener = udp_listen({.port = 0}).value();
    std::vector<TallySession> guests;
    guests.push_back(TallySession::join(udp_connect("127.0.0.1", listener.port).value()).value());
    guests.push_back(TallySession::join(plain_guest("127.0.0.1", listener.port)).value());
    if (has_ipv6_loopback()) {
        guests.push_back(TallySession::join(udp_connect("::1", listener.port).value()).value());
    }
    const auto seats = static_cast<std::uint32_t>(guests.size() + 1);
    TallySession host = TallySession::host(std::move(listener.transport),
                                           {.match = {.tick_rate = 240, .seats = seats, .last_tick = 120}})
                            .value();
    const std::unique_ptr<DatagramSocket> member = udp_socket("127.0.0.1").value();
    const Endpoint to_host = Endpoint::parse("127.0.0.1", listener.port).value();
    REQUIRE(poll_until([&] {
        member->send(to_host, Bytes{0xc0, 5});
        const Datagram heard = next_datagram(*listener.socket);
        REQUIRE(heard.bytes == Bytes{0xc0, 5});
        listener.socket->send(heard.from, Bytes{0xc1});
        REQUIRE(next_datagram(*member).from == to_host);

        host.update(steady_time(),
                    [](int, std::uint32_t tick) { return Tally::Input{static_cast<std::uint8_t>(tick)}; });
        if (host.phase() == SessionPhase::finished) {
            host.close();
        }
        bool all_closed = host.close_reason().has_value();
        for (TallySession& guest : guests) {
            guest.update(steady_time());
            all_closed = all_closed && guest.close_reason();
        }
        return all_closed;
    }));
    for (const TallySession& guest : guests) {
        CHECK(guest.close_reason() == CloseReason::host_closed);
        CHECK(guest.confirmed().seats[0].moved == 120 * 121 / 2);
        CHECK(guest.confirmed_hash() == host.confirmed_hash());
    }
}

TEST_CASE("a listener's socket outlives its transport, and drops what is too large") {
    UdpListener listener = udp_listen({.address = "127.0.0.1", .port = 0}).value();
    listener.transport.reset();
    const Endpoint own = listener.socket->local_endpoints().at(0);
    CHECK(own.text() == "127.0.0.1:" + std::to_string(listener.port));
    listener.socket->send(own, Bytes(max_datagram_bytes + 1, 0xc0));
    listener.socket->send(own, Bytes(max_datagram_bytes, 0xc0));
    listener.socket->wait(20s);
    CHECK(next_datagram(*listener.socket).bytes.size() == max_datagram_bytes);
}

TEST_CASE("a session goes on updating while its host's name is looked up") {
    UdpListener listener = udp_listen({.address = "127.0.0.1", .port = 0}).value();
    const bool known = GENERATE(true, false);
    const auto may_answer = std::make_shared<std::atomic<bool>>(false);
    const auto resolver = [=](const std::string& name, std::uint16_t port) -> net::NameLookup::Answer {
        poll_until([&] { return may_answer->load(); });
        if (!known) {
            return Error{"nobody knows " + name};
        }
        return std::vector{Endpoint::parse("127.0.0.1", port).value()};
    };
    TallySession host = TallySession::host(std::move(listener.transport)).value();
    TallySession guest =
        TallySession::join(
            net::direct_client("slow.test", listener.port, net::DirectProtocols::all, resolver).value())
            .value();
    Duration now{};
    for (; now < 5s; now += 16ms) {
        host.update(now);
        guest.update(now);
    }
    REQUIRE(guest.phase() == SessionPhase::connecting);
    *may_answer = true;
    REQUIRE(poll_until([&] {
        now += 100us;
        host.update(now);
        guest.update(now);
        return guest.phase() != SessionPhase::connecting;
    }));
    CHECK(guest.status().ok() == known);
    CHECK(mentions(guest.status().error().message, "nobody knows slow.test") == !known);
}

TEST_CASE("an unknown name is an error at once for ENet alone") {
    const auto resolver = [](const std::string& name, std::uint16_t) -> net::NameLookup::Answer {
        return Error{"nobody knows " + name};
    };
    CHECK(net::direct_client("lost.test", 1, net::DirectProtocols::enet_only, resolver).error().message ==
          "nobody knows lost.test");
}

TEST_CASE("a guest that gets no answer by ENet tries plain UDP") {
    std::unique_ptr<DatagramSocket> socket = udp_socket("127.0.0.1").value();
    const std::string address = socket->local_endpoints().at(0).text();
    TallySession host = TallySession::host(net::plain_udp_host(std::move(socket), {})).value();
    TallySession guest = TallySession::join(udp_connect(address).value(), {.connect_timeout = 600s}).value();
    Duration now{};
    CHECK(poll_until([&] {
        now += 20ms;
        host.update(now);
        guest.update(now);
        return guest.phase() == SessionPhase::playing;
    }));
}

TEST_CASE("sockets name what is wrong with an address") {
    const std::unique_ptr<DatagramSocket> socket = udp_socket("127.0.0.1").value();
    const Endpoint own = socket->local_endpoints().at(0);
    CHECK(mentions(udp_socket("127.0.0.1", own.port).error().message, own.text() + ": the port is in use"));
    CHECK(mentions(udp_socket("", own.port).error().message, "the port is in use"));
    CHECK(mentions(udp_socket("127.0.0.1:5").error().message, "must not name a port"));
    CHECK(mentions(udp_connect("[::1]:0").error().message, "1 to 65535"));
    CHECK(mentions(socket->look_up("[::1]:5", 1).value().error().message, "no IPv4 address"));
    CHECK(mentions(socket->look_up("127.0.0.1:0", 1).value().error().message, "1 to 65535"));
    CHECK(socket->look_up("127.0.0.1", own.port).value().value() == std::vector{own});

    std::optional<net::NameLookup::Answer> answer;
    REQUIRE(poll_until([&] { return (answer = socket->look_up("localhost", own.port)).has_value(); }));
    CHECK(answer.value().value().front() == own);
}

}  // namespace instep::test

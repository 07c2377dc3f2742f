#pragma once

// Two connections on a simulated link, with no session above them.

#include <functional>

#include <instep/core/random.hpp>
#include <instep/net/simulated_network.hpp>

#include "channel/connection.hpp"
#include "support/catch.hpp"

namespace instep::test {

/// Bytes that do not compress.
inline net::SharedBytes noise(std::size_t size, std::uint64_t seed = 1) {
    Random random(seed);
    Bytes bytes(size);
    std::generate(bytes.begin(), bytes.end(), [&] { return static_cast<std::uint8_t>(random.next()); });
    return std::make_shared<const Bytes>(std::move(bytes));
}

/// Loses the packets that a test picks, of those that go out through it.
class FilteredTransport final : public Transport {
public:
    explicit FilteredTransport(std::unique_ptr<Transport> inner) : inner_(std::move(inner)) {}

    /// Sees each packet, and returns true to lose it.
    std::function<bool(ByteView packet)> loses;

    Result<ConnectionId> connect() override { return inner_->connect(); }
    bool receive(std::chrono::nanoseconds now, Arrival& arrival) override {
        return inner_->receive(now, arrival);
    }
    void send(ConnectionId connection, ByteView bytes) override {
        if (!loses || !loses(bytes)) {
            inner_->send(connection, bytes);
        }
    }
    void close(ConnectionId connection) override { inner_->close(connection); }
    [[nodiscard]] std::string address(ConnectionId connection) const override {
        return inner_->address(connection);
    }
    [[nodiscard]] std::size_t packet_limit(ConnectionId connection) const override {
        return inner_->packet_limit(connection);
    }

private:
    std::unique_ptr<Transport> inner_;
};

struct ConnectionEnd {
    void update(net::Time now, net::Cadence cadence) {
        for (Arrival arrival; transport->receive(now, arrival);) {
            connection->receive(arrival.bytes, now);
            while (const std::optional<net::Frame> frame = connection->next_frame(net::StreamId::main)) {
                entries.emplace_back(frame->bytes.begin(), frame->bytes.end());
            }
            while (const std::optional<net::Frame> frame = connection->next_frame(net::StreamId::side)) {
                messages.emplace_back(frame->bytes.begin(), frame->bytes.end());
            }
        }
        if (connection->is_due(now, cadence)) {
            connection->send_packet(now);
        }
        connection->send_backlog(now);
    }

    net::Connection* operator->() const { return connection.get(); }

    std::unique_ptr<FilteredTransport> transport;
    std::unique_ptr<net::Connection> connection;
    /// What came on the main stream, and on the side stream.
    std::vector<Bytes> entries;
    std::vector<Bytes> messages;
};

struct ConnectionPair {
    explicit ConnectionPair(const LinkOptions& options, std::uint64_t seed = 1) : network(seed) {
        REQUIRE(net::start_cryptography());
        link = network.add_link();
        host.transport = std::make_unique<FilteredTransport>(network.host());
        client.transport = std::make_unique<FilteredTransport>(network.client(link));
        const ConnectionId dialled = client.transport->connect().value();
        client.transport->send(dialled, Bytes(1));
        Arrival first;
        host.transport->receive({}, first);
        network.set_link(link, options);

        const net::KeyPair host_keys = net::make_key_pair();
        const net::KeyPair client_keys = net::make_key_pair();
        host.connection = std::make_unique<net::Connection>(
            *host.transport, first.connection,
            *net::PacketCipher::agree(net::Side::host, host_keys, client_keys.public_key, {}), net::Time{});
        client.connection = std::make_unique<net::Connection>(
            *client.transport, dialled,
            *net::PacketCipher::agree(net::Side::client, client_keys, host_keys.public_key, {}), net::Time{});
        host->set_frame_limit(70'000);
        client->set_frame_limit(70'000);
    }

    /// Updates both ends once a frame until `done` or for `limit`, and returns how long that took.
    template <class Done>
    net::Time run_until(Done done, net::Time limit) {
        const net::Time start = network.now();
        for (; !done() && network.now() - start < limit; network.advance(frame)) {
            host.update(network.now(), cadence);
            client.update(network.now(link), cadence);
        }
        return network.now() - start;
    }

    void run(net::Time span) {
        run_until([] { return false; }, span);
    }

    SimulatedNetwork network;
    std::size_t link = 0;
    net::Time frame = std::chrono::microseconds(16'667);
    net::Cadence cadence{frame, false};
    ConnectionEnd host;
    ConnectionEnd client;
};

}  // namespace instep::test

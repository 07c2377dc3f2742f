#include "transport/plain_udp.hpp"

#include <sodium.h>

#include <algorithm>
#include <map>

#include "transport/address.hpp"

namespace instep::net {
namespace {

// Every datagram is a kind and a token; the first three kinds then have the client's nonce. A host keeps
// nothing for a sender that has not shown, by returning a token, that it receives at its address, and sends
// it nothing larger than it sent.
enum class PlainKind : std::uint8_t {
    hello = 0x40,  ///< client: asks for a token
    token,         ///< host: gives one
    first_data,    ///< client: a packet, until the host has sent one
    data,
    close,
};

using PlainWord = std::array<std::uint8_t, 8>;

constexpr std::size_t plain_overhead = 1 + sizeof(PlainWord);
// A token opens a connection in the period that it was made in, and in the next.
constexpr std::chrono::seconds plain_token_period{10};
// Datagrams without news that one call skips, so that a flood cannot keep it from returning.
constexpr int plain_max_skipped = 4096;

struct PlainPacket {
    PlainKind kind = PlainKind::hello;
    PlainWord token{};
    PlainWord nonce{};
    std::span<const std::uint8_t> payload;

    [[nodiscard]] bool has_nonce() const { return kind <= PlainKind::first_data; }
};

std::optional<PlainPacket> decode_plain(std::span<const std::uint8_t> bytes) {
    if (bytes.empty()) {
        return std::nullopt;
    }
    PlainPacket packet{.kind = static_cast<PlainKind>(bytes[0])};
    const std::size_t header = plain_overhead + (packet.has_nonce() ? packet.nonce.size() : 0);
    if (packet.kind < PlainKind::hello || packet.kind > PlainKind::close || bytes.size() < header ||
        bytes.size() > header + max_packet_bytes) {
        return std::nullopt;
    }
    std::copy_n(bytes.begin() + 1, packet.token.size(), packet.token.begin());
    std::copy_n(bytes.begin() + plain_overhead, header - plain_overhead, packet.nonce.begin());
    packet.payload = bytes.subspan(header);
    return packet;
}

void send_plain(DatagramSocket& socket, const Endpoint& to, const PlainPacket& packet) {
    if (packet.payload.size() > max_packet_bytes) {
        return;
    }
    std::array<std::uint8_t, plain_overhead + sizeof(PlainWord) + max_packet_bytes> bytes;
    bytes[0] = static_cast<std::uint8_t>(packet.kind);
    std::uint8_t* end = std::copy(packet.token.begin(), packet.token.end(), bytes.data() + 1);
    end = packet.has_nonce() ? std::copy(packet.nonce.begin(), packet.nonce.end(), end) : end;
    end = std::copy(packet.payload.begin(), packet.payload.end(), end);
    socket.send(to, {bytes.data(), end});
}

void fill_arrival(Arrival& arrival, ConnectionId connection, const PlainPacket& packet) {
    arrival.connection = connection;
    arrival.closed = packet.kind == PlainKind::close;
    arrival.bytes.assign(packet.payload.begin(),
                         arrival.closed ? packet.payload.begin() : packet.payload.end());
}

void fill_randomly(std::span<std::uint8_t> bytes) {
    if (sodium_init() < 0) {
        detail::abort_with("libsodium cannot start");
    }
    randombytes_buf(bytes.data(), bytes.size());
}

class PlainUdpHost final : public Transport {
public:
    PlainUdpHost(std::unique_ptr<DatagramSocket> socket, UdpListenOptions limits)
        : socket_(std::move(socket)), limits_(std::move(limits)) {
        fill_randomly(secret_);
    }

    ~PlainUdpHost() override {
        while (!clients_.empty()) {
            close(clients_.begin()->first);
        }
    }

    Result<ConnectionId> connect() override {
        return Error{"a listening transport cannot connect; use udp_connect"};
    }

    bool receive(std::chrono::nanoseconds now, Arrival& arrival) override {
        for (int skipped = 0; skipped < plain_max_skipped && socket_->receive(datagram_); ++skipped) {
            const std::optional<PlainPacket> packet = decode_plain(datagram_.bytes);
            const ConnectionId id = packet ? identify(datagram_.from, *packet, now / plain_token_period) : 0;
            if (packet && id != 0) {
                fill_arrival(arrival, id, *packet);
                if (arrival.closed) {
                    forget(id);
                }
                return true;
            }
        }
        return false;
    }

    void send(ConnectionId connection, std::span<const std::uint8_t> bytes) override {
        tell(connection, PlainKind::data, bytes);
    }

    void close(ConnectionId connection) override {
        tell(connection, PlainKind::close, {});
        forget(connection);
    }

    [[nodiscard]] std::string address(ConnectionId connection) const override {
        const auto found = clients_.find(connection);
        return found != clients_.end() ? found->second.first.text() : std::string();
    }

    [[nodiscard]] std::string address_key(ConnectionId connection) const override {
        const auto found = clients_.find(connection);
        return found != clients_.end() ? net::host_text(found->second.first.subscriber()) : std::string();
    }

    [[nodiscard]] std::size_t packet_overhead() const override { return plain_overhead; }

private:
    using Client = std::pair<Endpoint, PlainWord>;

    [[nodiscard]] PlainWord token_for(const Endpoint& client, const PlainWord& nonce,
                                      std::int64_t period) const {
        std::array<std::uint8_t, sizeof(client.address) + sizeof(nonce) + 6> input{};
        std::uint8_t* end = std::copy(client.address.begin(), client.address.end(), input.data());
        end = std::copy(nonce.begin(), nonce.end(), end);
        for (std::uint64_t rest = static_cast<std::uint64_t>(period) << 16U | client.port;
             end != input.data() + input.size(); rest >>= 8U) {
            *end++ = static_cast<std::uint8_t>(rest);
        }
        PlainWord token{};
        static_assert(sizeof(token) == crypto_shorthash_BYTES);
        crypto_shorthash(token.data(), input.data(), input.size(), secret_.data());
        return token;
    }

    // The connection that a packet belongs to or opens; 0 if there is none.
    ConnectionId identify(const Endpoint& from, const PlainPacket& packet, std::int64_t period) {
        if (packet.kind == PlainKind::hello) {
            send_plain(*socket_, from,
                       {PlainKind::token, token_for(from, packet.nonce, period), packet.nonce});
            return 0;
        }
        const Client client(from, packet.token);
        if (const auto known = ids_.find(client); known != ids_.end()) {
            return packet.kind == PlainKind::token ? 0 : known->second;
        }
        if (packet.kind == PlainKind::data) {
            // A client whose address has changed, or whose host has restarted, then reconnects at once.
            send_plain(*socket_, from, {PlainKind::close, packet.token});
        }
        const bool proven = packet.kind == PlainKind::first_data &&
                            (packet.token == token_for(from, packet.nonce, period) ||
                             packet.token == token_for(from, packet.nonce, period - 1));
        return proven ? admit(client) : 0;
    }

    ConnectionId admit(const Client& client) {
        if (clients_.size() >= limits_.max_connections) {
            return 0;
        }
        std::uint32_t& count = counts_[client.first.subscriber()];
        if (count >= limits_.max_connections_per_address) {
            return 0;
        }
        ++count;
        clients_[++last_id_] = client;
        ids_[client] = last_id_;
        return last_id_;
    }

    void tell(ConnectionId connection, PlainKind kind, std::span<const std::uint8_t> payload) {
        if (const auto found = clients_.find(connection); found != clients_.end()) {
            send_plain(*socket_, found->second.first, {kind, found->second.second, {}, payload});
        }
    }

    void forget(ConnectionId connection) {
        if (const auto found = clients_.find(connection); found != clients_.end()) {
            if (const Endpoint subscriber = found->second.first.subscriber(); --counts_[subscriber] == 0) {
                counts_.erase(subscriber);
            }
            ids_.erase(found->second);
            clients_.erase(found);
        }
    }

    std::unique_ptr<DatagramSocket> socket_;
    UdpListenOptions limits_;
    std::array<std::uint8_t, crypto_shorthash_KEYBYTES> secret_{};
    std::map<ConnectionId, Client> clients_;
    std::map<Client, ConnectionId> ids_;
    std::map<Endpoint, std::uint32_t> counts_;
    ConnectionId last_id_ = 0;
    Datagram datagram_;
};

// It has one connection at a time: `connect` hangs up the one before.
class PlainUdpClient final : public Transport {
public:
    PlainUdpClient(std::unique_ptr<DatagramSocket> socket, const Endpoint& host)
        : socket_(std::move(socket)), host_(host) {}

    ~PlainUdpClient() override { close(id_); }

    Result<ConnectionId> connect() override {
        close(id_);
        next_ = {.kind = PlainKind::hello};
        fill_randomly(next_.nonce);
        held_.clear();
        return ++id_;
    }

    // A host with several addresses may answer from another, so the nonce or the token is what identifies it.
    bool receive(std::chrono::nanoseconds /*now*/, Arrival& arrival) override {
        for (int skipped = 0; skipped < plain_max_skipped && socket_->receive(datagram_); ++skipped) {
            const std::optional<PlainPacket> packet = decode_plain(datagram_.bytes);
            if (!packet || next_.kind == PlainKind::close) {
                continue;
            }
            if (next_.kind == PlainKind::hello) {
                take_token(*packet);
            } else if (!packet->has_nonce() && packet->token == next_.token) {
                next_.kind = packet->kind;
                fill_arrival(arrival, id_, *packet);
                return true;
            }
        }
        return false;
    }

    // The session repeats its first packet until it is answered, and so the hello is repeated too.
    void send(ConnectionId connection, std::span<const std::uint8_t> bytes) override {
        if (connection != id_ || next_.kind == PlainKind::close) {
            return;
        }
        if (next_.kind == PlainKind::hello) {
            held_.assign(bytes.begin(), bytes.end());
            bytes = {};
        }
        send_plain(*socket_, host_, {next_.kind, next_.token, next_.nonce, bytes});
    }

    void close(ConnectionId connection) override {
        if (connection != id_) {
            return;
        }
        if (next_.kind == PlainKind::first_data || next_.kind == PlainKind::data) {
            send_plain(*socket_, host_, {PlainKind::close, next_.token});
        }
        next_.kind = PlainKind::close;
    }

    [[nodiscard]] std::string address(ConnectionId /*connection*/) const override { return host_.text(); }

    [[nodiscard]] std::size_t packet_overhead() const override { return plain_overhead; }

private:
    void take_token(const PlainPacket& packet) {
        if (packet.kind == PlainKind::token && packet.nonce == next_.nonce) {
            next_.kind = PlainKind::first_data;
            next_.token = packet.token;
            send(id_, held_);
        }
    }

    std::unique_ptr<DatagramSocket> socket_;
    Endpoint host_;
    ConnectionId id_ = 0;
    // The header of the next packet. Its kind is the connection's state.
    PlainPacket next_{.kind = PlainKind::close};
    std::vector<std::uint8_t> held_;
    Datagram datagram_;
};

}  // namespace

std::unique_ptr<Transport> plain_udp_host(std::unique_ptr<DatagramSocket> socket,
                                          const UdpListenOptions& limits) {
    return std::make_unique<PlainUdpHost>(std::move(socket), limits);
}

std::unique_ptr<Transport> plain_udp_client(std::unique_ptr<DatagramSocket> socket, const Endpoint& host) {
    return std::make_unique<PlainUdpClient>(std::move(socket), host);
}

}  // namespace instep::net

#include "transport/direct_client.hpp"

#include <algorithm>

#include <instep/replay/text.hpp>

#include "transport/enet_host.hpp"
#include "transport/plain_udp.hpp"
#include "transport/udp_port.hpp"

namespace instep::net {
namespace {

struct DirectWay {
    Endpoint host;
    bool enet = false;
};

std::vector<DirectWay> direct_ways(const std::vector<Endpoint>& hosts, DirectProtocols protocols) {
    // Each way gets a few seconds, so the first of every kind comes before the second of any.
    std::array<std::vector<DirectWay>, 3> kinds;
    for (const Endpoint& host : hosts) {
        if (host.is_ipv4() && has_enet()) {
            kinds[0].push_back({host, true});
        }
        if (protocols == DirectProtocols::all) {
            kinds[host.is_ipv4() ? 2 : 1].push_back({host, false});
        }
    }
    std::vector<DirectWay> ways;
    for (std::size_t rank = 0; rank < hosts.size(); ++rank) {
        for (const std::vector<DirectWay>& kind : kinds) {
            if (rank < kind.size()) {
                ways.push_back(kind[rank]);
            }
        }
    }
    return ways;
}

Result<std::unique_ptr<Transport>> open_way(const DirectWay& way) {
    // A client of this machine's own host has no reason to be reachable from outside.
    const bool ipv4 = way.host.is_ipv4();
    auto port =
        UdpPort::open(way.host.is_loopback() ? loopback_endpoint(ipv4, 0) : wildcard_endpoint(ipv4, 0));
    if (!port) {
        return Error{std::string("cannot open an ") + (ipv4 ? "IPv4" : "IPv6") + " socket on this machine"};
    }
    if (way.enet) {
        return enet_client((*port)->ipv4(), way.host);
    }
    return plain_udp_client(std::move(*port), way.host);
}

// It has one connection at a time: `connect` hangs up the one before.
class DirectClient final : public Transport {
public:
    DirectClient(const HostAndPort& host, DirectProtocols protocols, NameLookup::Resolver resolver)
        : name_(host.numeric ? host.numeric->text() : printable(host.host) + ":" + std::to_string(host.port)),
          protocols_(protocols),
          lookup_(host, std::move(resolver)) {}

    Result<ConnectionId> connect() override {
        close(id_);
        awaits_lookup_ = lookup_.answer() == nullptr;
        if (const Status dialled = awaits_lookup_ ? Status() : dial(); !dialled) {
            return dialled.error();
        }
        return ++id_;
    }

    bool receive(std::chrono::nanoseconds now, Arrival& arrival) override {
        if (awaits_lookup_ && lookup_.answer() != nullptr) {
            awaits_lookup_ = false;
            if (!dial()) {
                // The session then connects again, and so learns why.
                arrival = {.connection = id_, .closed = true};
                return true;
            }
        }
        while (way_ && way_->receive(now, arrival)) {
            if (arrival.connection == inner_id_) {
                has_answered_ = true;
                arrival.connection = id_;
                return true;
            }
        }
        return false;
    }

    void send(ConnectionId connection, std::span<const std::uint8_t> bytes) override {
        if (connection == id_ && inner_id_) {
            way_->send(*inner_id_, bytes);
        }
    }

    void flush() override {
        if (way_) {
            way_->flush();
        }
    }

    void close(ConnectionId connection) override {
        if (connection != id_) {
            return;
        }
        if (inner_id_) {
            way_->close(*inner_id_);
        }
        inner_id_.reset();
        awaits_lookup_ = false;
    }

    [[nodiscard]] std::string address(ConnectionId /*connection*/) const override { return name_; }

    [[nodiscard]] std::size_t packet_limit(ConnectionId /*connection*/) const override {
        return inner_id_ ? way_->packet_limit(*inner_id_) : max_packet_bytes;
    }

    [[nodiscard]] std::size_t packet_overhead() const override { return way_ ? way_->packet_overhead() : 0; }

private:
    Status open_next_way() {
        const NameLookup::Answer& hosts = *lookup_.answer();
        if (!hosts) {
            return hosts.error();
        }
        const std::vector<DirectWay> ways = direct_ways(*hosts, protocols_);
        Status outcome = Error{"ENet needs an IPv4 address, and " + name_ + " has none"};
        for (std::size_t tried = 0; tried < ways.size() && !outcome; ++tried) {
            Result<std::unique_ptr<Transport>> opened = open_way(ways[attempts_++ % ways.size()]);
            outcome = opened ? Status() : opened.error();
            way_ = opened ? std::move(*opened) : nullptr;
        }
        return outcome;
    }

    Status dial() {
        if (Status opened = has_answered_ ? Status() : open_next_way(); !opened) {
            return opened;
        }
        const Result<ConnectionId> connected = way_->connect();
        if (!connected) {
            return connected.error();
        }
        inner_id_ = *connected;
        return {};
    }

    std::string name_;
    DirectProtocols protocols_;
    NameLookup lookup_;
    bool awaits_lookup_ = false;
    std::size_t attempts_ = 0;
    // A way that has answered once is kept.
    bool has_answered_ = false;
    std::unique_ptr<Transport> way_;
    std::optional<ConnectionId> inner_id_;
    ConnectionId id_ = 0;
};

}  // namespace

Result<std::unique_ptr<Transport>> direct_client(const std::string& address, std::uint16_t port,
                                                 DirectProtocols protocols, NameLookup::Resolver resolver) {
    Result<HostAndPort> host = split_address(address, port);
    if (!host) {
        return host.error();
    }
    if (host->port == 0) {
        return Error{"cannot join port 0; the port must be 1 to 65535"};
    }
    if (!host->numeric && protocols == DirectProtocols::enet_only) {
        const NameLookup::Answer found = resolver(host->host, host->port);
        if (!found) {
            return found.error();
        }
        host->numeric = found->front();
    }
    if (const std::optional<Endpoint>& numeric = host->numeric;
        numeric && !numeric->is_ipv4() && protocols == DirectProtocols::enet_only) {
        return Error{"ENet has no IPv6; use udp_connect for " + numeric->text()};
    }
    return std::unique_ptr<Transport>(std::make_unique<DirectClient>(*host, protocols, std::move(resolver)));
}

}  // namespace instep::net

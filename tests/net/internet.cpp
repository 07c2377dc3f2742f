#include "internet.hpp"

#include <deque>
#include <set>

#include <instep/core/random.hpp>

namespace instep::test {

struct Internet::Wires {
    static constexpr Duration mapping_life = std::chrono::seconds(30);

    struct Flow {
        Node node = 0;
        std::uint16_t port = 0;
        Duration used_at{};
    };

    struct Router {
        Nat nat = Nat::none;
        /// Its addresses are made of this.
        std::uint16_t number = 0;
        std::uint16_t last_port = 20000;
        /// By the inner end and, if symmetric, the remote one.
        std::map<std::pair<Endpoint, Endpoint>, std::uint16_t> ports;
        /// By the outer end and the remote one.
        std::map<std::pair<Endpoint, Endpoint>, Flow> flows;
    };

    struct Host {
        NodeOptions options;
        std::size_t router = 0;
        bool plugged = true;
        std::uint16_t last_port = 50000;
        std::map<std::uint16_t, std::deque<Datagram>*> sockets;
    };

    struct Flight {
        /// None for a forgery.
        std::optional<Node> sender;
        Endpoint to;
        Datagram datagram;
        /// Set within one home.
        std::optional<Node> receiver;
    };

    explicit Wires(std::uint64_t seed) : random(seed) {}

    static Endpoint ipv4(std::uint8_t a, std::uint8_t b, std::size_t low, std::uint16_t port) {
        return {{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xFF, 0xFF, a, b, static_cast<std::uint8_t>(low >> 8U),
                 static_cast<std::uint8_t>(low)},
                port};
    }

    [[nodiscard]] Endpoint outer(Node node, bool is_ipv4, std::uint16_t port) const {
        const std::uint16_t number = routers[hosts[node].router].number;
        if (is_ipv4) {
            return ipv4(198, 18, number, port);
        }
        return {{0x20, 0x01, 0x0D, 0xB8, 0, 0, static_cast<std::uint8_t>(number >> 8U),
                 static_cast<std::uint8_t>(number), 0, 0, 0, 0, 0, 1, static_cast<std::uint8_t>(node >> 8U),
                 static_cast<std::uint8_t>(node)},
                port};
    }

    [[nodiscard]] Endpoint inner(Node node, bool is_ipv4, std::uint16_t port) const {
        const bool translated = is_ipv4 && routers[hosts[node].router].nat != Nat::none;
        return translated ? ipv4(192, 168, node + 1, port) : outer(node, is_ipv4, port);
    }

    [[nodiscard]] bool has_family(Node node, const Endpoint& endpoint) const {
        return endpoint.is_ipv4() ? hosts[node].options.ipv4 : hosts[node].options.ipv6;
    }

    /// The first machine with this address, as seen from inside a home or from outside.
    [[nodiscard]] std::optional<Node> owner(const Endpoint& to, std::optional<std::size_t> home) const {
        for (Node node = 0; node < hosts.size(); ++node) {
            if (has_family(node, to) &&
                (home ? hosts[node].router == *home && inner(node, to.is_ipv4(), to.port) == to
                      : outer(node, to.is_ipv4(), to.port) == to)) {
                return node;
            }
        }
        return std::nullopt;
    }

    double chance() { return random.next() / 4294967296.0; }

    Endpoint translate(Node node, std::uint16_t port, const Endpoint& to) {
        Router& router = routers[hosts[node].router];
        Endpoint from = outer(node, to.is_ipv4(), port);
        if (router.nat != Nat::none && to.is_ipv4()) {
            const std::pair key(inner(node, true, port), router.nat == Nat::symmetric ? to : Endpoint{});
            std::uint16_t& mapped = router.ports[key];
            mapped = mapped != 0 ? mapped : ++router.last_port;
            from.port = mapped;
        }
        if (router.nat != Nat::none) {
            router.flows[{from, to}] = {node, port, now};
        }
        return from;
    }

    void send(Node node, std::uint16_t port, const Endpoint& to, std::span<const std::uint8_t> bytes) {
        if (!has_family(node, to)) {
            return;
        }
        const std::optional<Node> neighbour = owner(to, hosts[node].router);
        const Endpoint from = neighbour ? inner(node, to.is_ipv4(), port) : translate(node, port, to);
        const Flight flight{node, to, {from, {bytes.begin(), bytes.end()}}, neighbour};
        if (listener) {
            listener({node, from, to, flight.datagram.bytes});
        }
        const std::optional<Node> far_end = neighbour ? neighbour : owner(to, std::nullopt);
        if (!hosts[node].plugged || !far_end) {
            return;
        }
        if (neighbour) {
            flights.emplace(now + std::chrono::microseconds(200), flight);
        } else if (hosts[*far_end].router != hosts[node].router) {
            launch(flight, hosts[node].options, hosts[*far_end].options);
        }
    }

    void launch(const Flight& flight, const NodeOptions& a, const NodeOptions& b) {
        for (int copies = chance() < a.duplicates + b.duplicates ? 2 : 1; copies > 0; --copies) {
            if (chance() < (1 - a.loss) * (1 - b.loss)) {
                const auto jitter = std::chrono::duration_cast<Duration>((a.jitter + b.jitter) * chance());
                flights.emplace(now + a.latency + b.latency + jitter, flight);
            }
        }
    }

    /// The machine that got it.
    std::optional<Node> land(Flight& flight) {
        std::optional<Node> node = flight.receiver ? flight.receiver : owner(flight.to, std::nullopt);
        std::uint16_t port = flight.to.port;
        if (node && !flight.receiver && routers[hosts[*node].router].nat != Nat::none) {
            const auto& flows = routers[hosts[*node].router].flows;
            const auto flow = flows.find({flight.to, flight.datagram.from});
            if (flow == flows.end() || now - flow->second.used_at > mapping_life) {
                return std::nullopt;
            }
            node = flow->second.node;
            port = flow->second.port;
        }
        if (!node || !hosts[*node].plugged || (flight.sender && cuts.contains({*flight.sender, *node})) ||
            !hosts[*node].sockets.contains(port)) {
            return std::nullopt;
        }
        hosts[*node].sockets[port]->push_back(std::move(flight.datagram));
        return node;
    }

    Random random;
    Duration now{};
    std::vector<Router> routers;
    std::uint16_t last_number = 0;
    std::vector<Host> hosts;
    std::set<std::pair<Node, Node>> cuts;
    std::multimap<Duration, Flight> flights;
    std::function<void(const Packet&)> listener;
};

class Internet::Socket final : public DatagramSocket {
public:
    Socket(std::shared_ptr<Wires> wires, Node node, std::uint16_t port)
        : wires_(std::move(wires)), node_(node), port_(port != 0 ? port : ++wires_->hosts[node].last_port) {
        wires_->hosts[node_].sockets[port_] = &inbox_;
    }

    ~Socket() override { wires_->hosts[node_].sockets.erase(port_); }

    void send(const Endpoint& to, std::span<const std::uint8_t> bytes) override {
        wires_->send(node_, port_, to, bytes);
    }

    bool receive(Datagram& datagram) override {
        if (inbox_.empty()) {
            return false;
        }
        datagram = std::move(inbox_.front());
        inbox_.pop_front();
        return true;
    }

    [[nodiscard]] std::vector<Endpoint> local_endpoints() const override {
        return endpoints_of(node_, port_);
    }

    std::optional<Result<std::vector<Endpoint>>> look_up(std::string_view address,
                                                         std::uint16_t port_if_none) override {
        if (!address.ends_with(".test")) {
            return DatagramSocket::look_up(address, port_if_none);
        }
        const auto asked = asked_at_.try_emplace(std::string(address), wires_->now).first;
        if (wires_->now - asked->second < std::chrono::milliseconds(50)) {
            return std::nullopt;
        }
        asked_at_.erase(asked);
        for (Node node = 0; node < wires_->hosts.size(); ++node) {
            if (address == name(node) && !endpoints_of(node, port_if_none).empty()) {
                return endpoints_of(node, port_if_none);
            }
        }
        return Error{"no such name"};
    }

private:
    [[nodiscard]] std::vector<Endpoint> endpoints_of(Node node, std::uint16_t port) const {
        std::vector<Endpoint> all;
        for (const bool is_ipv4 : {false, true}) {
            const Endpoint one = wires_->inner(node, is_ipv4, port);
            if (wires_->has_family(node, one) && wires_->has_family(node_, one)) {
                all.push_back(one);
            }
        }
        return all;
    }

    std::shared_ptr<Wires> wires_;
    Node node_;
    std::uint16_t port_;
    std::deque<Datagram> inbox_;
    std::map<std::string, Duration> asked_at_;
};

Internet::Internet(std::uint64_t seed) : wires_(std::make_shared<Wires>(seed)) {}

Internet::Node Internet::add(const NodeOptions& options) {
    if (!options.neighbour) {
        wires_->routers.push_back({.nat = options.nat, .number = ++wires_->last_number});
    }
    const std::size_t router =
        options.neighbour ? wires_->hosts.at(*options.neighbour).router : wires_->routers.size() - 1;
    wires_->hosts.push_back({.options = options, .router = router});
    return wires_->hosts.size() - 1;
}

void Internet::set_line(Node node, const NodeOptions& options) {
    NodeOptions& own = wires_->hosts.at(node).options;
    own.latency = options.latency;
    own.jitter = options.jitter;
    own.loss = options.loss;
    own.duplicates = options.duplicates;
}

std::unique_ptr<DatagramSocket> Internet::socket(Node node, std::uint16_t port) {
    return std::make_unique<Socket>(wires_, node, port);
}

Endpoint Internet::public_address(Node node, bool ipv4) const {
    return wires_->outer(node, ipv4, 0);
}

void Internet::start_relay(Node node, const RelayOptions& options) {
    kill_relay(node);
    update(
        relays_.emplace(node, Relay::serve(socket(node, default_relay_port), options).value()).first->second);
}

RoomOptions Internet::via(std::initializer_list<Node> relays) {
    RoomOptions options{.game = "test"};
    for (const Node relay : relays) {
        options.relays.push_back(name(relay));
    }
    return options;
}

void Internet::cut(Node a, Node b) {
    cut_one_way(a, b);
    cut_one_way(b, a);
}

void Internet::cut_one_way(Node from, Node to) {
    wires_->cuts.emplace(from, to);
}

void Internet::heal(Node a, Node b) {
    wires_->cuts.erase({a, b});
    wires_->cuts.erase({b, a});
}

void Internet::unplug(Node node) {
    wires_->hosts.at(node).plugged = false;
}

void Internet::plug(Node node) {
    wires_->hosts.at(node).plugged = true;
}

void Internet::readdress(Node node) {
    Wires::Router& router = wires_->routers[wires_->hosts.at(node).router];
    router = {.nat = router.nat, .number = ++wires_->last_number};
}

void Internet::forge(const Endpoint& from, const Endpoint& to, std::span<const std::uint8_t> bytes) {
    wires_->flights.emplace(now(), Wires::Flight{.to = to, .datagram = {from, {bytes.begin(), bytes.end()}}});
}

void Internet::tap(std::function<void(const Packet&)> listener) {
    wires_->listener = std::move(listener);
}

void Internet::update(Relay& relay) {
    const std::span<const RelayEvent> events = relay.update(now());
    relay_events.insert(relay_events.end(), events.begin(), events.end());
}

void Internet::advance(Duration duration) {
    const Duration end = now() + duration;
    while (!wires_->flights.empty() && wires_->flights.begin()->first <= end) {
        auto flight = wires_->flights.extract(wires_->flights.begin());
        wires_->now = flight.key();
        if (const std::optional<Node> node = wires_->land(flight.mapped()); node && relays_.contains(*node)) {
            update(relay(*node));
        }
    }
    wires_->now = end;
    for (auto& [node, running] : relays_) {
        update(running);
    }
}

Internet::Duration Internet::now() const {
    return wires_->now;
}

}  // namespace instep::test

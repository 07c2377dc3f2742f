#pragma once

#include <functional>
#include <map>

#include <instep/net/relay.hpp>
#include <instep/net/room.hpp>

namespace instep::test {

enum class Nat : std::uint8_t {
    /// The machine has a public address, and no firewall.
    none,
    /// One public port for each inner one. It lets in only what comes from where that has sent to.
    cone,
    /// The same, but with a new public port for each remote end.
    symmetric,
};

/// A machine, and its line to the middle of the internet. A packet suffers the lines of both ends.
struct NodeOptions {
    Nat nat = Nat::none;
    /// One way.
    std::chrono::nanoseconds latency = std::chrono::milliseconds(5);
    /// Each packet is up to this much later.
    std::chrono::nanoseconds jitter{};
    double loss = 0;
    double duplicates = 0;
    bool ipv4 = true;
    /// IPv6 addresses are public, but any router is a firewall for them.
    bool ipv6 = false;
    /// It shares this machine's router, which turns no packet back inwards.
    std::optional<std::size_t> neighbour;
};

/// Machines, routers and relays in one process and in simulated time. Sockets may outlive it.
class Internet {
public:
    using Node = std::size_t;
    using Duration = std::chrono::nanoseconds;

    /// A datagram as it leaves its router.
    struct Packet {
        Node sender = 0;
        Endpoint from;
        Endpoint to;
        std::vector<std::uint8_t> bytes;
    };

    explicit Internet(std::uint64_t seed = 1);

    Node add(const NodeOptions& options = {});
    /// Changes the latency, jitter, loss and duplicates from now on.
    void set_line(Node node, const NodeOptions& options);
    /// It finds the name "nodeN.test" after 50 ms.
    [[nodiscard]] std::unique_ptr<DatagramSocket> socket(Node node, std::uint16_t port = 0);
    /// The machine's, or in IPv4 its router's.
    [[nodiscard]] Endpoint public_address(Node node, bool ipv4 = true) const;

    /// Starts a relay on the default port, in place of any that runs there. It answers without delay.
    void start_relay(Node node, const RelayOptions& options = {});
    void kill_relay(Node node) { relays_.erase(node); }
    [[nodiscard]] Relay& relay(Node node) { return relays_.at(node); }
    [[nodiscard]] static std::string name(Node node) { return "node" + std::to_string(node) + ".test"; }
    /// Options with these relays.
    [[nodiscard]] static RoomOptions via(std::initializer_list<Node> relays);

    /// Loses all that is sent between two machines, until `heal`.
    void cut(Node a, Node b);
    void cut_one_way(Node from, Node to);
    void heal(Node a, Node b);
    /// Loses all that a machine sends or is sent. For a crash, do this before destroying its session.
    void unplug(Node node);
    void plug(Node node);
    /// Gives a machine's router new addresses, and makes it forget its mappings.
    void readdress(Node node);

    /// Sends a datagram that claims to be from anywhere.
    void forge(const Endpoint& from, const Endpoint& to, std::span<const std::uint8_t> bytes);
    /// Sees each datagram that a socket sends, whether or not it will arrive.
    void tap(std::function<void(const Packet&)> listener);

    void advance(Duration duration);
    [[nodiscard]] Duration now() const;

    /// Of all relays so far.
    std::vector<RelayEvent> relay_events;

private:
    struct Wires;
    class Socket;

    void update(Relay& relay);

    std::shared_ptr<Wires> wires_;
    std::map<Node, Relay> relays_;
};

}  // namespace instep::test

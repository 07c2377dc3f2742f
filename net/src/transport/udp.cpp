// Puts the transports of udp.hpp and enet.hpp together.

#include <instep/net/enet.hpp>
#include <instep/net/udp.hpp>

#include "transport/direct_client.hpp"
#include "transport/enet_host.hpp"
#include "transport/plain_udp.hpp"
#include "transport/port_sharing.hpp"
#include "transport/udp_port.hpp"

namespace instep {
namespace {

Result<std::unique_ptr<net::UdpPort>> open_listening_port(const UdpListenOptions& options) {
    // ENet's limit.
    constexpr std::uint32_t most_connections = 4095;
    if (options.max_connections < 1 || options.max_connections > most_connections) {
        return Error{"max_connections is " + std::to_string(options.max_connections) + "; it must be 1 to " +
                     std::to_string(most_connections)};
    }
    if (options.max_connections_per_address < 1) {
        return Error{"max_connections_per_address is 0; it must be at least 1"};
    }
    return net::UdpPort::open(options.address, options.port);
}

}  // namespace

Result<Listener> enet_listen(const ListenOptions& options) {
    if (options.address.empty()) {
        return Error{"the address to listen on is empty; 0.0.0.0 is every interface"};
    }
    const UdpListenOptions same{options.address, options.port, options.max_connections,
                                options.max_connections_per_address};
    const auto port = open_listening_port(same);
    if (!port) {
        return port.error();
    }
    if (!(*port)->ipv4()) {
        return Error{"ENet has no IPv6; use udp_listen"};
    }
    auto transport = net::enet_host((*port)->ipv4(), same, nullptr);
    if (!transport) {
        return transport.error();
    }
    return Listener{std::move(*transport), (*port)->number()};
}

Result<std::unique_ptr<Transport>> enet_connect(const std::string& address, std::uint16_t port) {
    if (!net::has_enet()) {
        return net::enet_client(nullptr, {});
    }
    return net::direct_client(address, port, net::DirectProtocols::enet_only);
}

Result<UdpListener> udp_listen(const UdpListenOptions& options) {
    auto opened = open_listening_port(options);
    if (!opened) {
        return opened.error();
    }
    net::UdpPort& port = **opened;
    UdpListener listener;
    listener.port = port.number();
    if (port.ipv4() && net::has_enet()) {
        std::function<bool(Datagram&)> others;
        auto enet = net::enet_host(port.ipv4(), options, &others);
        if (!enet) {
            return enet.error();
        }
        listener.transport = std::move(*enet);
        port.read_ipv4_through(std::move(others));
    }
    if (options.port != 0) {
        port.answer_from_asked_address();
    }
    net::SharedPort shares = net::share_port(std::move(*opened));
    listener.transport = merge_transports(net::plain_udp_host(std::move(shares.plain_udp), options),
                                          std::move(listener.transport));
    listener.socket = std::move(shares.room);
    return listener;
}

Result<std::unique_ptr<Transport>> udp_connect(const std::string& address, std::uint16_t port) {
    return net::direct_client(address, port, net::DirectProtocols::all);
}

Result<std::unique_ptr<DatagramSocket>> udp_socket(const std::string& address, std::uint16_t port) {
    auto opened = net::UdpPort::open(address, port);
    if (!opened) {
        return opened.error();
    }
    if (port != 0) {
        (*opened)->answer_from_asked_address();
    }
    return std::unique_ptr<DatagramSocket>(std::move(*opened));
}

}  // namespace instep

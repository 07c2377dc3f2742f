#pragma once
#include <instep/core/detail/push_macros.hpp>

// ENet alone, and so IPv4 alone. udp.hpp adds IPv6 and rooms. In a build without ENet both calls fail.

#include <cstdint>
#include <memory>
#include <string>

#include <instep/core/result.hpp>
#include <instep/net/transport.hpp>
#include <instep/net/udp.hpp>

namespace instep {

/// As `UdpListenOptions`, for IPv4 alone.
struct ListenOptions {
    /// A local IPv4 address or name. "0.0.0.0" is every interface, "127.0.0.1" this machine only.
    std::string address = "0.0.0.0";
    /// The UDP port; 0 picks a free one.
    std::uint16_t port = default_port;
    /// Connections at once, 1 to 4095.
    std::uint32_t max_connections = UdpListenOptions{}.max_connections;
    /// Connections at once from one IP address, at least 1.
    std::uint32_t max_connections_per_address = UdpListenOptions{}.max_connections_per_address;
};

/// Opens a UDP port with ENet.
[[nodiscard]] Result<Listener> enet_listen(const ListenOptions& options = {});

/// Makes an ENet transport for `Session::join`. `address` is an IPv4 address or a name. A name is looked up
/// here, which may block, and never again; `udp_connect` does not block.
[[nodiscard]] Result<std::unique_ptr<Transport>> enet_connect(const std::string& address,
                                                              std::uint16_t port = default_port);

}  // namespace instep

#include <instep/core/detail/pop_macros.hpp>

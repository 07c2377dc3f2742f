#pragma once
#include <instep/core/detail/push_macros.hpp>

// The operating system's network, over IPv4 and IPv6.

#include <cstdint>
#include <memory>
#include <string>

#include <instep/core/result.hpp>
#include <instep/net/socket.hpp>
#include <instep/net/transport.hpp>

namespace instep {

/// The UDP port used where none is named.
inline constexpr std::uint16_t default_port = 28747;

/// Where and for how many a host listens.
struct UdpListenOptions {
    /// A local address or name. "" is every interface, "0.0.0.0" every IPv4 one and "::" every IPv6 one;
    /// "127.0.0.1" or "::1" is this machine only. A name is looked up at once, which may block.
    std::string address{};
    /// The UDP port; 0 picks a free one.
    std::uint16_t port = default_port;
    /// Connections at once, 1 to 4095, for ENet and for plain UDP each. Keep it above seats plus spectators:
    /// the surplus is ignored in silence, while the session refuses with a reason.
    std::uint32_t max_connections = 384;
    /// Connections at once from one IPv4 address or IPv6 /64, at least 1. The default fits a LAN party behind
    /// one router.
    std::uint32_t max_connections_per_address = 80;
};

/// A transport that listens, and the port that it got.
struct Listener {
    /// For `Session::host`.
    std::unique_ptr<Transport> transport;
    /// The UDP port; never 0.
    std::uint16_t port = 0;
};

/// A listener whose port can carry a room too.
struct UdpListener : Listener {
    /// For a room's transport: it sends from the same port, and receives what is meant for rooms.
    std::unique_ptr<DatagramSocket> socket;
};

/// Opens a port for guests who use ENet, if this build has it, or plain UDP.
[[nodiscard]] Result<UdpListener> udp_listen(const UdpListenOptions& options = {});

/// Makes a transport for `Session::join`. `address` is a name or an IPv4 or IPv6 address, and may end in a
/// port, as in "[::1]:80". A name is looked up once, in the background. Each attempt to connect tries the
/// next way until one answers: ENet over IPv4, if this build has it, then plain UDP over IPv6, then over
/// IPv4.
[[nodiscard]] Result<std::unique_ptr<Transport>> udp_connect(const std::string& address,
                                                             std::uint16_t port = default_port);

/// Opens a bare port, for a relay or a room. The arguments are those of `UdpListenOptions`. On Linux, a
/// socket with a chosen port answers each sender from the local address that it used.
[[nodiscard]] Result<std::unique_ptr<DatagramSocket>> udp_socket(const std::string& address = "",
                                                                 std::uint16_t port = 0);

/// One transport that accepts the connections of two, such as a room's and a listener's. It connects through
/// `first`, and only `first` can hand a match to a new host. If one is null, it returns the other. Their
/// connections must have numbers below 2^63.
[[nodiscard]] std::unique_ptr<Transport> merge_transports(std::unique_ptr<Transport> first,
                                                          std::unique_ptr<Transport> second);

}  // namespace instep

#include <instep/core/detail/pop_macros.hpp>

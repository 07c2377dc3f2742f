#pragma once
#include <instep/core/detail/push_macros.hpp>

#include <cstdint>
#include <memory>
#include <string>

#include <instep/core/result.hpp>
#include <instep/net/transport.hpp>

namespace instep {

/// The UDP port used where none is named.
inline constexpr std::uint16_t default_port = 28747;

/// Where and for how many a host listens.
struct ListenOptions {
    /// A local IPv4 address or name. "0.0.0.0" is every interface, "127.0.0.1" this machine only.
    std::string address = "0.0.0.0";
    /// The UDP port; 0 picks a free one.
    std::uint16_t port = default_port;
    /// Connections at once, 1 to 4095. Keep it above seats plus spectators: ENet ignores the surplus in
    /// silence, while the session refuses with a reason.
    std::uint32_t max_connections = 384;
    /// Connections at once from one IP address, at least 1. The default fits a LAN party behind one router.
    std::uint32_t max_connections_per_address = 80;
};

/// A transport that listens, and the port that it got.
struct Listener {
    /// For `Session::host`.
    std::unique_ptr<Transport> transport;
    /// The UDP port; never 0.
    std::uint16_t port = 0;
};

/// Opens a UDP port with ENet.
[[nodiscard]] Result<Listener> enet_listen(const ListenOptions& options = {});

/// Makes an ENet transport for `Session::join`. `address` is an IPv4 address or a name; a name is looked up
/// here, which may block, and never again.
[[nodiscard]] Result<std::unique_ptr<Transport>> enet_connect(const std::string& address,
                                                              std::uint16_t port = default_port);

}  // namespace instep

#include <instep/core/detail/pop_macros.hpp>

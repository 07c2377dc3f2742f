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

/// Opens a UDP port with ENet.
[[nodiscard]] Result<Listener> enet_listen(const ListenOptions& options = {});

/// Makes an ENet transport for `Session::join`. `address` is an IPv4 address or a name. A name is looked up
/// once, in the background; if it is not found, the session closes and says so.
[[nodiscard]] Result<std::unique_ptr<Transport>> enet_connect(const std::string& address,
                                                              std::uint16_t port = default_port);

}  // namespace instep

#include <instep/core/detail/pop_macros.hpp>

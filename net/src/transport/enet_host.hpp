#pragma once

// ENet on an IPv4 socket of ours. no_enet.cpp stands in for enet.cpp in a build without it.

#include <functional>
#include <memory>

#include <instep/net/udp.hpp>

#include "transport/system_network.hpp"

namespace instep::net {

bool has_enet();

Result<std::unique_ptr<Transport>> enet_client(const std::shared_ptr<SystemSocket>& socket,
                                               const Endpoint& host);

/// With `others`, it also gives a function that reads the socket's datagrams of other protocols. That
/// function may outlive the transport.
Result<std::unique_ptr<Transport>> enet_host(const std::shared_ptr<SystemSocket>& socket,
                                             const UdpListenOptions& limits,
                                             std::function<bool(Datagram&)>* others);

}  // namespace instep::net

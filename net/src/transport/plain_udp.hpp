#pragma once

// Connections over bare datagrams. docs/protocol.md describes the packets. It does no I/O of its own.

#include <memory>

#include <instep/net/udp.hpp>

namespace instep::net {

std::unique_ptr<Transport> plain_udp_host(std::unique_ptr<DatagramSocket> socket,
                                          const UdpListenOptions& limits);

std::unique_ptr<Transport> plain_udp_client(std::unique_ptr<DatagramSocket> socket, const Endpoint& host);

}  // namespace instep::net

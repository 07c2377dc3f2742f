#pragma once

// Three protocols share a host's port, and a datagram's first byte tells them apart. Bit 0x40 is ENet's flag
// for compression, which no peer uses, so the other two set it.

#include <cstdint>
#include <memory>
#include <span>

#include <instep/net/socket.hpp>

namespace instep::net {

enum class PortProtocol : std::uint8_t { enet, plain_udp, room };

/// Datagrams that may wait for one protocol while another reads the port. Further ones are lost.
inline constexpr std::size_t max_waiting_datagrams = 4096;

constexpr PortProtocol protocol_of(std::span<const std::uint8_t> datagram) {
    if (datagram.empty() || (datagram[0] & 0x40U) == 0) {
        return PortProtocol::enet;
    }
    return datagram[0] < 0x60 ? PortProtocol::plain_udp : PortProtocol::room;
}

/// Two sockets on one port. Each receives only its own protocol, and either may outlive the other.
struct SharedPort {
    std::unique_ptr<DatagramSocket> plain_udp;
    std::unique_ptr<DatagramSocket> room;
};

SharedPort share_port(std::unique_ptr<DatagramSocket> socket);

}  // namespace instep::net

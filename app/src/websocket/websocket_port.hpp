#pragma once

// The relay's port for browsers. Each binary message is one datagram.

#include <instep/net/socket.hpp>

#include <memory>

namespace instep::app {

/// A connection appears to the relay as its client's address with a port below this, so the limits per
/// address count UDP and WebSockets together. Datagrams to and from such UDP ports are dropped.
inline constexpr std::uint16_t first_udp_port = 1024;
/// What may wait for one client that reads slowly, besides the system's buffer. More is dropped.
inline constexpr std::size_t max_websocket_backlog_bytes = std::size_t{64} * 1024;
/// A connection is closed if its request takes longer, or if it then sends no message for this long.
inline constexpr std::chrono::seconds max_websocket_handshake_time{5};
inline constexpr std::chrono::seconds max_websocket_silence{20};

struct WebSocketOptions {
    /// A numeric address; empty for every interface.
    std::string address;
    /// 0 picks a free one.
    std::uint16_t port = 0;
    /// Connections from here must name their client at the end of X-Forwarded-For. No others are believed.
    std::optional<Endpoint> proxy;
    std::uint32_t max_connections = 0;
    std::uint32_t max_connections_per_address = 0;
};

struct WebSocketListener {
    /// It carries the datagrams of both ports.
    std::unique_ptr<DatagramSocket> socket;
    std::uint16_t port = 0;
};

/// Adds a TCP port for WebSockets to a UDP socket. Fails in a build without libwebsockets.
Result<WebSocketListener> add_websocket_port(std::unique_ptr<DatagramSocket> udp,
                                             const WebSocketOptions& options);

}  // namespace instep::app

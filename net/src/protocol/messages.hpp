#pragma once

#include <instep/net/limits.hpp>

#include "protocol/to_client.hpp"
#include "protocol/to_host.hpp"

namespace instep::net {

/// The largest frame from a peer that is not yet admitted, from a client, and from the host.
inline constexpr std::size_t max_pending_frame = std::size_t{64} * 1024;
inline constexpr std::size_t max_client_frame = max_command_bytes + 1024;
inline constexpr std::size_t max_host_frame = std::size_t{2} * 1024 * 1024;
/// The largest transfer: a snapshot or a report, and a little more.
inline constexpr std::size_t max_transfer_bytes = max_snapshot_bytes + 1024;

Bytes encode(const ToHost& message);
Bytes encode(const ToClient& message);
Result<ToHost> decode_to_host(ByteView bytes);
Result<ToClient> decode_to_client(ByteView bytes);

/// Sends a message on its stream.
template <class Message>
void send(Connection& connection, const Message& message) {
    connection.send(Message::stream, FrameKind::message, encode(message));
}

/// Encodes a message for `Connection::transfer`.
template <class Message>
SharedBytes share(Message message) {
    return std::make_shared<const Bytes>(encode(std::move(message)));
}

}  // namespace instep::net

#pragma once
#include <instep/core/detail/push_macros.hpp>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include <instep/core/result.hpp>

namespace instep {

namespace net {
class RoomLink;
}

/// Names one connection of a transport. A transport never uses a number twice.
using ConnectionId = std::uint64_t;

/// No packet that a session sends is larger, in bytes.
inline constexpr std::size_t max_packet_bytes = 1200;

/// A transport must carry packets of at least this many bytes.
inline constexpr std::size_t min_packet_bytes = 512;

/// A packet that has arrived, or the news that its connection has ended.
struct Arrival {
    /// Where it came from. On a host, a number not seen before is a new connection.
    ConnectionId connection = 0;
    /// True if the other end has hung up; there are then no bytes.
    bool closed = false;
    /// The packet, whole.
    std::vector<std::uint8_t> bytes;
};

/// Carries a session's packets. They may be lost, doubled, damaged or reordered: the session does its own
/// acknowledging, encrypting and timing out, so any datagram service will do. No call may block.
class Transport {
public:
    Transport() = default;
    Transport(const Transport&) = delete;
    Transport(Transport&&) = delete;
    Transport& operator=(const Transport&) = delete;
    Transport& operator=(Transport&&) = delete;
    virtual ~Transport() = default;

    /// Opens a new connection to the host that this transport was made for. Packets sent before it is up may
    /// be lost. Only a joining session calls this, and again after an outage.
    virtual Result<ConnectionId> connect() = 0;

    /// Fills in the next arrival, or returns false if none waits. `now` is the session's monotonic time.
    virtual bool receive(std::chrono::nanoseconds now, Arrival& arrival) = 0;

    /// Queues one packet of at most `packet_limit` bytes. An unknown connection is ignored.
    virtual void send(ConnectionId connection, std::span<const std::uint8_t> bytes) = 0;

    /// Sends what is queued. Called at the end of every update.
    virtual void flush() {}

    /// Hangs up. Nothing more arrives under this number.
    virtual void close(ConnectionId connection) = 0;

    /// The other end as "ADDRESS:PORT", for messages.
    [[nodiscard]] virtual std::string address(ConnectionId connection) const = 0;

    /// The largest packet for this connection, from `min_packet_bytes` to `max_packet_bytes`. It may change.
    [[nodiscard]] virtual std::size_t packet_limit(ConnectionId /*connection*/) const {
        return max_packet_bytes;
    }

    /// The bytes that this transport adds to each packet, which the statistics include.
    [[nodiscard]] virtual std::size_t packet_overhead() const { return 0; }

    /// Who is behind a connection. A host limits connection attempts per key, so it should be something that
    /// one user cannot have many of, such as an account or an IPv6 /64. By default it is `address` up to its
    /// last colon.
    [[nodiscard]] virtual std::string address_key(ConnectionId connection) const {
        const std::string whole = address(connection);
        return whole.substr(0, whole.rfind(':'));
    }

    /// The room that this transport is in, or null. Only Instep's own transports have one; a transport that
    /// wraps another passes the call on.
    [[nodiscard]] virtual net::RoomLink* room() { return nullptr; }
};

}  // namespace instep

#include <instep/core/detail/pop_macros.hpp>

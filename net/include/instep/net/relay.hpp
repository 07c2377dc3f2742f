#pragma once
#include <instep/core/detail/push_macros.hpp>

#include <chrono>
#include <cstdint>
#include <memory>
#include <span>
#include <string>

#include <instep/core/result.hpp>
#include <instep/net/socket.hpp>

namespace instep {

/// A relay and a peer with different versions refuse each other. It is apart from `protocol_version`, so one
/// relay serves games that were built with different releases.
inline constexpr std::uint16_t relay_protocol_version = 1;

/// The port of a relay whose address names none.
inline constexpr std::uint16_t default_relay_port = 28748;

/// What a relay gives out. A member is one machine. An address is an IPv4 address or an IPv6 /64. Each must
/// be at least 1.
struct RelayOptions {
    /// Rooms at once.
    std::uint32_t max_rooms = 4096;
    /// Members at once, those who only ask for a list included.
    std::uint32_t max_members = 32768;
    /// Members of one room, its host included.
    std::uint32_t max_members_per_room = 384;
    /// Rooms at once that one address has opened.
    std::uint32_t max_rooms_per_address = 32;
    /// Members at once behind one address.
    std::uint32_t max_members_per_address = 128;
    /// The bytes a second, IP and UDP headers included, that are forwarded for one address. The rest are
    /// dropped.
    std::uint32_t max_bytes_per_second_per_address = 2'000'000;
};

/// What a relay holds, and what it has done since it started.
struct RelayStats {
    /// Rooms now.
    std::uint32_t rooms = 0;
    /// Members now, in a room or not.
    std::uint32_t members = 0;
    /// Datagrams passed from one member to another.
    std::uint64_t packets_forwarded = 0;
    /// Their bytes, without IP and UDP headers.
    std::uint64_t bytes_forwarded = 0;
    /// Datagrams that were malformed, forged, repeated, or for nobody in the sender's room.
    std::uint64_t packets_invalid = 0;
    /// Datagrams that were dropped because their sender was over a rate.
    std::uint64_t packets_limited = 0;
    /// Requests that were refused: an unknown code, another version, or a limit of `RelayOptions`.
    std::uint64_t refusals = 0;
};

/// One thing that happened on a relay. Later versions may add kinds.
struct RelayEvent {
    enum class Kind : std::uint8_t {
        /// `address` opened the room.
        room_opened,
        /// `address` brought back a room that the relay did not know, as after a restart.
        room_restored,
        /// The room's last member, at `address`, has left.
        room_closed,
        /// `address` entered the room.
        member_joined,
        /// `address` left the room, or fell silent.
        member_left,
        /// The member at `address` is the host from `epoch` on.
        host_changed,
    };

    Kind kind = Kind::room_opened;
    /// The room's code. Whoever reads it can enter the room.
    std::string code;
    Endpoint address;
    /// The room's epoch, which is 1 under its first host.
    std::uint32_t epoch = 0;
};

/// Serves rooms for any game: introduces their members, forwards between them and names their hosts.
///
///     Relay relay = Relay::serve(udp_socket("", default_relay_port).value()).value();
///     while (running) {
///         relay.wait(std::chrono::milliseconds(100));
///         relay.update(std::chrono::steady_clock::now().time_since_epoch());
///     }
///     relay.close();
class Relay {
public:
    /// Fails if there is no socket, or a limit is 0.
    [[nodiscard]] static Result<Relay> serve(std::unique_ptr<DatagramSocket> socket,
                                             const RelayOptions& options = {});

    Relay(Relay&& other) noexcept;
    Relay& operator=(Relay&& other) noexcept;
    ~Relay();

    /// Blocks until a datagram waits or `limit` has passed, at the longest.
    void wait(std::chrono::nanoseconds limit);

    /// Handles the datagrams that wait. Call it at least once a second, with the time of a monotonic clock.
    /// The events are valid until the next call.
    std::span<const RelayEvent> update(std::chrono::nanoseconds now);

    /// The figures so far.
    [[nodiscard]] RelayStats stats() const;

    /// Tells the members that the relay is going, so that they look for its successor at once, and serves no
    /// more. Their rooms come back on the next relay at this address.
    void close();

private:
    struct State;
    explicit Relay(std::unique_ptr<State> state);

    std::unique_ptr<State> state_;
};

}  // namespace instep

#include <instep/core/detail/pop_macros.hpp>

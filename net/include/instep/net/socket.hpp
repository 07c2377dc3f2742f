#pragma once
#include <instep/core/detail/push_macros.hpp>

#include <array>
#include <chrono>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <instep/core/result.hpp>

namespace instep {

/// An IPv4 or IPv6 address and a UDP port.
struct Endpoint {
    /// In network order. The IPv4 address a.b.c.d is held as ::ffff:a.b.c.d.
    std::array<std::uint8_t, 16> address{};
    /// The UDP port.
    std::uint16_t port = 0;

    /// Reads "192.0.2.1", "192.0.2.1:80", "2001:db8::1", "[2001:db8::1]" or "[2001:db8::1]:80". A name is an
    /// error: see `DatagramSocket::look_up`.
    [[nodiscard]] static Result<Endpoint> parse(std::string_view text, std::uint16_t port_if_none = 0);

    /// "192.0.2.1:80" or "[2001:db8::1]:80", in the form of RFC 5952.
    [[nodiscard]] std::string text() const;

    /// True for IPv4, false for IPv6.
    [[nodiscard]] bool is_ipv4() const;

    /// True for 127.0.0.0/8 and ::1.
    [[nodiscard]] bool is_loopback() const;

    /// What one user cannot have many of, for limits: the IPv4 address or the IPv6 /64, with port 0.
    [[nodiscard]] Endpoint subscriber() const;

    friend bool operator==(const Endpoint&, const Endpoint&) = default;
    // Spelled out, since the arrays of libc++ 13, as in Debian 12's Emscripten, have no <=>.
    friend constexpr std::strong_ordering operator<=>(const Endpoint& a, const Endpoint& b) noexcept {
        if (a.address == b.address) {
            return a.port <=> b.port;
        }
        return a.address < b.address ? std::strong_ordering::less : std::strong_ordering::greater;
    }
};

/// A socket drops any datagram larger than this, in bytes.
inline constexpr std::size_t max_datagram_bytes = 1472;

/// A datagram that has arrived.
struct Datagram {
    /// Who seems to have sent it. Anyone can forge this.
    Endpoint from;
    /// The datagram, whole.
    std::vector<std::uint8_t> bytes;
};

/// One UDP port, real or simulated. Only `wait` blocks.
class DatagramSocket {
public:
    DatagramSocket() = default;
    DatagramSocket(const DatagramSocket&) = delete;
    DatagramSocket(DatagramSocket&&) = delete;
    DatagramSocket& operator=(const DatagramSocket&) = delete;
    DatagramSocket& operator=(DatagramSocket&&) = delete;
    virtual ~DatagramSocket() = default;

    /// Sends one datagram at once. One that cannot be sent is lost in silence.
    virtual void send(const Endpoint& to, std::span<const std::uint8_t> bytes) = 0;

    /// Fills in the next datagram, reusing its memory, or returns false if none waits.
    virtual bool receive(Datagram& datagram) = 0;

    /// Returns when a datagram waits or `limit` has passed, or sooner.
    virtual void wait(std::chrono::nanoseconds /*limit*/) {}

    /// Where this socket can be reached from its own network: the address that it is bound to, or else those
    /// of the machine's interfaces, without link-local ones and with loopback last. It may change.
    [[nodiscard]] virtual std::vector<Endpoint> local_endpoints() const = 0;

    /// Finds the endpoints of "NAME", "NAME:PORT" or anything that `Endpoint::parse` reads: at least one, and
    /// only those of a family that this socket has. Returns nothing while the answer is awaited, so call it
    /// again. An answer is given once; the next call starts anew. By default names are errors.
    [[nodiscard]] virtual std::optional<Result<std::vector<Endpoint>>> look_up(std::string_view address,
                                                                               std::uint16_t port_if_none);

    /// True if it reaches only relays, each over a stream that loses nothing while it lasts. Its `look_up`
    /// alone then judges their addresses, and a room takes no direct route.
    [[nodiscard]] virtual bool is_reliable() const { return false; }
};

/// A socket for a room in a browser, whose relays are URLs that begin with ws:// or wss://. It fails in any
/// build but Emscripten's.
[[nodiscard]] Result<std::unique_ptr<DatagramSocket>> browser_socket();

}  // namespace instep

#include <instep/core/detail/pop_macros.hpp>

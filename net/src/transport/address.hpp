#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include <instep/net/socket.hpp>

namespace instep::net {

/// The longest name that DNS allows.
inline constexpr std::size_t max_host_name_bytes = 253;

/// An address as a user writes it, taken apart.
struct HostAndPort {
    /// A name or a numeric address, without brackets.
    std::string host;
    std::uint16_t port = 0;
    /// Set if `host` is numeric.
    std::optional<Endpoint> numeric;
};

/// Reads "HOST", "HOST:PORT", "IPV6", "[IPV6]" or "[IPV6]:PORT".
Result<HostAndPort> split_address(std::string_view text, std::uint16_t port_if_none);

/// The endpoint of an IPv4 address whose four bytes are in network order.
Endpoint ipv4_endpoint(std::span<const std::uint8_t, 4> address, std::uint16_t port);

/// 127.0.0.1 or ::1.
Endpoint loopback_endpoint(bool ipv4, std::uint16_t port);

/// 0.0.0.0 or ::.
Endpoint wildcard_endpoint(bool ipv4, std::uint16_t port);

/// The address alone, without brackets.
std::string host_text(const Endpoint& endpoint);

/// True for 0.0.0.0 and ::.
bool is_wildcard(const Endpoint& endpoint);

/// True for 169.254.0.0/16 and fe80::/10.
bool is_link_local(const Endpoint& endpoint);

}  // namespace instep::net

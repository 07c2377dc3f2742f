#include "transport/address.hpp"

#include <algorithm>
#include <charconv>

#include <instep/replay/text.hpp>

namespace instep {
namespace net {
namespace {

constexpr std::size_t ipv4_offset = 12;
constexpr std::size_t ipv6_groups = 8;

std::optional<unsigned> read_digits(std::string_view text, int base, std::size_t most_digits, unsigned most) {
    unsigned value = 0;
    const char* const end = text.data() + text.size();
    const auto [stop, error] = std::from_chars(text.data(), end, value, base);
    if (error != std::errc() || stop != end || text.size() > most_digits || value > most) {
        return std::nullopt;
    }
    return value;
}

// Leading zeros are refused, since other programs read them as octal.
bool append_dotted(std::string_view text, std::vector<std::uint8_t>& bytes) {
    for (int part = 0; part < 4; ++part) {
        const std::size_t dot = part < 3 ? text.find('.') : text.size();
        const std::optional<unsigned> value = read_digits(text.substr(0, dot), 10, 3, 255);
        if (dot == std::string_view::npos || !value || (dot > 1 && text[0] == '0')) {
            return false;
        }
        bytes.push_back(static_cast<std::uint8_t>(*value));
        text.remove_prefix(std::min(dot + 1, text.size()));
    }
    return true;
}

bool append_groups(std::string_view text, bool may_end_dotted, std::vector<std::uint8_t>& bytes) {
    while (!text.empty()) {
        const std::size_t colon = text.find(':');
        const bool last = colon == std::string_view::npos;
        if (last && may_end_dotted && text.find('.') != std::string_view::npos) {
            return append_dotted(text, bytes);
        }
        const std::optional<unsigned> value = read_digits(text.substr(0, colon), 16, 4, 0xffff);
        if (!value || colon == text.size() - 1) {
            return false;
        }
        bytes.push_back(static_cast<std::uint8_t>(*value >> 8U));
        bytes.push_back(static_cast<std::uint8_t>(*value));
        text.remove_prefix(last ? text.size() : colon + 1);
    }
    return true;
}

std::optional<Endpoint> read_ipv6(std::string_view text, std::uint16_t port) {
    const std::size_t gap = text.find("::");
    const bool whole = gap == std::string_view::npos;
    std::vector<std::uint8_t> head;
    std::vector<std::uint8_t> tail;
    if (!append_groups(text.substr(0, gap), whole, head) ||
        (!whole && !append_groups(text.substr(gap + 2), true, tail))) {
        return std::nullopt;
    }
    Endpoint endpoint{.port = port};
    if (whole ? head.size() != endpoint.address.size()
              : head.size() + tail.size() >= endpoint.address.size()) {
        return std::nullopt;
    }
    std::copy(head.begin(), head.end(), endpoint.address.begin());
    std::copy_backward(tail.begin(), tail.end(), endpoint.address.end());
    return endpoint;
}

// The system also reads short forms of IPv4 addresses, such as "0" and "127.1".
bool is_host_name(std::string_view text) {
    return !text.empty() && std::all_of(text.begin(), text.end(), [](char c) {
        return static_cast<unsigned char>(c) > ' ' && c != '\x7f' && c != '[' && c != ']' && c != '/';
    });
}

}  // namespace

Result<HostAndPort> split_address(std::string_view text, std::uint16_t port_if_none) {
    constexpr std::size_t brackets_and_port = 8;
    if (text.size() > max_host_name_bytes + brackets_and_port) {
        return Error{"an address has " + std::to_string(text.size()) + " bytes; a name may have " +
                     std::to_string(max_host_name_bytes)};
    }
    const bool bracketed = text.starts_with('[');
    const std::size_t colon = text.rfind(':');
    const bool has_port =
        colon != std::string_view::npos && (bracketed ? text[colon - 1] == ']' : text.find(':') == colon);
    HostAndPort split{.host = std::string(text.substr(0, has_port ? colon : text.size())),
                      .port = port_if_none};
    if (has_port) {
        const std::optional<unsigned> port = read_digits(text.substr(colon + 1), 10, 5, 0xffff);
        if (!port) {
            return Error{"the port of " + in_quotes(text) + " must be a number from 1 to 65535"};
        }
        split.port = static_cast<std::uint16_t>(*port);
    }
    if (bracketed && split.host.ends_with(']')) {
        split.host = split.host.substr(1, split.host.size() - 2);
    }
    if (bracketed || split.host.find(':') != std::string::npos) {
        split.numeric = read_ipv6(split.host, split.port);
        if (!split.numeric) {
            return Error{in_quotes(text) +
                         " is not an IPv6 address such as [2001:db8::1] or [2001:db8::1]:80"};
        }
    } else if (std::vector<std::uint8_t> bytes; append_dotted(split.host, bytes)) {
        split.numeric = ipv4_endpoint(std::span(bytes).first<4>(), split.port);
    } else if (!is_host_name(split.host)) {
        return Error{in_quotes(text) + " is neither a name nor an address such as 192.0.2.1"};
    }
    return split;
}

Endpoint ipv4_endpoint(std::span<const std::uint8_t, 4> address, std::uint16_t port) {
    return {{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xff, address[0], address[1], address[2], address[3]}, port};
}

Endpoint loopback_endpoint(bool ipv4, std::uint16_t port) {
    Endpoint endpoint = wildcard_endpoint(ipv4, port);
    endpoint.address[ipv4_offset] = ipv4 ? 127 : 0;
    endpoint.address.back() = 1;
    return endpoint;
}

Endpoint wildcard_endpoint(bool ipv4, std::uint16_t port) {
    return ipv4 ? ipv4_endpoint(std::array<std::uint8_t, 4>{}, port) : Endpoint{.port = port};
}

std::string host_text(const Endpoint& endpoint) {
    std::string text;
    if (endpoint.is_ipv4()) {
        for (const std::uint8_t part : std::span(endpoint.address).subspan(ipv4_offset)) {
            text.append(text.empty() ? "" : ".").append(std::to_string(part));
        }
        return text;
    }
    const auto group = [&](std::size_t i) {
        return endpoint.address[2 * i] * 256 + endpoint.address[2 * i + 1];
    };
    // The first of the longest runs of two or more zero groups becomes "::".
    std::size_t gap = ipv6_groups;
    std::size_t gap_length = 1;
    for (std::size_t i = 0, run = 0; i < ipv6_groups; ++i) {
        run = group(i) == 0 ? run + 1 : 0;
        if (run > gap_length) {
            gap = i + 1 - run;
            gap_length = run;
        }
    }
    for (std::size_t i = 0; i < ipv6_groups; ++i) {
        if (i == gap) {
            text += "::";
            i += gap_length - 1;
            continue;
        }
        if (!text.empty() && text.back() != ':') {
            text += ':';
        }
        std::array<char, 4> digits{};
        text.append(digits.data(),
                    std::to_chars(digits.data(), digits.data() + digits.size(), group(i), 16).ptr);
    }
    return text;
}

bool is_wildcard(const Endpoint& endpoint) {
    return endpoint == wildcard_endpoint(endpoint.is_ipv4(), endpoint.port);
}

bool is_link_local(const Endpoint& endpoint) {
    const auto& bytes = endpoint.address;
    return endpoint.is_ipv4() ? bytes[ipv4_offset] == 169 && bytes[ipv4_offset + 1] == 254
                              : bytes[0] == 0xfe && (bytes[1] & 0xc0U) == 0x80;
}

}  // namespace net

Result<Endpoint> Endpoint::parse(std::string_view text, std::uint16_t port_if_none) {
    const Result<net::HostAndPort> split = net::split_address(text, port_if_none);
    if (!split) {
        return split.error();
    }
    if (const std::optional<Endpoint>& numeric = split->numeric) {
        return *numeric;
    }
    return Error{in_quotes(text) + " is a name; a numeric address is needed here"};
}

std::string Endpoint::text() const {
    const std::string host = net::host_text(*this);
    return (is_ipv4() ? host : "[" + host + "]") + ":" + std::to_string(port);
}

bool Endpoint::is_ipv4() const {
    constexpr std::array<std::uint8_t, net::ipv4_offset> prefix{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xff};
    return std::equal(prefix.begin(), prefix.end(), address.begin());
}

bool Endpoint::is_loopback() const {
    return is_ipv4() ? address[net::ipv4_offset] == 127 : *this == net::loopback_endpoint(false, port);
}

Endpoint Endpoint::subscriber() const {
    Endpoint key{.address = address};
    if (!is_ipv4()) {
        std::fill(key.address.begin() + 8, key.address.end(), std::uint8_t{0});
    }
    return key;
}

std::optional<Result<std::vector<Endpoint>>> DatagramSocket::look_up(std::string_view address,
                                                                     std::uint16_t port_if_none) {
    const Result<Endpoint> endpoint = Endpoint::parse(address, port_if_none);
    if (!endpoint) {
        return endpoint.error();
    }
    return std::vector{*endpoint};
}

}  // namespace instep

#pragma once

#include "relay/wire.hpp"

// What two members of a room say to each other, through the relay or directly. A frame's first byte holds its
// kind and three flags.

namespace instep::net::relay {

enum class FrameType : std::uint8_t {
    data,     ///< a connection's number as a u16, and a session's packet
    hang_up,  ///< a connection's number
    offer,    ///< an `Offer`; only through the relay
    probe,    ///< a u64 that only this address is sent; only direct
    echo,     ///< the u64 of a probe; only direct
};

inline constexpr std::uint8_t frame_type_mask = 0x0F;
/// The sender is the end that opened the connection.
inline constexpr std::uint8_t from_dialer_flag = 0x10;
/// The sender has just had a direct packet from the receiver.
inline constexpr std::uint8_t hearing_flag = 0x20;
/// The sender's link to the relay loses nothing.
inline constexpr std::uint8_t reliable_flag = 0x40;
inline constexpr std::size_t data_header_bytes = 3;

static_assert(Envelope::overhead + member_id_bytes + data_header_bytes + max_packet_bytes <= max_wire_bytes);

inline FrameType type_of(ByteView frame) {
    return static_cast<FrameType>(frame[0] & frame_type_mask);
}

/// Probe me at these addresses, as I probe you.
struct Offer {
    static constexpr std::size_t max_addresses = 6;

    /// Rises with each route that the sender makes, and each has a key of its own.
    std::uint32_t serial = 0;
    Key public_key{};
    std::vector<WireEndpoint> addresses;
    /// The sender began this round, so the receiver should join in.
    bool invites = false;

    static void fields(auto& self, auto& f) {
        f("serial", self.serial);
        f("public_key", self.public_key);
        f("addresses", self.addresses);
        f("invites", self.invites);
    }
};

}  // namespace instep::net::relay

#pragma once

#include "channel/connection.hpp"

// A packet's payload is these flags as a varint, then for each stream its acknowledgement, segment and
// repair, then the timestamp, the timing report, the feedback and the note. The flags of a usual packet fit
// one byte.

namespace instep::net::packet_flag {

inline constexpr unsigned acknowledgement = 1U << 0U;
inline constexpr unsigned segment = 1U << 1U;
inline constexpr unsigned regular = 1U << 4U;
inline constexpr unsigned report = 1U << 5U;
inline constexpr unsigned transit = 1U << 6U;
inline constexpr unsigned repair = 1U << 7U;
inline constexpr unsigned wants_feedback = 1U << 8U;
inline constexpr unsigned feedback = 1U << 10U;
/// The sender can unpack compressed transfers. It says so in every packet until one is answered.
inline constexpr unsigned compression = 1U << 11U;
inline constexpr unsigned all = (1U << 12U) - 1;

/// `acknowledgement`, `segment` and `repair` are the main stream's. The side stream's lie this much higher.
constexpr unsigned shift(StreamId id) {
    return id == StreamId::main ? 0 : 2;
}

}  // namespace instep::net::packet_flag

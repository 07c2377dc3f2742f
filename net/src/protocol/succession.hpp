#pragma once

#include "channel/room_link.hpp"
#include "protocol/to_client.hpp"

// The times that host and clients keep to, so that no two confirm at once. docs/protocol.md gives the
// argument.

namespace instep::net {

/// A client takes over no sooner than this long after it last heard its host, unless it is handed the room.
inline Time takeover_delay(const SessionConfig& config) {
    return std::max(config.timeout(), lease_time);
}

/// A client takes over no later than this long after its host last heard it. A host that may not confirm
/// steps down after as long.
inline Time takeover_window(const SessionConfig& config) {
    return 2 * config.timeout() + 10s;
}

/// How long a successor waits for the other members to find it.
inline constexpr Time collection_time = 1200ms;

}  // namespace instep::net

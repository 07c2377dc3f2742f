#include "protocol/messages.hpp"

#include <instep/core/fields.hpp>

#include "protocol/checks.hpp"

namespace instep::net {

Status check_config(const SessionConfig& config) {
    return first_failure({
        check_settings(config.settings),
        check_range("the rollback window", config.rollback, 0, max_rollback, " ticks"),
        check_delay(config.input_delay),
        check_delay(config.max_automatic_delay),
        check_timeout("the timeout", std::chrono::milliseconds(config.timeout_ms)),
    });
}

PeerUpdate to_update(const PeerInfo& peer) {
    PeerUpdate update{.id = peer.id, .ready = peer.ready, .connected = peer.connected};
    for (const SeatInfo& seat : peer.seats) {
        update.seats.emplace_back(static_cast<std::uint8_t>(seat.seat), seat.profile);
    }
    return update;
}

PeerInfo to_info(const PeerUpdate& update) {
    PeerInfo peer{.id = update.id, .ready = update.ready, .connected = update.connected};
    for (const auto& [seat, profile] : update.seats) {
        peer.seats.push_back({seat, profile});
    }
    return peer;
}

Bytes encode(const ToHost& message) {
    return to_bytes(message);
}

Bytes encode(const ToClient& message) {
    return to_bytes(message);
}

Result<ToHost> decode_to_host(ByteView bytes) {
    return from_bytes<ToHost>(bytes);
}

Result<ToClient> decode_to_client(ByteView bytes) {
    return from_bytes<ToClient>(bytes);
}

}  // namespace instep::net

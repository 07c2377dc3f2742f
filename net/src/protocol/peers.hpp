#pragma once

#include <string>
#include <vector>

#include <instep/net/events.hpp>

#include "channel/connection.hpp"

// What the host tells its clients about who comes and goes.

namespace instep::net {

struct PeerUpdate {
    static constexpr StreamId stream = StreamId::main;
    PeerId id = 0;
    /// Seats, with their profiles.
    std::vector<std::pair<std::uint8_t, Bytes>> seats;
    bool ready = false;
    bool connected = false;

    static void fields(auto& self, auto& f) {
        f("id", self.id);
        f("seats", self.seats);
        f("ready", self.ready);
        f("connected", self.connected);
    }
};

PeerUpdate to_update(const PeerInfo& peer);
PeerInfo to_info(const PeerUpdate& update);

/// The host's last word, be it a refusal or a farewell.
struct Goodbye {
    static constexpr StreamId stream = StreamId::main;
    CloseReason reason = CloseReason::quit;
    std::string text;

    static void fields(auto& self, auto& f) {
        f("reason", self.reason);
        f("text", self.text);
    }
};

/// True for the reasons that are not failures.
inline bool is_orderly(CloseReason reason) {
    return reason == CloseReason::quit || reason == CloseReason::host_closed;
}

/// True for the reasons that a game sees as `LeaveReason::quit`.
inline bool is_by_choice(CloseReason reason) {
    return reason == CloseReason::quit || reason == CloseReason::timed_out;
}

/// The longest text that is kept with a ban. All bans together still fit a `Welcome`.
inline constexpr std::size_t max_reason_bytes = 1024;

struct PeerGone {
    static constexpr StreamId stream = StreamId::main;
    PeerId id = 0;
    Goodbye why;

    static void fields(auto& self, auto& f) {
        f("id", self.id);
        f("why", self.why);
    }
};

}  // namespace instep::net

#pragma once

#include "host/handshaker.hpp"
#include "play/legacy.hpp"

namespace instep::net {

/// All that a client has gathered when it becomes the host.
struct Inheritance {
    Legacy legacy;
    /// With the handshakes that are under way, and the requests that wait for an answer.
    std::unique_ptr<Handshaker> handshaker;
    std::vector<JoinAttempt> attempts;
    /// Members that have not come by then have dropped.
    Time deadline{};
    /// False if `PeerState::game` is still this peer's own, and not the first host's.
    bool has_first_state = false;
    /// The first match was being loaded, and has to start again.
    bool repeats_first_start = false;
    /// See `HandOver::is_uncontested`.
    bool is_uncontested = false;
};

}  // namespace instep::net

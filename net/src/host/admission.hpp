#pragma once

#include <variant>

#include "host/handshaker.hpp"
#include "host/roster.hpp"

namespace instep::net {

/// A refusal, a member who returns, with its ticket or as an awaited one, or a newcomer with the seats that
/// it is to get.
using Admission = std::variant<Goodbye, const Member*, PeerInfo>;

/// Decides on an attempt to join, and changes nothing.
Admission decide_admission(const JoinAttempt& attempt, const Roster& roster, const PeerState& host,
                           const HostOptions& options);

}  // namespace instep::net

#pragma once

#include <instep/net/options.hpp>
#include <instep/replay/simulation.hpp>

#include "channel/packet_cipher.hpp"

// Checks what a session is made from.

namespace instep::net {

Status check_options(const HostOptions& options);
Status check_options(const JoinOptions& options);

/// Passes on a failed check of the options. Otherwise it starts the cryptography, checks the profiles, and
/// adds default ones until every player has one.
Status prepare(const Status& options, const Simulation* game, std::uint32_t players,
               std::vector<Bytes>& profiles);

/// Nothing for an empty text. Space around it, as a file has, is ignored.
Result<std::optional<Token>> parse_ticket(std::string_view text);

}  // namespace instep::net

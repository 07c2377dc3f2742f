#pragma once

#include <string>
#include <string_view>

#include "channel/packet_cipher.hpp"

namespace instep::net::relay {

/// A number below 21^9, which is about 2^39.5.
using Code = std::uint64_t;

/// A code is a hash of its room's secret, so a relay that has forgotten the room can tell who may restore it.
Code code_of(const Token& secret);

/// Nine characters in three groups.
std::string code_text(Code code);
Result<Code> read_code(std::string_view text);

}  // namespace instep::net::relay

#pragma once

#include <optional>
#include <string>
#include <string_view>

#include <instep/core/bytes.hpp>

// Bytes as hexadecimal text, in a time that does not depend on them, since tickets are secret.

namespace instep::net {

std::string to_hex(ByteView bytes);

/// Nothing unless the text is one or more pairs of digits.
std::optional<Bytes> from_hex(std::string_view text);

}  // namespace instep::net

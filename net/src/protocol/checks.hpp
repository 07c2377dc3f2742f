#pragma once

#include <optional>
#include <string>
#include <string_view>

#include <instep/core/detail/checks.hpp>
#include <instep/net/limits.hpp>
#include <instep/replay/simulation.hpp>

#include "channel/basics.hpp"

// The limits, checked alike on what the user passes and on what the other end sends.

namespace instep::net {

using detail::check_range;
using detail::first_failure;

Status check_delay(std::optional<std::uint32_t> ticks);
Status check_timeout(std::string_view what, std::chrono::milliseconds timeout);
Status check_profile(const Simulation& game, ByteView profile);
Status check_command(const Simulation& game, ByteView command);
Status check_message(ByteView message, std::size_t recipients);

/// What a command counts towards a seat's budget.
inline std::size_t command_cost(ByteView command) {
    return command.size() + command_overhead_bytes;
}

/// Checks that a command fits a seat's budget beside those that wait.
Status check_command_budget(int seat, std::size_t pending, ByteView command);

/// A time in words: "2 s", "0.5 s".
std::string seconds_text(Time time);

}  // namespace instep::net

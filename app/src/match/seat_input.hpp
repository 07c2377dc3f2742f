#pragma once

#include "match/bot.hpp"

#include <instep/net/session_base.hpp>

namespace instep::app {

/// Fills in a local seat's input from its bot or, with none, from the controls, and submits the command that
/// goes with it. With neither, the input stays as it is. It fails only if the command was not sent.
Status play_seat(SessionBase& session, const detail::GameAdapter& game, int seat,
                 std::span<std::uint8_t> input, Bot* bot, const std::optional<Controls>& controls);

}  // namespace instep::app

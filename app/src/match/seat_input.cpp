#include "match/seat_input.hpp"

namespace instep::app {

Status play_seat(SessionBase& session, const detail::GameAdapter& game, int seat,
                 std::span<std::uint8_t> input, Bot* bot, const std::optional<Controls>& controls) {
    const Simulation& state = session.current_simulation();
    std::optional<Bytes> command;
    if (bot != nullptr) {
        command = bot->play(state, seat, input);
    } else if (controls) {
        game.controls(state, *controls, seat, input);
        command = game.command(state, *controls, seat);
    }
    const Status sent = command ? session.submit_bytes(seat, *command) : Status();
    return sent ? sent : Error{"a command was not sent: " + sent.error().message};
}

}  // namespace instep::app

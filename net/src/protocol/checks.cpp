#include "protocol/checks.hpp"

namespace instep::net {

Status check_delay(std::optional<std::uint32_t> ticks) {
    return check_range("the input delay", ticks.value_or(0), 0, max_input_delay, " ticks");
}

Status check_timeout(std::string_view what, std::chrono::milliseconds timeout) {
    return check_range(what, timeout.count(), min_timeout.count(), max_timeout.count(), " ms");
}

Status check_profile(const Simulation& game, ByteView profile) {
    const Status size = check_range("the profile", std::ssize(profile), 0, max_profile_bytes, " bytes");
    return size ? game.check_profile(profile) : size;
}

Status check_command(const Simulation& game, ByteView command) {
    const Status size = check_range("the command", std::ssize(command), 0, max_command_bytes, " bytes");
    return size ? game.check_command(command) : size;
}

Status check_message(ByteView message, std::size_t recipients) {
    return first_failure({
        check_range("the message", std::ssize(message), 0, max_message_bytes, " bytes"),
        check_range("the number of recipients", static_cast<std::int64_t>(recipients), 0,
                    max_seats + max_spectators + 1),
    });
}

Status check_command_budget(int seat, std::size_t pending, ByteView command) {
    if (pending + command_cost(command) <= max_pending_command_bytes) {
        return {};
    }
    return Error{"seat " + std::to_string(seat) + " has " + std::to_string(pending) +
                 " bytes of commands waiting, and " + std::to_string(command_cost(command)) +
                 " more would pass its budget of " + std::to_string(max_pending_command_bytes)};
}

std::string seconds_text(Time time) {
    const auto tenths = std::chrono::round<std::chrono::duration<std::int64_t, std::deci>>(time).count();
    std::string text = std::to_string(tenths / 10);
    if (tenths % 10 != 0) {
        text.append(".").append(std::to_string(tenths % 10));
    }
    return text.append(" s");
}

}  // namespace instep::net

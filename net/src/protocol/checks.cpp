#include "protocol/checks.hpp"

namespace instep::net {

Status check_range(std::string_view what, std::int64_t value, std::int64_t lowest, std::int64_t highest,
                   std::string_view unit) {
    if (value >= lowest && value <= highest) {
        return {};
    }
    return Error{std::string(what) + " is " + std::to_string(value) + std::string(unit) + "; it must be " +
                 std::to_string(lowest) + " to " + std::to_string(highest) + std::string(unit)};
}

Status first_failure(std::initializer_list<Status> statuses) {
    for (const Status& status : statuses) {
        if (!status) {
            return status;
        }
    }
    return {};
}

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
    return std::to_string(tenths / 10) + (tenths % 10 != 0 ? "." + std::to_string(tenths % 10) : "") + " s";
}

}  // namespace instep::net

#include <instep/replay/record.hpp>

#include <instep/core/clock.hpp>

namespace instep {

Status check_settings(const MatchSettings& settings) {
    if (settings.tick_rate < 1 || settings.tick_rate > max_tick_rate) {
        return Error{"the tick rate is " + std::to_string(settings.tick_rate) + "; it must be 1 to " +
                     std::to_string(max_tick_rate)};
    }
    if (settings.seats < 1 || settings.seats > max_seats) {
        return Error{"the match has " + std::to_string(settings.seats) + " seats; it must have 1 to " +
                     std::to_string(max_seats)};
    }
    return {};
}

SeatSet Record::seats_with(StreamEvent::Kind kind) const {
    SeatSet seats = 0;
    for (const StreamEvent& event : events) {
        if (event.kind == kind && event.seat < max_seats) {
            seats |= seat_bit(event.seat);
        }
    }
    return seats;
}

}  // namespace instep

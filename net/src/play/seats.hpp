#pragma once

#include <bit>

#include <instep/replay/record.hpp>

namespace instep::net {

/// Calls `visit(seat)` for each seat of a set, in ascending order.
template <class Visit>
void for_each_seat(SeatSet seats, const Visit& visit) {
    for (; seats != 0; seats &= seats - 1) {
        visit(std::countr_zero(seats));
    }
}

}  // namespace instep::net

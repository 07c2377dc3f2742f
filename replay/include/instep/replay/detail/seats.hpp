#pragma once
#include <instep/core/detail/push_macros.hpp>

#include <bit>
#include <cstddef>

#include <instep/replay/record.hpp>

namespace instep::detail {

/// The seats of a set, in ascending order. It holds a copy of the set, so the loop may change the original.
class SeatRange {
public:
    class Iterator {
    public:
        using value_type = int;
        using difference_type = std::ptrdiff_t;

        constexpr Iterator() = default;
        constexpr explicit Iterator(SeatSet remaining) : remaining_(remaining) {}

        constexpr int operator*() const { return std::countr_zero(remaining_); }
        constexpr Iterator& operator++() {
            remaining_ &= remaining_ - 1;  // clears the lowest set bit
            return *this;
        }
        constexpr Iterator operator++(int) {
            const Iterator before = *this;
            ++*this;
            return before;
        }
        constexpr bool operator==(const Iterator&) const = default;

    private:
        SeatSet remaining_ = 0;
    };

    constexpr explicit SeatRange(SeatSet seats) : seats_(seats) {}

    [[nodiscard]] constexpr Iterator begin() const { return Iterator(seats_); }
    [[nodiscard]] constexpr Iterator end() const { return {}; }

private:
    SeatSet seats_;
};

/// For `for (const int seat : each_seat(set))`.
[[nodiscard]] constexpr SeatRange each_seat(SeatSet seats) {
    return SeatRange(seats);
}

}  // namespace instep::detail

#include <instep/core/detail/pop_macros.hpp>

#pragma once

#include <optional>

#include "channel/basics.hpp"

namespace instep::net::relay {

/// Turns a caller's clock into one that starts at 0 and never goes back.
class SteadyTime {
public:
    Time read(Time callers) {
        if (!offset_ || callers + *offset_ < now_) {
            offset_ = now_ - callers;
        }
        now_ = callers + *offset_;
        return now_;
    }

    [[nodiscard]] Time now() const { return now_; }
    [[nodiscard]] Time on_callers_clock(Time time) const { return time - offset_.value_or(Time{}); }

    /// The next reading is of another clock, and counts as no time.
    void change_caller() { offset_.reset(); }

private:
    Time now_{};
    std::optional<Time> offset_;
};

}  // namespace instep::net::relay

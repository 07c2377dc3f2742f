#pragma once

#include "solver/batch.hpp"

#include <instep/core/joint.hpp>

namespace instep::physics {

/// What follows from the tick rate and the number of substeps.
struct Timing {
    Timing() = default;
    Timing(std::uint32_t ticks_per_second, std::uint32_t substeps_per_tick);

    [[nodiscard]] Springiness spring(const Spring& spring) const;

    /// How far a body turns in substeps whose rim speeds have this sum, its rim being 2^rim m.
    [[nodiscard]] Turns turn(Speed sum, int rim) const {
        return {detail::mul_shift(sum.raw, turns_per_metre.raw, 62 + 20 - 32 + rim)};
    }

    std::int64_t tick_rate = 0;
    std::int64_t substeps = 0;
    /// Substeps per second.
    std::int64_t rate = 0;
    /// For estimates only. State advances by dividing by `rate`, so that no rounded time step adds up.
    Q<32> tick{};
    Q<32> substep{};
    /// 1 / (2π rate).
    Q<62> turns_per_metre{};
    /// Between dynamic bodies; against one that cannot give way; and of a rigid joint.
    Softness yielding{};
    Softness firm{};
    Springiness joint{};
    /// An eighth of a turn in a tick, rad/s.
    Speed fastest_turn{};
    /// The way that two shapes may close in a tick and still be stopped by the rows of a contact.
    Length fastest_closing{};
};

}  // namespace instep::physics

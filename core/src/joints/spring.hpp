#pragma once

#include "arithmetic/formats.hpp"

#include <instep/core/joint.hpp>

// A spring of frequency f and damping ratio ζ has an error C, a speed v and a mass m. With x = 2π f h for the
// substep h, and v' the speed at the substep's end, its impulse is
//
//     λ = -m (y² C / h + a v')        y = 2 sin(x / 2)        a = 2 ζ x
//
// Without damping this is symplectic Euler, which loses nothing, and y in place of x makes its period exact.
// But it is only stable while the springs on a body are slow beside the substep. The sum of their y² is the
// body's `load`, which bounds the square of the fastest swing that they can make together. Beyond a load of
// 2, a is raised to at least y² (1 - 2 / load). That tends to implicit Euler, which is stable at any
// stiffness, and damps.
namespace instep::physics {

struct SpringSim {
    /// y² / h, in 1/s; and 2 ζ x.
    Q<32> stiffness{};
    Q<32> damping{};

    /// `rate` is 1 / h.
    static SpringSim of(const Spring& spring, std::int64_t rate);

    /// The same with the damping that keeps it stable.
    [[nodiscard]] SpringSim under(Q<16> load, std::int64_t rate) const;

    /// The same, no stiffer than iteration can make it: see joints/joint_kernel.hpp. That falls with the
    /// square of a body's `crowding`, the sum of its shares of its joints' inverse masses, which is 2 in a
    /// square net.
    [[nodiscard]] SpringSim iterated(Q<16> crowding, std::int64_t rate) const;

    /// The speed per metre of error that it would give its own mass: stiffness / (1 + a).
    [[nodiscard]] Q<32> bias_rate() const { return quotient<32>(stiffness, whole<32>(1) + damping); }
};

}  // namespace instep::physics

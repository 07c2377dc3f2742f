#pragma once

#include "solver/timing.hpp"
#include "step/step_data.hpp"

// The constraints that tie one body to the world: locked axes, and friction against the floor.
//
// A lock takes away the velocity along its axis, and the integrator's limit keeps the body from moving there.
//
// Floor friction takes an ellipsoid for the limit surface of Goyal, Ruina and Papadopoulos, "Planar sliding
// with dry friction", 1991. With ρ the radius of gyration, u = (vx, vy, ρ ω) has the kinetic energy m |u|² /
// 2, and for a deceleration a and a substep h the accumulated impulse per mass is
//
//     λ' = λ - u,  shortened to a h if it is longer;  and λ' - λ is applied.
//
// So sliding and spinning share one budget and stop together, and a sliding body keeps its direction.
namespace instep::physics {

class BodyConstraints {
public:
    /// Finds the constrained bodies, and keeps their integrators from moving them along locked axes.
    void prepare(const Timing& timing, const BodySet& bodies, BodyMotions& motions);

    /// Follows the contacts' warm start. Joints are solved next, and must not find a body free that the floor
    /// was holding; so a jointed body repeats its stored impulse, and any other is simply solved.
    void warm_start(std::span<const FloorImpulse> stored, Velocity* velocities);

    /// One iteration of the locks alone; and of the locks and the floor.
    void solve_locks(Velocity* velocities) const;
    void solve(Velocity* velocities);

    void store(std::vector<FloorImpulse>& stored) const;

private:
    struct Lock {
        std::uint32_t body;
        bool lock_x;
        bool lock_y;
    };
    struct Floor {
        std::uint32_t body;
        bool jointed;
        /// ρ / R, which turns the speed of the rim into ρ ω.
        Q<16> gyration;
        Speed limit;
        FloorImpulse impulse;

        /// Makes the accumulated impulse the nearest to this one that friction can give.
        void apply(Velocity& velocity, Vector<20> linear, Speed spin);
        void solve(Velocity& velocity);
    };

    std::vector<Lock> locks_;
    std::vector<Floor> floors_;
};

}  // namespace instep::physics

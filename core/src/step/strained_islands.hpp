#pragma once

#include "joints/joint_schedule.hpp"
#include "step/stages.hpp"

// What keeps iterated joints stable under loads that pull them open.
//
// Geometric stiffness. As joints/direct_dampers.cpp explains, a body under great tension swings faster than
// the substeps can follow, and needs a damper D on its spin. A row for it would not converge, so it is solved
// in advance: the joints' rows take the body's inertia to be I + D, and its spin to be I / (I + D) of what it
// was.
//
// Rebound. An island with a D of 3 I or more is *strained*. Its joints are springs whose stiffness changes
// with their pose, so a load that bounces on them could get back more than it put in. It gets back nothing.
// Let Δ be the change that they make in a substep, but for motors and target joints. So much of it is undone
// that the island has no more kinetic energy than without it: with the mass matrix M and the final velocities
// v, the share 2 vᵀMΔ / ΔᵀMΔ - 1.
namespace instep::physics {

class StrainedIslands {
public:
    /// What it works on until the tick ends. All arrays are by awake index.
    struct Context {
        const Solve* stage;
        const JointIslands* islands;
        std::span<const JointLink> links;
        const JointSchedule* schedule;
        const JointKernels* kernels;
        JointPass pass;
        /// Those of the pass, whose spare parts it writes.
        Velocity* rotations;
    };

    void begin(const Context& context);

    /// Sizes the dampers for the joints' present impulses. The Jacobians must be updated after it.
    void size_dampers();
    /// Before a solve or a relax.
    void damp_spins() const;

    /// Before and after all that the joints do in a substep.
    void watch();
    void absorb_rebound();

private:
    struct Damper {
        std::uint32_t body;
        /// I / (I + D).
        Ratio share;
    };

    struct Island {
        /// Whether a kinematic body moves it, and so may add energy through any joint.
        bool is_driven = false;
        bool is_strained = false;
        /// The log2 of its unit of mass.
        int mass_log2 = -Wide::fraction_bits;
        /// vᵀMΔ and ΔᵀMΔ.
        Q<32> along{};
        Q<32> square{};
    };

    struct Member {
        std::uint32_t body;
        std::uint32_t island;
        /// Its mass, and its inertia over R².
        Ratio mass;
        Ratio spin_mass;
        /// `Integrator::free` before the joints act; and then Δ.
        Velocity change;
    };

    void find_driven_islands();
    void add_members();

    Context context_{};
    std::vector<Damper> dampers_;
    /// By their roots; empty until one is strained in this tick.
    std::vector<Island> islands_;
    std::vector<Member> members_;
    /// By awake index: see `JointKernels`.
    std::vector<Velocity> tensions_;
    std::vector<Velocity> driven_;
};

}  // namespace instep::physics

#pragma once

#include "joints/direct_solver.hpp"
#include "joints/tree_batch.hpp"
#include "solver/batch.hpp"

namespace instep::physics {

/// Puts the islands that are free trees of hinges into batches for joints/tree_kernel.hpp, which solves them
/// as exactly as `DirectSolver` does and many times as fast.
///
/// It has 32 bits and no dampers. So it takes a tree only in the ticks in which that is *calm*: its masses
/// fit, and it is neither pulled hard, whirled nor torn open. That follows from the state alone.
///
/// Islands are numbered as in `JointIslands::direct`, and their joints as in the island. Calls for different
/// batches may run at once.
class TreeSolver {
public:
    struct Hinge {
        const JointSim* sim;
        SpringSim spring;
    };

    /// Makes empty batches, which serve for as long as the islands stay the same.
    void arrange(std::span<const JointIsland> islands);

    [[nodiscard]] std::span<TreeBatch> batches() { return batches_; }
    [[nodiscard]] std::span<const std::uint32_t> islands_of(std::size_t batch) const;

    /// After `arrange`, and whenever one of a tree's sims has changed. `bodies` is by awake index.
    void define(std::uint32_t island, const Timing& timing, const DirectSolver::Body* bodies,
                std::span<const Hinge> hinges);

    /// In each tick: begins a tree, and then hands over each of its joints, with its angle.
    void begin(std::uint32_t island);
    void load(std::uint32_t island, std::size_t joint, const JointSolverState& state, Q<20> angle);

    /// Once the kernel has begun too. It is false for an island that is no tree.
    [[nodiscard]] bool is_calm(std::uint32_t island) const;

    /// Which calm trees are `selected`, and the batches that have one.
    void clear_selection();
    void select(std::uint32_t island);
    [[nodiscard]] std::span<const std::uint32_t> selection() const { return selection_; }

    /// Adds what `solve_again` has done to a batch's bodies since the last call to their `Integrator::free`.
    void take_added(std::uint32_t batch, Integrator* integrators);

    /// The impulses of a calm tree's joint in the last substep.
    [[nodiscard]] WideImpulses impulses(std::uint32_t island, std::size_t joint) const;

private:
    /// What converts between a joint and its limb.
    struct Link {
        std::uint8_t limb = 0;
        /// -1 if the limb is the joint's body A, else 1.
        std::int8_t sign = 1;
        bool has_motor = false;
        bool has_spring = false;
        bool has_angle = false;
        /// The joint's impulses for a unit of the limb's.
        Q<16> force_unit{};
        Q<16> torque_unit{};
        /// In the joint's units: the most that it may bear, and the least of a saturated motor.
        Speed max_force{};
        Speed saturation{};
        Packed<20> rest{};
    };

    struct Tree {
        /// `JointIsland::no_node` if the island is no tree.
        std::uint32_t batch = JointIsland::no_node;
        std::uint32_t lane = 0;
        /// Whether its masses and drives fit the kernel's formats.
        bool fits = false;
        std::uint32_t limb_count = 0;
        std::array<std::uint8_t, max_tree_bodies> parents{};
        /// By limb: its awake index. By joint: its link.
        std::array<std::uint32_t, max_tree_bodies> bodies{};
        std::array<Link, max_tree_bodies - 1> links{};
    };

    /// The log2 of a limb's μ and L.
    struct Units {
        int mass = 0;
        int length = 0;
    };

    static void find_form(const JointIsland& island, Tree& tree);
    [[nodiscard]] LimbColumns& limb_of(const Tree& tree, std::size_t limb) const {
        return batches_[tree.batch].limbs[limb];
    }
    [[nodiscard]] std::array<Units, max_tree_bodies> choose_units(const Tree& tree,
                                                                  const DirectSolver::Body* bodies) const;
    bool define_body(const Tree& tree, std::size_t index, const Timing& timing,
                     const DirectSolver::Body& body, Units units, Units parent) const;
    bool define_drives(const Tree& tree, Link& link, const Timing& timing, const Hinge& hinge,
                       Units units) const;

    /// By island.
    std::vector<Tree> trees_;
    /// The islands that are trees, batch by batch; and where each batch begins in that.
    std::vector<std::uint32_t> order_;
    std::vector<std::uint32_t> firsts_;
    std::vector<std::uint32_t> selection_;
    std::vector<TreeBatch> batches_;
    std::vector<LimbColumns> limbs_;
};

}  // namespace instep::physics

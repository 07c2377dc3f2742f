#pragma once

#include "joints/joint_schedule.hpp"
#include "joints/tree_solver.hpp"
#include "step/stages.hpp"
#include "step/strained_islands.hpp"

namespace instep::physics {

/// The joints' part in the substeps. It hands each island to the direct or the iterative solver, and does
/// what the two have in common. Whatever a joint adds to a body's velocity it adds to `Integrator::free` too,
/// so that the contacts' warm start does not repeat it.
class JointSolver {
public:
    /// The stage must last until `finish`.
    void begin(const Solve& stage);

    /// Before the contacts are solved.
    void solve();
    /// After them: lets the two take more turns where contacts press hard on a directly solved island.
    void solve_loaded_islands();
    /// The islands that are solved directly; and more turns of some of them, in the solve or the relax. Only
    /// `end_selection`, after the last turn, brings `Integrator::free` up to date.
    [[nodiscard]] std::span<const JointIsland> direct_islands() const;
    void select(std::uint32_t island);
    void solve_selected();
    void end_selection();
    /// Just before the bodies move: adds to their velocities what corrects the joints' errors.
    void add_corrections();
    /// Just after they have moved: takes that away again, and relaxes the joints where they stand.
    void relax();

    /// Stores the joints' impulses and windings, once the bodies have their displacements.
    void finish();

private:
    /// In bodies or joints, for what takes a few nanoseconds and a few tens; and in islands or batches of
    /// trees.
    static constexpr std::size_t light_grain = 1024;
    static constexpr std::size_t item_grain = 192;
    static constexpr std::size_t island_grain = 1;

    /// Calls `act(item)` for all of a list, in parallel.
    template <class List, class Act>
    void each(List&& list, std::size_t grain, const Act& act) const {
        stage_->workers.for_each(list.size(), grain, [&](Range range) {
            for (std::uint32_t index = range.begin; index < range.end; ++index) {
                act(list[index]);
            }
        });
    }

    // joint_solver.cpp
    void list_bodies();
    void survey_joints();
    void update_poses(Range batches);
    [[nodiscard]] Turns angle_of_joint(std::uint32_t joint) const;
    [[nodiscard]] SpringSim spring_of(const JointSim& sim) const;
    void define_iterated();
    void begin_iterated();
    void add_loads();

    // direct_islands.cpp
    void define_tree(std::uint32_t island);
    void begin_trees(bool rearranged);
    void begin_island(std::uint32_t index);
    void begin_direct(bool rearranged);
    void find_touching();
    void solve_direct();
    void relax_direct();
    void finish_direct();

    // loaded_islands.cpp
    bool find_loaded_islands();
    void find_loaded_contacts();

    const Solve* stage_ = nullptr;
    JointIslands islands_;
    struct GeneralSolver {
        DirectSolver solver;
        std::vector<DirectSolver::Joint> joints;
    };
    /// By direct island; and the islands for which that is in use in this tick, as they are no calm trees.
    std::vector<GeneralSolver> direct_;
    std::vector<std::uint32_t> general_;
    std::vector<std::uint32_t> selected_;
    TreeSolver trees_;
    const TreeKernels* tree_kernels_ = nullptr;
    TreePass tree_pass_{};
    JointSchedule schedule_;
    const JointKernels* kernels_ = nullptr;
    JointPass pass_{};
    StrainedIslands strained_;

    /// Where a body begins the tick.
    struct StartPose {
        std::uint32_t body;
        PackedVector<20> center;
        Angle angle;
        Rotation rotation;
        Packed<16> inv_rim;
    };

    /// What counting a hinge's turns needs of its sim.
    struct Hinge {
        std::uint32_t joint;
        std::uint32_t body_a;
        std::uint32_t body_b;
        Angle reference;
    };
    std::vector<Hinge> hinges_;
    std::vector<std::uint32_t> breakable_;

    /// The sims of the last tick. While a sim is shared with these, all that was worked out from it still
    /// holds.
    SharedArray<JointSim> known_sims_;
    /// By awake index of joints.
    std::vector<const JointSim*> sims_;
    std::vector<JointLink> links_;
    /// By awake index of bodies.
    std::vector<Velocity> positions_;
    std::vector<Velocity> rotations_;
    std::vector<Velocity> corrections_;
    std::vector<DirectSolver::Body> direct_bodies_;
    /// Whether it has a contact: 0 or 1.
    std::vector<std::uint8_t> touching_;
    /// Empty unless a joint has a spring: see joints/spring.hpp.
    std::vector<Q<16>> spring_loads_;
    std::vector<Q<16>> crowding_;

    /// The bodies that have joints; those of them that are dynamic; those with a locked axis; and those that
    /// are solved directly.
    std::vector<StartPose> jointed_;
    std::vector<std::uint32_t> moved_by_joints_;
    std::vector<std::uint32_t> locked_;
    std::vector<std::uint32_t> corrected_;
    std::vector<std::uint32_t> known_locked_;
    /// The indices of `jointed_`, padded with the ground to whole batches.
    std::vector<std::uint32_t> jointed_indices_;

    /// A batch with contacts of loaded islands, and its bodies with the ground in all other lanes.
    struct LoadedBatch {
        Batch* batch;
        bool is_static;
        std::array<std::uint32_t, batch_width> body_a;
        std::array<std::uint32_t, batch_width> body_b;
        std::array<Column<20>, 2> saved_impulses;

        /// Between these two, the kernel solves only the contacts of loaded islands.
        void mask();
        void unmask();
    };
    std::vector<LoadedBatch> loaded_batches_;
    /// By direct island: 0 or 1. The second is what `loaded_batches_` was made for, if in this tick.
    std::vector<std::uint8_t> is_loaded_;
    std::vector<std::uint8_t> listed_loaded_;

    /// Beside `Solve::joint_loads`: where the joint is solved, and the sum of its impulses.
    struct LoadSum {
        std::uint32_t island;
        std::uint32_t number;
        WideImpulses sum;
    };
    std::vector<LoadSum> load_sums_;
};

}  // namespace instep::physics

#pragma once

#include "joints/direct_solver.hpp"
#include "joints/joint_schedule.hpp"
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
    /// The islands that are solved directly; and one more turn of one, in the solve or the relax.
    [[nodiscard]] std::span<const JointIsland> direct_islands() const;
    void solve_again(std::size_t island);
    /// Just before the bodies move: adds to their velocities what corrects the joints' errors.
    void add_corrections();
    /// Just after they have moved: takes that away again, and relaxes the joints where they stand.
    void relax();

    /// Stores the joints' impulses and windings, once the bodies have their displacements.
    void finish();

private:
    void survey_joints();
    void update_poses();
    [[nodiscard]] Turns angle_of_joint(std::uint32_t joint) const;
    [[nodiscard]] SpringSim spring_of(const JointSim& sim) const;
    void begin_direct();
    void find_touching();
    void begin_iterated();
    void add_loads();
    bool find_loaded_islands();
    void find_loaded_contacts();

    const Solve* stage_ = nullptr;
    JointIslands islands_;
    std::vector<DirectSolver> direct_;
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
    std::vector<DirectSolver::Joint> island_joints_;

    /// A batch with contacts of loaded islands, and its `body_a` with all other lanes emptied.
    struct LoadedBatch {
        Batch* batch;
        std::array<std::uint32_t, batch_width> body_a;
        bool is_static;
    };
    std::vector<LoadedBatch> loaded_batches_;
    /// By direct island: 0 or 1.
    std::vector<std::uint8_t> is_loaded_;

    /// Beside `Solve::joint_loads`: where the joint is solved, and the sum of its impulses.
    struct LoadSum {
        std::uint32_t island;
        std::uint32_t number;
        WideImpulses sum;
    };
    std::vector<LoadSum> load_sums_;
};

}  // namespace instep::physics

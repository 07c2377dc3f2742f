#pragma once

#include "joints/joint_islands.hpp"
#include "joints/row_system.hpp"

namespace instep::physics {

/// Solves an island of joints exactly, whatever its masses, through joints/row_system.hpp.
///
/// A substep first `solve`s. The bodies then move, and `relax` takes away what speed is left along the rigid
/// rows as they stand then. Each of the two is a projection, and so cannot add energy. Three things come with
/// them:
///
/// - Curvature. Anchors move on arcs, so the solve aims each row along the chord. This returns the energy
///   that the relax takes, as in RATTLE, and is taken back as far as it returns more.
/// - Errors of position are corrected by a velocity of their own, which moves the bodies and is then dropped.
/// - Geometric stiffness. Tension makes a light link swing faster than the substeps can follow. Such a link
///   is damped toward the mean spin of those like it, after Andrews, Teichmann and Kry.
class DirectSolver {
public:
    struct Body {
        /// Of a dynamic body only.
        Wide mass;
        std::array<bool, 2> locked;
        Inertia inertia;
        Packed<20> max_spin;
    };

    struct Joint {
        const JointSim* sim;
        /// Its angle at the start of the tick.
        Q<20> angle;
        SpringSim spring;
        WideImpulses impulses;
    };

    /// What it works on, by awake index.
    struct Context {
        const Timing* timing;
        JointPoses poses;
        const Body* bodies;
    };

    /// Begins a tick. `joints` is beside the island's, which must last as long.
    void begin(const Context& context, const JointIsland& island, std::span<const Joint> joints,
               const Velocity* velocities);

    /// Writes the velocities that correct its bodies' positions to `corrections`.
    void solve(Velocity* velocities, Velocity* corrections);
    /// Between the two: solves for the same targets again, after contacts have changed the velocities.
    void solve_again(Velocity* velocities);
    /// Before that: aims the rows at undoing a little of their drift. A correction cannot close a joint
    /// against a contact, but a velocity builds up the contact's impulse until the other body gives way.
    void press_on_contacts();
    void relax(Velocity* velocities);

    /// The impulses of the island's joint with this number in the last substep.
    [[nodiscard]] WideImpulses impulses(std::size_t joint) const;

private:
    /// What a row is for.
    enum class Role : std::uint8_t { rigid, spring, motor, lower, upper, damper };
    /// How a Jacobian's direction moves: not at all, with both anchors, or with body A.
    enum class Swing : std::uint8_t { still, rod, rail };

    /// Beside each node.
    struct NodeInfo {
        std::uint32_t body;
        /// log2(L / R).
        int spin_shift;
        /// Whether its spin takes part.
        bool turns;
        /// h² times its geometric stiffness, over h / L.
        RowImpulse tension;
        /// What curvature added to its velocity in this substep.
        Triple<42> curving;
    };

    /// Beside each Jacobian.
    struct Axis {
        /// Metres, or the arc of an angle.
        Q<32> coordinate{};
        /// How far each lever reaches along the direction, over L.
        Ratio along_a{};
        Ratio along_b{};
        Swing swing = Swing::still;
        bool is_angle = false;
    };

    /// Beside each row.
    struct Part {
        Role role;
        /// Where its impulse is kept.
        Speed WideImpulses::*stored;
        /// The coordinate that it keeps, seeks or stops at.
        Q<32> goal;
        /// A spring's mass times 1 + a; and its `bias_rate`.
        RowMass spring_mass;
        Q<32> bias_rate;
    };

    /// A joint has three Jacobians from `3 * number`: two for its anchors, and one for its angle.
    struct JointInfo {
        const JointSim* sim;
        Q<20> angle;
        std::uint32_t first_row;
        std::uint32_t end_row;
        /// The reduced mass, and the reduced inertia over L².
        RowMass mass;
        RowMass spin_mass;
    };

    /// A row against the fast swinging of a body, or of a distance joint's line.
    struct Damper {
        std::uint32_t row;
        /// The node; or the joint's number, if `is_rod`.
        std::uint32_t owner;
        bool is_rod;
        /// The mass that holds out against the tension without it.
        RowMass mass;
        /// Its row's speed at the start of the substep.
        RowSpeed previous;
        /// Whether it holds its body or rod at the fastest spin allowed instead.
        bool at_limit = false;
    };

    // direct_setup.cpp
    void choose_length(const JointIsland& island, std::span<const Joint> joints, const Velocity* velocities);
    void add_bodies(const JointIsland& island);
    std::uint32_t add_fixed_node(std::uint32_t body);
    void add_joint(const Joint& joint, Sparsity::Edge ends, const Sparsity& sparsity);
    void add_row(const Joint& joint, std::uint32_t jacobian, Role role, Speed WideImpulses::*stored,
                 Q<20> goal = {});
    void add_drives(const Joint& joint, std::uint32_t jacobian, std::uint32_t motor_jacobian);
    void add_damper(std::uint32_t jacobian, std::uint32_t owner, bool is_rod, RowMass mass);
    [[nodiscard]] RowImpulse impulse_of(Wide force, bool is_torque) const;
    void update_jacobians();
    void set_line(std::uint32_t jacobian, Direction direction, Point lever_a, Point lever_b,
                  Length coordinate);
    void load(const Velocity* velocities);
    [[nodiscard]] Velocity to_velocity(std::uint32_t node, const Triple<42>& velocity) const;
    void store(Velocity* velocities) const;

    // direct_solver.cpp
    [[nodiscard]] Q<32> error_of(std::size_t row) const;
    [[nodiscard]] Q<32> drift_of(std::size_t row) const;
    [[nodiscard]] RowSpeed per_substep(Q<32> distance) const;
    [[nodiscard]] RowSpeed curvature_of(std::uint32_t jacobian) const;
    [[nodiscard]] Q<50> energy_of(std::uint32_t node, const Triple<42>& velocity) const;
    void aim_rows(bool relaxing);
    void settle(bool watch_tension);
    RowSpeed update_curvatures();
    void follow_curves();
    void correct_positions(Velocity* corrections);

    // direct_dampers.cpp
    [[nodiscard]] Ratio lever_of(const Damper& damper) const;
    [[nodiscard]] RowMass geometric_stiffness(const Damper& damper) const;
    void remember_spins();
    void reset_dampers();
    bool raise_dampers(bool exactly);
    void aim_dampers();
    bool limit_spins();
    [[nodiscard]] Q<32> largest_turn() const;
    void stiffen_dampers();
    [[nodiscard]] bool is_taut(const Damper& damper) const;

    Context context_{};
    RowSystem system_;
    std::vector<NodeInfo> nodes_;
    std::vector<Axis> axes_;
    std::vector<Part> parts_;
    std::vector<JointInfo> joints_;
    std::vector<Damper> dampers_;
    /// By row: targets, and the impulses by which dampers are sized.
    std::vector<RowSpeed> targets_;
    std::vector<RowImpulse> loads_;
    /// The rows, while a correction changes their dampers.
    std::vector<Row> saved_rows_;
    /// By node: velocities from before a solution.
    std::vector<Triple<42>> before_;

    /// The log2 of the units, and of the stiffness of a rigid row in them.
    int length_log2_ = 0;
    int mass_log2_ = 0;
    int rigid_log2_ = 0;
    RowMass total_mass_{};
    /// h / L.
    Q<32> substep_over_length_{};
    /// Twice the kinetic energy of `curving`.
    Q<50> curving_energy_{};
};

}  // namespace instep::physics

#pragma once

#include "arithmetic/vector.hpp"
#include "joints/block_matrix.hpp"

// The equations of an island of joints, solved all at once. A row with the Jacobian J gives the impulse
//
//     λ' = clamp(reference - stiffness (J v' - target), lower, upper)
//
// where v' are the velocities that result. A rigid row is very stiff, and has its last impulse as the
// reference, which makes this the method of multipliers. With the mass matrix M, the impulses λ applied so
// far, and a guess at which rows are clamped, the change of the velocities solves
//
//     (M + Σ stiffness Jᵀ J) Δv = Σ Jᵀ (reference - λ - stiffness (J v - target))
//
// in which a clamped row has no stiffness, and its bound for a reference. The matrix has a block for each
// body and each jointed pair, and is positive definite even if joints are redundant.
//
// Each island has its own units, both powers of two. That of length, L, is at least every lever, and an angle
// is counted as the arc θ L. That of mass makes a rigid row's stiffness a little less than 1.
namespace instep::physics {

using RowMass = Q<60>;
using RowSpeed = Q<42>;
using RowImpulse = Q<56>;

/// A body.
struct RowNode {
    Triple<42> velocity{};
    /// Its mass, and its inertia over L².
    RowMass mass{};
    RowMass spin_mass{};
    /// Whether it has infinite mass along x and y. Its velocity there must be zero.
    std::array<bool, 2> locked{};

    template <int Bits>
    [[nodiscard]] Triple<Bits> along_free_axes(const Triple<Bits>& all) const {
        return {locked[0] ? Q<Bits>{} : all[0], locked[1] ? Q<Bits>{} : all[1], all[2]};
    }
};

/// J v = direction·(vB - vA) + arm_b wB - arm_a wA.
struct RowJacobian {
    /// Nodes; and their block, if both are dynamic.
    std::uint32_t a = 0;
    std::uint32_t b = 0;
    std::uint32_t block = 0;
    Direction direction{};
    Ratio arm_a{};
    Ratio arm_b{};

    [[nodiscard]] RowSpeed speed(const Triple<42>& of_a, const Triple<42>& of_b) const {
        return (long_times(direction.x, of_b[0] - of_a[0]) + long_times(direction.y, of_b[1] - of_a[1]) +
                long_times(arm_b, of_b[2]) + long_times(-arm_a, of_a[2]))
            .rounded<42>();
    }
};

struct Row {
    enum class State : std::uint8_t { active, at_lower, at_upper };

    static constexpr RowImpulse unbounded = whole<56>(60);

    std::uint32_t jacobian = 0;
    State state = State::active;
    /// Whether `upper` bounds the length of the vector that this row and the next make up.
    bool is_pair = false;
    RowMass stiffness{};
    RowImpulse reference{};
    RowSpeed target{};
    RowImpulse lower = -unbounded;
    RowImpulse upper = unbounded;
    /// The impulse while it is clamped.
    RowImpulse held{};
    /// λ, and J v.
    RowImpulse impulse{};
    RowSpeed speed{};

    /// A stop can only push, or only pull. Any other row with bounds is a drive.
    [[nodiscard]] bool is_stop() const { return !is_pair && (lower.raw == 0) != (upper.raw == 0); }
    /// What it adds to the matrix.
    [[nodiscard]] RowMass weight() const { return state == State::active ? stiffness : RowMass{}; }
    /// λ' before it is clamped.
    [[nodiscard]] RowImpulse trial() const {
        return reference - times<56>(stiffness, bound(speed - target, whole<42>(256)));
    }
    void hold(State bound_state) {
        state = bound_state;
        held = state == State::at_lower ? lower : upper;
    }
};

class RowSystem {
public:
    /// The dynamic bodies, in the order of the sparsity, and then those that no impulse moves.
    std::vector<RowNode> nodes;
    std::vector<RowJacobian> jacobians;
    std::vector<Row> rows;

    /// Empties the system.
    void reset(const Sparsity& sparsity);
    [[nodiscard]] std::uint32_t dynamic_count() const { return sparsity_->node_count(); }

    /// To be called when a Jacobian or a row's weight has changed.
    void invalidate() { factorised_ = false; }
    /// To be called when a Jacobian or a velocity has changed.
    void measure_speeds();

    /// Solves for the rows' present states, and updates the velocities, the speeds and the impulses.
    void solve();

    /// Clamps the rows whose impulses are out of bounds, releases those that need not be, and returns whether
    /// any changed. A drive is clamped only once all else is settled, or it and a stop could swap for ever.
    bool update_states(bool release_stops, bool clamp_drives);

    /// Works out the `changes` that would bring each active row's speed from zero to its entry in `targets`.
    void respond(std::span<const RowSpeed> targets);

    /// By node: the Δv of the last solution.
    [[nodiscard]] std::span<const Triple<42>> changes() const { return changes_; }

private:
    /// A row's part of the right-hand side is Jᵀ (impulse + weight shortfall).
    struct Demand {
        RowImpulse impulse;
        RowSpeed shortfall;
    };

    void factorise();
    void remove_locked_axes();
    void add_to_matrix(const RowJacobian& jacobian, RowMass weight);
    template <class DemandOf>
    void find_changes(const DemandOf& demand_of);

    const Sparsity* sparsity_ = nullptr;
    BlockMatrix matrix_;
    bool factorised_ = false;
    bool has_locks_ = false;
    std::vector<Triple<54>> right_side_;
    std::vector<Triple<42>> changes_;
};

}  // namespace instep::physics

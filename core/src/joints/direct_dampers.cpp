// Geometric stiffness. A force F on a lever r resists the body's turning with a stiffness K = F·r, and a
// tension T in a distance joint of length l resists its swinging with K = T / l. The substeps integrate that
// explicitly, which is unstable once h² K outgrows the inertia. A damper makes up the difference, and is idle
// until then.
#include "joints/direct_solver.hpp"

namespace instep::physics {

/// A damper's speed when all turns as one at a spin of 1.
Ratio DirectSolver::lever_of(const Damper& damper) const {
    return damper.is_rod
               ? min(rescaled<30>(axes_[3 * damper.owner].coordinate, -length_log2_), whole_ratio * 2)
               : whole_ratio;
}

/// h² K under `loads_`; or, where that is cheaper to tell, anything less than the damper's mass.
RowMass DirectSolver::geometric_stiffness(const Damper& damper) const {
    constexpr Q<50> most = whole<50>(1);
    if (!damper.is_rod) {
        return to<60>(bound(times<50>(nodes_[damper.owner].tension, substep_over_length_), most));
    }
    RowImpulse tension{};
    for (std::uint32_t row = joints_[damper.owner].first_row; row < joints_[damper.owner].end_row; ++row) {
        tension -= loads_[row];
    }
    const Q<50> stiffness = times<50>(tension, substep_over_length_);
    const Ratio lever = lever_of(damper);
    return stiffness <= times<50>(damper.mass, lever) ? RowMass{}
                                                      : to<60>(bound(quotient<50>(stiffness, lever), most));
}

/// Notes the spins that the next substep begins with.
void DirectSolver::remember_spins() {
    for (Damper& damper : dampers_) {
        damper.previous = system_.rows[damper.row].speed;
    }
}

/// Sizes the dampers for the impulses of the last substep alone. They must not slacken within a substep, or
/// the relax would give back what they took.
void DirectSolver::reset_dampers() {
    for (Damper& damper : dampers_) {
        damper.at_limit = false;
        Row& row = system_.rows[damper.row];
        if (row.stiffness.raw != 0) {
            system_.invalidate();
        }
        row = {.jacobian = row.jacobian, .impulse = row.impulse, .speed = row.speed};
    }
    for (std::size_t row = 0; row < loads_.size(); ++row) {
        loads_[row] = system_.rows[row].impulse;
    }
    raise_dampers(/*exactly=*/true);
}

/// Stiffens the dampers to what `loads_` calls for, and returns whether it did. Unless asked `exactly`, it
/// does so only if one of them is less than half of that.
bool DirectSolver::raise_dampers(bool exactly) {
    for (NodeInfo& node : nodes_) {
        node.tension = {};
    }
    for (std::size_t row = 0; row < loads_.size(); ++row) {
        const std::uint32_t jacobian = system_.rows[row].jacobian;
        if (const Axis& axis = axes_[jacobian]; loads_[row].raw != 0 && !axis.is_angle) {
            nodes_[system_.jacobians[jacobian].a].tension -= times<56>(loads_[row], axis.along_a);
            nodes_[system_.jacobians[jacobian].b].tension += times<56>(loads_[row], axis.along_b);
        }
    }
    const RowMass rigid = scaled(whole<60>(1), rigid_log2_);
    const auto needed = [&](const Damper& damper) {
        return min(geometric_stiffness(damper) - damper.mass, rigid);
    };
    bool raise = false;
    for (const Damper& damper : dampers_) {
        const RowMass present = system_.rows[damper.row].stiffness;
        raise = raise || needed(damper) > (exactly ? present : present * 2 + damper.mass / 2);
    }
    if (raise) {
        for (const Damper& damper : dampers_) {
            RowMass& stiffness = system_.rows[damper.row].stiffness;
            stiffness = max(stiffness, needed(damper));
        }
        aim_dampers();
        system_.invalidate();
    }
    return raise;
}

/// Aims the dampers at their weighted mean spin, so that they do not brake an island that turns as one. A
/// damper that keeps up a spin acts as a flywheel, so together they get only a little of the island's energy.
void DirectSolver::aim_dampers() {
    const auto stiffness_of = [&](const Damper& damper) {
        return damper.at_limit ? RowMass{} : system_.rows[damper.row].stiffness;
    };
    RowMass stiffest{};
    for (const Damper& damper : dampers_) {
        stiffest = max(stiffest, stiffness_of(damper));
    }
    Q<24> moment{};
    Q<24> weight{};
    for (const Damper& damper : dampers_) {
        const Ratio lever = lever_of(damper);
        const Ratio share = to<30>(rescaled<30>(stiffness_of(damper), -log2_above(stiffest)) * lever);
        moment += times<24>(share, damper.previous);
        weight += to<24>(share * lever);
    }
    Q<24> mean = weight.raw > 0 ? quotient<24>(moment, weight) : Q<24>{};
    const Q<50> held_energy =
        long_product<50>(long_product<24>(moment, mean), rescaled<60>(whole<0>(1), log2_above(stiffest)));
    Q<50> energy{};
    for (std::uint32_t node = 0; node < system_.dynamic_count(); ++node) {
        energy += energy_of(node, system_.nodes[node].velocity);
    }
    if (held_energy > energy / 16) {
        mean = long_product<24>(mean, quotient<30>(energy / 16, held_energy));
    }
    for (const Damper& damper : dampers_) {
        if (!damper.at_limit) {
            system_.rows[damper.row].target = times<42>(mean, lever_of(damper));
        }
    }
}

/// Holds each body that spins too fast at its limit, so that its neighbours need not part from it; and each
/// taut rod at half a radian in a substep. Returns whether there was one.
bool DirectSolver::limit_spins() {
    const RowSpeed fastest_swing = per_substep(scaled(whole<32>(1), length_log2_ - 1));
    bool found = false;
    for (Damper& damper : dampers_) {
        if (damper.at_limit || (damper.is_rod && !is_taut(damper))) {
            continue;
        }
        const RowSpeed limit = damper.is_rod
                                   ? times<42>(fastest_swing, lever_of(damper))
                                   : rescaled<42>(context_.bodies[nodes_[damper.owner].body].max_spin,
                                                  nodes_[damper.owner].spin_shift);
        if (Row& row = system_.rows[damper.row]; abs(row.speed) > limit) {
            row.stiffness = max(row.stiffness, total_mass_ * 16);
            row.target = bound(row.speed, limit);
            (row.speed.raw > 0 ? row.upper : row.lower) = {};
            damper.at_limit = found = true;
            system_.invalidate();
        }
    }
    return found;
}

/// The most that the system's `changes` turn a body or a rod in a substep, rad.
Q<32> DirectSolver::largest_turn() const {
    Q<32> largest{};
    for (const Damper& damper : dampers_) {
        const RowJacobian& jacobian = system_.jacobians[system_.rows[damper.row].jacobian];
        const RowSpeed speed = jacobian.speed(system_.changes()[jacobian.a], system_.changes()[jacobian.b]);
        const Q<32> turn = abs(times<32>(speed, substep_over_length_));
        if (!damper.is_rod) {
            largest = max(largest, turn);
        } else if (is_taut(damper)) {
            largest = max(largest, quotient<32>(turn, lever_of(damper)));
        }
    }
    return largest;
}

/// Makes turning any body or taut rod as hard as moving the whole island.
void DirectSolver::stiffen_dampers() {
    for (const Damper& damper : dampers_) {
        if (!damper.is_rod || is_taut(damper)) {
            Row& row = system_.rows[damper.row];
            row.stiffness = max(row.stiffness, total_mass_);
            row.state = Row::State::active;
        }
    }
    system_.invalidate();
}

/// Whether a rod, or a limit, holds the length of a damper's distance joint.
bool DirectSolver::is_taut(const Damper& damper) const {
    bool taut = false;
    for (std::uint32_t row = joints_[damper.owner].first_row; row < joints_[damper.owner].end_row; ++row) {
        taut = taut || (system_.rows[row].state == Row::State::active && parts_[row].role != Role::spring);
    }
    return taut;
}

}  // namespace instep::physics

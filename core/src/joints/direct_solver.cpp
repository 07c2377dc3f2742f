#include "joints/direct_solver.hpp"

#include <algorithm>

namespace instep::physics {
namespace {

/// Stops may be clamped and released in this many rounds, and then only clamped, up to the second number.
constexpr int free_rounds = 10;
constexpr int max_rounds = 16;
/// A rigid row's impulse forgets this part of a drift in each substep, up to this much drift. It is what lets
/// go of the stress between redundant joints.
constexpr std::int64_t drift_substeps = 64;
constexpr Q<32> max_drift = whole<32>(1) / 1024;
/// The same for a joint that contacts hold open. Any faster, and the contacts would ring.
constexpr std::int64_t pressing_substeps = 16;
constexpr Q<32> max_pressed_drift = whole<32>(1) / 8;
/// Less than these is not worth a solution.
constexpr Q<32> least_drift = scaled(whole<32>(1), -17);
constexpr RowSpeed least_curvature = scaled(whole<42>(1), -18);
/// The most that a correction turns a body in a substep, rad, beyond which its Jacobians would not hold.
constexpr Q<32> max_correction_turn = whole<32>(1) / 4;

Triple<42> difference(const Triple<42>& one, const Triple<42>& other) {
    return {one[0] - other[0], one[1] - other[1], one[2] - other[2]};
}

Triple<42> part_of(const Triple<42>& all, Ratio share) {
    return {times<42>(all[0], share), times<42>(all[1], share), times<42>(all[2], share)};
}

}  // namespace

Q<32> DirectSolver::error_of(std::size_t row) const {
    return axes_[system_.rows[row].jacobian].coordinate - parts_[row].goal;
}

/// The error of a rigid row or a limit, less the stretch that its impulse accounts for. The impulse grows by
/// stiffness × speed twice in a substep, so that stretch is h λ / (2 stiffness).
Q<32> DirectSolver::drift_of(std::size_t row) const {
    const Role role = parts_[row].role;
    if (role != Role::rigid && role != Role::lower && role != Role::upper) {
        return {};
    }
    const Q<32> drift = error_of(row) + times<32>(rescaled<32>(system_.rows[row].impulse, -rigid_log2_ - 1),
                                                  context_.timing->substep);
    if (role == Role::rigid) {
        return drift;
    }
    return role == Role::lower ? min(drift, Q<32>{}) : max(drift, Q<32>{});
}

/// The speed that covers a distance in a substep.
RowSpeed DirectSolver::per_substep(Q<32> distance) const {
    return to<42>(bound(bound(distance, whole<32>(1 << 16)) * context_.timing->rate, whole<32>(1 << 19)));
}

/// -h/2 times what a coordinate's second derivative would be if all velocities stayed as they are.
RowSpeed DirectSolver::curvature_of(std::uint32_t jacobian) const {
    const Axis& axis = axes_[jacobian];
    const RowJacobian& line = system_.jacobians[jacobian];
    const Triple<42>& a = system_.nodes[line.a].velocity;
    const Triple<42>& b = system_.nodes[line.b].velocity;
    const auto turn = [&](RowSpeed spin) {
        return bound(times<30>(spin, substep_over_length_), whole_ratio);
    };
    // A lever that turns by t falls back by 1 - cos t along itself, and by t - sin t along its way.
    const auto fall = [](Ratio t, Ratio along, Ratio arm) {
        const Ratio square = to_mirrored<30>(t * t);
        return to_mirrored<30>(to_mirrored<30>(t * along) * (whole_ratio - square / 12) + square * arm / 3);
    };
    const Ratio turn_a = turn(a[2]);
    RowSpeed twice = (long_times(fall(turn(b[2]), axis.along_b, line.arm_b), b[2]) +
                      long_times(-fall(turn_a, axis.along_a, line.arm_a), a[2]))
                         .rounded<42>();
    if (axis.swing != Swing::still) {
        const RowSpeed across =
            RowJacobian{.direction = left_perp(line.direction), .arm_a = axis.along_a, .arm_b = axis.along_b}
                .speed(a, b);
        const Ratio swing =
            axis.swing == Swing::rail
                ? turn_a * 2
                : bound(quotient<30>(times<32>(across, context_.timing->substep), axis.coordinate),
                        whole_ratio);
        const Ratio chord = axis.swing == Swing::rod ? whole_ratio + to<30>(swing * swing) / 4 : whole_ratio;
        twice -= times<42>(to_mirrored<30>(swing * chord), across);
    }
    return twice / 2;
}

/// Twice the kinetic energy.
Q<50> DirectSolver::energy_of(std::uint32_t node, const Triple<42>& velocity) const {
    const RowNode& body = system_.nodes[node];
    return (long_times(times<56>(body.mass, velocity[0]), velocity[0]) +
            long_times(times<56>(body.mass, velocity[1]), velocity[1]) +
            long_times(times<56>(body.spin_mass, velocity[2]), velocity[2]))
        .rounded<50>();
}

/// Sets each row's reference and target for a pass. A spring's impulse follows from where the substep began.
void DirectSolver::aim_rows(bool relaxing) {
    for (std::size_t index = 0; index < parts_.size(); ++index) {
        Row& row = system_.rows[index];
        const Part& part = parts_[index];
        if (part.role == Role::spring) {
            if (!relaxing) {
                const Q<32> bias = long_product<32>(error_of(index), part.bias_rate);
                const int arc_log2 = axes_[row.jacobian].is_angle ? length_log2_ : 0;
                row.reference = bound(
                    -long_product<56>(part.spring_mass, bound(bias, rescaled<32>(max_joint_bias, arc_log2))),
                    Row::unbounded);
            }
            row.target = {};
            if (row.state != Row::State::active) {
                row.state = Row::State::active;
                system_.invalidate();
            }
        } else if (part.role == Role::motor) {
            row.reference = row.impulse;
        } else if (part.role != Role::damper) {
            // A limit may be reached within the substep, but not passed.
            const Q<32> room = part.role == Role::lower   ? max(error_of(index), Q<32>{})
                               : part.role == Role::upper ? min(error_of(index), Q<32>{})
                                                          : Q<32>{};
            row.reference = row.impulse;
            row.target = -per_substep(
                room + (relaxing ? Q<32>{} : bound(drift_of(index), max_drift) / drift_substeps));
        }
        row.impulse = relaxing ? row.impulse : RowImpulse{};
    }
}

/// Solves until the states of the rows, and if asked the dampers, agree with the solution.
void DirectSolver::settle(bool watch_tension) {
    for (int round = 1; round <= max_rounds; ++round) {
        system_.solve();
        if (round == max_rounds) {
            break;
        }
        bool again = system_.update_states(/*release_stops=*/round < free_rounds,
                                           /*clamp_drives=*/round < max_rounds - 2);
        if (watch_tension && !again && round < free_rounds) {
            for (std::size_t row = 0; row < loads_.size(); ++row) {
                loads_[row] = system_.rows[row].impulse;
            }
            again = raise_dampers(/*exactly=*/false) || limit_spins();
        }
        if (!again) {
            break;
        }
    }
}

/// Moves the rows' targets by their curvature at the present velocities, in place of that in `targets_`.
/// Returns the largest change.
RowSpeed DirectSolver::update_curvatures() {
    RowSpeed largest{};
    for (std::size_t index = 0; index < parts_.size(); ++index) {
        Row& row = system_.rows[index];
        const Role role = parts_[index].role;
        if (role != Role::damper && role != Role::motor && !axes_[row.jacobian].is_angle) {
            const RowSpeed change = curvature_of(row.jacobian) - targets_[index];
            row.target += change;
            targets_[index] += change;
            largest = max(largest, abs(change));
        }
    }
    return largest;
}

void DirectSolver::follow_curves() {
    curving_energy_ = {};
    std::fill(targets_.begin(), targets_.end(), RowSpeed{});
    if (update_curvatures() < least_curvature) {
        return;
    }
    RowSpeed fastest{};
    for (std::size_t node = 0; node < before_.size(); ++node) {
        before_[node] = system_.nodes[node].velocity;
        fastest = max(fastest, abs(before_[node][2]));
    }
    settle(/*watch_tension=*/true);
    // Following the curves changes the spins by a part that grows with their square.
    const Q<32> turn = times<32>(fastest, substep_over_length_);
    if (turn > whole<32>(1) / 32 && turn < max_correction_turn && update_curvatures() >= least_curvature) {
        settle(/*watch_tension=*/false);
    }
    for (std::uint32_t node = 0; node < before_.size(); ++node) {
        nodes_[node].curving = difference(system_.nodes[node].velocity, before_[node]);
        curving_energy_ += energy_of(node, nodes_[node].curving);
    }
}

/// Finds the least motion that undoes half of every drift.
void DirectSolver::correct_positions(Velocity* corrections) {
    const Q<32> max_turn = scaled(max_correction_turn, length_log2_);
    Q<32> largest{};
    for (std::size_t index = 0; index < parts_.size(); ++index) {
        Row& row = system_.rows[index];
        const Q<32> drift = drift_of(index);
        largest = max(largest, abs(drift));
        targets_[index] = axes_[row.jacobian].is_angle
                              ? -per_substep(bound(drift / 2, max_turn))
                              : -bound(per_substep(drift / 2), to<42>(max_joint_bias));
        if (row.state != Row::State::active && abs(drift) >= least_drift) {
            row.state = Row::State::active;
            system_.invalidate();
        }
    }
    if (largest < least_drift) {
        for (const NodeInfo& node : std::span(nodes_).first(before_.size())) {
            corrections[node.body] = {};
        }
        return;
    }
    saved_rows_ = system_.rows;
    system_.respond(targets_);
    for (std::size_t index = 0; index < parts_.size(); ++index) {
        const Row& row = system_.rows[index];
        const RowJacobian& jacobian = system_.jacobians[row.jacobian];
        const RowSpeed speed = jacobian.speed(system_.changes()[jacobian.a], system_.changes()[jacobian.b]);
        loads_[index] = row.impulse + times<56>(row.weight(), bound(targets_[index] - speed, whole<42>(256)));
    }
    if (raise_dampers(/*exactly=*/false)) {
        system_.respond(targets_);
    }
    Q<32> turn = largest_turn();
    if (turn > max_correction_turn / 4) {
        stiffen_dampers();
        system_.respond(targets_);
        turn = largest_turn();
    }
    const Ratio share = turn > max_correction_turn ? quotient<30>(max_correction_turn, turn) : whole_ratio;
    for (std::uint32_t node = 0; node < before_.size(); ++node) {
        corrections[nodes_[node].body] = to_velocity(node, part_of(system_.changes()[node], share));
    }
    system_.rows.swap(saved_rows_);
    system_.invalidate();
}

void DirectSolver::solve(Velocity* velocities, Velocity* corrections) {
    load(velocities);
    reset_dampers();
    aim_rows(/*relaxing=*/false);
    settle(/*watch_tension=*/true);
    follow_curves();
    store(velocities);
    correct_positions(corrections);
}

void DirectSolver::press_on_contacts() {
    for (std::size_t index = 0; index < parts_.size(); ++index) {
        system_.rows[index].target -=
            per_substep(bound(drift_of(index), max_pressed_drift) / pressing_substeps);
    }
}

void DirectSolver::solve_again(Velocity* velocities) {
    load(velocities);
    settle(/*watch_tension=*/false);
    store(velocities);
}

void DirectSolver::relax(Velocity* velocities) {
    update_jacobians();
    load(velocities);
    aim_rows(/*relaxing=*/true);
    for (std::size_t node = 0; node < before_.size(); ++node) {
        before_[node] = system_.nodes[node].velocity;
    }
    settle(/*watch_tension=*/false);

    Q<50> removed{};
    for (std::uint32_t node = 0; node < before_.size(); ++node) {
        removed += energy_of(node, difference(system_.nodes[node].velocity, before_[node]));
    }
    if (curving_energy_ - curving_energy_ / 256 > removed) {
        // The energy after the projection is convex in the share of `curving` that is kept, and with none of
        // it is at most that from before.
        const Ratio excess = bound(quotient<30>(curving_energy_ - removed, curving_energy_), whole_ratio);
        for (std::size_t node = 0; node < before_.size(); ++node) {
            Triple<42>& velocity = system_.nodes[node].velocity;
            velocity = difference(velocity, part_of(nodes_[node].curving, excess));
        }
        system_.measure_speeds();
        settle(/*watch_tension=*/false);
    }
    remember_spins();
    store(velocities);
}

}  // namespace instep::physics

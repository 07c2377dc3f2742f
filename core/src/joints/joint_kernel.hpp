#pragma once

#include "joints/joint_parts.hpp"
#include "joints/joint_tension.hpp"

namespace instep::physics {

/// The passes of the iterative solver: Gauss-Seidel with a warm start.
///
/// Unconverged, that gains energy unless two things hold. Each pass must go forward over the rows and then
/// back, so that it answers speeds v with impulses -P v for some symmetric matrix P. And the rigid rows'
/// impulses must fade. With a fade γ and a bias β C / h, a substep's two passes give
///
///     λ' = (1 - γ) λ - P (2 v + β C / h)
///
/// That is a spring whose stiffness is 2 P / h² at first, and settles to β / γ times P / h². It takes energy
/// if β < 2 γ, whatever P is: however many joints share a body, and however far from converged the pass is.
template <class L>
class JointKernel {
public:
    static constexpr JointKernels table() {
        return {update_jacobians,
                warm_start,
                sweeps</*Relaxing=*/false>(),
                sweeps</*Relaxing=*/true>(),
                add_tensions,
                apply_motors,
                turn_slightly};
    }

private:
    /// 1 - γ. `JointParts` has β = 1 / 4.
    static constexpr Packed<31> kept_impulse = pack(whole<31>(5) / 6);

    static void update_jacobians(const JointPass& pass) {
        each(pass, [&](JointBatch& batch, std::size_t lane) INSTEP_INLINE_LAMBDA {
            JointLanes<L> joints{batch, lane, {}, {}};
            update_jacobian(pass, joints);
        });
    }

    static bool add_tensions(const JointPass& pass) {
        bool any = false;
        each(pass, [&](JointBatch& batch, std::size_t lane) INSTEP_INLINE_LAMBDA {
            JointLanes<L> joints{batch, lane, {}, {}};
            const JointTension<L> tension(joints);
            if (tension.matters()) {
                any = true;
                update_jacobian(pass, joints);
                JointLanes<L> sums = gather(batch, lane, pass.velocities);
                tension.add(pass, sums.a.spin, sums.b.spin);
                scatter(sums, pass.velocities);
            }
        });
        return any;
    }

    /// A motor of speed zero is a brake, which adds no energy.
    static void apply_motors(const JointPass& pass) {
        each(pass, [&](JointBatch& batch, std::size_t lane) INSTEP_INLINE_LAMBDA {
            const JointType type = batch.kind.type;
            if (type != JointType::target && !batch.kind.has_motor) {
                return;
            }
            JointLanes<L> joints = gather(batch, lane, pass.velocities);
            const JointImpulses<Column<20>>& impulses = batch.impulses;
            const L motor = pick(size_of(joints.at(batch.motor_speed)), joints.at(impulses.motor), L::all(0));
            if (type == JointType::target) {
                PointLanes<L>{joints}.apply({joints.at(impulses.x), joints.at(impulses.y)});
            } else if (type == JointType::revolute || type == JointType::wheel) {
                AngleLanes<L>{joints}.apply(motor);
            } else {
                LineLanes<L>{joints, batch.line}.apply(motor);
            }
            scatter(joints, pass.velocities);
        });
    }

    static void turn_slightly(Velocity* rotations, const std::uint32_t* bodies, std::size_t count) {
        const auto times = [](L a, L b) INSTEP_INLINE_LAMBDA { return (a * b).template rounded<30>(); };
        const auto over = [](std::int64_t divisor)
                              INSTEP_INLINE_LAMBDA { return L::all(wrap(whole_ratio / divisor).raw); };
        for (std::size_t first = 0; first < count; first += L::width) {
            const auto [x, y, turn] = L::gather(rotations, bodies + first);
            const L square = times(turn, turn);
            const L cosine = over(1) - times(square, over(2) - times(square, over(24)));
            const L sine = times(turn, over(1) - times(square, over(6) - times(square, over(120))));
            L::scatter(rotations, bodies + first,
                       {(x * cosine - y * sine).template rounded<30>(),
                        (y * cosine + x * sine).template rounded<30>(), L::all(0)});
        }
    }

    /// Applies the impulses of the last substep, along the present Jacobians.
    static void warm_start(const JointPass& pass) {
        each(pass, [&](JointBatch& batch, std::size_t lane) INSTEP_INLINE_LAMBDA {
            JointLanes<L> joints = gather(batch, lane, pass.velocities);
            const JointImpulses<Column<20>>& impulses = batch.impulses;
            const JointKind kind = batch.kind;
            fade_rigid_impulses(joints);
            if (has_point_block(kind)) {
                PointLanes<L>{joints}.apply({joints.at(impulses.x), joints.at(impulses.y)});
            } else {
                LineLanes<L>{joints, batch.line}.apply(joints.line_impulse());
                LineLanes<L>{joints, batch.side}.apply(joints.at(impulses.x));
            }
            if (has_angle_row(kind)) {
                const L motor = kind.type == JointType::prismatic ? L::all(0) : joints.at(impulses.motor);
                AngleLanes<L>{joints}.apply(
                    joints.at(impulses.angle) + motor +
                    (has_point_block(kind) ? joints.coordinate_impulse() : L::all(0)));
            }
            scatter(joints, pass.velocities);
        });
    }

    INSTEP_INLINE static void fade_rigid_impulses(JointLanes<L>& joints) {
        JointImpulses<Column<20>>& impulses = joints.batch.impulses;
        const JointKind kind = joints.batch.kind;
        const auto fade = [&](Column<20>& impulse) INSTEP_INLINE_LAMBDA {
            joints.put(impulse, scale(L::all(kept_impulse.raw), joints.at(impulse)));
        };
        if (kind.type == JointType::revolute || kind.type == JointType::weld) {
            fade(impulses.x);
            fade(impulses.y);
        } else if (kind.type == JointType::prismatic || kind.type == JointType::wheel) {
            fade(impulses.x);
        } else if (is_rod(kind)) {
            fade(impulses.spring);
        }
        if (holds_angle(kind)) {
            fade(impulses.angle);
        }
        if (kind.has_limits) {
            fade(impulses.lower);
            fade(impulses.upper);
        }
    }

    /// The drives come after the rigid rows have made up for their fade, or they would answer it.
    template <bool Relaxing>
    static constexpr JointKernels::Sweeps sweeps() {
        return {sweep_forward<Relaxing>, sweep_backward<Relaxing>, drive<Relaxing, /*Backward=*/false>,
                drive<Relaxing, /*Backward=*/true>};
    }

    template <bool Relaxing>
    static void sweep_forward(const JointPass& pass) {
        using Parts = JointParts<L, Relaxing>;
        each(pass, [&](JointBatch& batch, std::size_t lane) INSTEP_INLINE_LAMBDA {
            JointLanes<L> joints = gather(batch, lane, pass.velocities);
            if constexpr (Relaxing) {
                update_jacobian(pass, joints);
                turn_impulse(pass, joints);
            }
            if (has_extra_rows(batch.kind)) {
                solve_stops(Parts(joints, pass), joints);
            }
            solve_anchors(Parts(joints, pass), joints);
            scatter(joints, pass.velocities);
        });
    }

    template <bool Relaxing>
    static void sweep_backward(const JointPass& pass) {
        using Parts = JointParts<L, Relaxing>;
        each</*Backward=*/true>(pass, [&](JointBatch& batch, std::size_t lane) INSTEP_INLINE_LAMBDA {
            JointLanes<L> joints = gather(batch, lane, pass.velocities);
            solve_anchors(Parts(joints, pass), joints);
            if (has_extra_rows(batch.kind)) {
                solve_stops(Parts(joints, pass), joints);
            }
            scatter(joints, pass.velocities);
        });
    }

    template <bool Relaxing, bool Backward>
    static void drive(const JointPass& pass) {
        each<Backward>(pass, [&](JointBatch& batch, std::size_t lane) INSTEP_INLINE_LAMBDA {
            if (has_drives(batch.kind)) {
                JointLanes<L> joints = gather(batch, lane, pass.velocities);
                solve_drives(JointParts<L, Relaxing>(joints, pass), joints);
                scatter(joints, pass.velocities);
            }
        });
    }

    template <bool Backward = false, class Act>
    INSTEP_INLINE static void each(const JointPass& pass, const Act& act) {
        for (std::size_t index = 0; index < pass.count; ++index) {
            JointBatch& batch = pass.batches[Backward ? pass.count - 1 - index : index];
            for (std::size_t lane = 0; lane < batch.count; lane += L::width) {
                act(batch, lane);
            }
        }
    }

    INSTEP_INLINE static JointLanes<L> gather(JointBatch& batch, std::size_t lane, const Velocity* from) {
        return {batch, lane, L::gather(from, &batch.body_a[lane]), L::gather(from, &batch.body_b[lane])};
    }

    INSTEP_INLINE static void scatter(const JointLanes<L>& joints, Velocity* into) {
        const JointBatch& batch = joints.batch;
        L::scatter(into, &(batch.has_kinematic ? batch.dynamic_a : batch.body_a)[joints.lane], joints.a);
        L::scatter(into, &(batch.has_kinematic ? batch.dynamic_b : batch.body_b)[joints.lane], joints.b);
    }

    INSTEP_INLINE static void update_jacobian(const JointPass& pass, JointLanes<L>& joints) {
        JointBatch& batch = joints.batch;
        const LaneBodies<L> a = L::gather(pass.positions, &batch.body_a[joints.lane]);
        const LaneBodies<L> b = L::gather(pass.positions, &batch.body_b[joints.lane]);
        const LaneBodies<L> axis_a = L::gather(pass.rotations, &batch.body_a[joints.lane]);
        const LaneBodies<L> axis_b = L::gather(pass.rotations, &batch.body_b[joints.lane]);
        if (has_angle_row(batch.kind)) {
            joints.put(batch.angle, joints.at(batch.start_angle) + b.spin - a.spin);
            joints.put(batch.turn_gain_a, damped(joints.at(batch.free_turn_gain_a), axis_a));
            joints.put(batch.turn_gain_b, damped(joints.at(batch.free_turn_gain_b), axis_b));
        }
        if (!has_point_block(batch.kind)) {
            update_line_jacobians(pass, batch, joints.lane, L::width);
            return;
        }
        const PointLanes<L> point{joints};
        const LaneVector<L> anchor_a = point.rotated_anchor(batch.a, axis_a);
        const LaneVector<L> anchor_b = point.rotated_anchor(batch.b, axis_b);
        const LaneVector<L> error{b.x - a.x + anchor_b.x - anchor_a.x + joints.at(batch.offset.x),
                                  b.y - a.y + anchor_b.y - anchor_a.y + joints.at(batch.offset.y)};
        joints.put(batch.error.x, error.x);
        joints.put(batch.error.y, error.y);
        // Acting on both bodies at one point keeps their angular momentum. The heavier reaches farther.
        const L most = joints.at(batch.max_gap);
        const LaneVector<L> gap{clamp_abs(error.x, most), clamp_abs(error.y, most)};
        const LaneVector<L> reach{joints.times(batch.share_b, gap.x).rounded(),
                                  joints.times(batch.share_b, gap.y).rounded()};
        point.set_lever(batch.a, anchor_a + reach, axis_a);
        point.set_lever(batch.b, anchor_b + reach - gap, axis_b);
        point.update_mass();
    }

    /// Turns a point's impulse with its bodies, the heavier above all, by as much as they turn in a substep.
    /// In a mesh that spins, a stress that lagged behind would drive it ever faster.
    INSTEP_INLINE static void turn_impulse(const JointPass& pass, JointLanes<L>& joints) {
        JointBatch& batch = joints.batch;
        if (batch.kind.type != JointType::revolute && batch.kind.type != JointType::weld) {
            return;
        }
        constexpr Packed<20> most = pack(whole<20>(1) / 4);
        const L of_a = joints.times(batch.a.inv_rim, joints.a.spin).rounded();
        const L of_b = joints.times(batch.b.inv_rim, joints.b.spin).rounded();
        const L shared = of_b + joints.times(batch.share_b, of_a - of_b).rounded();
        const L half_turn = clamp_abs(half_step(pass, shared), L::all(most.raw));
        // Three shears, which keep its length.
        using Sum = LaneSum<L, 20>;
        const L x = joints.at(batch.impulses.x) - Sum{half_turn * joints.at(batch.impulses.y)}.rounded();
        const L y = joints.at(batch.impulses.y) + Sum{half_turn * x}.template rounded<1>();
        joints.put(batch.impulses.x, x - Sum{half_turn * y}.rounded());
        joints.put(batch.impulses.y, y);
    }

    /// What each type is made of, in three groups: its drives, its stops, and what holds its anchors.
    template <class Parts>
    INSTEP_INLINE static void solve_drives(const Parts& parts, JointLanes<L>& joints) {
        JointBatch& batch = joints.batch;
        const AngleLanes<L> angle{joints};
        const LineLanes<L> line{joints, batch.line};
        const JointType type = batch.kind.type;
        if (type == JointType::revolute || type == JointType::weld) {
            parts.spring(angle, type == JointType::weld ? batch.impulses.angle : batch.impulses.spring,
                         batch.angle);
        } else if (type == JointType::target) {
            parts.soft_point();
        } else {
            parts.spring(line, batch.impulses.spring, batch.coordinate);
        }
        if (type == JointType::distance) {
            parts.swing_damper(LineLanes<L>{joints, batch.side});
        }
        if (type == JointType::revolute || type == JointType::wheel) {
            parts.motor(angle);
        } else {
            parts.motor(line);
        }
    }

    template <class Parts>
    INSTEP_INLINE static void solve_stops(const Parts& parts, JointLanes<L>& joints) {
        JointBatch& batch = joints.batch;
        if (batch.kind.type == JointType::revolute) {
            parts.limits(AngleLanes<L>{joints}, batch.angle);
        } else {
            parts.limits(LineLanes<L>{joints, batch.line}, batch.coordinate);
        }
        if (holds_angle(batch.kind)) {
            parts.rigid_row(AngleLanes<L>{joints}, batch.impulses.angle, joints.at(batch.angle));
        } else if (is_rod(batch.kind)) {
            parts.rigid_row(LineLanes<L>{joints, batch.line}, batch.impulses.spring,
                            joints.at(batch.coordinate) - joints.at(batch.rest));
        }
    }

    template <class Parts>
    INSTEP_INLINE static void solve_anchors(const Parts& parts, JointLanes<L>& joints) {
        JointBatch& batch = joints.batch;
        const JointType type = batch.kind.type;
        if (type == JointType::revolute || type == JointType::weld) {
            parts.point();
        } else if (type == JointType::prismatic || type == JointType::wheel) {
            parts.rigid_row(LineLanes<L>{joints, batch.side}, batch.impulses.x, joints.at(batch.error.x));
        }
    }
};

}  // namespace instep::physics

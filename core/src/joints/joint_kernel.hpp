#pragma once

#include "joints/joint_parts.hpp"

namespace instep::physics {

/// The passes of the iterative solver: Gauss-Seidel with a warm start.
///
/// Unconverged, that gains energy unless two things hold. Each pass must go forward over the rows and then
/// back, which makes it symmetric. And a rigid row must be no stiffer than such a pass can make it, which
/// depends on how many joints share its bodies: see `JointSchedule`.
template <class L>
class JointKernel {
public:
    static constexpr JointKernels table() { return {begin, warm_start, solve, relax}; }

private:
    /// Works out the Jacobians. To the spin of each body's `tensions` it adds h² K R / 2I, where K is the
    /// geometric stiffness that the joints' impulses give it: see joints/direct_dampers.cpp.
    static void begin(const JointPass& pass) {
        each(pass, [&](JointBatch& batch, std::size_t lane) INSTEP_INLINE_LAMBDA {
            JointLanes<L> tensions = gather(batch, lane, pass.tensions);
            update_jacobian(pass, tensions);
            add_tension(pass, tensions);
            scatter(tensions, pass.tensions);
        });
    }

    /// Applies the impulses of the last substep, along the present Jacobians.
    static void warm_start(const JointPass& pass) {
        each(pass, [&](JointBatch& batch, std::size_t lane) INSTEP_INLINE_LAMBDA {
            JointLanes<L> joints = gather(batch, lane, pass.velocities);
            const JointImpulses<Column<20>>& impulses = batch.impulses;
            const JointKind kind = batch.kind;
            if (has_point_block(kind)) {
                PointLanes<L>{joints}.apply({joints.at(impulses.x), joints.at(impulses.y)});
            } else {
                LineLanes<L>{joints, batch.line}.apply(line_impulse(joints));
                LineLanes<L>{joints, batch.side}.apply(joints.at(impulses.x));
            }
            if (has_angle_row(kind)) {
                const L motor = kind.type == JointType::prismatic ? L::all(0) : joints.at(impulses.motor);
                AngleLanes<L>{joints}.apply(joints.at(impulses.angle) + motor +
                                            (has_point_block(kind) ? coordinate_impulse(joints) : L::all(0)));
            }
            scatter(joints, pass.velocities);
        });
    }

    static void solve(const JointPass& pass) { sweep</*Relaxing=*/false>(pass); }

    /// Runs once the bodies have moved.
    static void relax(const JointPass& pass) { sweep</*Relaxing=*/true>(pass); }

    template <bool Relaxing>
    INSTEP_INLINE static void sweep(const JointPass& pass) {
        each(pass, [&](JointBatch& batch, std::size_t lane) INSTEP_INLINE_LAMBDA {
            JointLanes<L> joints = gather(batch, lane, pass.velocities);
            if constexpr (Relaxing) {
                update_jacobian(pass, joints);
                turn_impulse(pass, joints);
            }
            const JointParts<L, Relaxing> parts(joints, pass);
            if (has_extra_rows(batch.kind)) {
                solve_drives(parts, joints);
                solve_stops(parts, joints);
            }
            solve_anchors(parts, joints);
            scatter(joints, pass.velocities);
        });
        for (std::size_t index = pass.count; index-- > 0;) {
            JointBatch& batch = pass.batches[index];
            for (std::size_t lane = 0; lane < batch.count; lane += L::width) {
                JointLanes<L> joints = gather(batch, lane, pass.velocities);
                const JointParts<L, Relaxing> parts(joints, pass);
                solve_anchors(parts, joints);
                if (has_extra_rows(batch.kind)) {
                    solve_stops(parts, joints);
                    solve_drives(parts, joints);
                }
                scatter(joints, pass.velocities);
            }
        }
    }

    template <class Act>
    INSTEP_INLINE static void each(const JointPass& pass, const Act& act) {
        for (std::size_t index = 0; index < pass.count; ++index) {
            JointBatch& batch = pass.batches[index];
            for (std::size_t lane = 0; lane < batch.count; lane += L::width) {
                act(batch, lane);
            }
        }
    }

    INSTEP_INLINE static JointLanes<L> gather(JointBatch& batch, std::size_t lane, const Velocity* from) {
        return {batch, lane, L::gather(from, &batch.body_a[lane]), L::gather(from, &batch.body_b[lane])};
    }

    INSTEP_INLINE static void scatter(const JointLanes<L>& joints, Velocity* into) {
        L::scatter(into, &joints.batch.body_a[joints.lane], joints.a);
        L::scatter(into, &joints.batch.body_b[joints.lane], joints.b);
    }

    INSTEP_INLINE static L coordinate_impulse(const JointLanes<L>& joints) {
        return joints.at(joints.batch.impulses.spring) + joints.at(joints.batch.impulses.lower) +
               joints.at(joints.batch.impulses.upper);
    }

    INSTEP_INLINE static L line_impulse(const JointLanes<L>& joints) {
        const JointBatch& batch = joints.batch;
        return coordinate_impulse(joints) +
               (batch.kind.type == JointType::wheel ? L::all(0) : joints.at(batch.impulses.motor));
    }

    /// Half a substep times a speed.
    INSTEP_INLINE static L half_step(const JointPass& pass, L speed) {
        return LaneSum<L, 30>{L::all(pass.half_substep.raw) * speed}.rounded();
    }

    INSTEP_INLINE static void update_jacobian(const JointPass& pass, JointLanes<L>& joints) {
        JointBatch& batch = joints.batch;
        const LaneBodies<L> a = L::gather(pass.positions, &batch.body_a[joints.lane]);
        const LaneBodies<L> b = L::gather(pass.positions, &batch.body_b[joints.lane]);
        if (has_angle_row(batch.kind)) {
            joints.put(batch.angle, joints.at(batch.start_angle) + b.spin - a.spin);
        }
        if (!has_point_block(batch.kind)) {
            update_line_jacobians(pass, batch, joints.lane, L::width);
            return;
        }
        const PointLanes<L> point{joints};
        const LaneVector<L> anchor_a =
            point.rotate_anchor(batch.a, L::gather(pass.rotations, &batch.body_a[joints.lane]));
        const LaneVector<L> anchor_b =
            point.rotate_anchor(batch.b, L::gather(pass.rotations, &batch.body_b[joints.lane]));
        joints.put(batch.error.x, b.x - a.x + anchor_b.x - anchor_a.x + joints.at(batch.offset.x));
        joints.put(batch.error.y, b.y - a.y + anchor_b.y - anchor_a.y + joints.at(batch.offset.y));
        point.update_mass();
    }

    /// Turns a point's impulse by as much as both its bodies turn in a substep. In a mesh that spins, a
    /// stress that lagged behind would drive it ever faster.
    INSTEP_INLINE static void turn_impulse(const JointPass& pass, JointLanes<L>& joints) {
        JointBatch& batch = joints.batch;
        if (batch.kind.type != JointType::revolute && batch.kind.type != JointType::weld) {
            return;
        }
        constexpr Packed<20> most = pack(whole<20>(1) / 4);
        const L zero = L::all(0);
        const L of_a = joints.times(batch.a.inv_rim, joints.a.spin).rounded();
        const L of_b = joints.times(batch.b.inv_rim, joints.b.spin).rounded();
        const L shared = max(min(of_a, of_b), zero) + min(max(of_a, of_b), zero);
        const L half_turn = clamp_abs(half_step(pass, shared), L::all(most.raw));
        // Three shears, which keep its length.
        using Sum = LaneSum<L, 20>;
        const L x = joints.at(batch.impulses.x) - Sum{half_turn * joints.at(batch.impulses.y)}.rounded();
        const L y = joints.at(batch.impulses.y) + Sum{half_turn * x}.template rounded<1>();
        joints.put(batch.impulses.x, x - Sum{half_turn * y}.rounded());
        joints.put(batch.impulses.y, y);
    }

    INSTEP_INLINE static void add_tension(const JointPass& pass, JointLanes<L>& sums) {
        const JointBatch& batch = sums.batch;
        const L x = half_step(pass, sums.at(batch.impulses.x));
        if (has_point_block(batch.kind)) {
            const L y = half_step(pass, sums.at(batch.impulses.y));
            sums.a.spin =
                sums.a.spin - (sums.times(batch.a.gain.x, x) + sums.times(batch.a.gain.y, y)).rounded();
            sums.b.spin =
                sums.b.spin + (sums.times(batch.b.gain.x, x) + sums.times(batch.b.gain.y, y)).rounded();
            return;
        }
        const L line = half_step(pass, line_impulse(sums));
        sums.a.spin =
            sums.a.spin - (sums.times(batch.side.gain_a, line) - sums.times(batch.line.gain_a, x)).rounded();
        sums.b.spin =
            sums.b.spin + (sums.times(batch.side.gain_b, line) - sums.times(batch.line.gain_b, x)).rounded();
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
        } else if (type != JointType::target) {
            parts.spring(line, batch.impulses.spring, batch.coordinate);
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
        if (batch.kind.type == JointType::target) {
            parts.soft_point();
        } else if (has_point_block(batch.kind)) {
            parts.point();
        } else if (batch.kind.type == JointType::distance) {
            parts.swing_damper(LineLanes<L>{joints, batch.side});
        } else {
            parts.rigid_row(LineLanes<L>{joints, batch.side}, batch.impulses.x, joints.at(batch.error.x));
        }
    }
};

}  // namespace instep::physics

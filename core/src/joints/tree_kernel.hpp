#pragma once

#include "joints/tree_system.hpp"

namespace instep::physics {

/// The passes of joints/direct_solver.hpp, for trees of hinges that need none of its dampers.
///
/// A hinge's spring, motor and limits all act on its one speed ν, with the total torque
///
///     T = preload - damping ν + R
///
/// R is ±`max_torque` on either side of the motor's speed, anything between those at that speed, and anything
/// more at the speeds that reach a limit. A round solves for a guess at which of these holds. Each hinge then
/// works out the R that it would have if its parent moved as found, and changes its guess to suit.
///
/// Every round starts from the same velocities. So a lane that has settled gives the same bits however many
/// rounds its neighbours take.
template <class L>
class TreeKernel : TreeLanes<L> {
public:
    static constexpr TreeKernels table() {
        return {each<&TreeKernel::begin, &TreeBatch::calm>, each<&TreeKernel::solve, &TreeBatch::calm>,
                each<&TreeKernel::relax, &TreeBatch::calm>,
                each<&TreeKernel::press_on_contacts, &TreeBatch::selected>,
                each<&TreeKernel::solve_again, &TreeBatch::selected>};
    }

private:
    using System = TreeSystem<L>;
    using Limb = typename System::Limb;
    using TreeLanes<L>::at;
    using TreeLanes<L>::batch;
    using TreeLanes<L>::gather;
    using TreeLanes<L>::lane;
    using TreeLanes<L>::put;

    /// After so many rounds, a hinge may only change to being held, which adds no energy.
    static constexpr int free_rounds = 6;
    static constexpr int max_rounds = 10;
    /// A guess is kept while it is wrong by less than this speed, and a few units of impulse.
    static constexpr Packed<20> speed_tolerance = pack(whole<20>(1) / 4096);
    static constexpr Packed<22> impulse_tolerance{8};
    /// The most that a calm limb turns in half a substep, rad.
    static constexpr Packed<20> max_half_turn = pack(whole<20>(1) / 8);
    /// A limit that is passed by up to the first, rad, pushes back by a 64th of that in each substep, which
    /// keeps it held. One that is passed by more than the second is corrected as if it were not.
    static constexpr Packed<20> max_drift = pack(whole<20>(1) / 1024);
    static constexpr Packed<20> max_overshoot = pack(whole<20>(1) / 8);

    enum class Pass : std::uint8_t { solve, repeat, relax };

    /// What a pass knows of a hinge before its rounds.
    struct Hinge {
        /// The changes of ν that reach each limit, and the motor's speed.
        L to_lower, to_upper, to_motor;
        /// preload - damping ν, less the torque so far.
        L sprung;
        L stop, drive;
        /// R, and what the motor alone would make of it.
        L unsprung, stalled;
    };
    using Hinges = std::array<Hinge, max_tree_bodies>;

    INSTEP_INLINE TreeKernel(const TreePass& pass, TreeLanes<L> lanes, L active)
        : TreeLanes<L>(lanes), pass_(pass), active_(active) {}

    template <void (TreeKernel::*Act)() const, Column<0> TreeBatch::*Mask>
    static void each(const TreePass& pass, TreeBatch& trees) {
        for (std::size_t first = 0; first < batch_width; first += L::width) {
            const TreeLanes<L> lanes{trees, first};
            if (const L active = lanes.at(trees.*Mask); any_of(active)) {
                (TreeKernel(pass, lanes, active).*Act)();
            }
        }
    }

    INSTEP_INLINE static L zero() { return L::all(0); }
    INSTEP_INLINE static L negated(L value) { return zero() - value; }
    INSTEP_INLINE static LaneVector<L> clamped(LaneVector<L> value, L limit) {
        return {clamp_abs(value.x, limit), clamp_abs(value.y, limit)};
    }

    void begin() const {
        update_poses();
        L excess = zero();
        for (std::size_t index = 0; index < batch.limb_count; ++index) {
            LimbColumns& limb = batch.limbs[index];
            const L rim_speed = gather(pass_.velocities, limb).spin;
            const L spin = spin_of(limb, rim_speed);
            note_fall(limb, spin);
            const L most = at(limb.max_gap);
            excess = max(excess, max(size_of(at(limb.gap.x)), size_of(at(limb.gap.y))) - most - most);
            excess = max(excess, size_of(product<26>(at(limb.half_step), spin)) - L::all(max_half_turn.raw));
            excess = max(excess, size_of(spin) - L::all(max_tree_change.raw));
        }
        put(batch.calm, pick(excess, zero(), active_));
    }

    void solve() const {
        for (std::size_t index = 1; index < batch.limb_count; ++index) {
            LimbColumns& limb = batch.limbs[index];
            const LimbColumns& parent = batch.limbs[batch.parents[index]];
            // Each anchor falls back from its tangent, so the two are aimed along their chords.
            put(limb.target, product<28>(at(limb.fall), at(limb.arm)) -
                                 product<28>(at(parent.fall), at(limb.offset) + at(parent.arm)));
            put(limb.preload, product<24 + 20 - 22>(at(limb.stiffness), at(limb.rest) - at(limb.angle)));
            aim_limits(limb);
            press_limits<6>(limb, L::all(max_drift.raw));
            const L passed = overshoot(limb);
            put(limb.stop, pick(size_of(passed) - L::all(max_drift.raw), sign_of(passed), at(limb.stop)));
            put(limb.force, {zero(), zero()});
            put(limb.torque, zero());
        }
        System system({batch, lane});
        settle<Pass::solve>(system);
        correct_positions(system);
    }

    void relax() const {
        update_poses();
        for (std::size_t index = 1; index < batch.limb_count; ++index) {
            put(batch.limbs[index].target, {zero(), zero()});
            aim_limits(batch.limbs[index]);
        }
        System system({batch, lane});
        settle<Pass::relax>(system);
    }

    void press_on_contacts() const {
        for (std::size_t index = 1; index < batch.limb_count; ++index) {
            LimbColumns& limb = batch.limbs[index];
            put(limb.target, at(limb.target) - closing_speed<4>(limb));
            press_limits<4>(limb, pick(active_, L::all(max_overshoot.raw), zero()));
        }
    }

    void solve_again() const {
        System system({batch, lane});
        settle<Pass::repeat>(system);
    }

    void update_poses() const {
        struct LimbPose {
            LaneVector<L> centre, axis, lever;
            L turn;
        };
        std::array<LimbPose, max_tree_bodies> poses;
        const auto turned = [](LaneVector<L> axis, LaneVector<L> anchor) INSTEP_INLINE_LAMBDA {
            return LaneVector<L>{(axis.x * anchor.x - axis.y * anchor.y).template rounded<30>(),
                                 (axis.y * anchor.x + axis.x * anchor.y).template rounded<30>()};
        };
        for (std::size_t index = 0; index < batch.limb_count; ++index) {
            LimbColumns& limb = batch.limbs[index];
            const LaneBodies<L> place = gather(pass_.positions, limb);
            const LaneBodies<L> rotation = gather(pass_.rotations, limb);
            const LaneVector<L> axis{rotation.x, rotation.y};
            const LimbPose& own =
                poses[index] = {{place.x, place.y}, axis, turned(axis, at(limb.anchor)), place.spin};
            if (index == 0) {
                continue;
            }
            const LimbPose& parent = poses[batch.parents[index]];
            const LaneVector<L> lever = turned(parent.axis, at(limb.parent_anchor));
            const LaneVector<L> gap = own.centre + own.lever - parent.centre - lever;
            put(limb.factor.held, L::all(-1));
            put(limb.gap, gap);
            put(limb.angle, at(limb.start_angle) + own.turn - parent.turn);
            put(limb.arm, product<20 + 20 - 28>(at(limb.inv_length), own.lever));
            // Acting on both bodies at one point keeps their angular momentum.
            put(limb.offset, product<20 + 20 - 28>(at(batch.limbs[batch.parents[index]].inv_length),
                                                   lever + clamped(gap, at(limb.max_gap)) - parent.lever));
        }
    }

    /// w, from the speed of the rim.
    [[nodiscard]] INSTEP_INLINE L spin_of(const LimbColumns& limb, L rim_speed) const {
        return product<20>(at(limb.length_over_rim), clamp_abs(rim_speed, L::all(max_tree_error.raw)));
    }

    INSTEP_INLINE void note_fall(LimbColumns& limb, L spin) const {
        put(limb.fall,
            product<20>(clamp_abs(product<26>(at(limb.half_step), spin), L::all(max_half_turn.raw)), spin));
    }

    INSTEP_INLINE static L sign_of(L value) { return clamp_abs(value, L::all(1)); }

    /// The turn that would bring a hinge back within its limits.
    [[nodiscard]] INSTEP_INLINE L overshoot(const LimbColumns& limb) const {
        const L angle = at(limb.angle);
        return max(min(angle, at(limb.upper)), at(limb.lower)) - angle;
    }

    /// The w that turns by an angle in 2^Shift substeps.
    template <int Shift>
    [[nodiscard]] INSTEP_INLINE L turning_speed(const LimbColumns& limb, L angle) const {
        return product<12 + Shift>(at(limb.arc_rate), clamp_abs(angle, at(limb.max_room)));
    }

    /// The velocity that covers an active lane's gap in 2^Shift substeps.
    template <int Shift>
    [[nodiscard]] INSTEP_INLINE LaneVector<L> closing_speed(const LimbColumns& limb) const {
        return product<Shift>(L::all(pass_.rate.raw),
                              clamped(at(limb.gap), pick(active_, at(limb.max_gap), zero())));
    }

    /// A limit may be reached within the substep, but not passed.
    INSTEP_INLINE void aim_limits(LimbColumns& limb) const {
        put(limb.slowest, turning_speed<0>(limb, min(at(limb.lower) - at(limb.angle), zero())));
        put(limb.fastest, turning_speed<0>(limb, max(at(limb.upper) - at(limb.angle), zero())));
    }

    template <int Shift>
    INSTEP_INLINE void press_limits(LimbColumns& limb, L most) const {
        const L speed = turning_speed<Shift>(limb, clamp_abs(overshoot(limb), most));
        put(limb.slowest, at(limb.slowest) + max(speed, zero()));
        put(limb.fastest, at(limb.fastest) + min(speed, zero()));
    }

    /// Measures how far the velocities are from the targets.
    INSTEP_INLINE void measure(System& system, Hinges& hinges) const {
        std::array<LaneVector<L>, max_tree_bodies> velocities;
        std::array<L, max_tree_bodies> spins;
        for (std::size_t index = 0; index < batch.limb_count; ++index) {
            const LimbColumns& limb = batch.limbs[index];
            const LaneBodies<L> body = gather(pass_.velocities, limb);
            spins[index] = spin_of(limb, body.spin);
            velocities[index] = LaneVector<L>{body.x, body.y} + swept(at(limb.arm), spins[index]);
            if (index == 0) {
                continue;
            }
            const std::size_t parent = batch.parents[index];
            const LaneVector<L> apart =
                velocities[index] - velocities[parent] - swept(at(limb.offset), spins[parent]);
            system.limbs[index].error = clamped(at(limb.target) - apart, L::all(max_tree_error.raw));
            const L most = L::all(max_tree_change.raw);
            const L speed = clamp_abs(spins[index] - product<28>(at(limb.length_ratio), spins[parent]),
                                      L::all(max_tree_speed.raw));
            Hinge& hinge = hinges[index];
            hinge.to_lower = min(at(limb.slowest) - speed, most);
            hinge.to_upper = max(at(limb.fastest) - speed, negated(most));
            hinge.to_motor = clamp_abs(at(limb.motor_speed) - speed, most);
            hinge.sprung = at(limb.preload) - at(limb.torque) -
                           product<28 + 20 - 22>(at(limb.damping), clamp_abs(speed, most));
            hinge.stop = at(limb.stop);
            hinge.drive = at(limb.drive);
            pose_guess(limb, hinge, system.limbs[index]);
        }
    }

    INSTEP_INLINE static L is_held(L stop, L drive) { return size_of(stop) + L::all(1) - size_of(drive); }

    INSTEP_INLINE void pose_guess(const LimbColumns& limb, const Hinge& hinge, Limb& into) const {
        const L torque = at(limb.max_torque);
        const L change =
            pick(hinge.stop, hinge.to_lower, pick(negated(hinge.stop), hinge.to_upper, hinge.to_motor));
        into.held = is_held(hinge.stop, hinge.drive);
        into.demand = pick(into.held, clamp_abs(change, L::all(max_tree_change.raw)),
                           hinge.sprung + pick(hinge.drive, torque, negated(torque)));
    }

    /// Notes a hinge's impulses in the solution, and changes its guess if it `may`. Returns more than 0 where
    /// it did.
    INSTEP_INLINE L review(System& system, std::size_t index, Hinge& hinge, L may, L may_slip) const {
        const LimbColumns& limb = batch.limbs[index];
        Limb& solved = system.limbs[index];
        // R = (I + d) q + load.
        const L inertia = at(limb.factor.subtree.inertia) + at(limb.damping);
        const L load = system.torque(limb, solved, solved.change, solved.carried) - hinge.sprung;
        const auto needed = [&](L change) INSTEP_INLINE_LAMBDA {
            return product<28 + 20 - 22>(inertia, change) + load;
        };
        const L most = L::all(max_tree_change.raw);
        const L torque = at(limb.max_torque);
        const L by_motor = needed(hinge.to_motor);
        const L by_lower = needed(max(hinge.to_lower, negated(most)));
        const L by_upper = needed(min(hinge.to_upper, most));
        hinge.unsprung = needed(solved.spin_change - solved.carried);
        hinge.stalled = clamp_abs(by_motor, torque);

        // A limit that is too far to count must not be taken for one at the bound.
        const L low = pick(hinge.to_lower + most, by_lower - hinge.stalled, zero());
        const L high = pick(most - hinge.to_upper, hinge.stalled - by_upper, zero());
        const L stop = pick(low, L::all(1), pick(high, L::all(-1), zero()));
        const L wanted = pick(low, by_lower, pick(high, by_upper, hinge.stalled));
        // A motor is held before it can reach its other bound, or it would jump between the two.
        const L bound = pick(torque - size_of(by_motor), zero(), sign_of(by_motor));
        const L drive =
            pick(torque, pick(size_of(bound - hinge.drive) - L::all(1), zero(), bound), L::all(1));

        const L tolerance =
            product<28 + 20 - 22>(inertia, L::all(speed_tolerance.raw)) + L::all(impulse_tolerance.raw);
        const L differs =
            size_of(stop - hinge.stop) + pick(size_of(stop), zero(), size_of(drive - hinge.drive));
        const L changes = min(min(size_of(wanted - hinge.unsprung) - tolerance, differs),
                              min(may, max(is_held(stop, drive), may_slip)));
        hinge.stop = pick(changes, stop, hinge.stop);
        hinge.drive = pick(changes, drive, hinge.drive);
        pose_guess(limb, hinge, solved);
        return changes;
    }

    template <Pass Kind>
    INSTEP_INLINE void settle(System& system) const {
        Hinges hinges;
        find_solution(system, hinges);
        const auto if_active = [&](L value) INSTEP_INLINE_LAMBDA { return pick(active_, value, zero()); };
        for (std::size_t index = 0; index < batch.limb_count; ++index) {
            LimbColumns& limb = batch.limbs[index];
            const Limb& solved = system.limbs[index];
            const LaneBodies<L> before = gather(pass_.velocities, limb);
            const LaneBodies<L> change = change_of(limb, solved);
            const LaneBodies<L> added{if_active(change.x), if_active(change.y), if_active(change.spin)};
            const LaneBodies<L> after{before.x + added.x, before.y + added.y, before.spin + added.spin};
            L::scatter(pass_.velocities, &limb.body[lane], after);
            if constexpr (Kind == Pass::relax) {
                note_fall(limb, spin_of(limb, after.spin));
            } else if constexpr (Kind == Pass::repeat) {
                put(limb.added, at(limb.added) + LaneVector<L>{added.x, added.y});
                put(limb.added_spin, at(limb.added_spin) + added.spin);
            }
            if (index == 0) {
                continue;
            }
            const Hinge& hinge = hinges[index];
            const LaneVector<L> force = system.force(limb, solved, solved.change, solved.spin_change);
            const L torque = system.torque(limb, solved, solved.change, solved.spin_change);
            const L most = L::all(2 * max_tree_torque.raw);
            put(limb.force,
                clamped(at(limb.force) + LaneVector<L>{if_active(force.x), if_active(force.y)}, most));
            put(limb.torque, clamp_abs(at(limb.torque) + if_active(torque), most));
            put(limb.unsprung, pick(active_, hinge.unsprung, at(limb.unsprung)));
            put(limb.stalled, pick(active_, hinge.stalled, at(limb.stalled)));
            put(limb.stop, hinge.stop);
            put(limb.drive, hinge.drive);
        }
    }

    void find_solution(System& system, Hinges& hinges) const {
        measure(system, hinges);
        for (int round = 1;; ++round) {
            system.factorise();
            system.solve();
            const L may = round < max_rounds ? active_ : zero();
            const L may_slip = L::all(round < free_rounds ? 1 : 0);
            L changes = zero();
            for (std::size_t index = 1; index < batch.limb_count; ++index) {
                changes = max(changes, review(system, index, hinges[index], may, may_slip));
            }
            if (!any_of(changes)) {
                return;
            }
        }
    }

    /// At the centre of mass and at the rim.
    [[nodiscard]] INSTEP_INLINE LaneBodies<L> change_of(const LimbColumns& limb, const Limb& solved) const {
        const LaneVector<L> linear = solved.change - swept(at(limb.arm), solved.spin_change);
        return {linear.x, linear.y, product<28>(at(limb.rim_over_length), solved.spin_change)};
    }

    /// Finds the least motion that undoes half of every error.
    INSTEP_INLINE void correct_positions(System& system) const {
        for (std::size_t index = 1; index < batch.limb_count; ++index) {
            const LimbColumns& limb = batch.limbs[index];
            const L back = turning_speed<1>(limb, clamp_abs(overshoot(limb), L::all(max_overshoot.raw)));
            system.limbs[index].error = LaneVector<L>{zero(), zero()} - closing_speed<1>(limb);
            system.limbs[index].demand =
                pick(system.limbs[index].held, clamp_abs(back, L::all(max_tree_change.raw)), zero());
        }
        system.solve();
        for (std::size_t index = 0; index < batch.limb_count; ++index) {
            const LimbColumns& limb = batch.limbs[index];
            L::scatter(pass_.corrections, &limb.body[lane], change_of(limb, system.limbs[index]));
        }
    }

    const TreePass& pass_;
    L active_;
};

}  // namespace instep::physics

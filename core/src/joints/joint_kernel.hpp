#pragma once

#include "joints/joint_rows.hpp"

namespace instep::physics {

/// The parts that joints are put together from. With `Correcting`, rigid parts also push their errors out.
template <class L, bool Correcting>
class JointParts {
public:
    INSTEP_INLINE JointParts(JointLanes<L>& on, const JointPass& pass)
        : on_(on), batch_(on.batch), pass_(pass) {}

    /// error = 0.
    template <class Row>
    INSTEP_INLINE void lock(const Row& row, Column<20>& impulse, L error) const {
        settle(row, impulse, held(row, on_.at(impulse), error), most());
    }

    /// The anchors coincide.
    INSTEP_INLINE void pin() const {
        const LaneVector<L> before = point_impulse();
        const LaneVector<L> after = held(PointLanes<L>{on_}, before, point_error());
        put_point_impulse({within(after.x, most()), within(after.y, most())});
        PointLanes<L>{on_}.apply(point_impulse() - before);
    }

    /// A spring draws the anchors together, with a force of at most the joint's strength.
    INSTEP_INLINE void drag() const {
        const LaneVector<L> before = point_impulse();
        put_point_impulse(sprung(PointLanes<L>{on_}, before, own_spring(), point_error()));
        limit_pull(batch_, on_.lane, L::width);
        PointLanes<L>{on_}.apply(point_impulse() - before);
    }

    /// A damped spring draws the error to 0.
    template <class Row>
    INSTEP_INLINE void spring(const Row& row, Column<20>& impulse, L error) const {
        settle(row, impulse, sprung(row, on_.at(impulse), own_spring(), error), most());
    }

    /// The joint's spring, if it has one, draws its coordinate to rest.
    template <class Row>
    INSTEP_INLINE void spring(const Row& row, const Column<20>& coordinate) const {
        if (batch_.kind.sprung) {
            spring(row, batch_.impulses.spring, on_.at(coordinate) - on_.at(batch_.rest));
        }
    }

    /// speed = the motor's, as far as its strength allows.
    template <class Row>
    INSTEP_INLINE void motor(const Row& row) const {
        if (batch_.kind.powered) {
            Column<20>& impulse = batch_.impulses.motor;
            settle(row, impulse, on_.at(impulse) - row.impulse_for(row.speed() - on_.at(batch_.motor_speed)),
                   on_.at(batch_.strength));
        }
    }

    /// lower <= coordinate <= upper. The upper limit's impulse is negative.
    template <class Row>
    INSTEP_INLINE void limits(const Row& row, const Column<20>& coordinate) const {
        if (batch_.kind.limited) {
            const L zero = L::all(0);
            const L above = on_.at(coordinate) - on_.at(batch_.lower);
            settle(row, batch_.impulses.lower,
                   max(stop(row, on_.at(batch_.impulses.lower), above, above), zero), most());
            const L beyond = on_.at(coordinate) - on_.at(batch_.upper);
            settle(row, batch_.impulses.upper,
                   min(stop(row, on_.at(batch_.impulses.upper), beyond, zero - beyond), zero), most());
        }
    }

private:
    struct SpringLanes {
        L mass_scale;
        L fine;
        L coarse;
        L farthest;

        [[nodiscard]] INSTEP_INLINE L soften(L value) const { return scale(mass_scale, value); }
        [[nodiscard]] INSTEP_INLINE L pull(L error) const {
            return scale(fine, (coarse * within(error, farthest)).template rounded<0>());
        }
        [[nodiscard]] INSTEP_INLINE LaneVector<L> soften(LaneVector<L> value) const {
            return {soften(value.x), soften(value.y)};
        }
        [[nodiscard]] INSTEP_INLINE LaneVector<L> pull(LaneVector<L> error) const {
            return {pull(error.x), pull(error.y)};
        }
    };

    INSTEP_INLINE static L most() { return L::all(max_joint_impulse.raw); }
    INSTEP_INLINE static L within(L value, L limit) { return min(max(value, L::all(0) - limit), limit); }

    [[nodiscard]] INSTEP_INLINE SpringLanes own_spring() const {
        const SpringColumns& own = batch_.spring;
        return {on_.at(own.mass_scale), on_.at(own.fine), on_.at(own.coarse), on_.at(own.farthest)};
    }

    template <class Row, class Value>
    INSTEP_INLINE static Value sprung(const Row& row, Value impulse, const SpringLanes& spring, Value error) {
        return spring.soften(impulse) - row.impulse_for(spring.soften(row.speed()) + spring.pull(error));
    }

    /// The impulse that a rigid part wants.
    template <class Row, class Value>
    [[nodiscard]] INSTEP_INLINE Value held(const Row& row, Value impulse, Value error) const {
        if constexpr (Correcting) {
            const Springiness& stiff = pass_.stiff;
            return sprung(row, impulse,
                          {L::all(stiff.mass_scale.raw), L::all(stiff.fine.raw), L::all(stiff.coarse.raw),
                           L::all(stiff.farthest.raw)},
                          error);
        } else {
            return impulse - row.impulse_for(row.speed());
        }
    }

    /// While there is room before a limit, it may close within the substep, and no more.
    template <class Row>
    [[nodiscard]] INSTEP_INLINE L stop(const Row& row, L impulse, L error, L room) const {
        const L allowed =
            (L::all(pass_.rate.raw) * within(error, L::all(pass_.farthest_limit.raw))).template rounded<0>();
        return pick(room, impulse - row.impulse_for(row.speed() + allowed), held(row, impulse, error));
    }

    template <class Row>
    INSTEP_INLINE void settle(const Row& row, Column<20>& impulse, L wanted, L limit) const {
        const L after = within(wanted, limit);
        row.apply(after - on_.at(impulse));
        on_.put(impulse, after);
    }

    [[nodiscard]] INSTEP_INLINE LaneVector<L> point_error() const {
        return {on_.at(batch_.error.x), on_.at(batch_.error.y)};
    }
    [[nodiscard]] INSTEP_INLINE LaneVector<L> point_impulse() const {
        return {on_.at(batch_.impulses.x), on_.at(batch_.impulses.y)};
    }

    INSTEP_INLINE void put_point_impulse(LaneVector<L> impulse) const {
        on_.put(batch_.impulses.x, impulse.x);
        on_.put(batch_.impulses.y, impulse.y);
    }

    JointLanes<L>& on_;
    JointBatch& batch_;
    const JointPass& pass_;
};

/// The passes over the joints. Anchors swing within a tick, so rows are aimed anew in every substep.
template <class L>
class JointKernels {
public:
    static void warm_start(const JointPass& pass) {
        each(pass, [&](JointLanes<L>& on) INSTEP_INLINE_LAMBDA {
            const JointImpulses<Column<20>>& impulses = on.batch.impulses;
            const JointKind kind = on.batch.kind;
            aim(pass, on);
            if (pins(kind)) {
                PointLanes<L>{on}.apply({on.at(impulses.x), on.at(impulses.y)});
            } else {
                apply_lines(on, /*undo=*/false);
            }
            if (turns_by_rows(kind)) {
                const L motor = kind.type == JointType::prismatic ? L::all(0) : on.at(impulses.motor);
                AngleLanes<L>{on}.apply(on.at(impulses.angle) + motor +
                                        (pins(kind) ? on_coordinate(on) : L::all(0)));
            }
        });
    }

    static void solve(const JointPass& pass, bool moved) {
        each(pass, [&](JointLanes<L>& on) INSTEP_INLINE_LAMBDA {
            if (moved) {
                aim_again(pass, on);
            }
            solve_rows</*Correcting=*/true>(pass, on);
        });
    }

    static void relax(const JointPass& pass) {
        each(pass,
             [&](JointLanes<L>& on) INSTEP_INLINE_LAMBDA { solve_rows</*Correcting=*/false>(pass, on); });
    }

private:
    template <class Act>
    INSTEP_INLINE static void each(const JointPass& pass, const Act& act) {
        for (std::size_t index = 0; index < pass.count; ++index) {
            JointBatch& batch = pass.batches[index];
            for (std::size_t lane = 0; lane < batch.count; lane += L::width) {
                JointLanes<L> on{batch, lane, L::gather(pass.velocities, &batch.body_a[lane]),
                                 L::gather(pass.velocities, &batch.body_b[lane])};
                act(on);
                L::scatter(pass.velocities, &batch.body_a[lane], on.a);
                L::scatter(pass.velocities, &batch.body_b[lane], on.b);
            }
        }
    }

    INSTEP_INLINE static L on_coordinate(const JointLanes<L>& on) {
        return on.at(on.batch.impulses.spring) + on.at(on.batch.impulses.lower) +
               on.at(on.batch.impulses.upper);
    }

    INSTEP_INLINE static void aim(const JointPass& pass, JointLanes<L>& on) {
        JointBatch& batch = on.batch;
        const LaneBodies<L> a = L::gather(pass.places, &batch.body_a[on.lane]);
        const LaneBodies<L> b = L::gather(pass.places, &batch.body_b[on.lane]);
        if (turns_by_rows(batch.kind)) {
            constexpr Packed<20> whole_turn = pack(to<20>(Q<60>{detail::radians_per_turn}));
            on.put(batch.twist,
                   LaneSum<L, 32>{(b.spin - a.spin - on.at(batch.reference)) * L::all(whole_turn.raw)}
                       .rounded());
        }
        if (!pins(batch.kind)) {
            aim_lines(pass, batch, on.lane, L::width);
            return;
        }
        const PointLanes<L> point{on};
        const LaneVector<L> anchor_a = point.swing(batch.a, L::gather(pass.axes, &batch.body_a[on.lane]));
        const LaneVector<L> anchor_b = point.swing(batch.b, L::gather(pass.axes, &batch.body_b[on.lane]));
        on.put(batch.error.x, b.x - a.x + anchor_b.x - anchor_a.x + on.at(batch.offset.x));
        on.put(batch.error.y, b.y - a.y + anchor_b.y - anchor_a.y + on.at(batch.offset.y));
        point.weigh();
    }

    INSTEP_INLINE static void apply_lines(JointLanes<L>& on, bool undo) {
        const JointBatch& batch = on.batch;
        const auto signed_as_asked = [&](L impulse) INSTEP_INLINE_LAMBDA {
            return undo ? L::all(0) - impulse : impulse;
        };
        const L motor = batch.kind.type == JointType::wheel ? L::all(0) : on.at(batch.impulses.motor);
        LineLanes<L>{on, batch.line}.apply(signed_as_asked(on_coordinate(on) + motor));
        if (batch.kind.type != JointType::distance) {
            LineLanes<L>{on, batch.side}.apply(signed_as_asked(on.at(batch.impulses.x)));
        }
    }

    /// The bodies already carry the joint's impulses, along its old rows. This moves them to the new ones.
    INSTEP_INLINE static void aim_again(const JointPass& pass, JointLanes<L>& on) {
        const JointBatch& batch = on.batch;
        if (!pins(batch.kind)) {
            apply_lines(on, /*undo=*/true);
            aim(pass, on);
            apply_lines(on, /*undo=*/false);
            return;
        }
        const PointLanes<L> point{on};
        const LaneVector<L> impulse{on.at(batch.impulses.x), on.at(batch.impulses.y)};
        on.a.spin = on.a.spin + point.turning(batch.a, impulse);
        on.b.spin = on.b.spin - point.turning(batch.b, impulse);
        aim(pass, on);
        on.a.spin = on.a.spin - point.turning(batch.a, impulse);
        on.b.spin = on.b.spin + point.turning(batch.b, impulse);
    }

    /// What each type is made of. The parts that matter most come last, so that they have the last word.
    template <bool Correcting>
    INSTEP_INLINE static void solve_rows(const JointPass& pass, JointLanes<L>& on) {
        JointBatch& batch = on.batch;
        const JointKind kind = batch.kind;
        const JointParts<L, Correcting> parts(on, pass);
        const AngleLanes<L> angle{on};
        const LineLanes<L> line{on, batch.line};
        if (kind.type == JointType::target) {
            parts.drag();
        } else if (pins(kind)) {
            if (kind.type == JointType::revolute) {
                parts.spring(angle, batch.twist);
                parts.motor(angle);
                parts.limits(angle, batch.twist);
            } else if (kind.sprung) {
                parts.spring(angle, batch.impulses.angle, on.at(batch.twist));
            } else if (kind.turns) {
                parts.lock(angle, batch.impulses.angle, on.at(batch.twist));
            }
            parts.pin();
        } else if (kind.type == JointType::distance && !kind.sprung && !kind.powered && !kind.limited) {
            parts.lock(line, batch.impulses.spring, on.at(batch.coordinate) - on.at(batch.rest));
        } else {
            parts.spring(line, batch.coordinate);
            if (kind.type == JointType::wheel) {
                parts.motor(angle);
            } else {
                parts.motor(line);
            }
            parts.limits(line, batch.coordinate);
            if (kind.type == JointType::prismatic && kind.turns) {
                parts.lock(angle, batch.impulses.angle, on.at(batch.twist));
            }
            if (kind.type != JointType::distance) {
                parts.lock(LineLanes<L>{on, batch.side}, batch.impulses.x, on.at(batch.error.x));
            }
        }
    }
};

}  // namespace instep::physics

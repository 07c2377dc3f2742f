#pragma once

#include "arithmetic/inline.hpp"
#include "joints/joint_kernel.hpp"
#include "solver/batch.hpp"

// Sequential impulses with substeps and soft constraints, the "soft step" of Box2D, in fixed point.
//
// This is the one source of every kernel. `L` is some number of 32-bit lanes, whose sums wrap. It has:
//   a * b          64-bit products, to be summed and brought back by rounded<n>(): (sum + 2^(n-1)) >> n
//   scale(f, a)    (f a + 2^30) >> 31, for a factor f in [0, 1)
//   pick(s, a, b)  a where s > 0, else b
//   invert(a)      the Q2.30 reciprocal of a number with `determinant_bits`, or 1 if that is below 1
// The normal n points from B to A, t is n turned anticlockwise, and dv = vA - vB.
namespace instep::physics {

template <class L>
class LaneKernels {
public:
    static constexpr Kernels table() {
        return {each<warm_start>,
                each<solve>,
                each<relax>,
                JointKernels<L>::warm_start,
                JointKernels<L>::solve,
                JointKernels<L>::relax,
                accelerate,
                advance};
    }

private:
    /// Every coefficient of a contact's rows has 26 fraction bits.
    INSTEP_INLINE static L narrow(typename L::Product sum) { return sum.template rounded<26>(); }

    /// The bodies of some lanes of a batch, while impulses are applied to them.
    class Pair {
    public:
        INSTEP_INLINE Pair(const Batch& batch, std::size_t lane, const Velocity* velocities)
            : lane_(lane),
              a_(L::gather(velocities, &batch.body_a[lane])),
              b_(L::gather(velocities, &batch.body_b[lane])),
              normal_x_(at(batch.normal_x)),
              normal_y_(at(batch.normal_y)) {}

        template <int Bits>
        [[nodiscard]] INSTEP_INLINE L at(const Column<Bits>& column) const {
            return L::load(&column[lane_].raw);
        }

        template <int Bits>
        INSTEP_INLINE void put(Column<Bits>& column, L value) const {
            value.store(&column[lane_].raw);
        }

        /// n·dv and t·dv.
        [[nodiscard]] INSTEP_INLINE auto parting() const {
            return normal_x_ * (a_.x - b_.x) + normal_y_ * (a_.y - b_.y);
        }
        [[nodiscard]] INSTEP_INLINE auto sliding() const {
            return normal_x_ * (a_.y - b_.y) - normal_y_ * (a_.x - b_.x);
        }

        /// What spin adds to the speed along a row.
        [[nodiscard]] INSTEP_INLINE auto turning(const RowColumns& row) const {
            return at(row.arm_a) * a_.spin - at(row.arm_b) * b_.spin;
        }

        INSTEP_INLINE void turn(const RowColumns& row, L impulse) {
            a_.spin = a_.spin + narrow(at(row.gain_a) * impulse);
            b_.spin = b_.spin - narrow(at(row.gain_b) * impulse);
        }

        INSTEP_INLINE void turn(const Batch& batch, L first, L second) {
            const RowColumns& one = batch.rows[0];
            const RowColumns& two = batch.rows[1];
            a_.spin = a_.spin + narrow(at(one.gain_a) * first + at(two.gain_a) * second);
            b_.spin = b_.spin - narrow(at(one.gain_b) * first + at(two.gain_b) * second);
        }

        INSTEP_INLINE void push(const Batch& batch, L normal) {
            share(batch, narrow(normal_x_ * normal), narrow(normal_y_ * normal));
        }

        INSTEP_INLINE void push(const Batch& batch, L normal, L tangent) {
            share(batch, narrow(normal_x_ * normal - normal_y_ * tangent),
                  narrow(normal_y_ * normal + normal_x_ * tangent));
        }

        INSTEP_INLINE void store(const Batch& batch, Velocity* velocities) const {
            L::scatter(velocities, &batch.body_a[lane_], a_);
            L::scatter(velocities, &batch.body_b[lane_], b_);
        }

    private:
        /// A takes exactly what B does not, so the speed between them changes by exactly the impulse.
        INSTEP_INLINE void share(const Batch& batch, L x, L y) {
            const L part_x = scale(at(batch.share_b), x);
            const L part_y = scale(at(batch.share_b), y);
            a_.x = a_.x + (x - part_x);
            a_.y = a_.y + (y - part_y);
            b_.x = b_.x - part_x;
            b_.y = b_.y - part_y;
        }

        std::size_t lane_;
        LaneBodies<L> a_;
        LaneBodies<L> b_;
        L normal_x_;
        L normal_y_;
    };

    template <void (*Step)(const Pass&, Batch&, std::size_t)>
    static void each(const Pass& given) {
        const Pass pass = given;
        for (std::size_t index = 0; index < pass.count; ++index) {
            for (std::size_t lane = 0; lane < batch_width; lane += L::width) {
                if (L::width > 1 || pass.batches[index].body_a[lane] != 0) {
                    Step(pass, pass.batches[index], lane);
                }
            }
        }
    }

    /// Solves both normal rows, and returns the sum of their changes. `aim(point, speed, mass, impulse)`
    /// gives the impulse that a row wants.
    template <class Aim>
    INSTEP_INLINE static L solve_points(Batch& batch, Pair& pair, const Aim& aim) {
        const auto parting = pair.parting();
        const auto settle = [&](std::size_t point, auto speed) INSTEP_INLINE_LAMBDA {
            const L before = pair.at(batch.impulses[point]);
            const L after =
                min(max(aim(point, narrow(speed), pair.at(batch.rows[point].mass), before), L::all(0)),
                    L::all(max_impulse.raw));
            pair.put(batch.impulses[point], after);
            return after - before;
        };
        const L first = settle(0, parting + pair.turning(batch.rows[0]));
        const L second = settle(1, parting + pair.turning(batch.rows[1]) + pair.at(batch.coupling) * first);
        pair.turn(batch, first, second);
        return first + second;
    }

    INSTEP_INLINE static void warm_start(const Pass& pass, Batch& batch, std::size_t lane) {
        Pair pair(batch, lane, pass.velocities);
        const L first = pair.at(batch.impulses[0]);
        const L second = pair.at(batch.impulses[1]);
        const L tangent = pair.at(batch.impulses[tangent_row]);
        pair.turn(batch, first, second);
        pair.turn(batch.rows[tangent_row], tangent);
        pair.push(batch, first + second, tangent);
        pair.store(batch, pass.velocities);
        pair.put(batch.total[0], L::all(0));
        pair.put(batch.total[1], L::all(0));
    }

    /// A gap may close, but no further than to zero. An overlap is a damped spring of limited speed.
    INSTEP_INLINE static void solve(const Pass& pass, Batch& batch, std::size_t lane) {
        Pair pair(batch, lane, pass.velocities);
        const Softness& soft = pass.softness;
        const L change = solve_points(
            batch, pair, [&](std::size_t point, L speed, L mass, L impulse) INSTEP_INLINE_LAMBDA {
                const L clearance = pair.at(batch.clearance[point]);
                const L bias =
                    max(max(clearance, scale(L::all(soft.rate.raw), clearance)), L::all(soft.fastest.raw));
                const L rigid = impulse - scale(mass, speed + bias);
                return pick(clearance, rigid, scale(L::all(soft.mass_scale.raw), rigid));
            });
        pair.push(batch, change);
        pair.store(batch, pass.velocities);
    }

    INSTEP_INLINE static void relax(const Pass& pass, Batch& batch, std::size_t lane) {
        const Pair moved(batch, lane, pass.moved);
        const auto parting = moved.parting();
        for (std::size_t point = 0; point < 2; ++point) {
            const L clearance =
                moved.at(batch.clearance[point]) + narrow(parting + moved.turning(batch.rows[point]));
            moved.put(batch.clearance[point],
                      min(max(clearance, L::all(-max_clearance.raw)), L::all(max_clearance.raw)));
        }

        Pair pair(batch, lane, pass.velocities);
        const L change = solve_points(
            batch, pair, [&](std::size_t point, L speed, L mass, L impulse) INSTEP_INLINE_LAMBDA {
                return impulse - scale(mass, speed + max(pair.at(batch.clearance[point]), L::all(0)));
            });
        const L first = pair.at(batch.impulses[0]);
        const L second = pair.at(batch.impulses[1]);
        pair.put(batch.total[0], pair.at(batch.total[0]) + sixteenth(first));
        pair.put(batch.total[1], pair.at(batch.total[1]) + sixteenth(second));

        // Coulomb's law. The normal impulses have no part along t but what they did to the spins.
        const L grip = narrow(pair.at(batch.friction) * min(first + second, L::all(max_impulse.raw - 1)));
        const L speed =
            narrow(pair.sliding() + pair.turning(batch.rows[tangent_row])) + pair.at(batch.surface_speed);
        const L before = pair.at(batch.impulses[tangent_row]);
        const L after =
            min(max(before - scale(pair.at(batch.rows[tangent_row].mass), speed), L::all(0) - grip), grip);
        pair.put(batch.impulses[tangent_row], after);
        pair.turn(batch.rows[tangent_row], after - before);
        pair.push(batch, change, after - before);
        pair.store(batch, pass.velocities);
    }

    /// `L::Body` is the four parts of one velocity, with sums that wrap.
    using Body = typename L::Body;

    INSTEP_INLINE static Body limited(Body velocity, const Drift& drift) {
        const Body limit = Body::load(drift.limit);
        return min(max(velocity, Body{} - limit), limit);
    }

    /// Repeating a body's whole change is the same as applying each of its impulses again, and far cheaper.
    static void accelerate(Velocity* velocities, Drift* drifts, std::size_t count) {
        for (std::size_t body = 0; body < count; ++body) {
            const Body velocity = Body::load(velocities[body]);
            const Body free = limited(velocity + Body::load(drifts[body].gain), drifts[body]);
            (free + (velocity - Body::load(drifts[body].free))).store(velocities[body]);
            free.store(drifts[body].free);
        }
    }

    static void advance(const Velocity* velocities, Drift* drifts, Velocity* moved, std::size_t count) {
        for (std::size_t body = 0; body < count; ++body) {
            const Body velocity = limited(Body::load(velocities[body]), drifts[body]);
            velocity.store(moved[body]);
            velocity.add_to(drifts[body].sum);
        }
    }
};

}  // namespace instep::physics

#pragma once

#include "solver/batch.hpp"

// The contact solver: sequential impulses with substeps and soft constraints, the "soft step" of Box2D, in
// the units of solver/inertia.hpp. `L` is a type of lanes, as simd/lanes.hpp describes them.
//
// The normal n points from B to A, and the tangent t is n turned anticlockwise. A contact has a row along n
// at each of its points, and one along t. For a row along d:
//
//     speed       v = d·(vA - vB) + arm_a wA - arm_b wB
//     applying λ  vA += share_a λ d     wA += gain_a λ
//                 vB -= share_b λ d     wB -= gain_b λ
//
// Below, λ is a row's accumulated impulse, m its effective mass, and s a point's gap divided by the substep.
namespace instep::physics {

template <class L>
class ContactKernel {
public:
    static constexpr ContactKernels table() {
        return {each<warm_start>, each<solve>, each<relax>, integrate_velocities, integrate_positions};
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

        /// The linear parts of the speeds: n·(vA - vB) and t·(vA - vB).
        [[nodiscard]] INSTEP_INLINE auto normal_speed() const {
            return normal_x_ * (a_.x - b_.x) + normal_y_ * (a_.y - b_.y);
        }
        [[nodiscard]] INSTEP_INLINE auto tangent_speed() const {
            return normal_x_ * (a_.y - b_.y) - normal_y_ * (a_.x - b_.x);
        }

        /// The angular part of a row's speed.
        [[nodiscard]] INSTEP_INLINE auto angular_speed(const RowColumns& row) const {
            return at(row.arm_a) * a_.spin - at(row.arm_b) * b_.spin;
        }

        INSTEP_INLINE void apply_angular(const RowColumns& row, L impulse) {
            a_.spin = a_.spin + narrow(at(row.gain_a) * impulse);
            b_.spin = b_.spin - narrow(at(row.gain_b) * impulse);
        }

        INSTEP_INLINE void apply_angular(const Batch& batch, L first, L second) {
            const RowColumns& one = batch.rows[0];
            const RowColumns& two = batch.rows[1];
            a_.spin = a_.spin + narrow(at(one.gain_a) * first + at(two.gain_a) * second);
            b_.spin = b_.spin - narrow(at(one.gain_b) * first + at(two.gain_b) * second);
        }

        INSTEP_INLINE void apply_linear(const Batch& batch, L normal) {
            distribute(batch, narrow(normal_x_ * normal), narrow(normal_y_ * normal));
        }

        INSTEP_INLINE void apply_linear(const Batch& batch, L normal, L tangent) {
            distribute(batch, narrow(normal_x_ * normal - normal_y_ * tangent),
                       narrow(normal_y_ * normal + normal_x_ * tangent));
        }

        INSTEP_INLINE void store(const Batch& batch, const ContactPass& pass) const {
            L::scatter(pass.velocities, &batch.body_a[lane_], a_);
            if (!pass.against_static) {
                L::scatter(pass.velocities, &batch.body_b[lane_], b_);
            }
        }

    private:
        /// A takes exactly what B does not, so the speed between them changes by exactly the impulse.
        INSTEP_INLINE void distribute(const Batch& batch, L x, L y) {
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

    template <void (*Step)(const ContactPass&, Batch&, std::size_t)>
    static void each(const ContactPass& given) {
        const ContactPass pass = given;
        for (std::size_t index = 0; index < pass.count; ++index) {
            for (std::size_t lane = 0; lane < batch_width; lane += L::width) {
                if (L::width > 1 || pass.batches[index].body_a[lane] != 0) {
                    Step(pass, pass.batches[index], lane);
                }
            }
        }
    }

    /// Solves the two normal rows in turn. `target_impulse(point, v, m, λ)` is the unclamped new impulse:
    ///
    ///     λ0' = clamp(target_impulse(0, v0), 0, max_impulse)
    ///     λ1' = clamp(target_impulse(1, v1 + coupling (λ0' - λ0)), 0, max_impulse)
    ///
    /// It applies the angular part of the changes, and returns their sum for the caller to apply along n.
    template <class TargetImpulse>
    INSTEP_INLINE static L solve_points(Batch& batch, Pair& pair, const TargetImpulse& target_impulse) {
        const auto normal_speed = pair.normal_speed();
        const auto solve_point = [&](std::size_t point, auto speed) INSTEP_INLINE_LAMBDA {
            const L before = pair.at(batch.impulses[point]);
            const L after = min(
                max(target_impulse(point, narrow(speed), pair.at(batch.rows[point].mass), before), L::all(0)),
                L::all(max_impulse.raw));
            pair.put(batch.impulses[point], after);
            return after - before;
        };
        const L first = solve_point(0, normal_speed + pair.angular_speed(batch.rows[0]));
        const L second = solve_point(
            1, normal_speed + pair.angular_speed(batch.rows[1]) + pair.at(batch.coupling) * first);
        pair.apply_angular(batch, first, second);
        return first + second;
    }

    /// Applies the three impulses that the contact ended the last tick with, and zeroes the tick's totals.
    INSTEP_INLINE static void warm_start(const ContactPass& pass, Batch& batch, std::size_t lane) {
        Pair pair(batch, lane, pass.velocities);
        const L first = pair.at(batch.impulses[0]);
        const L second = pair.at(batch.impulses[1]);
        const L tangent = pair.at(batch.impulses[tangent_row]);
        pair.apply_angular(batch, first, second);
        pair.apply_angular(batch.rows[tangent_row], tangent);
        pair.apply_linear(batch, first + second, tangent);
        pair.store(batch, pass);
        pair.put(batch.total[0], L::all(0));
        pair.put(batch.total[1], L::all(0));
    }

    /// Solves the normal rows with a bias. For each point:
    ///
    ///     s > 0, speculative:  λ' = λ - m (v + s)
    ///     s ≤ 0, soft:         λ' = mass_scale (λ - m (v + max(bias_rate s, min_bias)))
    ///     λ' = clamp(λ', 0, max_impulse), and λ' - λ is applied
    ///
    /// The speculative bias lets a gap close within the substep, but not turn into an overlap. The soft bias
    /// pushes an overlap out as solver/softness.hpp derives it. Since bias_rate < 1, max(s, bias_rate s)
    /// selects between the two without a branch.
    INSTEP_INLINE static void solve(const ContactPass& pass, Batch& batch, std::size_t lane) {
        Pair pair(batch, lane, pass.velocities);
        const ContactSoftness& soft = pass.softness;
        const L change = solve_points(
            batch, pair, [&](std::size_t point, L speed, L mass, L impulse) INSTEP_INLINE_LAMBDA {
                const L separation = pair.at(batch.separation[point]);
                const L bias = max(max(separation, scale(L::all(soft.bias_rate.raw), separation)),
                                   L::all(soft.min_bias.raw));
                const L rigid = impulse - scale(mass, speed + bias);
                return pick(separation, rigid, scale(L::all(soft.mass_scale.raw), rigid));
            });
        pair.apply_linear(batch, change);
        pair.store(batch, pass);
    }

    /// Runs once the bodies have moved. It advances the gaps, takes back the speed that the soft bias added,
    /// and solves friction:
    ///
    ///     s += v, with the velocities that the bodies moved by
    ///     λ' = clamp(λ - m (v + max(s, 0)), 0, max_impulse)        for each point
    ///     total += λ' / 16
    ///     λt' = clamp(λt - mt (vt + surface_speed), ±friction (λ0' + λ1'))
    INSTEP_INLINE static void relax(const ContactPass& pass, Batch& batch, std::size_t lane) {
        const Pair moved(batch, lane, pass.moved);
        const auto normal_speed = moved.normal_speed();
        for (std::size_t point = 0; point < 2; ++point) {
            const L separation = moved.at(batch.separation[point]) +
                                 narrow(normal_speed + moved.angular_speed(batch.rows[point]));
            moved.put(batch.separation[point],
                      min(max(separation, L::all(-max_separation.raw)), L::all(max_separation.raw)));
        }

        Pair pair(batch, lane, pass.velocities);
        const L change = solve_points(
            batch, pair, [&](std::size_t point, L speed, L mass, L impulse) INSTEP_INLINE_LAMBDA {
                return impulse - scale(mass, speed + max(pair.at(batch.separation[point]), L::all(0)));
            });
        const L first = pair.at(batch.impulses[0]);
        const L second = pair.at(batch.impulses[1]);
        pair.put(batch.total[0], pair.at(batch.total[0]) + sixteenth(first));
        pair.put(batch.total[1], pair.at(batch.total[1]) + sixteenth(second));

        // The linear part of the normal impulses is not applied yet, but it does not change the speed along
        // t.
        const L max_friction =
            narrow(pair.at(batch.friction) * min(first + second, L::all(max_impulse.raw - 1)));
        const L speed = narrow(pair.tangent_speed() + pair.angular_speed(batch.rows[tangent_row])) +
                        pair.at(batch.surface_speed);
        const L before = pair.at(batch.impulses[tangent_row]);
        const L after =
            min(max(before - scale(pair.at(batch.rows[tangent_row].mass), speed), L::all(0) - max_friction),
                max_friction);
        pair.put(batch.impulses[tangent_row], after);
        pair.apply_angular(batch.rows[tangent_row], after - before);
        pair.apply_linear(batch, change, after - before);
        pair.store(batch, pass);
    }

    using Body = typename L::Body;

    INSTEP_INLINE static Body limited(Body velocity, const Integrator& integrator) {
        const Body limit = Body::load(integrator.limit);
        return min(max(velocity, Body{} - limit), limit);
    }

    /// Begins a substep with gravity, forces and the warm start. For each body:
    ///
    ///     free' = clamp(v + increment, ±limit)
    ///     v' = free' + (v - free)
    ///
    /// v - free is the sum of all impulses on the body in the last substep. Adding it again warm starts every
    /// contact and joint at once, far more cheaply than row by row.
    static void integrate_velocities(Velocity* velocities, Integrator* integrators, std::size_t count) {
        for (std::size_t body = 0; body < count; ++body) {
            const Body velocity = Body::load(velocities[body]);
            const Body free = limited(velocity + Body::load(integrators[body].increment), integrators[body]);
            (free + (velocity - Body::load(integrators[body].free))).store(velocities[body]);
            free.store(integrators[body].free);
        }
    }

    /// Moves each body by one substep: moved = clamp(v, ±limit), and sum += moved. The displacement is
    /// sum / rate, which is worked out once, after the last substep.
    static void integrate_positions(const Velocity* velocities, Integrator* integrators, Velocity* moved,
                                    std::size_t count) {
        for (std::size_t body = 0; body < count; ++body) {
            const Body velocity = limited(Body::load(velocities[body]), integrators[body]);
            velocity.store(moved[body]);
            velocity.add_to(integrators[body].sum);
        }
    }
};

}  // namespace instep::physics

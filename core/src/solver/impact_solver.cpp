#include "solver/impact_solver.hpp"

#include <instep/core/limits.hpp>

#include <algorithm>

namespace instep::physics {
namespace {

/// Far above what stops a body of a thousand times the mass at full speed, and far below overflow.
constexpr FineSpeed max_impact_impulse = whole<32>(1 << 22);
constexpr FineSpeed max_impact_speed = to<32>(limits::max_speed) * 4;
/// Beyond this many rims, a lever counts as this long.
constexpr Q<40> max_impact_arm = whole<40>(1024);

/// A part of a round is solved once its rows are right to this share of the closing speed. A body's rows are
/// added once its velocity has changed by the second share.
constexpr int solved_log2 = -16;
constexpr int reached_log2 = -10;
constexpr FineSpeed min_residual = to<32>(Q<20>{4});

/// A part has the first number of sweeps even when the work is spent, and never more than the second.
constexpr std::int64_t min_sweeps = 12;
constexpr std::int64_t max_sweeps = 512;

/// Friction can make a stopped point close again, though less each time. Parts that cannot be solved, as when
/// a kinematic body squeezes something against a wall, are not tried for long either.
constexpr int max_stopping_rounds = 4;
constexpr int max_unsolved_rounds = 2;

FineSpeed speed_of(const ImpactRow& row, const ImpactBody::Speeds& a, const ImpactBody::Speeds& b) {
    return long_product<32>(row.direction.x, a[0] - b[0]) + long_product<32>(row.direction.y, a[1] - b[1]) +
           long_product<32>(row.arm_a, a[2]) - long_product<32>(row.arm_b, b[2]);
}

bool bounces(const ImpactRow& row, FineSpeed speed) {
    return row.restitution > 0 && -speed > row.bounce_speed;
}

}  // namespace

void ImpactSolver::clear() {
    bodies.assign(1, {});
    rows.clear();
}

ImpactRow& ImpactSolver::add_row(ImpactRow::Kind kind, const Jacobian& jacobian) {
    const ImpactBody& a = bodies[jacobian.a];
    const ImpactBody& b = bodies[jacobian.b];
    ImpactRow& row = rows.emplace_back();
    row.kind = kind;
    row.a = jacobian.a;
    row.b = jacobian.b;
    row.direction = jacobian.direction;
    row.share_b = share_of_b(a.mass, b.mass);
    row.reduced_mass = reduced_mass(a.mass, b.mass);
    row.arm_a = bound(to<40>(jacobian.lever_a * a.inertia.inv_rim), max_impact_arm);
    row.arm_b = bound(to<40>(jacobian.lever_b * b.inertia.inv_rim), max_impact_arm);
    row.gain_a = long_product<40>((whole_ratio - row.share_b) * a.inertia.inv_inertia, row.arm_a);
    row.gain_b = long_product<40>(row.share_b * b.inertia.inv_inertia, row.arm_b);
    const Q<32> inv_mass = whole<32>(row.direction == Direction{} ? 0 : 1) +
                           long_product<32>(row.gain_a, row.arm_a) + long_product<32>(row.gain_b, row.arm_b);
    row.mass = inv_mass.raw > 0 ? quotient<40>(whole<32>(1), inv_mass) : Q<40>{};
    return row;
}

void ImpactSolver::complete(std::uint32_t body, Surroundings& surroundings) {
    if (!bodies[body].complete && bodies[body].mass > 0) {
        surroundings.add_rows_of(body);
        bodies[body].complete = true;
    }
}

FineSpeed ImpactSolver::speed(const ImpactRow& row) const {
    return speed_of(row, bodies[row.a].velocity, bodies[row.b].velocity);
}

FineSpeed ImpactSolver::speed_before(const ImpactRow& row) const {
    return speed_of(row, bodies[row.a].before, bodies[row.b].before);
}

/// A round has one restitution, since mixing several can gain energy. The highest goes first.
ImpactSolver::Round ImpactSolver::next_round() const {
    Round round;
    for (const ImpactRow& row : rows) {
        if (row.kind != ImpactRow::Kind::point && row.kind != ImpactRow::Kind::bond) {
            continue;
        }
        const FineSpeed now = speed(row);
        const FineSpeed closing = row.kind == ImpactRow::Kind::bond ? abs(now) : -now;
        const Fixed restitution = bounces(row, now) ? row.restitution : 0;
        if ((restitution > 0 || closing > row.stop_speed) && row.mass.raw != 0 &&
            (restitution > round.restitution ||
             (restitution == round.restitution && closing > round.closing))) {
            round = {restitution, closing, row.reduced_mass};
        }
    }
    return round;
}

bool ImpactSolver::supports(const ImpactRow& row, const Round& round) const {
    return round.restitution == 0 || bodies[row.b].mass == 0 ||
           row.restitution * (row.bears_weight ? 1 : 2) < round.restitution;
}

/// Gives each row that has not been considered its goal and bounds for a part, if it is in that part. What
/// only holds, holds the speed that it has, so that no error of the substeps is mistaken for a blow.
void ImpactSolver::enlist(const Round& round, Part part) {
    const bool stops = part == Part::compression && round.restitution == 0;
    for (; enlisted_ < rows.size(); ++enlisted_) {
        ImpactRow& row = rows[enlisted_];
        const FineSpeed before = speed_before(row);
        bool active = true;
        if (row.kind == ImpactRow::Kind::friction) {
            active = part == Part::friction && row.high > FineSpeed{};
            row.goal = -row.surface_speed;
            row.low = -row.high;
        } else if (row.kind == ImpactRow::Kind::joint || row.kind == ImpactRow::Kind::bond) {
            row.goal = stops && row.kind == ImpactRow::Kind::bond ? FineSpeed{} : before;
            row.low = -max_impact_impulse;
            row.high = max_impact_impulse;
        } else {
            const bool struck = row.kind == ImpactRow::Kind::point && part == Part::compression &&
                                (stops || (row.restitution == round.restitution && bounces(row, before)));
            active = struck || row.kind == ImpactRow::Kind::limit || supports(row, round);
            row.goal = struck ? FineSpeed{} : min(before, FineSpeed{});
            row.low = {};
            row.high = max_impact_impulse;
        }
        row.impulse = {};
        if (active) {
            active_.push_back(static_cast<std::uint32_t>(enlisted_));
        }
    }
}

/// Adds the rows of the bodies that the impact has reached. Returns whether the part got any.
bool ImpactSolver::spread(const Round& round, Part part, Surroundings& surroundings) {
    const FineSpeed noticed = scaled(round.closing, reached_log2);
    const std::size_t count = active_.size();
    for (std::uint32_t index = 1; index < bodies.size(); ++index) {
        const ImpactBody& body = bodies[index];
        const auto change = [&](std::size_t i) { return abs(body.velocity[i] - body.initial[i]); };
        if (!body.complete && max(max(change(0), change(1)), change(2)) > noticed) {
            complete(index, surroundings);
        }
    }
    enlist(round, part);
    return active_.size() > count;
}

void ImpactSolver::apply(const ImpactRow& row, FineSpeed impulse) {
    ImpactBody::Speeds& a = bodies[row.a].velocity;
    ImpactBody::Speeds& b = bodies[row.b].velocity;
    const std::array linear{long_product<32>(row.direction.x, impulse),
                            long_product<32>(row.direction.y, impulse)};
    for (std::size_t axis = 0; axis < 2; ++axis) {
        const FineSpeed part = long_product<32>(row.share_b, linear[axis]);
        a[axis] += linear[axis] - part;
        b[axis] -= part;
    }
    a[2] += long_product<32>(row.gain_a, impulse);
    b[2] -= long_product<32>(row.gain_b, impulse);
}

/// One pass of projected Gauss-Seidel. Returns the sum of the errors that it corrected.
FineSpeed ImpactSolver::sweep() {
    FineSpeed residual{};
    for (const std::uint32_t index : active_) {
        ImpactRow& row = rows[index];
        const FineSpeed error = row.goal - speed(row);
        const FineSpeed wanted = bound(long_product<32>(row.mass, error), max_impact_impulse);
        row.change = min(max(row.impulse + wanted, row.low), row.high) - row.impulse;
        if (row.change.raw != 0) {
            row.impulse += row.change;
            apply(row, row.change);
            const FineSpeed corrected = row.change == wanted ? error : quotient<32>(row.change, row.mass);
            residual += abs(bound(corrected, max_impact_impulse / 16));
        }
    }
    work_left_ -= static_cast<std::int64_t>(active_.size());
    return residual;
}

/// Goes on along the search direction, and then adds the last sweep to it.
void ImpactSolver::extrapolate(Q<30> factor) {
    for (const std::uint32_t index : active_) {
        ImpactRow& row = rows[index];
        const FineSpeed step =
            min(max(row.impulse + long_product<32>(factor, row.search), row.low), row.high) - row.impulse;
        if (step.raw != 0) {
            row.impulse += step;
            apply(row, step);
        }
        row.search = step + row.change;
    }
}

/// Plain sweeps need about as many passes as the ratio of the masses. So they are accelerated as in
/// Silcowitz-Hansen, Niebe and Erleben, "A nonsmooth nonlinear conjugate gradient method for interactive
/// contact force problems", 2010. Returns whether the part was solved.
bool ImpactSolver::solve(const Round& round, Part part, Surroundings& surroundings) {
    const FineSpeed tolerance = max(scaled(round.closing, solved_log2), min_residual);
    for (ImpactBody& body : bodies) {
        body.before = body.velocity;
    }
    active_.clear();
    enlisted_ = 0;
    enlist(round, part);
    FineSpeed previous{};
    for (std::int64_t sweeps = 1;; ++sweeps) {
        const FineSpeed residual = sweep();
        const bool grown = spread(round, part, surroundings);
        if (residual <= tolerance && !grown) {
            return true;
        }
        if (sweeps >= (work_left_ > 0 ? max_sweeps : min_sweeps)) {
            return false;
        }
        const Q<30> ratio = residual < previous ? quotient<30>(residual, previous) : Q<30>{};
        extrapolate(to<30>(ratio * ratio));
        previous = residual;
    }
}

/// The multiple of a part's impulses that leaves the least energy: -Σ P u / Σ P Δu, for impulses P and
/// speeds u. It is 1 for a solved compression. For any other, twice it still gives the energy back exactly.
Q<30> ImpactSolver::best_scale(const Round& round) const {
    Q<20> taken{};
    Q<20> given{};
    for (const std::uint32_t index : active_) {
        const ImpactRow& row = rows[index];
        const FineSpeed impulse =
            bound(FineSpeed{detail::mul_div(row.impulse.raw, row.reduced_mass.raw(), round.mass.raw())},
                  max_impact_impulse);
        const FineSpeed before = speed_before(row);
        taken += long_product<20>(impulse, row.goal - before);
        given += long_product<20>(impulse, speed(row) - before);
    }
    return min(taken, given).raw > 0 ? min(quotient<30>(taken, given), whole<30>(2)) : Q<30>{};
}

/// Multiplies all that a part has done, and adds it to the results.
void ImpactSolver::finish(Q<30> scale) {
    for (const std::uint32_t index : active_) {
        ImpactRow& row = rows[index];
        row.impulse = long_product<32>(scale, row.impulse);
        row.total = bound(row.total + row.impulse, max_impact_impulse);
        if (row.impulse.raw != 0) {
            row.closing = max(row.closing, -speed_before(row));
        }
    }
    for (ImpactBody& body : bodies) {
        for (std::size_t i = 0; i < body.velocity.size(); ++i) {
            body.velocity[i] =
                bound(body.before[i] + long_product<32>(scale, body.velocity[i] - body.before[i]),
                      max_impact_speed);
        }
    }
}

/// Limits each friction row by the impulses that its points have just had. Returns whether any has work.
bool ImpactSolver::bound_friction() {
    bool slips = false;
    for (std::size_t index = 0; index < rows.size(); ++index) {
        ImpactRow& row = rows[index];
        if (row.kind == ImpactRow::Kind::friction) {
            FineSpeed normal{};
            for (std::size_t point = 1; point <= row.point_count; ++point) {
                normal += rows[index - point].impulse;
            }
            row.high = min(long_product<32>(exact(row.friction), normal), max_impact_impulse);
            slips = slips || (row.high > FineSpeed{} && abs(speed(row) + row.surface_speed) > min_residual);
        }
    }
    return slips;
}

std::int64_t ImpactSolver::resolve(Surroundings& surroundings, std::int64_t max_work) {
    work_left_ = max_work;
    int stopping = 0;
    int unsolved = 0;
    while (work_left_ > 0 && stopping < max_stopping_rounds && unsolved < max_unsolved_rounds) {
        work_left_ -= static_cast<std::int64_t>(rows.size() / 2) + 1;
        const Round round = next_round();
        if (round.closing.raw == 0) {
            break;
        }
        const bool solved = solve(round, Part::compression, surroundings);
        finish(long_product<30>(solved ? whole_ratio : best_scale(round), exact(round.restitution + 1)));
        if (bound_friction()) {
            finish(solve(round, Part::friction, surroundings) ? whole_ratio
                                                              : min(best_scale(round), whole_ratio));
        }
        stopping += round.restitution == 0 ? 1 : 0;
        unsolved += solved ? 0 : 1;
    }
    return max_work - work_left_;
}

}  // namespace instep::physics

#include "rules1/joint_schedule.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace instep::physics::rules1 {
namespace {

constexpr std::uint32_t joint_overflow = 31;
constexpr std::uint32_t kind_count = 128;
/// The position of a joint that cannot move anything.
constexpr std::uint32_t idle = ~0U;

std::uint32_t number_of(JointKind kind) {
    return static_cast<std::uint32_t>(kind.type) * 16 + (kind.turns ? 8 : 0) + (kind.has_limits ? 4 : 0) +
           (kind.has_motor ? 2 : 0) + (kind.has_spring ? 1 : 0);
}

template <int Bits>
void put(VectorColumns<Bits>& columns, std::size_t lane, PackedVector<Bits> value) {
    columns.x[lane] = value.x;
    columns.y[lane] = value.y;
}

void put(LineColumns& columns, std::size_t lane, const LineRow& row) {
    put(columns.direction, lane, row.direction);
    columns.arm_a[lane] = row.arm_a;
    columns.arm_b[lane] = row.arm_b;
    columns.gain_a[lane] = row.gain_a;
    columns.gain_b[lane] = row.gain_b;
    columns.mass[lane] = row.mass;
}

void fill(JointBatch& batch, std::size_t lane, const JointSim& sim) {
    batch.kind = sim.kind;
    batch.count = static_cast<std::uint32_t>(lane + 1);
    batch.sims[lane] = &sim;
    batch.body_a[lane] = sim.body_a;
    batch.body_b[lane] = sim.body_b;
    batch.share_b[lane] = sim.pair_mass.share_b;
    put(batch.a.anchor, lane, sim.anchor_a);
    put(batch.b.anchor, lane, sim.anchor_b);
    put(batch.offset, lane, sim.offset);
    batch.a.inv_rim[lane] = sim.pair_mass.inv_rim_a;
    batch.b.inv_rim[lane] = sim.pair_mass.inv_rim_b;
    batch.a.inv_inertia[lane] = sim.pair_mass.inv_inertia_a;
    batch.b.inv_inertia[lane] = sim.pair_mass.inv_inertia_b;
    if (!has_extra_rows(sim.kind)) {
        return;
    }
    batch.turn_gain_a[lane] = sim.turn_gain_a;
    batch.turn_gain_b[lane] = sim.turn_gain_b;
    batch.reference[lane] = wrap(turns_of(sim.reference));
    batch.lower[lane] = sim.lower;
    batch.upper[lane] = sim.upper;
    batch.rest[lane] = sim.rest;
    batch.motor_speed[lane] = sim.motor_speed;
    batch.max_impulse[lane] = sim.max_impulse;
    if (sim.kind.has_spring) {
        batch.spring.mass_scale[lane] = sim.spring.mass_scale;
        batch.spring.fine[lane] = sim.spring.fine;
        batch.spring.coarse[lane] = sim.spring.coarse;
        batch.spring.max_error[lane] = sim.spring.max_error;
    }
}

Point turned_anchor(const Velocity& axis, PackedVector<20> anchor) {
    return rotated<20>(Rotation{axis.x.raw, axis.y.raw}, anchor);
}

}  // namespace

void JointSchedule::begin(std::size_t body_count) {
    taken_.assign(body_count, 0);
    placements_.clear();
    groups_.resize((joint_overflow + 1) * kind_count);
    for (const std::uint32_t group : used_groups_) {
        groups_[group] = 0;
    }
    used_groups_.clear();
}

void JointSchedule::add(const JointSim& sim) {
    if (!sim.dynamic_a && !sim.dynamic_b) {
        placements_.push_back({&sim, idle});
        return;
    }
    const auto colour = static_cast<std::uint32_t>(
        std::countr_zero(~(taken_[sim.body_a] | taken_[sim.body_b]) | (1U << joint_overflow)));
    taken_[sim.body_a] |= sim.dynamic_a ? 1U << colour : 0;
    taken_[sim.body_b] |= sim.dynamic_b ? 1U << colour : 0;
    const std::uint32_t group = colour * kind_count + (colour == joint_overflow ? 0 : number_of(sim.kind));
    if (groups_[group] == 0) {
        used_groups_.push_back(group);
    }
    groups_[group] += colour == joint_overflow ? std::uint32_t{batch_width} : 1;
    placements_.push_back({&sim, group});
}

void JointSchedule::arrange() {
    std::ranges::sort(used_groups_);
    batch_count_ = 0;
    for (const std::uint32_t group : used_groups_) {
        const std::size_t first = batch_count_;
        batch_count_ += (std::exchange(groups_[group], static_cast<std::uint32_t>(first * batch_width)) +
                         batch_width - 1) /
                        batch_width;
        batches_.resize(std::max(batches_.size(), batch_count_));
        // Lanes that stay empty join the ground to itself, and do nothing.
        const std::size_t first_partial = group >= joint_overflow * kind_count ? first : batch_count_ - 1;
        std::fill(batches_.data() + first_partial, batches_.data() + batch_count_, JointBatch{});
    }
    for (Placement& placement : placements_) {
        if (placement.position != idle) {
            const std::uint32_t width = placement.position >= joint_overflow * kind_count ? batch_width : 1;
            placement.position =
                std::exchange(groups_[placement.position], groups_[placement.position] + width);
            fill(batches_[placement.position / batch_width], placement.position % batch_width,
                 *placement.sim);
        }
    }
}

void JointSchedule::load(std::size_t index, const StoredImpulses& impulses) {
    const Placement& placement = placements_[index];
    if (placement.position == idle) {
        return;
    }
    JointImpulses<Column<20>>& columns = batches_[placement.position / batch_width].impulses;
    const std::size_t lane = placement.position % batch_width;
    columns.x[lane] = impulses.x;
    columns.y[lane] = impulses.y;
    if (has_extra_rows(placement.sim->kind)) {
        columns.angle[lane] = impulses.angle;
        columns.spring[lane] = impulses.spring;
        columns.motor[lane] = impulses.motor;
        columns.lower[lane] = impulses.lower;
        columns.upper[lane] = impulses.upper;
    }
}

StoredImpulses JointSchedule::impulses(std::size_t index) const {
    const Placement& placement = placements_[index];
    if (placement.position == idle) {
        return {};
    }
    const JointImpulses<Column<20>>& columns = batches_[placement.position / batch_width].impulses;
    const std::size_t lane = placement.position % batch_width;
    const JointKind kind = placement.sim->kind;
    if (!has_extra_rows(kind)) {
        return {columns.x[lane], columns.y[lane]};
    }
    // A row that was left out holds nothing.
    const auto kept = [&](bool present, const Column<20>& column) {
        return present ? column[lane] : Packed<20>{};
    };
    return {columns.x[lane],
            columns.y[lane],
            kept(kind.turns, columns.angle),
            columns.spring[lane],
            kept(kind.has_motor, columns.motor),
            columns.lower[lane],
            columns.upper[lane]};
}

void update_line_jacobians(const JointPass& pass, JointBatch& batch, std::size_t first, std::size_t count) {
    for (std::size_t lane = first; lane < std::min<std::size_t>(first + count, batch.count); ++lane) {
        const JointSim& sim = *batch.sims[lane];
        const Velocity& axis_a = pass.rotations[sim.body_a];
        const Point arm_a = turned_anchor(axis_a, sim.anchor_a);
        const Point arm_b = turned_anchor(pass.rotations[sim.body_b], sim.anchor_b);
        const Point between = wrap(pass.positions[sim.body_b].linear() - pass.positions[sim.body_a].linear() +
                                   arm_b - arm_a + sim.offset);
        if (sim.kind.type == JointType::distance) {
            const Polar<20> apart = polar(between);
            put(batch.line, lane, LineRow::through(sim.pair_mass, apart.direction, arm_a, arm_b));
            batch.coordinate[lane] = pack(apart.length);
            continue;
        }
        // The line is fixed in A, so both rows act on A where anchor B is now.
        const Direction axis = rotated<30>(Rotation{axis_a.x.raw, axis_a.y.raw}, sim.axis);
        put(batch.line, lane, LineRow::through(sim.pair_mass, axis, arm_a + between, arm_b));
        put(batch.side, lane, LineRow::through(sim.pair_mass, left_perp(axis), arm_a + between, arm_b));
        batch.coordinate[lane] = pack(along(axis, between));
        batch.error.x[lane] = pack(along(left_perp(axis), between));
    }
}

void clamp_point_impulses(JointBatch& batch, std::size_t first, std::size_t count) {
    for (std::size_t lane = first; lane < first + count; ++lane) {
        const Polar<20> impulse = polar(Point{batch.impulses.x[lane], batch.impulses.y[lane]});
        if (impulse.length > batch.max_impulse[lane]) {
            const PackedVector<20> clamped = wrap(toward(impulse.direction, batch.max_impulse[lane]));
            batch.impulses.x[lane] = clamped.x;
            batch.impulses.y[lane] = clamped.y;
        }
    }
}

}  // namespace instep::physics::rules1

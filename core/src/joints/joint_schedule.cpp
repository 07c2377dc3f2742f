#include "joints/joint_schedule.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace instep::physics {
namespace {

constexpr std::uint32_t joint_overflow = 31;
constexpr std::uint32_t kind_count = 128;
/// The position of a joint that cannot move anything.
constexpr std::uint32_t idle = ~0U;

std::uint32_t number_of(JointKind kind) {
    return static_cast<std::uint32_t>(kind.type) * 16 + (kind.turns ? 8 : 0) + (kind.has_limits ? 4 : 0) +
           (kind.has_motor ? 2 : 0) + (kind.has_spring ? 1 : 0);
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
    batch.sims[lane] = &sim;
    batch.body_a[lane] = sim.body_a;
    batch.body_b[lane] = sim.body_b;
    batch.dynamic_a[lane] = sim.dynamic_a ? sim.body_a : 0;
    batch.dynamic_b[lane] = sim.dynamic_b ? sim.body_b : 0;
    batch.share_b[lane] = sim.pair_mass.share_b;
    put(batch.a.anchor, lane, sim.anchor_a);
    put(batch.b.anchor, lane, sim.anchor_b);
    put(batch.offset, lane, sim.offset);
    batch.a.inv_rim[lane] = sim.pair_mass.inv_rim_a;
    batch.b.inv_rim[lane] = sim.pair_mass.inv_rim_b;
    batch.a.inv_inertia[lane] = sim.pair_mass.inv_inertia_a;
    batch.b.inv_inertia[lane] = sim.pair_mass.inv_inertia_b;
    batch.max_gap[lane] = sim.max_gap;
    batch.calm_impulse[lane] = sim.calm_impulse;
    if (!has_extra_rows(sim.kind)) {
        return;
    }
    batch.free_turn_gain_a[lane] = sim.turn_gain_a;
    batch.free_turn_gain_b[lane] = sim.turn_gain_b;
    batch.lower[lane] = sim.lower;
    batch.upper[lane] = sim.upper;
    batch.rest[lane] = sim.rest;
    batch.motor_speed[lane] = sim.motor_speed;
    batch.max_impulse[lane] = sim.max_impulse;
}

/// Beyond this a hinge's angle counts as this, which leaves room for a tick's turning and for a limit.
constexpr Q<20> max_batch_angle = whole<20>(1200);

/// A tension T gives a line of length l a sideways stiffness of T / l. What h² times that has over the row's
/// mass is made up by a damper.
void update_swing(const JointPass& pass, JointBatch& batch, std::size_t lane) {
    const JointImpulses<Column<20>>& impulses = batch.impulses;
    const Q<24> swing_rate =
        min(Q<24>{to<44>(pass.half_substep).raw / max(batch.coordinate[lane], Length{1}).raw}, whole<24>(64));
    const Q<20> stiffness =
        to<20>(-(impulses.spring[lane] + impulses.upper[lane] + impulses.motor[lane]) * swing_rate) * 2;
    const Q<20> mass = to<20>(batch.side.mass[lane]);
    batch.swing_damping[lane] =
        stiffness > mass ? pack(quotient<31>(stiffness - mass, stiffness)) : Packed<31>{};
}

}  // namespace

/// Body 0 stands for all that are not dynamic, and takes no colour.
void JointSchedule::add(const JointLink& link) {
    if (link.body_a == 0 && link.body_b == 0) {
        placements_.push_back({idle, link.kind});
        return;
    }
    const auto colour = static_cast<std::uint32_t>(
        std::countr_zero(~(taken_[link.body_a] | taken_[link.body_b]) | (1U << joint_overflow)));
    taken_[link.body_a] |= 1U << colour;
    taken_[link.body_b] |= 1U << colour;
    taken_[0] = 0;
    const std::uint32_t group = colour * kind_count + (colour == joint_overflow ? 0 : number_of(link.kind));
    if (groups_[group] == 0) {
        used_groups_.push_back(group);
    }
    groups_[group] += colour == joint_overflow ? std::uint32_t{batch_width} : 1;
    placements_.push_back({group, link.kind});
}

void JointSchedule::arrange(std::span<const JointLink> links, std::span<const std::uint32_t> joints,
                            std::size_t body_count) {
    taken_.assign(joints.empty() ? 1 : body_count, 0);
    placements_.clear();
    groups_.resize((joint_overflow + 1) * kind_count);
    for (const std::uint32_t group : used_groups_) {
        groups_[group] = 0;
    }
    used_groups_.clear();
    for (const std::uint32_t joint : joints) {
        add(links[joint]);
    }
    std::ranges::sort(used_groups_);
    batch_count_ = 0;
    colours_.clear();
    std::uint32_t colour = idle;
    for (const std::uint32_t group : used_groups_) {
        const std::size_t first = batch_count_;
        batch_count_ += (std::exchange(groups_[group], static_cast<std::uint32_t>(first * batch_width)) +
                         batch_width - 1) /
                        batch_width;
        batches_.resize(std::max(batches_.size(), batch_count_));
        // Lanes that stay empty join the ground to itself, and do nothing.
        const std::size_t first_partial = group >= joint_overflow * kind_count ? first : batch_count_ - 1;
        std::fill(batches_.data() + first_partial, batches_.data() + batch_count_, JointBatch{});
        if (std::exchange(colour, group / kind_count) != group / kind_count) {
            colours_.push_back({static_cast<std::uint32_t>(first), 0, colour == joint_overflow});
        }
        colours_.back().count += static_cast<std::uint32_t>(batch_count_ - first);
    }
    has_drives_ = false;
    for (Placement& placement : placements_) {
        if (placement.position != idle) {
            const std::uint32_t width = placement.position >= joint_overflow * kind_count ? batch_width : 1;
            placement.position =
                std::exchange(groups_[placement.position], groups_[placement.position] + width);
            JointBatch& batch = batches_[placement.position / batch_width];
            batch.kind = placement.kind;
            batch.count = placement.position % batch_width + 1;
            has_drives_ = has_drives_ || has_drives(placement.kind);
        }
    }
}

void JointSchedule::sweep(Workers& workers, const JointPass& pass, const JointKernels::Sweeps& sweeps) const {
    sweep(workers, pass, sweeps.forward);
    sweep</*Backward=*/true>(workers, pass, sweeps.backward);
    if (has_drives_) {
        sweep(workers, pass, sweeps.drives_forward);
        sweep</*Backward=*/true>(workers, pass, sweeps.drives_backward);
    }
}

void JointSchedule::define(std::size_t index, const JointSim& sim) {
    if (const std::uint32_t position = placements_[index].position; position != idle) {
        fill(batches_[position / batch_width], position % batch_width, sim);
    }
}

void JointSchedule::find_kinematic_bodies() {
    for (JointBatch& batch : batches()) {
        batch.has_kinematic = batch.dynamic_a != batch.body_a || batch.dynamic_b != batch.body_b;
    }
}

void JointSchedule::define(std::size_t index, const SpringSim& spring) {
    const Placement& placement = placements_[index];
    if (placement.position == idle) {
        return;
    }
    SpringColumns& columns = batches_[placement.position / batch_width].spring;
    const std::size_t lane = placement.position % batch_width;
    const Q<32> stiffness = spring.bias_rate();
    const std::int64_t coarse = scaled(stiffness, -32).raw + 1;
    columns.mass_scale[lane] = pack(quotient<31>(spring.damping, whole<32>(1) + spring.damping));
    columns.fine[lane] = pack(to<31>(stiffness / coarse));
    columns.coarse[lane] = pack(Q<0>{coarse});
    columns.max_error[lane] = pack(min(quotient<20>(max_joint_bias, stiffness), whole<20>(2000) / coarse));
}

void JointSchedule::load(std::size_t index, const StoredImpulses& impulses, Q<20> angle) {
    const Placement& placement = placements_[index];
    if (placement.position == idle) {
        return;
    }
    JointImpulses<Column<20>>& columns = batches_[placement.position / batch_width].impulses;
    const std::size_t lane = placement.position % batch_width;
    columns.x[lane] = impulses.x;
    columns.y[lane] = impulses.y;
    if (has_extra_rows(placement.kind)) {
        batches_[placement.position / batch_width].start_angle[lane] = wrap(bound(angle, max_batch_angle));
        columns.angle[lane] = impulses.angle;
        columns.spring[lane] = impulses.spring;
        columns.motor[lane] = impulses.motor;
        columns.lower[lane] = impulses.lower;
        columns.upper[lane] = impulses.upper;
    }
}

void JointSchedule::store(std::size_t index, StoredImpulses& impulses) const {
    const Placement& placement = placements_[index];
    impulses = {};
    if (placement.position == idle) {
        return;
    }
    const JointImpulses<Column<20>>& columns = batches_[placement.position / batch_width].impulses;
    const std::size_t lane = placement.position % batch_width;
    impulses.x = columns.x[lane];
    impulses.y = columns.y[lane];
    if (has_extra_rows(placement.kind)) {
        // A row that was left out holds nothing.
        impulses.angle = placement.kind.turns ? columns.angle[lane] : Packed<20>{};
        impulses.spring = columns.spring[lane];
        impulses.motor = placement.kind.has_motor ? columns.motor[lane] : Packed<20>{};
        impulses.lower = columns.lower[lane];
        impulses.upper = columns.upper[lane];
    }
}

void update_line_jacobians(const JointPass& pass, JointBatch& batch, std::size_t first, std::size_t count) {
    for (std::size_t lane = first; lane < std::min<std::size_t>(first + count, batch.count); ++lane) {
        const JointSim& sim = *batch.sims[lane];
        const JointPoses poses{pass.positions, pass.rotations};
        const auto [arm_a, arm_b, between] = poses.levers_of(sim);
        const auto damp = [&](Packed<24>& inv_inertia, std::uint32_t body) {
            inv_inertia = wrap(inv_inertia - to<24>(inv_inertia * Q<31>{pass.rotations[body].spin.raw}));
        };
        PairMass pair_mass = sim.pair_mass;
        damp(pair_mass.inv_inertia_a, sim.body_a);
        damp(pair_mass.inv_inertia_b, sim.body_b);
        if (sim.kind.type == JointType::distance) {
            const Polar<20> apart = polar(between);
            put(batch.line, lane, LineRow::through(pair_mass, apart.direction, arm_a, arm_b));
            put(batch.side, lane, LineRow::through(pair_mass, left_perp(apart.direction), arm_a, arm_b));
            batch.coordinate[lane] = pack(apart.length);
            update_swing(pass, batch, lane);
            continue;
        }
        // The line is fixed in A, so both rows act on A where anchor B is now.
        const Direction axis = poses.axis_of(sim);
        put(batch.line, lane, LineRow::through(pair_mass, axis, arm_a + between, arm_b));
        put(batch.side, lane, LineRow::through(pair_mass, left_perp(axis), arm_a + between, arm_b));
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

}  // namespace instep::physics

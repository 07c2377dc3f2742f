#include "joints/joint_schedule.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace instep::physics {
namespace {

constexpr std::uint32_t joint_overflow = 31;
constexpr std::uint32_t kind_count = 128;
/// The place of a joint that cannot move anything.
constexpr std::uint32_t idle = ~0U;

std::uint32_t number_of(JointKind kind) {
    return static_cast<std::uint32_t>(kind.type) * 16 + (kind.turns ? 8 : 0) + (kind.limited ? 4 : 0) +
           (kind.powered ? 2 : 0) + (kind.sprung ? 1 : 0);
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

void fill(JointBatch& batch, std::size_t lane, const JointLink& link) {
    batch.kind = link.kind;
    batch.count = static_cast<std::uint32_t>(lane + 1);
    batch.links[lane] = &link;
    batch.body_a[lane] = link.body_a;
    batch.body_b[lane] = link.body_b;
    batch.share_b[lane] = link.couple.share_b;
    put(batch.a.anchor, lane, link.anchor_a);
    put(batch.b.anchor, lane, link.anchor_b);
    put(batch.offset, lane, link.offset);
    batch.a.per_rim[lane] = link.couple.per_rim_a;
    batch.b.per_rim[lane] = link.couple.per_rim_b;
    batch.a.agility[lane] = link.couple.agility_a;
    batch.b.agility[lane] = link.couple.agility_b;
    if (!has_more_than_a_point(link.kind)) {
        return;
    }
    batch.turn_gain_a[lane] = link.turn_gain_a;
    batch.turn_gain_b[lane] = link.turn_gain_b;
    batch.reference[lane] = wrap(turns_of(link.reference));
    batch.lower[lane] = link.lower;
    batch.upper[lane] = link.upper;
    batch.rest[lane] = link.rest;
    batch.motor_speed[lane] = link.motor_speed;
    batch.strength[lane] = link.strength;
    if (link.kind.sprung) {
        batch.spring.mass_scale[lane] = link.spring.mass_scale;
        batch.spring.fine[lane] = link.spring.fine;
        batch.spring.coarse[lane] = link.spring.coarse;
        batch.spring.farthest[lane] = link.spring.farthest;
    }
}

Point turned_anchor(const Velocity& axis, PackedVector<20> anchor) {
    return turned<20>(Rotation{axis.x.raw, axis.y.raw}, anchor);
}

}  // namespace

void JointSchedule::begin(std::size_t body_count) {
    taken_.assign(body_count, 0);
    seats_.clear();
    groups_.resize((joint_overflow + 1) * kind_count);
    for (const std::uint32_t group : used_groups_) {
        groups_[group] = 0;
    }
    used_groups_.clear();
}

void JointSchedule::add(const JointLink& link) {
    if (!link.dynamic_a && !link.dynamic_b) {
        seats_.push_back({&link, idle});
        return;
    }
    const auto colour = static_cast<std::uint32_t>(
        std::countr_zero(~(taken_[link.body_a] | taken_[link.body_b]) | (1U << joint_overflow)));
    taken_[link.body_a] |= link.dynamic_a ? 1U << colour : 0;
    taken_[link.body_b] |= link.dynamic_b ? 1U << colour : 0;
    const std::uint32_t group = colour * kind_count + (colour == joint_overflow ? 0 : number_of(link.kind));
    if (groups_[group] == 0) {
        used_groups_.push_back(group);
    }
    groups_[group] += colour == joint_overflow ? std::uint32_t{batch_width} : 1;
    seats_.push_back({&link, group});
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
    for (Seat& seat : seats_) {
        if (seat.place != idle) {
            const std::uint32_t width = seat.place >= joint_overflow * kind_count ? batch_width : 1;
            seat.place = std::exchange(groups_[seat.place], groups_[seat.place] + width);
            fill(batches_[seat.place / batch_width], seat.place % batch_width, *seat.link);
        }
    }
}

void JointSchedule::load(std::size_t index, const StoredImpulses& impulses) {
    const Seat& seat = seats_[index];
    if (seat.place == idle) {
        return;
    }
    JointImpulses<Column<20>>& columns = batches_[seat.place / batch_width].impulses;
    const std::size_t lane = seat.place % batch_width;
    columns.x[lane] = impulses.x;
    columns.y[lane] = impulses.y;
    if (has_more_than_a_point(seat.link->kind)) {
        columns.angle[lane] = impulses.angle;
        columns.spring[lane] = impulses.spring;
        columns.motor[lane] = impulses.motor;
        columns.lower[lane] = impulses.lower;
        columns.upper[lane] = impulses.upper;
    }
}

StoredImpulses JointSchedule::impulses(std::size_t index) const {
    const Seat& seat = seats_[index];
    if (seat.place == idle) {
        return {};
    }
    const JointImpulses<Column<20>>& columns = batches_[seat.place / batch_width].impulses;
    const std::size_t lane = seat.place % batch_width;
    const JointKind kind = seat.link->kind;
    if (!has_more_than_a_point(kind)) {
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
            kept(kind.powered, columns.motor),
            columns.lower[lane],
            columns.upper[lane]};
}

void aim_lines(const JointPass& pass, JointBatch& batch, std::size_t first, std::size_t count) {
    for (std::size_t lane = first; lane < std::min<std::size_t>(first + count, batch.count); ++lane) {
        const JointLink& link = *batch.links[lane];
        const Velocity& axis_a = pass.axes[link.body_a];
        const Point arm_a = turned_anchor(axis_a, link.anchor_a);
        const Point arm_b = turned_anchor(pass.axes[link.body_b], link.anchor_b);
        const Point between = wrap(pass.places[link.body_b].linear() - pass.places[link.body_a].linear() +
                                   arm_b - arm_a + link.offset);
        if (link.kind.type == JointType::distance) {
            const Polar<20> apart = polar(between);
            put(batch.line, lane, LineRow::through(link.couple, apart.direction, arm_a, arm_b));
            batch.coordinate[lane] = pack(apart.length);
            continue;
        }
        // The line is fixed in A, so both rows act on A where anchor B is now.
        const Direction axis = turned<30>(Rotation{axis_a.x.raw, axis_a.y.raw}, link.axis);
        put(batch.line, lane, LineRow::through(link.couple, axis, arm_a + between, arm_b));
        put(batch.side, lane, LineRow::through(link.couple, left_of(axis), arm_a + between, arm_b));
        batch.coordinate[lane] = pack(along(axis, between));
        batch.error.x[lane] = pack(along(left_of(axis), between));
    }
}

void limit_pull(JointBatch& batch, std::size_t first, std::size_t count) {
    for (std::size_t lane = first; lane < first + count; ++lane) {
        const Polar<20> pull = polar(Point{batch.impulses.x[lane], batch.impulses.y[lane]});
        if (pull.length > batch.strength[lane]) {
            const PackedVector<20> held = wrap(toward(pull.direction, batch.strength[lane]));
            batch.impulses.x[lane] = held.x;
            batch.impulses.y[lane] = held.y;
        }
    }
}

}  // namespace instep::physics

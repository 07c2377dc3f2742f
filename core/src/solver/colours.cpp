#include "solver/colours.hpp"

#include <bit>

namespace instep::physics {
namespace {

/// r × d. Deep overlaps can put a point outside its body; the clamp keeps the coefficients in range.
Length lever(Point arm, Direction direction, const Inertia& body) {
    return bound(to<20>(cross(arm, direction)), body.radius);
}

/// One body's side of a row.
struct RowSide {
    Q<26> arm;
    Q<26> gain;

    RowSide(Length lever, const Inertia& body, Q<24> inv_inertia)
        : arm(unbiased(to<26>(lever * body.inv_rim))), gain(unbiased(to<26>(inv_inertia * arm))) {}
};

void set_row(RowColumns& row, std::size_t lane, const RowSide& a, const RowSide& b) {
    row.arm_a[lane] = wrap(a.arm);
    row.arm_b[lane] = wrap(b.arm);
    row.gain_a[lane] = wrap(a.gain);
    row.gain_b[lane] = wrap(b.gain);
    row.mass[lane] = pack(unbiased(reciprocal<31>(whole<26>(1) + to<26>(a.gain * a.arm + b.gain * b.arm))));
}

}  // namespace

std::uint8_t pick_colour(std::uint32_t taken, bool against_static) {
    const std::uint32_t range = against_static ? ~0U << first_static_colour : ~0U;
    return static_cast<std::uint8_t>(std::countr_zero((~taken | overflow_colours) & range));
}

std::uint32_t Colour::take_lane(bool overflow) {
    if (overflow || free_.empty()) {
        const auto first = static_cast<std::uint32_t>(batches_.size() * batch_width);
        batches_.emplace_back();
        for (std::uint32_t lane = batch_width - 1; !overflow && lane > 0; --lane) {
            free_.push_back(first + lane);
        }
        return first;
    }
    const std::uint32_t lane = free_.back();
    free_.pop_back();
    return lane;
}

void Colour::release_lane(std::uint32_t lane) {
    Batch& batch = batch_of(lane);
    const std::size_t i = lane % batch_width;
    batch.body_a[i] = 0;
    batch.body_b[i] = 0;
    for (std::size_t row = 0; row < batch.rows.size(); ++row) {
        batch.rows[row].mass[i] = {};
        batch.impulses[row][i] = {};
    }
    free_.push_back(lane);
    ++turnover_;
}

void Colour::clear() {
    turnover_ = 0;
    batches_.clear();
    free_.clear();
}

void set_levers(ContactSim& sim, const ContactState& contact, const Inertia& a, const Inertia& b) {
    for (std::size_t point = 0; point < 2; ++point) {
        const bool used = point < contact.count;
        sim.lever_a[point] = wrap(used ? lever(contact.points[point], contact.normal, a) : Length{});
        sim.lever_b[point] = wrap(
            used ? lever(contact.points[point] + contact.relative_pose.offset, contact.normal, b) : Length{});
    }
}

void prepare(Batch& batch, const ContactState& contact, const ContactSim& sim, const Inertia& a,
             const Inertia& b) {
    const std::size_t lane = sim.lane % batch_width;
    batch.body_a[lane] = sim.body_a;
    batch.body_b[lane] = sim.body_b;
    batch.normal_x[lane] = wrap(to_mirrored<26>(contact.normal.x));
    batch.normal_y[lane] = wrap(to_mirrored<26>(contact.normal.y));
    batch.share_b[lane] = pack(unbiased(to<31>(sim.share_b)));
    batch.friction[lane] = wrap(to<26>(sim.friction));
    batch.surface_speed[lane] = wrap(to<20>(sim.surface_speed));

    const Q<24> inv_inertia_a = to<24>((whole_ratio - sim.share_b) * a.inv_inertia);
    const Q<24> inv_inertia_b = to<24>(sim.share_b * b.inv_inertia);
    const std::array<RowSide, 2> on_a{
        {{sim.lever_a[0], a, inv_inertia_a}, {sim.lever_a[1], a, inv_inertia_a}}};
    const std::array<RowSide, 2> on_b{
        {{sim.lever_b[0], b, inv_inertia_b}, {sim.lever_b[1], b, inv_inertia_b}}};
    for (std::size_t point = 0; point < 2; ++point) {
        set_row(batch.rows[point], lane, on_a[point], on_b[point]);
        batch.impulses[point][lane] = contact.impulses[point];
    }
    if (contact.count < 2) {
        batch.rows[1].mass[lane] = {};
    }
    batch.coupling[lane] =
        wrap(whole<26>(1) + to<26>(on_a[0].gain * on_a[1].arm + on_b[0].gain * on_b[1].arm));

    const std::size_t deepest = contact.deepest();
    const Direction tangent = left_perp(contact.normal);
    set_row(batch.rows[tangent_row], lane, {lever(contact.points[deepest], tangent, a), a, inv_inertia_a},
            {lever(contact.arm_b(deepest), tangent, b), b, inv_inertia_b});
    batch.impulses[tangent_row][lane] = contact.friction_impulse;
}

}  // namespace instep::physics

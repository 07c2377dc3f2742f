#include "collision/sweep.hpp"

#include "collision/tolerances.hpp"

namespace instep::physics {
namespace {

constexpr int most_axes = 16;
constexpr int most_root_steps = 32;

/// The gap along one axis as time passes. The axis turns with the face that it belongs to.
class AxisGap {
public:
    AxisGap(const Path& a, const Path& b, const Separation& axis, Rotation owner_rotation)
        : a_(&a), b_(&b), owner_(axis.owner), normal_(turned_back<30>(owner_rotation, axis.normal)) {}

    [[nodiscard]] Length at(Moment moment) const {
        const Placed a = a_->at(moment);
        const Placed b = b_->at(moment);
        return gap_along(a, b, turned<30>(owner_rotation(owner_, a, b), normal_));
    }

    static Rotation owner_rotation(Owner owner, const Placed& a, const Placed& b) {
        if (owner == Owner::neither) {
            return {};
        }
        return owner == Owner::a ? a.rotation : b.rotation;
    }

private:
    const Path* a_;
    const Path* b_;
    Owner owner_;
    Direction normal_;
};

struct Sample {
    Moment moment;
    Length excess;
};

/// A moment between two at which the gap is just above the goal, by secants and halving in turn.
Moment find_root(const AxisGap& gap, Length goal, Sample early, Sample late) {
    const Length aim = sweep_tolerance / 4;
    for (int step = 0; step < most_root_steps; ++step) {
        const Moment share =
            step % 2 == 0 ? quotient<24>(early.excess - aim, early.excess - late.excess) : end_of_tick / 2;
        const Moment moment = early.moment + to<24>((late.moment - early.moment) * share);
        const Sample sample{moment, gap.at(moment) - goal};
        if (sample.excess >= Length{} && sample.excess <= aim * 2) {
            return moment;
        }
        (sample.excess > Length{} ? early : late) = sample;
    }
    return early.moment;
}

}  // namespace

Placed Path::at(Moment moment) const {
    const Stride part = stride.until(moment);
    const Rotation now = part.turn.raw == 0 ? rotation : Rotation::from(angle + angle_of(part.turn));
    return {hull, center + part.travel + turned<20>(now, exact(arm)), now};
}

std::optional<Moment> first_approach(const Path& a, const Path& b, Length goal) {
    Moment moment{};
    for (int attempt = 0; attempt < most_axes; ++attempt) {
        const Placed placed_a = a.at(moment);
        const Placed placed_b = b.at(moment);
        Separation axis = separate(placed_a, placed_b);
        if (axis.gap <= goal + sweep_tolerance) {
            break;
        }
        // Seen from a face that turns, a way that is longer than its hull is too curved to be judged by its
        // end.
        const Hull& owner = *(axis.owner == Owner::a ? a : b).hull;
        if (rough_length(a.stride.travel - b.stride.travel) > to<20>(owner.reach)) {
            axis.owner = Owner::neither;
        }
        const AxisGap gap(a, b, axis, AxisGap::owner_rotation(axis.owner, placed_a, placed_b));
        const Length excess = gap.at(end_of_tick) - goal;
        if (excess >= Length{}) {
            return std::nullopt;
        }
        moment = find_root(gap, goal, {moment, axis.gap - goal}, {end_of_tick, excess});
    }
    return moment;
}

}  // namespace instep::physics

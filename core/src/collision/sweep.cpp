#include "collision/sweep.hpp"

#include "collision/precision.hpp"

namespace instep::physics {
namespace {

constexpr int max_axes = 16;
constexpr int max_root_iterations = 32;

/// The gap along one axis as time passes. The axis turns with the face that it belongs to.
class SeparationFunction {
public:
    SeparationFunction(const Sweep& a, const Sweep& b, const Separation& axis, Rotation owner_rotation)
        : a_(&a), b_(&b), owner_(axis.owner), normal_(unrotated<30>(owner_rotation, axis.normal)) {}

    [[nodiscard]] Length at(TickFraction fraction) const {
        const PlacedHull a = a_->at(fraction);
        const PlacedHull b = b_->at(fraction);
        return gap_along(a, b, rotated<30>(owner_rotation(owner_, a, b), normal_));
    }

    static Rotation owner_rotation(Owner owner, const PlacedHull& a, const PlacedHull& b) {
        if (owner == Owner::neither) {
            return {};
        }
        return owner == Owner::a ? a.rotation : b.rotation;
    }

private:
    const Sweep* a_;
    const Sweep* b_;
    Owner owner_;
    Direction normal_;
};

struct Sample {
    TickFraction fraction;
    Length excess;
};

/// A time between two samples at which the gap is just above the goal. False position, which converges fast,
/// takes turns with bisection, which always gains. That mix is the root finder of Box2D's time of impact:
/// https://github.com/erincatto/box2d/blob/617d32ab/src/distance.c
TickFraction find_root(const SeparationFunction& gap, Length goal, Sample early, Sample late) {
    const Length target = sweep_tolerance / 4;
    for (int step = 0; step < max_root_iterations; ++step) {
        const TickFraction share =
            step % 2 == 0 ? quotient<24>(early.excess - target, early.excess - late.excess) : end_of_tick / 2;
        const TickFraction fraction = early.fraction + to<24>((late.fraction - early.fraction) * share);
        const Sample sample{fraction, gap.at(fraction) - goal};
        if (sample.excess >= Length{} && sample.excess <= target * 2) {
            return fraction;
        }
        (sample.excess > Length{} ? early : late) = sample;
    }
    return early.fraction;
}

}  // namespace

PlacedHull Sweep::at(TickFraction fraction) const {
    const Displacement part = displacement.until(fraction);
    const Rotation now = part.turn.raw == 0 ? rotation : Rotation::from(angle + angle_of(part.turn));
    return {hull, center + part.translation + rotated<20>(now, exact(arm)), now};
}

std::optional<TickFraction> time_of_impact(const Sweep& a, const Sweep& b, Length goal) {
    TickFraction fraction{};
    for (int attempt = 0; attempt < max_axes; ++attempt) {
        const PlacedHull placed_a = a.at(fraction);
        const PlacedHull placed_b = b.at(fraction);
        Separation axis = separate(placed_a, placed_b);
        if (axis.gap <= goal + sweep_tolerance) {
            break;
        }
        // In the frame of a face that turns, a translation longer than the hull is so curved that its end
        // proves nothing. The axis is then held still instead.
        const Hull& owner = *(axis.owner == Owner::a ? a : b).hull;
        if (rough_length(a.displacement.translation - b.displacement.translation) > to<20>(owner.reach)) {
            axis.owner = Owner::neither;
        }
        const SeparationFunction gap(a, b, axis,
                                     SeparationFunction::owner_rotation(axis.owner, placed_a, placed_b));
        const Length excess = gap.at(end_of_tick) - goal;
        if (excess >= Length{}) {
            return std::nullopt;
        }
        fraction = find_root(gap, goal, {fraction, axis.gap - goal}, {end_of_tick, excess});
    }
    return fraction;
}

}  // namespace instep::physics

#pragma once

#include "geometry/pose.hpp"
#include "solver/inertia.hpp"

#include <algorithm>
#include <array>

namespace instep::physics {

/// The order of contacts: by the lower shape index, then the higher.
constexpr std::uint64_t pair_key(std::uint32_t one, std::uint32_t other) {
    return (std::uint64_t{std::min(one, other)} << 32) | std::max(one, other);
}

/// The part of a contact that is saved and hashed. A is dynamic; if both are, it has the lower shape index.
struct ContactState {
    std::uint32_t shape_a = 0;
    std::uint32_t shape_b = 0;
    /// The manifold, and the pose that it was made for. Points lie on A, measured from its centre of mass.
    RelativePose relative_pose;
    PackedVector<30> normal{};
    std::array<PackedVector<20>, 2> points{};
    std::array<Packed<20>, 2> gaps{};
    /// The last substep's impulses, and a sixteenth of the whole tick's along the normal, m/s.
    std::array<Packed<20>, 2> impulses{};
    Packed<20> friction_impulse{};
    Packed<20> total_impulse{};
    std::uint8_t count = 0;
    /// No two contacts of one colour share a dynamic body, but for the two overflow colours.
    std::uint8_t colour = 0;
    /// 1 once the contact has begun, else 0.
    std::uint8_t touching = 0;
    /// How far the shapes may move against each other before the manifold is made again, m, above 0.
    Q<12, std::uint8_t> reuse_distance{};
    /// The last substep's impulse against rolling; see solver/rolling.hpp.
    Packed<20> rolling_impulse{};
    /// 1 while a heavy body presses hard on a light one, else 0; see step/heavy_loads.hpp.
    std::uint32_t overloaded = 0;

    [[nodiscard]] std::uint64_t key() const { return pair_key(shape_a, shape_b); }
    [[nodiscard]] std::size_t deepest() const { return count == 2 && gaps[1] < gaps[0] ? 1 : 0; }

    /// From B's centre of mass to the point on B.
    [[nodiscard]] Point arm_b(std::size_t point) const {
        return points[point] + relative_pose.offset - toward(normal, gaps[point]);
    }
};

/// What the solver needs of a contact beyond its state. All of it is derived.
struct ContactSim {
    /// The bodies' awake indices. B is 0 if it is static. A is 0 if an edit has made the contact stale.
    std::uint32_t body_a = 0;
    std::uint32_t body_b = 0;
    /// Its lane, counted through all batches of its colour.
    std::uint32_t lane = 0;
    /// How far from each centre of mass the shapes' cores reach.
    Packed<20> max_extent_a{};
    Packed<20> max_extent_b{};
    /// r × n for each body and point.
    std::array<Packed<20>, 2> lever_a{};
    std::array<Packed<20>, 2> lever_b{};
    Packed<30> share_b{};
    Fixed friction;
    Fixed restitution;
    Fixed surface_speed;
    /// The largest torque against rolling, over the normal force.
    Packed<20> rolling_arm{};
    /// Whether its manifold was made in this tick, perhaps for a time of impact within it.
    bool fresh = false;

    /// Whether one body is at least eight times as heavy as the other, as any that is not dynamic is.
    [[nodiscard]] bool lopsided() const { return min(share_b, whole_ratio - share_b) * 9 <= whole_ratio; }

    /// Whether both bodies are dynamic, and one is at least twice as heavy as the other.
    [[nodiscard]] bool uneven() const {
        return share_b.raw != 0 && min(share_b, whole_ratio - share_b) * 3 <= whole_ratio;
    }

    /// How much a point's gap grows, to first order: n·Δoffset + (rA × n) ΔθA - (rB × n) ΔθB.
    [[nodiscard]] Length gap_change(PackedVector<30> normal, std::size_t point,
                                    const PoseDelta& delta) const {
        return to<20>(to<48>(dot(normal, delta.offset)) + lever_a[point] * delta.turn_a -
                      lever_b[point] * delta.turn_b);
    }

    /// A bound on how far a change of pose moves the shapes against each other.
    [[nodiscard]] Length relative_motion(const PoseDelta& delta) const {
        const Length turning = to<20>(max_extent_a * abs(delta.turn_a) + max_extent_b * abs(delta.turn_b));
        return abs(delta.offset.x) + abs(delta.offset.y) + turning;
    }
};

}  // namespace instep::physics

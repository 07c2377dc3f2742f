#pragma once

#include "solver/inertia.hpp"

#include <algorithm>
#include <array>

namespace instep::physics {

/// Where a body is, cut to what contacts need: its centre in Q12.20, wrapped, since only differences count.
struct Pose {
    PackedVector<20> center;
    Angle angle;
    /// A bound on how far any point of the body is expected to move in this tick.
    Packed<20> pace;
};

/// How two bodies stand to each other.
struct Stance {
    /// A's centre less B's, wrapped.
    PackedVector<20> offset{};
    Angle angle_a;
    Angle angle_b;

    static Stance of(const Pose& a, const Pose& b) { return {wrap(a.center - b.center), a.angle, b.angle}; }

    static void fields(auto& self, auto& f) {
        f("offset", self.offset);
        f("angle_a", self.angle_a);
        f("angle_b", self.angle_b);
    }
};

/// The order of contacts: by the lower shape index, then the higher.
constexpr std::uint64_t pair_key(std::uint32_t one, std::uint32_t other) {
    return (std::uint64_t{std::min(one, other)} << 32) | std::max(one, other);
}

/// The part of a contact that is saved and hashed. A is dynamic; if both are, it has the lower shape index.
struct ContactState {
    std::uint32_t shape_a = 0;
    std::uint32_t shape_b = 0;
    /// The manifold, and the stance that it was made for. Points lie on A, measured from its centre of mass.
    Stance stance;
    PackedVector<30> normal{};
    std::array<PackedVector<20>, 2> points{};
    std::array<Packed<20>, 2> gaps{};
    /// The last substep's impulses, and a sixteenth of the whole tick's along the normal, m/s.
    std::array<Packed<20>, 2> impulses{};
    Packed<20> friction_impulse{};
    Packed<20> total{};
    std::uint8_t count = 0;
    /// No two contacts of one colour share a dynamic body, but for the two overflow colours.
    std::uint8_t colour = 0;
    /// 1 once the contact has begun, else 0.
    std::uint8_t touching = 0;
    /// How far the shapes may move against each other before the manifold is made again, m, above 0.
    Q<12, std::uint8_t> leeway{};

    [[nodiscard]] std::uint64_t key() const { return pair_key(shape_a, shape_b); }
    [[nodiscard]] std::size_t deepest() const { return count == 2 && gaps[1] < gaps[0] ? 1 : 0; }

    /// From B's centre of mass to the point on B.
    [[nodiscard]] Point arm_b(std::size_t point) const {
        return points[point] + stance.offset - toward(normal, gaps[point]);
    }

    static void fields(auto& self, auto& f) {
        f("shape_a", self.shape_a);
        f("shape_b", self.shape_b);
        f("stance", self.stance);
        f("normal", self.normal);
        f("points", self.points);
        f("gaps", self.gaps);
        f("impulses", self.impulses);
        f("friction_impulse", self.friction_impulse);
        f("total", self.total);
        f("count", self.count);
        f("colour", self.colour);
        f("touching", self.touching);
        f("leeway", self.leeway);
    }
};

/// How far two bodies have come from the stance that a manifold was made for.
struct Departure {
    Point offset;
    Radians turn_a;
    Radians turn_b;

    static Departure between(const Stance& then, const Stance& now) {
        return {wrap(now.offset - then.offset), radians_of(turns_of(now.angle_a - then.angle_a)),
                radians_of(turns_of(now.angle_b - then.angle_b))};
    }
};

/// The rest of a contact, which follows from the state.
struct ContactLink {
    /// The bodies' places among the awake ones. B is 0 if it is static. A is 0 if the contact awaits
    /// remaking.
    std::uint32_t body_a = 0;
    std::uint32_t body_b = 0;
    /// Its place in its colour's batches.
    std::uint32_t lane = 0;
    /// How far from each centre of mass the shapes' cores reach.
    Packed<20> swing_a{};
    Packed<20> swing_b{};
    /// r × n for each body and point.
    std::array<Packed<20>, 2> lever_a{};
    std::array<Packed<20>, 2> lever_b{};
    Packed<30> share_b{};
    Fixed friction;
    Fixed restitution;
    Fixed surface_speed;
    /// Whether its manifold was made in this tick, perhaps for a later moment of it.
    bool fresh = false;

    /// How much a point's gap grows by a departure.
    [[nodiscard]] Length opening(PackedVector<30> normal, std::size_t point,
                                 const Departure& departure) const {
        return to<20>(to<48>(dot(normal, departure.offset)) + lever_a[point] * departure.turn_a -
                      lever_b[point] * departure.turn_b);
    }

    /// A bound on how far a departure moves the shapes against each other.
    [[nodiscard]] Length motion(const Departure& departure) const {
        const Length turning = to<20>(swing_a * abs(departure.turn_a) + swing_b * abs(departure.turn_b));
        return abs(departure.offset.x) + abs(departure.offset.y) + turning;
    }
};

}  // namespace instep::physics

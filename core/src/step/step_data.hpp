#pragma once

#include "jobs/workers.hpp"
#include "world/contact_set.hpp"
#include "world/proxies.hpp"
#include "world/shape_pair.hpp"

#include <algorithm>
#include <memory>

// What the stages of a step hand to each other. None of it outlasts the step.
namespace instep::physics {

/// The fewest bodies, contacts, and pairs for the narrow phase that are worth a chunk of a parallel loop.
inline constexpr std::size_t body_grain = 256;
inline constexpr std::size_t contact_grain = 512;
inline constexpr std::size_t narrow_phase_grain = 48;

/// How each awake body moves in this tick, by awake index.
struct BodyMotions {
    /// Where it begins, and how fast.
    std::vector<Pose> poses;
    std::vector<Velocity> initial_velocities;
    /// What the substeps work on. From the solve on, `velocities` are those that it ends the tick with.
    std::vector<Velocity> velocities;
    std::vector<Integrator> integrators;
    /// As predicted until the solve, and from then on as solved.
    std::vector<Displacement> displacements;
    /// From the solve on: the translation with all its bits.
    std::vector<Vector<32>> translations;
    /// Once impacts are resolved: how much of its displacement it makes.
    std::vector<TickFraction> stops;
    /// Once impacts are deferred: the first body of its island if that is busy, else 0. See
    /// step/busy_islands.hpp.
    std::vector<std::uint32_t> busy;

    [[nodiscard]] bool is_busy(std::uint32_t body) const { return body < busy.size() && busy[body] != 0; }
};

/// Two shapes, in the roles of a contact, that close too fast for one.
struct FastPair {
    std::uint32_t shape_a;
    std::uint32_t shape_b;
};

/// A contact that closes fast enough to matter.
struct ClosingContact {
    std::uint32_t index;
    /// Of each point: how fast it will come down; zero if it will not.
    std::array<Speed, 2> closing;
};

/// Two shapes that a sweep found to meet within the tick.
struct Impact {
    /// Whether they merely close too fast for a contact, would sink deep into each other, or already have.
    enum class Kind : std::uint8_t { fast, deep, sunk };

    TickFraction fraction;
    std::uint32_t shape_a;
    std::uint32_t shape_b;
    Kind kind = Kind::fast;
};

/// A breakable joint, by its awake index, and the mean of its substeps' impulses.
struct JointLoad {
    std::uint32_t index;
    JointSolverState mean;
};

/// All that collision detection reads.
struct CollisionView {
    const Config& config;
    const Tolerances& tolerances;
    const BodySet& bodies;
    const JointSet& joints;
    const BroadPhase& broad;
    const ContactSet& contacts;
    const std::vector<Displacement>& displacements;

    [[nodiscard]] SweptShape swept_shape(std::uint32_t index) const {
        SweptShape shape = SweptShape::at_rest(bodies, index);
        shape.sweep.displacement = displacements[shape.body->awake];
        return shape;
    }

    /// Two shapes whose roles are known; and two in any order.
    [[nodiscard]] SweptPair pair(std::uint32_t a, std::uint32_t b) const {
        return {swept_shape(a), swept_shape(b)};
    }
    [[nodiscard]] SweptPair ordered_pair(std::uint32_t one, std::uint32_t other) const {
        const std::uint32_t low = std::min(one, other);
        const std::uint32_t high = std::max(one, other);
        const bool in_order = bodies.owner_of(low).is_dynamic();
        return pair(in_order ? low : high, in_order ? high : low);
    }

    /// The box around all that a shape passes.
    [[nodiscard]] Aabb aabb_of(const SweptShape& shape) const {
        return shape.body->awake == 0
                   ? resting_aabb(tolerances, shape.sweep.start())
                   : swept_aabb(tolerances.aabb_margin, shape.sweep.start().aabb(), shape.sweep.displacement,
                                shape.body->mass_data.max_extent);
    }

    [[nodiscard]] Relation relation(std::uint32_t one, std::uint32_t other) const {
        return relation_of(bodies, joints, one, other);
    }
};

/// Memory that one stage reuses from step to step, so that a steady step allocates nothing. It carries no
/// meaning between steps. Its type is private to the stage, which must always ask for the same one.
class StageScratch {
public:
    template <class T>
    T& as() {
        if (!memory_) {
            memory_ = std::make_shared<T>();
        }
        return *static_cast<T*>(memory_.get());
    }

private:
    std::shared_ptr<void> memory_;
};

}  // namespace instep::physics

#pragma once

#include "solver/timing.hpp"

#include <instep/core/world.hpp>

namespace instep::physics {

struct Model;
struct MassFormulas;
struct JointFormulas;
struct NarrowPhase;
struct Stages;
struct Casts;
struct DistanceQueries;
struct CharacterController;

/// The distances, speeds and times by which a version of the rules decides.
struct Tolerances {
    /// Shapes get a contact once they are this near, or will be within the tick.
    Length contact_margin;
    /// Every box in the broad phase has this much around it. It must be over half the contact margin.
    Length aabb_margin;
    /// A manifold is reused until its shapes have moved against each other by a distance between these, which
    /// depends on their size. The larger must be below 2^-4 m.
    Length min_reuse_distance;
    Length max_reuse_distance;
    /// A new manifold inherits the old one's impulses if the cosine between their normals is at least this.
    Ratio warm_start_cosine;
    /// A contact begins to touch at the first gap, and stops beyond the second.
    Length touch_gap;
    Length release_gap;
    /// A one-way shape stops what comes from within the angle of this cosine and has sunk no deeper than
    /// this.
    Ratio one_way_cosine;
    Length one_way_depth;
    /// A shape is in a sensor once they overlap by more than this, so not when they stand flush.
    Length sensor_overlap;
    /// Editing a static shape wakes the bodies this near to it: all that can have a contact with it.
    Length wake_distance;
    /// A body may sleep once its every point has been slower than this for this many seconds.
    Speed sleep_speed;
    Fixed sleep_time;
    /// While some bodies are ready to sleep and others are not, islands are sought once in this many ticks.
    std::uint32_t island_interval;
};

/// One version of the physics' behaviour. A world is given its rules when it is made or loaded, and all code
/// whose results may differ between versions is reached through them. The values are in the folder `rules`.
struct Rules {
    /// For the snapshot schema alone. Nothing else may ask which version it runs under.
    std::uint32_t number;
    Tolerances tolerances;
    Timing (*make_timing)(std::int64_t tick_rate, std::int64_t substeps);
    const MassFormulas* mass;
    const JointFormulas* joints;
    const NarrowPhase* narrow_phase;
    const Stages* stages;
    const Casts* casts;
    const DistanceQueries* distances;
    const CharacterController* character;
    /// Whether a shape may stop on a hit.
    bool stop_on_hit = false;
    /// Makes contacts stale for static shapes that are edited, and for shapes whose body changes its type.
    void (*note_static_edit)(Model& model, std::span<const std::uint32_t> shapes);
    /// Whether contacts and overlaps are limited, so that the broad phase need not hold every pair.
    bool limits_pairs = false;
    /// Whether a shape may have rolling resistance.
    bool rolling_resistance = false;
    /// Whether a body may have floor friction, locked axes and exclusions, and be disabled.
    bool body_options = false;
};

/// What a world was made with, and what follows from that.
struct Config {
    WorldDef settings;
    const Rules* rules = nullptr;
    Timing timing;
    Kernel kernel = Kernel::portable;

    /// The settings must be valid.
    void set(const WorldDef& def, const Rules& chosen) {
        settings = def;
        rules = &chosen;
        timing = chosen.make_timing(def.tick_rate, def.substeps);
    }

    [[nodiscard]] const Tolerances& tolerances() const { return rules->tolerances; }

    /// `sleep_time` in ticks, rounded up.
    [[nodiscard]] std::uint32_t ticks_until_sleep() const {
        const Q<16> ticks = exact(tolerances().sleep_time) * timing.tick_rate;
        return static_cast<std::uint32_t>(-scaled(-ticks, -16).raw);
    }
};

}  // namespace instep::physics

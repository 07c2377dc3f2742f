#pragma once

#include "jobs/workers.hpp"
#include "joints/joint_batch.hpp"
#include "joints/joint_islands.hpp"

#include <span>
#include <vector>

namespace instep::physics {

/// Sorts a tick's joints into batches. Each takes, in the order of the awake joints, the first colour that
/// neither of its dynamic bodies has yet. Colours are solved in order; joints beyond the last, one at a time.
class JointSchedule {
public:
    /// Makes empty batches for some of the links. They serve for as long as those stay the same.
    void arrange(std::span<const JointLink> links, std::span<const std::uint32_t> joints,
                 std::size_t body_count);

    /// Then, and whenever a sim has changed: hands over the joint that is number `index` of those, and its
    /// spring if it has one. The sim must stay where it is. Calls for different joints may run at once, as
    /// may those below.
    void define(std::size_t index, const JointSim& sim);
    void define(std::size_t index, const SpringSim& spring);
    /// After those.
    void find_kinematic_bodies();

    /// In each tick: hands over a joint's impulses and, if it has a row for that, its angle; and hands them
    /// back.
    [[nodiscard]] JointKind kind_of(std::size_t index) const { return placements_[index].kind; }
    void load(std::size_t index, const StoredImpulses& impulses, Q<20> angle);
    void store(std::size_t index, StoredImpulses& impulses) const;

    [[nodiscard]] std::span<JointBatch> batches() { return std::span(batches_).first(batch_count_); }

    /// Calls `kernel(part)` for parts of a pass over all batches, colour by colour.
    template <bool Backward = false, class Kernel>
    void sweep(Workers& workers, const JointPass& pass, const Kernel& kernel) const {
        for (std::size_t step = 0; step < colours_.size(); ++step) {
            const ColourRun& colour = colours_[Backward ? colours_.size() - 1 - step : step];
            const auto run = [&](Range range) {
                JointPass part = pass;
                part.batches += colour.first + range.begin;
                part.count = range.end - range.begin;
                kernel(part);
            };
            if (colour.overflows) {
                run({0, colour.count});
            } else {
                workers.for_each(colour.count, batch_grain, run);
            }
        }
    }

    /// A whole pass.
    void sweep(Workers& workers, const JointPass& pass, const JointKernels::Sweeps& sweeps) const;

private:
    static constexpr std::size_t batch_grain = 24;

    /// The batches of a colour. Those of the overflow share bodies.
    struct ColourRun {
        std::uint32_t first;
        std::uint32_t count;
        bool overflows;
    };

    struct Placement {
        /// Its colour and kind; once arranged, its batch and lane.
        std::uint32_t position;
        JointKind kind;
    };

    void add(const JointLink& link);

    std::vector<std::uint32_t> taken_;
    std::vector<Placement> placements_;
    /// For each colour and kind, how many joints it has; once arranged, its next lane.
    std::vector<std::uint32_t> groups_;
    std::vector<std::uint32_t> used_groups_;
    std::vector<JointBatch> batches_;
    std::size_t batch_count_ = 0;
    std::vector<ColourRun> colours_;
    bool has_drives_ = false;
};

}  // namespace instep::physics

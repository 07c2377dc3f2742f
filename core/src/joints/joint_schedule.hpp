#pragma once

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

    /// In each tick: hands over the joint that is number `index` of those, and then its spring if it has one;
    /// and hands back its impulses. The sim must stay where it is until the tick is over.
    void load(std::size_t index, const JointSim& sim, const StoredImpulses& impulses, Q<20> angle);
    void load(std::size_t index, const SpringSim& spring);
    void store(std::size_t index, StoredImpulses& impulses) const;

    [[nodiscard]] std::span<JointBatch> batches() { return std::span(batches_).first(batch_count_); }

private:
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
};

}  // namespace instep::physics

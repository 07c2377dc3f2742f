#pragma once

#include "joints/joint_batch.hpp"

#include <span>
#include <vector>

namespace instep::physics {

/// Sorts a tick's joints into batches. Each takes, in the order of the awake joints, the first colour that
/// neither of its dynamic bodies has yet. Colours are solved in order; joints beyond the last, one at a time.
class JointSchedule {
public:
    void begin(std::size_t body_count);
    /// The sim must stay where it is until the tick is over.
    void add(const JointSim& sim);
    /// Makes the batches, once all joints are added.
    void arrange();

    /// Hands over the impulses and the angle of the joint that was added as number `index`, and its spring if
    /// it has one; and hands back the impulses.
    void load(std::size_t index, const StoredImpulses& impulses, Q<20> angle);
    void load(std::size_t index, const SpringSim& given, std::int64_t rate);
    [[nodiscard]] StoredImpulses impulses(std::size_t index) const;

    [[nodiscard]] std::span<JointBatch> batches() { return std::span(batches_).first(batch_count_); }

private:
    struct Placement {
        const JointSim* sim;
        /// Its colour and kind; once arranged, its batch and lane.
        std::uint32_t position;
    };

    std::vector<std::uint32_t> taken_;
    /// For each body: the sum of its shares of its joints' inverse masses.
    std::vector<Q<16>> crowding_;
    std::vector<Placement> placements_;
    /// For each colour and kind, how many joints it has; once arranged, its next lane.
    std::vector<std::uint32_t> groups_;
    std::vector<std::uint32_t> used_groups_;
    std::vector<JointBatch> batches_;
    std::size_t batch_count_ = 0;
};

}  // namespace instep::physics

#pragma once

#include "base/shared_set.hpp"

#include <instep/core/events.hpp>

namespace instep::physics {

/// The order of overlaps: by the sensor's index, then the visitor's.
struct OverlapKey {
    constexpr std::uint64_t operator()(const SensorEvent& overlap) const {
        return ordered_key(overlap.sensor.index, overlap.visitor.index);
    }
};

/// The shapes that are in sensors. The state is one list, strictly ascending by `OverlapKey`. It is kept in
/// two parts, and which overlap is in which is a cache. A step judges the *active* ones. A *resting* one is
/// known to hold until one of its shapes leaves its resting index, so it costs a step and a copy nothing.
class OverlapSet {
public:
    /// Strictly ascending.
    std::vector<SensorEvent> active;

    [[nodiscard]] std::size_t size() const { return active.size() + resting_.size(); }
    [[nodiscard]] bool empty() const { return size() == 0; }

    /// Adds an overlap that the caller takes out of `active`.
    void add_resting(const SensorEvent& overlap);

    /// Makes the resting overlaps of these shapes active.
    void activate(std::span<const std::uint32_t> shapes);

    /// The overlaps whose sensor has this index, ascending.
    [[nodiscard]] std::vector<SensorEvent> of_sensor(std::uint32_t sensor) const;

    /// Hands the whole list to `visit(overlaps)`, piece by piece.
    template <class Visit>
    void for_each_run(const Visit& visit) const {
        std::span<const SensorEvent> one = active;
        resting_.for_each_page([&](std::span<const SensorEvent> page) {
            while (!page.empty()) {
                visit(take_before(one, page));
                visit(take_before(page, one));
            }
        });
        visit(one);
    }

private:
    /// Cuts off the start of a run, as far as it comes before all of another.
    static std::span<const SensorEvent> take_before(std::span<const SensorEvent>& run,
                                                    std::span<const SensorEvent> other);

    SharedSet<SensorEvent, OverlapKey> resting_;
    /// The sensors of the resting overlaps, by visitor.
    SharedMultimap sensors_;
};

}  // namespace instep::physics

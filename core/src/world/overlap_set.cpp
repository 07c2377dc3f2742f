#include "world/overlap_set.hpp"

#include "base/lists.hpp"

#include <algorithm>

namespace instep::physics {

void OverlapSet::add_resting(const SensorEvent& overlap) {
    resting_.insert(overlap);
    sensors_.insert(overlap.visitor.index, overlap.sensor.index);
}

void OverlapSet::activate(std::span<const std::uint32_t> shapes) {
    const std::size_t before = active.size();
    const auto add_active = [&](const SensorEvent& overlap) { active.push_back(overlap); };
    for (const std::uint32_t shape : shapes) {
        const std::size_t first = active.size();
        resting_.for_each_in(ordered_key(shape, 0), ordered_key(shape, none), add_active);
        sensors_.for_each(shape, [&](std::uint32_t sensor) {
            resting_.for_each_in(ordered_key(sensor, shape), ordered_key(sensor, shape), add_active);
        });
        for (const SensorEvent& overlap : std::span(active).subspan(first)) {
            resting_.erase(OverlapKey{}(overlap));
            sensors_.erase(overlap.visitor.index, overlap.sensor.index);
        }
    }
    if (active.size() > before) {
        std::ranges::sort(active, {}, OverlapKey{});
    }
}

std::vector<SensorEvent> OverlapSet::of_sensor(std::uint32_t sensor) const {
    const std::uint64_t least = ordered_key(sensor, 0);
    const std::uint64_t most = ordered_key(sensor, none);
    std::vector<SensorEvent> found(std::ranges::lower_bound(active, least, {}, OverlapKey{}),
                                   std::ranges::upper_bound(active, most, {}, OverlapKey{}));
    const std::ptrdiff_t active_count = std::ssize(found);
    resting_.for_each_in(least, most, [&](const SensorEvent& overlap) { found.push_back(overlap); });
    std::inplace_merge(
        found.begin(), found.begin() + active_count, found.end(),
        [](const SensorEvent& a, const SensorEvent& b) { return OverlapKey{}(a) < OverlapKey{}(b); });
    return found;
}

std::span<const SensorEvent> OverlapSet::take_before(std::span<const SensorEvent>& run,
                                                     std::span<const SensorEvent> other) {
    const auto end = other.empty()
                         ? run.end()
                         : std::ranges::upper_bound(run, OverlapKey{}(other.front()), {}, OverlapKey{});
    const std::span taken = run.first(static_cast<std::size_t>(end - run.begin()));
    run = run.subspan(taken.size());
    return taken;
}

}  // namespace instep::physics

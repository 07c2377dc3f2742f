#include "step/stages.hpp"
#include "step/sweep_body.hpp"

#include <algorithm>
#include <utility>

namespace instep::physics {
namespace {

struct Swept {
    std::vector<Impact> impacts;
    std::vector<Impact> sensor_crossings;
};

}  // namespace

void find_impacts(const FindImpacts& stage) {
    const CollisionView& view = stage.view;
    std::vector<Impact>& impacts = stage.impacts;
    impacts.clear();
    stage.sensor_crossings.clear();
    const auto sweep = [&](Range range, Swept& swept) {
        swept.impacts.clear();
        swept.sensor_crossings.clear();
        for (const std::uint32_t index : slice(stage.fast_bodies, range)) {
            sweep_body(view, index, view.bodies.sims[index].bullet, swept.impacts, swept.sensor_crossings);
        }
    };
    auto& parts = stage.scratch.as<std::vector<Part<Swept>>>();
    for (const Swept& swept :
         stage.workers.for_each(stage.fast_bodies.size(), 2 * narrow_phase_grain, parts, sweep)) {
        append(impacts, swept.impacts);
        append(stage.sensor_crossings, swept.sensor_crossings);
    }
    for (const auto& [a, b] : stage.fast_pairs) {
        if (const auto fraction =
                time_of_impact(view.swept_shape(a).sweep, view.swept_shape(b).sweep, Length{})) {
            impacts.push_back({*fraction, a, b});
        }
    }

    // A pair that was found twice keeps its earlier time, and its graver kind.
    const auto key = [](const Impact& impact) { return pair_key(impact.shape_a, impact.shape_b); };
    std::ranges::sort(impacts, {},
                      [&](const Impact& impact) { return std::pair(key(impact), impact.fraction.raw); });
    for (std::size_t i = impacts.size(); i > 1; --i) {
        if (key(impacts[i - 1]) == key(impacts[i - 2])) {
            impacts[i - 2].kind = std::max(impacts[i - 2].kind, impacts[i - 1].kind);
        }
    }
    drop_repeats(impacts, key);
    std::ranges::sort(impacts, {},
                      [&](const Impact& impact) { return std::pair(impact.fraction.raw, key(impact)); });
}

}  // namespace instep::physics

#include "collision/resting_index.hpp"
#include "support/catch.hpp"

#include <instep/core/random.hpp>

#include <map>
#include <set>

namespace instep::test {

using physics::FilterSet;

TEST_CASE("a resting index that is searched by filter misses nothing that the filter meets") {
    const std::array filters{FilterSet::of({}, false, true), FilterSet::of({.group = 1}, false, true),
                             FilterSet::of({.category = 2, .mask = 1}, false, true),
                             FilterSet::of({}, true, true), FilterSet::of({}, false, false)};
    const auto filter_of = [&](std::uint32_t id) { return filters[id / 200]; };
    Random random(7);
    const auto any_box = [&] {
        const std::int32_t x = random.between(0, 8) << 16;
        return physics::Aabb{x, 0, x + (2 << 16), 1 << 16};
    };
    physics::RestingIndex index;
    std::map<std::uint32_t, physics::Aabb> boxes;
    for (int edit = 0; edit < 4000; ++edit) {
        const std::uint32_t id = random.below(1000);
        if (const auto old = boxes.extract(id)) {
            index.remove({old.mapped(), id});
        } else {
            index.add({boxes[id] = any_box(), id}, filter_of);
        }
        const physics::Aabb asked = any_box();
        const FilterSet filter = filter_of(random.below(1000));
        std::set<std::uint32_t> found;
        index.query(asked, filter, [&](const physics::Entry& entry) { found.insert(entry.id); });
        REQUIRE(std::ranges::all_of(boxes, [&](const auto& entry) {
            return found.contains(entry.first) || !entry.second.overlaps(asked) ||
                   !filter.may_meet(filter_of(entry.first));
        }));
    }
}

TEST_CASE("a resting index passes over a crowd that a filter ignores") {
    const FilterSet debris = FilterSet::of({.category = 2, .group = 1}, false, true);
    // One that ignores its own kind too, and one that does not.
    const FilterSet seeker = GENERATE(true, false) ? debris : FilterSet::of({.mask = 1}, false, true);
    const auto filter_of = [&](std::uint32_t id) {
        return id == 0 ? FilterSet::of({}, false, true) : debris;
    };
    const physics::Aabb spot{0, 0, 1 << 16, 1 << 16};
    physics::RestingIndex index;
    for (std::uint32_t id = 0; id < 5000; ++id) {
        index.add({spot, id}, filter_of);
    }
    std::set<std::uint32_t> found;
    index.query(spot, seeker, [&](const physics::Entry& entry) { found.insert(entry.id); });
    CHECK(found.contains(0));
    CHECK(found.size() < 32);
}

}  // namespace instep::test

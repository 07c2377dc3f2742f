#include "base/shared_set.hpp"
#include "support/catch.hpp"

#include <instep/core/random.hpp>

#include <set>

namespace instep::test {

TEST_CASE("a shared set holds what a std::set does, and its copies keep what they had") {
    using Shared = physics::SharedSet<std::uint64_t>;
    using Keys = std::vector<std::uint64_t>;
    const auto keys_of = [](const Shared& set) {
        Keys keys;
        set.for_each_page([&](auto page) { keys.insert(keys.end(), page.begin(), page.end()); });
        return keys;
    };
    constexpr std::uint32_t key_count = 3000;
    Random random(5);
    Shared set;
    std::set<std::uint64_t> expected;
    std::pair<Shared, Keys> saved;
    for (int round = 0; round < 200; ++round) {
        // Runs of keys fill and empty whole pages. Now and then one empties the set.
        const bool clears = round % 50 == 25;
        const bool inserts = !clears && random.chance(0.6_fx);
        const std::uint32_t first = clears ? 0 : random.below(key_count);
        const std::uint32_t end = clears ? key_count : std::min(first + random.below(800), key_count);
        const std::uint32_t stride = clears ? 1 : 1 + random.below(2);
        for (std::uint64_t key = first; key < end; key += stride) {
            if (inserts) {
                set.insert(key);
                expected.insert(key);
            } else {
                set.erase(key);
                expected.erase(key);
            }
        }
        const Keys all(expected.begin(), expected.end());
        REQUIRE((keys_of(set) == all && set.size() == all.size()));
        REQUIRE((keys_of(saved.first) == saved.second));
        saved = {set, all};

        const std::uint64_t least = random.below(key_count);
        const std::uint64_t most = least + random.below(600);
        Keys found;
        set.for_each_in(least, most, [&](std::uint64_t key) { found.push_back(key); });
        REQUIRE((found == Keys(expected.lower_bound(least), expected.upper_bound(most))));
    }
}

}  // namespace instep::test

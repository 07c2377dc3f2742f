#include "physics/chaos.hpp"
#include "physics/stage.hpp"

#include <thread>

namespace instep::test {
namespace {

/// Whether each body is given those of all contacts that name it, in their order.
bool lists_agree(const World& world) {
    const std::vector<Contact> all = world.contacts();
    return std::ranges::all_of(world.bodies(), [&](BodyId body) {
        std::vector<Contact> expected = all;
        std::erase_if(expected, [&](const Contact& contact) {
            return contact.pair.body_a != body && contact.pair.body_b != body;
        });
        return std::ranges::equal(
            world.contacts(body), expected, [](const Contact& one, const Contact& other) {
                return one.pair == other.pair && one.normal_impulse == other.normal_impulse;
            });
    });
}

/// Pyramids on one ground, each an island. Returns their tops.
std::vector<BodyId> add_pyramids(Stage& stage) {
    stage.ground();
    std::vector<BodyId> tops;
    for (const int base : {1, 6, 5, 2, 7, 6}) {
        tops.push_back(stage.pyramid(base, 1, 1, {Fixed(10 * static_cast<int>(tops.size())), 0}).back());
    }
    return tops;
}

}  // namespace

TEST_CASE("the contacts of a body are found while islands sleep, wake, load and roll back") {
    Stage stage;
    const std::vector<BodyId> tops = add_pyramids(stage);
    stage.run(3);
    const World awake = stage;
    REQUIRE(stage.contacts().size() > 100);
    CHECK(lists_agree(stage));

    stage.run(120);
    REQUIRE(stage.awake_count() == 0);
    CHECK(lists_agree(stage));
    stage.reload();
    const World asleep = stage;
    for (const BodyId top : tops) {
        CHECK(lists_agree(stage));
        must(stage.destroy_body(top));
    }
    CHECK(lists_agree(stage));
    stage.step();
    CHECK(lists_agree(stage));

    World& world = stage;
    world = awake;
    CHECK(lists_agree(world));
    world = asleep;
    CHECK(lists_agree(world));
}

TEST_CASE("the contacts of a body are found whatever happens") {
    std::size_t most = 0;
    for (std::uint64_t seed = 0; seed < seed_count(4); ++seed) {
        Chaos chaos(seed, /*wild=*/false);
        Stage stage(chaos.begin());
        stage.pyramid(5, 1, 1, {60, 0});
        stage.fix({60, -1}, {.geometry = Box{10, 2}});
        for (int tick = 0; tick < 150; ++tick) {
            chaos.meddle(stage);
            REQUIRE(lists_agree(stage));
            stage.step();
            REQUIRE(lists_agree(stage));
            most = std::max(most, stage.contacts().size());
        }
    }
    CHECK(most > 30);
}

TEST_CASE("threads may ask for the contacts of bodies at once") {
    Stage stage;
    add_pyramids(stage);
    for (int round = 0; round < 10; ++round) {
        stage.run(10);
        bool agreed = false;
        std::thread other([&] { agreed = lists_agree(stage); });
        const bool agreed_here = lists_agree(stage);
        other.join();
        CHECK((agreed && agreed_here));
    }
}

}  // namespace instep::test

#include "physics/chaos.hpp"
#include "physics/stage.hpp"
#include "step/engine.hpp"
#include "world/proxies.hpp"

#include <map>

namespace instep::test {
namespace {

using physics::Aabb;
using physics::Entry;
using physics::RestingIndex;
using Boxes = std::map<std::uint32_t, Aabb>;

constexpr Aabb everywhere{-Aabb::edge_limit, -Aabb::edge_limit, Aabb::edge_limit, Aabb::edge_limit};

Boxes entries_in(const RestingIndex& index, const Aabb& aabb) {
    Boxes found;
    index.query(aabb, [&](const Entry& entry) {
        if (!found.emplace(entry.id, entry.aabb).second) {
            FAIL("entry " << entry.id << " is found twice");
        }
    });
    return found;
}

int index_height(const RestingIndex& index) {
    return std::ranges::max(index.nodes().notes(index.root()).heights) + 1;
}

}  // namespace

TEST_CASE("a resting index finds what a list does, and its copies keep what they had") {
    const std::uint32_t spread = GENERATE(1U, 1U << 22, 1U << 30);
    Random random(spread);
    const auto any_box = [&] {
        const auto near = [&] { return static_cast<std::int32_t>(random.below(spread) - spread / 2); };
        const auto size = static_cast<std::int32_t>(1U << random.below(26));
        const std::int32_t x = near();
        const std::int32_t y = near();
        return Aabb{x - size, y - size, x + size, y + size};
    };
    RestingIndex index;
    Boxes boxes;
    std::pair<RestingIndex, Boxes> saved;
    for (int edit = 0; edit < 6000; ++edit) {
        const std::uint32_t id = random.below(600) * 1747;
        if (const auto old = boxes.extract(id)) {
            index.remove({old.mapped(), id});
        } else if (edit % 3000 < 1000) {
            index.add({boxes[id] = any_box(), id});
        } else {
            index.remove({any_box(), id});
        }
        if (edit % 100 == 0) {
            const Aabb asked = any_box();
            Boxes expected = boxes;
            std::erase_if(expected, [&](const auto& entry) { return !entry.second.overlaps(asked); });
            REQUIRE((entries_in(index, asked) == expected && index.size() == boxes.size()));
            REQUIRE((entries_in(saved.first, everywhere) == saved.second));
            saved = {index, boxes};
        }
    }
    for (const auto& [id, aabb] : boxes) {
        index.remove({aabb, id});
    }
    CHECK(index.root() == physics::none);
}

TEST_CASE("a resting index stays low, whether its boxes lie in a row or on one spot") {
    const std::int32_t spacing = GENERATE(0, 70000);
    RestingIndex index;
    for (std::int32_t i = 0; i < 4096; ++i) {
        index.add({{i * spacing, 0, i * spacing + 65536, 65536}, static_cast<std::uint32_t>(i)});
    }
    // A full tree has 6 levels.
    CHECK(index_height(index) <= 7);
}

TEST_CASE("the resting indices hold just the shapes that rest, whatever happens") {
    for (std::uint64_t seed = 0; seed < seed_count(4); ++seed) {
        Chaos chaos(seed, seed % 2 == 1);
        World world = chaos.begin();
        for (int tick = 0; tick < 200; ++tick) {
            world.step();
            chaos.meddle(world);
            const physics::Model& model = physics::model_of(world);
            Boxes statics;
            Boxes sleepers;
            for (const ShapeId id : model.bodies.shapes.ids()) {
                if (const auto& body = model.bodies.owner_of(id.index); body.enabled && body.awake == 0) {
                    (body.is_static() ? statics : sleepers)[id.index] = physics::resting_aabb(
                        model.config.tolerances(), model.bodies.placed(model.bodies.shapes[id.index]));
                }
            }
            REQUIRE((entries_in(model.broad.statics, everywhere) == statics &&
                     entries_in(model.broad.sleepers, everywhere) == sleepers));
        }
    }
}

TEST_CASE("bodies that were made asleep wake breadth first, each one's neighbours by index") {
    Stage stage({.gravity = {}});
    for (const int x : {3, 0, 2, 1, 1, -1, 9}) {
        stage.add({x, 0}, {.geometry = Box{1, 1}, .filter = {.mask = 0}}, {.awake = false});
    }
    must(stage.wake(stage.bodies()[4]));
    std::vector<std::uint32_t> order;
    for (const physics::AwakeBody& body : std::span(physics::model_of(stage).bodies.awake).subspan(1)) {
        order.push_back(body.slot);
    }
    CHECK(order == std::vector<std::uint32_t>{4, 1, 2, 3, 5, 0});
}

}  // namespace instep::test

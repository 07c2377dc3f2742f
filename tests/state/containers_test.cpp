// The pool, the copy-on-write holder, and lists of members that the compiler checks.
#include "support/catch.hpp"

#include <instep/core/copy_on_write.hpp>
#include <instep/core/members.hpp>
#include <instep/core/pool.hpp>
#include <instep/core/random.hpp>
#include <instep/core/world.hpp>
#include <instep/replay/hash.hpp>

#include <map>

namespace instep::test {
namespace {

struct Archer {
    std::uint8_t arrows = 3;
    Cache<std::vector<int>> path;
    std::string name = "ö";
    Handle<Archer> target;
    INSTEP_FIELDS(name, path, arrows, target)
};

/// Counts how often it is written.
struct Tiles {
    std::vector<std::uint8_t> kinds = std::vector<std::uint8_t>(100);
    static inline int visits = 0;

    static void fields(auto& self, auto& f) {
        ++visits;
        f("kinds", self.kinds);
    }
};

}  // namespace

TEST_CASE("a list of members gives the bytes and names of its order, without the caches") {
    Archer archer;
    archer.path.value = {1, 2};
    CHECK(to_bytes(archer) == Bytes{2, 0xc3, 0xb6, 3, 0, 0, 0, 0, 0, 0, 0, 0});
    CHECK(from_bytes<Archer>(Bytes{0}).error().message.starts_with("arrows: "));
    const Bytes bytes = to_bytes(Archer{.arrows = 7});
    Reader(bytes).value(archer);
    CHECK(archer.arrows == 7);
    CHECK(archer.path.value.empty());
}

TEST_CASE("a pool agrees with a map, and a reloaded one gives the same handles") {
    Random random(3);
    Pool<std::uint32_t> pool;
    std::map<Handle<std::uint32_t>, std::uint32_t> model;
    std::vector<Handle<std::uint32_t>> given(1);
    for (std::uint32_t step = 0; step < 2000; ++step) {
        const auto id =
            given[given.size() - 1 - random.below(std::min(8U, static_cast<std::uint32_t>(given.size())))];
        REQUIRE((pool.find(id) != nullptr) == model.contains(id));
        if (random.chance(0.7_fx)) {
            REQUIRE(pool.erase(id) == (model.erase(id) == 1));
            continue;
        }
        auto loaded = *from_bytes<Pool<std::uint32_t>>(to_bytes(pool));
        const auto made = pool.insert(step);
        REQUIRE(loaded.insert(step) == made);
        REQUIRE(std::find(given.begin(), given.end(), made) == given.end());
        given.push_back(made);
        model[made] = step;
    }
    auto expected = model.begin();
    for (const auto [id, item] : std::as_const(pool)) {
        REQUIRE(std::pair(id, item) == std::pair(expected->first, expected->second));
        ++expected;
    }
    CHECK(expected == model.end());
    CHECK(pool.size() == model.size());
}

TEST_CASE("a loop over a pool may erase and insert") {
    Pool<Archer> pool;
    const Handle<Archer> first = pool.insert({});
    pool.insert({.arrows = 0});
    pool.find(first)->target = pool.insert({});
    int met = 0;
    for (auto [id, archer] : pool) {
        ++met;
        if (pool.erase(archer.target)) {
            pool.insert({.arrows = 0});
            pool.insert({.arrows = 9});
        } else if (archer.arrows == 0) {
            pool.erase(id);
        }
    }
    CHECK(met == 4);
    CHECK(pool.size() == 2);
}

TEST_CASE("a pool whose free list is wrong is refused") {
    const auto load = [](std::uint8_t generation, const Bytes& free) {
        Bytes bytes{1, generation, 0, 0, 0, 0};
        bytes.insert(bytes.end(), free.begin(), free.end());
        return from_bytes<Pool<bool>>(bytes);
    };
    CHECK(load(5, {1, 0, 0, 0, 0})->insert(true) == Handle<bool>{0, 6});
    CHECK(load(5, {0}).error().message == "a pool's free list does not match its slots");
    CHECK_FALSE(load(0, {1, 0, 0, 0, 0}).ok());
    CHECK_FALSE(load(5, {1, 1, 0, 0, 0}).ok());
    CHECK_FALSE(load(5, {2, 0, 0, 0, 0, 0, 0, 0, 0}).ok());
}

TEST_CASE("copies of a copy-on-write value share it and its hash until one is edited") {
    CopyOnWrite<Tiles> terrain;
    const std::uint64_t before = hash_of(terrain);
    const CopyOnWrite<Tiles> saved = terrain;
    Tiles::visits = 0;
    CHECK(hash_of(saved) == before);
    CHECK(Tiles::visits == 0);
    CHECK(&*saved == &*terrain);

    terrain.edit([](Tiles& tiles) { tiles.kinds[5] = 1; });
    CHECK(saved->kinds[5] == 0);
    CHECK(hash_of(terrain) != before);
    CHECK(to_bytes(terrain) == to_bytes(*terrain));
    CHECK(hash_of(*from_bytes<CopyOnWrite<Tiles>>(to_bytes(terrain))) == hash_of(terrain));

    const Tiles* const own = &*terrain;
    terrain.edit([](Tiles& tiles) { tiles.kinds[5] = 0; });
    CHECK(&*terrain == own);
    CHECK(hash_of(terrain) == before);
}

TEST_CASE("definitions that were saved and loaded make the same world") {
    const auto build = [](const auto& pass) {
        World world = *World::create(pass(WorldDef{{1, 2}, 50, 3, false, 2, 3, 2}));
        ShapeDef shape{Box{1, 2, 0.1_fx}, {1, 2}, 1,    2,      3, 0.5_fx, 4, {0, 1}, true,
                       {2, 3, 4},         5,      true, 0.25_fx};
        BodyDef body{BodyType::kinematic_body,
                     {1, 2},
                     1,
                     {},
                     0,
                     2,
                     3,
                     4,
                     true,
                     true,
                     false,
                     false,
                     6,
                     {shape},
                     7,
                     true,
                     true,
                     false};
        for (const Geometry& geometry : std::vector<Geometry>{
                 Circle{2}, Polygon{{{0, 0}, {1, 0}, {0, 1}}, 1}, Capsule{{1, 0}, {2, 1}, 1},
                 Segment{{1, 0}, {2, 1}}, ChainLink{{1, 0}, {2, 1}, Vec2{0, 1}, Vec2{3, 1}}}) {
            body.shapes.push_back({.geometry = geometry});
        }
        const BodyId a = *world.create_body(pass(body));
        const BodyId b = *world.create_body(pass(BodyDef{.velocity = {1, 2}, .angular_velocity = 3}));
        REQUIRE(world.create_body(
            pass(BodyDef{.type = BodyType::static_body, .shapes = {{.geometry = Plane{{1, 1}}}}})));
        REQUIRE(world.create_joint(pass(JointDef{JointType::wheel,
                                                 a,
                                                 b,
                                                 {1, 1},
                                                 Vec2{2, 2},
                                                 Vec2{1, 3},
                                                 1,
                                                 JointLimits{0, 2},
                                                 Motor{1, 2},
                                                 Spring{1, 2},
                                                 std::nullopt,
                                                 3,
                                                 4,
                                                 true,
                                                 5})));
        REQUIRE(world.create_joint(pass(JointDef{.type = JointType::target, .body_b = b, .max_force = 8})));
        return to_bytes(world);
    };
    CHECK(build([]<class Def>(const Def& def) { return *from_bytes<Def>(to_bytes(def)); }) ==
          build([](const auto& def) { return def; }));
}

}  // namespace instep::test

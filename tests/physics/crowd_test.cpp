#include "physics/stage.hpp"
#include "step/engine.hpp"

#include <instep/core/random.hpp>
#include <instep/replay/hash.hpp>

#include <set>

namespace instep::test {
namespace {

constexpr WorldDef awake_world{.sleep = false, .rules = 2};

/// The most shapes on one point whose pairs are all kept.
constexpr int largest_crowd = 362;
static_assert(largest_crowd * (largest_crowd - 1) / 2 <= limits::max_crowded_pairs &&
              largest_crowd * (largest_crowd + 1) / 2 > limits::max_crowded_pairs);

std::vector<BodyId> add_crowd(Stage& stage, int count, const ShapeDef& shape, const BodyDef& def = {}) {
    std::vector<BodyId> crowd;
    crowd.reserve(static_cast<std::size_t>(count));
    for (int i = 0; i < count; ++i) {
        crowd.push_back(stage.add(at(0, 0.5), shape, def));
    }
    return crowd;
}

}  // namespace

TEST_CASE("a crowd keeps every pair up to the limit, and then those of its lowest shapes", "[rules2]") {
    Stage stage(awake_world);
    add_crowd(stage, largest_crowd, unit_ball);
    Stage larger = stage;
    stage.step();
    CHECK(stage.contacts().size() == largest_crowd * (largest_crowd - 1) / 2);
    CHECK(stage.events().crowded.empty());

    constexpr std::uint32_t count = 1000;
    add_crowd(larger, count - largest_crowd, unit_ball);
    larger.step();
    const std::vector<Contact> contacts = larger.contacts();
    REQUIRE(contacts.size() == limits::max_crowded_pairs);
    std::uint32_t low = 0;
    std::uint32_t high = 0;
    bool in_order = true;
    for (const Contact& contact : contacts) {
        high = high + 1 < count ? high + 1 : ++low + 1;
        in_order = in_order && contact.pair.shape_a.index == low && contact.pair.shape_b.index == high;
    }
    CHECK(in_order);
    REQUIRE(larger.events().crowded.size() == count - low);
    CHECK(larger.events().crowded.front().index == low);
}

TEST_CASE("a crowd stays on the floor, and disturbs nothing elsewhere", "[rules2]") {
    Stage calm(awake_world);
    const BodyType floor = GENERATE(BodyType::static_body, BodyType::kinematic_body);
    Stage stage(awake_world);
    const std::vector<BodyId> crowd = add_crowd(stage, 2000, unit_ball, {.bullet = true});
    std::vector<BodyId> tops;
    for (Stage* each : {&calm, &stage}) {
        each->add({0, -1}, {.geometry = Box{400, 2}}, {.type = floor});
        tops.push_back(each->pyramid(3, 1, 1, {50, 0}).back());
        each->run(3);
    }
    CHECK(stage.read(tops[1]).y == about(calm.read(tops[0]).y, 0.0005));
    CHECK(stage.contacts(tops[1]).size() == 2);
    CHECK(stage.read(crowd.back()).y > 0.49);
    CHECK(stage.contacts().size() < limits::max_crowded_pairs + 2100);
    const physics::BroadPhase& broad = physics::model_of(stage).broad;
    CHECK(broad.solid_pairs.capacity() < std::size_t{8} * limits::max_crowded_pairs);
}

TEST_CASE("which pairs are dropped depends on the state alone, and their contacts end", "[rules2]") {
    Stage stage(awake_world);
    stage.ground();
    Random random(1);
    const auto scatter = [&](int count) {
        for (int i = 0; i < count; ++i) {
            stage.add({random.between(0_fx, 1.5_fx), random.between(0.5_fx, 2_fx)}, unit_ball,
                      {.awake = i % 9 != 0});
        }
    };
    const std::vector<BodyId> spare = add_crowd(stage, 400, unit_ball);
    scatter(100);
    for (const BodyId id : spare) {
        must(stage.destroy_body(id));
    }
    std::set<std::pair<ShapeId, ShapeId>> open;
    for (int tick = 0; tick < 4; ++tick) {
        // These take the lowest indices, and so push out contacts that have begun.
        scatter(tick == 2 ? 400 : 0);
        Stage varied = stage;
        varied.reload();
        physics::model_of(varied).broad.fat_margin = physics::to<20>(Fixed{tick % 2});
        stage.step();
        varied.step();
        REQUIRE(hash_of<World>(stage) == hash_of<World>(varied));
        CHECK(stage.events().crowded.empty() == (tick < 2));
        for (const ShapePair& pair : stage.events().contact_end) {
            open.erase({pair.shape_a, pair.shape_b});
        }
        for (const ShapePair& pair : stage.events().contact_begin) {
            open.emplace(pair.shape_a, pair.shape_b);
        }
        const std::vector<Contact> contacts = stage.contacts();
        CHECK(open.size() ==
              static_cast<std::size_t>(std::ranges::count(contacts, true, &Contact::touching)));
    }
}

TEST_CASE("a shape may have any number of pairs with shapes that are not crowded", "[rules2]") {
    Stage stage({.gravity = {}, .rules = 2});
    std::vector<ShapeId> sensors(50);
    for (ShapeId& sensor : sensors) {
        sensor = stage.shapes(stage.fix({}, {.geometry = Box{200, 200}, .sensor = true})).front();
    }
    for (int i = 0; i < 1500; ++i) {
        stage.add({i % 40 * 2, i / 40 * 2}, unit_ball);
    }
    stage.step();
    CHECK(stage.events().sensor_enter.size() == 50 * 1500);
    CHECK(stage.events().crowded.empty());
}

TEST_CASE("sensor overlaps have the limit of contacts", "[rules2]") {
    Stage stage({.gravity = {}, .rules = 2});
    add_crowd(stage, 500, {.geometry = Circle{1}, .sensor = true}, {.type = BodyType::static_body});
    add_crowd(stage, 500, {.geometry = Circle{1}, .filter = {.group = 1}});
    stage.step();
    CHECK(stage.events().sensor_enter.size() == limits::max_crowded_pairs);
    CHECK(stage.events().crowded.size() == 500 - limits::max_crowded_pairs / 500);
    stage.step();
    CHECK((stage.events().sensor_enter.empty() && stage.events().sensor_leave.empty()));
}

}  // namespace instep::test

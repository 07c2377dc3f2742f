// The means by which a later version of the rules can differ, tried with versions that exist only here.
#include "character/controller.hpp"
#include "physics/stage.hpp"
#include "query/queries.hpp"
#include "rules/known_rules.hpp"
#include "snapshot/snapshot.hpp"
#include "snapshot/visitors.hpp"
#include "step/engine.hpp"
#include "step/stages.hpp"
#include "world/mass.hpp"

#include <instep/replay/hash.hpp>

namespace instep::test {
namespace {

/// Rules 2, which are rules 1 until a test replaces a part.
struct TrialRules {
    physics::Stages stages = *physics::rules_1.stages;
    physics::MassFormulas mass = *physics::rules_1.mass;
    physics::Casts casts = *physics::rules_1.casts;
    physics::CharacterController character = *physics::rules_1.character;
    physics::Rules rules = physics::rules_1;

    TrialRules() {
        rules.number = 2;
        rules.stages = &stages;
        rules.mass = &mass;
        rules.casts = &casts;
        rules.character = &character;
    }
    TrialRules(const TrialRules&) = delete;
    TrialRules& operator=(const TrialRules&) = delete;

    [[nodiscard]] Stage world() const {
        Stage stage(World{});
        physics::model_of(stage).config.set({.rules = rules.number}, rules);
        return stage;
    }
};

/// Adds a floor, and a ball at a height above it.
BodyId ball_over_floor(Stage& stage, double height) {
    stage.ground();
    return stage.add(at(0, 0.5 + height), unit_ball);
}

/// A record to which rules 2 added a member; without padding, so that lists of it go in bulk.
struct Versioned {
    std::uint32_t old = 0;
    std::uint32_t added = 7;
};

/// The same with the new member first, so that they go one by one.
struct Reordered {
    std::uint32_t added = 7;
    std::uint32_t old = 0;
};

struct VersionedSchema : physics::IsSchema {
    static void fields(auto& record, auto& f) {
        f("old", record.old);
        if (f.since(2)) {
            f("added", record.added);
        }
    }
};

/// Collects the names of the leaves.
struct LeafNames final : Describer {
    std::string names;

    void begin(Label /*label*/) override {}
    void end() override {}
    void signed_integer(Label label, std::int64_t /*number*/) override { none(label); }
    void unsigned_integer(Label label, std::uint64_t /*number*/) override { none(label); }
    void boolean(Label label, bool /*truth*/) override { none(label); }
    void text(Label label, std::string_view /*characters*/) override { none(label); }
    void fixed(Label label, std::int64_t /*raw*/, int /*fraction_bits*/) override { none(label); }
    void none(Label label) override { names.append(label.text).append(" "); }
};

}  // namespace
}  // namespace instep::test

template <>
struct instep::physics::Schema<instep::test::Versioned> : test::VersionedSchema {};
template <>
struct instep::physics::Schema<instep::test::Reordered> : test::VersionedSchema {};

namespace instep::test {

TEST_CASE("a world that names no rules has rules 1") {
    CHECK(WorldDef{}.rules == 1);
    CHECK(&physics::rules_of(World{}) == &physics::rules_1);
    for (std::uint32_t number = 1; number <= newest_rules; ++number) {
        CHECK(physics::rules_of(must(World::create({.rules = number}))).number == number);
    }
    CHECK(World::create({.rules = 0}).error().message.starts_with("rules is 0"));
    CHECK_FALSE(World::create({.rules = newest_rules + 1}).ok());
}

TEST_CASE("a world follows its own rules, beside one that has others") {
    TrialRules trial;
    Stage old(World{});
    SECTION("a tolerance") {
        trial.rules.tolerances.sleep_time = 2;
        Stage changed = trial.world();
        const auto ticks_awake = [](Stage& stage) {
            ball_over_floor(stage, 0);
            while (stage.awake_count() > 0 && stage.tick() < 1000) {
                stage.step();
            }
            return stage.tick();
        };
        CHECK(ticks_awake(changed) == 120);
        CHECK(ticks_awake(old) == 30);
    }
    SECTION("a stage, which does nothing unless the rules name it") {
        trial.stages.report_hits = physics::Stages{}.report_hits;
        Stage changed = trial.world();
        const auto rebound = [](Stage& stage) {
            stage.ground();
            const BodyId ball =
                stage.add(at(0, 0.51), {.geometry = Circle{0.5_fx}, .restitution = 1}, {.velocity = {0, -5}});
            stage.step();
            return stage.read(ball).vy;
        };
        CHECK(rebound(changed) == about(0, 0.01));
        CHECK(rebound(old) == about(5, 0.1));
    }
    SECTION("mass") {
        trial.mass.of_body = [](const physics::BodySet& bodies, const physics::BodySlot& body) {
            physics::MassData data = physics::rules_1.mass->of_body(bodies, body);
            data.mass *= 3;
            return data;
        };
        Stage changed = trial.world();
        CHECK(changed.mass(changed.add({}, unit_box))->mass == 3);
        CHECK(old.mass(old.add({}, unit_box))->mass == 1);
    }
    SECTION("a query") {
        trial.casts.cast_ray = [](const physics::Model&, Vec2, Vec2, const QueryFilter&) {
            return std::optional<CastHit>{};
        };
        Stage changed = trial.world();
        changed.ground();
        old.ground();
        CHECK_FALSE(cast_ray(changed, {0, 1}, {0, -1}));
        CHECK(cast_ray(old, {0, 1}, {0, -1}));
    }
    SECTION("the character") {
        trial.character.move = [](const physics::CharacterState& self, World& world, Vec2 velocity,
                                  const MoveOptions& options) {
            return physics::rules_1.character->move(self, world, -velocity, options);
        };
        Stage changed = trial.world();
        const auto walked = [](Stage& stage) {
            Character character = must(Character::create(stage, {}));
            must(character.move(stage, {60, 0}));
            return character.position().x;
        };
        CHECK(walked(changed) == -1);
        CHECK(walked(old) == 1);
    }
}

TEST_CASE("copies and snapshots take their rules along") {
    TrialRules trial;
    // A stage whose scratch is of another type than under rules 1.
    trial.stages.update_sensors = [](const physics::UpdateSensors& stage) {
        stage.sensor_enter.resize(++stage.scratch.as<std::size_t>());
    };
    Stage changed = trial.world();
    Stage old(World{});
    for (Stage* stage : {&changed, &old}) {
        ball_over_floor(*stage, 1);
        stage->fix({0, 1}, {.geometry = Circle{1}, .sensor = true});
    }
    CHECK(hash_of<World>(changed) != hash_of<World>(old));

    Stage reused = old;
    reused.step();
    reused = changed;
    reused.step();
    CHECK(reused.events().sensor_enter == std::vector<SensorEvent>(1));
    reused = old;
    reused.step();
    old.step();
    CHECK(hash_of<World>(reused) == hash_of<World>(old));

    const Bytes bytes = to_bytes<World>(changed);
    Reader reader(bytes);
    physics::WorldState loaded;
    physics::read_world(reader, loaded,
                        std::array<const physics::Rules*, 2>{&physics::rules_1, &trial.rules});
    CHECK(reader.message().empty());
    CHECK(loaded.model.config.rules == &trial.rules);
}

TEMPLATE_TEST_CASE("a field of later rules is left out of older bytes and descriptions", "", Versioned,
                   Reordered) {
    std::vector<TestType> records(2);
    records[0].old = 1;
    records[0].added = 2;
    records[1].old = 3;
    records[1].added = 4;
    const std::uint32_t rules = GENERATE(1U, 2U, 3U);

    Bytes bytes;
    VectorSink sink(bytes);
    Writer writer(sink);
    physics::SchemaWriter(rules, writer)("records", records);
    writer.flush();
    CHECK(bytes == (rules == 1 ? Bytes{2, 1, 0, 0, 0, 3, 0, 0, 0}
                               : Bytes{2, 1, 0, 0, 0, 2, 0, 0, 0, 3, 0, 0, 0, 4, 0, 0, 0}));

    Reader reader(bytes);
    std::vector<TestType> loaded;
    physics::SchemaReader(rules, reader)("records", loaded);
    reader.expect_end();
    REQUIRE(reader.ok());
    CHECK(loaded.at(1).old == 3);
    CHECK(loaded.at(1).added == (rules == 1 ? 7U : 4U));

    LeafNames leaves;
    physics::SchemaDescriber(rules, leaves)("records", records);
    CHECK(leaves.names == (rules == 1 ? "old old " : "old added old added "));
}

}  // namespace instep::test

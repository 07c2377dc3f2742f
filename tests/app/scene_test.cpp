#include "process.hpp"

#include "support/catch.hpp"

#include <instep/app/scene.hpp>
#include <instep/core/convert.hpp>
#include <instep/core/random.hpp>
#include <instep/replay/hash.hpp>

#include <fstream>
#include <sstream>

namespace app_test {
namespace {

using namespace instep;

Scene scene_from(std::string_view text) {
    Result<Scene> scene = parse_scene(text);
    INFO(scene.error().message);
    REQUIRE(scene);
    return std::move(*scene);
}

void run_scene_to(Scene& scene, std::uint64_t tick) {
    while (scene.world.tick() < tick) {
        apply_actions(scene.world, scene.actions);
        scene.world.step();
    }
}

std::string source_file(const std::string& name) {
    std::ostringstream text;
    text << std::ifstream(INSTEP_SOURCE "/" + name).rdbuf();
    return text.str();
}

/// A body named "ball" on lines 1 and 2, and then the given lines.
std::string ball_with(const std::string& lines) {
    return "[[body]]\nname = \"ball\"\n" + lines;
}

}  // namespace

TEST_CASE("every key of a scene makes the same world as the call that it stands for") {
    const Scene scene = scene_from(R"(
        format = 1
        world = { gravity = [1, -3], tick_rate = 120.0, substeps = 2, sleep = true, hit_speed = 0.5, bounce_speed = 3, rules = 1 }
        spawn = [{ position = [-4, 1] }]

        [[body]]
        name = "floor"
        type = "static"
        shapes = [
            { plane = [0, 2], offset = [0, -5], surface_speed = 2 },
            { segment = [[0, 0], [1, 0]], one_way = [0, 1], tag = 7 },
            { chain = [[0, 0], [0, 3], [3, 0]], loop = true, friction = 0.1 },
        ]

        [[body]]
        name = "crate"
        position = [0, 9]
        angle = 0.5
        velocity = [1, 2]
        angular_velocity = 3
        linear_damping = 0.1
        angular_damping = 0.2
        gravity_scale = 0.3
        bullet = true
        can_sleep = false
        tag = 0x1234
        shapes = [
            { box = [1, 2], radius = 0.1, angle = 0.25, density = 2, restitution = 0.4, category = 6, mask = -3, group = 5 },
            { circle = 0.5, sensor = true },
            { capsule = [[0, 0], [1, 0]], radius = 0.2 },
            { polygon = [[0, 0], [0, 1], [1, 0]] },
        ]

        [[body]]
        name = "lift"
        type = "kinematic"
        fixed_rotation = true
        awake = false

        [[joint]]
        type = "prismatic"
        bodies = ["lift", "crate"]
        anchor = [0, 9]
        axis = [0, 1]
        rest = 0.5
        limits = [-1, 2]
        motor = { speed = 1, max_force = 100000 }
        spring = { hertz = 2, damping = 0.5 }
        break_force = 1e6
        break_torque = 500
        collide = true
        tag = 9

        [[joint]]
        type = "distance"
        bodies = ["floor", "crate"]
        anchors = [[0, 0], [0, 9]]

        [[joint]]
        type = "target"
        bodies = ["crate"]
        anchor = [0, 9]
        max_force = 50
    )");

    World world = *World::create({.gravity = {1, -3},
                                  .tick_rate = 120,
                                  .substeps = 2,
                                  .hit_speed = 0.5_fx,
                                  .bounce_speed = 3,
                                  .rules = 1});
    const BodyId floor =
        *world.create_body({.type = BodyType::static_body,
                            .shapes = {{.geometry = Plane{{0, 2}}, .offset = {0, -5}, .surface_speed = 2},
                                       {.geometry = Segment{{0, 0}, {1, 0}}, .one_way = {0, 1}, .tag = 7}}});
    REQUIRE(world.add_chain(floor, std::vector<Vec2>{{0, 0}, {0, 3}, {3, 0}}, true, {.friction = 0.1_fx}));
    const BodyId crate = *world.create_body({.position = {0, 9},
                                             .angle = 0.5_fx,
                                             .velocity = {1, 2},
                                             .angular_velocity = 3,
                                             .linear_damping = 0.1_fx,
                                             .angular_damping = 0.2_fx,
                                             .gravity_scale = 0.3_fx,
                                             .bullet = true,
                                             .can_sleep = false,
                                             .tag = 0x1234,
                                             .shapes = {{.geometry = Box{1, 2, 0.1_fx},
                                                         .angle = 0.25_fx,
                                                         .density = 2,
                                                         .restitution = 0.4_fx,
                                                         .filter = {6, ~std::uint64_t{2}, 5}},
                                                        {.geometry = Circle{0.5_fx}, .sensor = true},
                                                        {.geometry = Capsule{{0, 0}, {1, 0}, 0.2_fx}},
                                                        {.geometry = Polygon{{{0, 0}, {0, 1}, {1, 0}}}}}});
    const BodyId lift =
        *world.create_body({.type = BodyType::kinematic_body, .fixed_rotation = true, .awake = false});
    REQUIRE(world.create_joint({.type = JointType::prismatic,
                                .body_a = lift,
                                .body_b = crate,
                                .anchor = {0, 9},
                                .axis = Vec2{0, 1},
                                .rest = 0.5_fx,
                                .limits = JointLimits{-1, 2},
                                .motor = Motor{1, 100000},
                                .spring = Spring{2, 0.5_fx},
                                .break_force = 1000000,
                                .break_torque = 500,
                                .collide = true,
                                .tag = 9}));
    REQUIRE(world.create_joint(
        {.type = JointType::distance, .body_a = floor, .body_b = crate, .anchor_b = Vec2{0, 9}}));
    REQUIRE(
        world.create_joint({.type = JointType::target, .body_b = crate, .anchor = {0, 9}, .max_force = 50}));

    CHECK(hash_of(scene.world) == hash_of(world));
    CHECK(scene.find("crate") == crate);
    CHECK(!scene.find("nothing"));
    CHECK(scene.spawns == std::vector<Vec2>{{-4, 1}});
}

TEST_CASE("a mass keeps the spread of the shapes, and a hull leaves out inner points") {
    const Scene scene =
        scene_from(ball_with("mass = 12\nshapes = [{ hull = [[0, 0], [1, 1], [2, 0], [2, 2], [0, 2]] }]"));
    const Mass mass = *scene.world.mass(scene.find("ball"));
    CHECK(to_double(mass.mass) == Approx(12));
    CHECK(to_double(mass.inertia) == Approx(12.0 * (4 + 4) / 12).epsilon(0.001));
    CHECK(mass.center == Vec2{1, 1});
}

TEST_CASE("actions are done just before the step to their tick, in the order of ticks") {
    Scene scene = scene_from(R"(
        world.gravity = [0, 0]
        body = [{ name = "box", shapes = [{ box = [2, 2] }] }, { name = "fan", position = [0, 9], shapes = [{ circle = 1 }] }]
        joint = [{ name = "axle", type = "revolute", bodies = ["fan"], anchor = [0, 9] }]
        action = [
            { tick = 7, body = "box", destroy = true },
            { tick = 2, body = "box", impulse = [8, 0], point = [0, -1] },
            { tick = 3, body = "box", position = [5, 0], angle = 1, velocity = [0, 0], angular_velocity = 0 },
            { tick = 4, body = "box", force = [240, 0], torque = 160 },
            { tick = 5, body = "box", type = "static" },
            { tick = 2, joint = "axle", motor = { speed = 3, max_force = 1000 } },
            { tick = 6, joint = "axle", destroy = true },
            { tick = 6, gravity = [0, -6] },
        ]
    )");
    const auto at = [&](std::uint64_t tick, std::string_view name) {
        run_scene_to(scene, tick);
        return *scene.world.body(scene.find(name));
    };
    CHECK(at(1, "box").velocity == Vec2{});
    CHECK(to_double(at(2, "box").velocity.x) == Approx(2).margin(0.001));
    CHECK(to_double(at(2, "box").angular_velocity) == Approx(3).margin(0.001));
    CHECK(at(3, "box").position == Vec2{5, 0});
    CHECK(to_double(at(3, "box").angle) == Approx(1).margin(0.0001));
    CHECK(to_double(at(4, "box").velocity.x) == Approx(1).margin(0.001));
    CHECK(to_double(at(4, "box").angular_velocity) == Approx(1).margin(0.001));
    CHECK(at(5, "box").type == BodyType::static_body);
    CHECK(to_double(at(5, "fan").angular_velocity) == Approx(3).margin(0.01));
    CHECK(to_double(at(7, "fan").velocity.y) == Approx(-0.2).margin(0.001));
    CHECK(!scene.world.contains(scene.find("box")));
}

TEST_CASE("the keys of rules 2 do what their calls do") {
    Scene scene = scene_from(R"(
        world = { gravity = [0, 0], rules = 2 }
        body = [
            { name = "a", floor_friction = 2, lock_x = true, excluded = ["b"], shapes = [{ circle = 1, stop_on_hit = true, rolling_resistance = 0.5 }] },
            { name = "b", type = "kinematic", lock_y = true, enabled = false },
        ]
        action = [
            { tick = 2, body = "b", position = [1, 0], angle = 0.5, drive = true, enabled = true },
            { tick = 3, explosion = { position = [0, -3], radius = 1, falloff = 2, impulse_per_length = 5 } },
        ]
    )");
    World world = *World::create({.gravity = {}, .rules = 2});
    const ShapeDef tip{.geometry = Circle{1}, .stop_on_hit = true, .rolling_resistance = 0.5_fx};
    const BodyId a = *world.create_body({.shapes = {tip}, .floor_friction = 2, .lock_x = true});
    const BodyId b = *world.create_body({.type = BodyType::kinematic_body, .lock_y = true, .enabled = false});
    REQUIRE(world.set_excluded(a, b, true));
    world.step();
    REQUIRE((world.drive_to(b, {1, 0}, 0.5_fx) && world.set_enabled(b, true)));
    world.step();
    REQUIRE(explode(world, {{0, -3}, 1, 2, 5}));
    world.step();
    scene.actions = *from_bytes<std::vector<SceneAction>>(to_bytes(scene.actions));
    run_scene_to(scene, 3);
    CHECK(hash_of(scene.world) == hash_of(world));
    CHECK(world.body(a)->velocity.y > 1);

    Bytes forged = to_bytes(SceneAction{});
    forged.back() = 4;
    CHECK_FALSE(from_bytes<SceneAction>(forged));
}

TEST_CASE("an outline with a hole becomes shapes of its area, placed like any other") {
    const Scene scene =
        scene_from(ball_with("shapes = [{ outline = [[0, 0], [4, 0], [4, 4], [2, 3], [0, 4]], "
                             "holes = [[[1, 1], [3, 1], [2, 2]]], offset = [-2, 0], density = 2 }]"));
    const Mass mass = *scene.world.mass(scene.find("ball"));
    CHECK(to_double(mass.mass) == Approx(2 * (16 - 2 - 1)).margin(0.001));
    CHECK(to_double(mass.center.x) == Approx(0).margin(0.001));
}

TEST_CASE("a scene that names no rules has rules 1") {
    for (const char* text : {"[[body]]", "[world]", "[world]\ntick_rate = 30"}) {
        CHECK(scene_from(text).world.settings().rules == 1);
    }
    CHECK(scene_from("world.rules = " + std::to_string(newest_rules)).world.settings().rules == newest_rules);
    CHECK_FALSE(parse_scene("world.rules = " + std::to_string(newest_rules + 1)));
}

TEST_CASE("info tells of newer rules, and run of a crowd") {
    const Folder folder;
    std::string crowd = "world.rules = 2\n";
    for (int i = 0; i < 370; ++i) {
        crowd += "[[body]]\nshapes = [{ circle = 1 }]\n";
    }
    folder.write("crowd.toml", crowd);
    folder.write("old.toml", "[world]");
    for (const std::string name : {"old.toml", "crowd.toml"}) {
        Process info(folder, "info " + name);
        REQUIRE(info.wait() == 0);
        CHECK(contains(info.output(), "could use the newer rules 2") == (name == "old.toml"));
        Process run(folder, "run --ticks 1 " + name);
        REQUIRE(run.wait() == 0);
        CHECK(contains(run.errors(), "contacts were dropped") == (name == "crowd.toml"));
    }
    CHECK(result_of(folder, "info old.toml").at("newest_rules") == newest_rules);
}

TEST_CASE("ordinary spellings of a scene agree") {
    const std::uint64_t plain =
        hash_of(scene_from("[[body]]\nposition = [0, 5]\nshapes = [{ circle = 0.5 }]\n").world);
    for (const char* text :
         {"[[body]]\r\nposition = [0, 5]\r\nshapes = [{ circle = 0.5 }]\r\n",
          "\xef\xbb\xbf[[body]]\nposition = [0, 5]\nshapes = [{ circle = 0.5 }]",
          "[[body]]\nposition = [-0.0e-1,50e-1]\n\n  [[body.shapes]] # größe [[[[\n  circle = 5e-1",
          "body = [{ name = '[[[[[[[[[[[[[[[[[[[[', position = [0, +5], shapes = [{ circle = 0.5 }] }]"}) {
        CHECK(hash_of(scene_from(text).world) == plain);
    }
}

TEST_CASE("a bad scene is refused with the line, the key and the value") {
    const auto shape = [](const std::string& keys) {
        return ball_with("shapes = [{ circle = 1 },\n{ " + keys + " }]");
    };
    const auto joint = [](const std::string& keys) { return ball_with("[[joint]]\n" + keys); };
    const auto action = [](const std::string& keys) { return ball_with("[[action]]\ntick = 1\n" + keys); };
    const std::string hinge = "type = 'revolute'\nbodies = ['ball']\nanchor = [0, 0]\n";
    std::string dotted = "a";
    for (int part = 0; part < 100000; ++part) {
        dotted += ".a";
    }
    const std::vector<std::pair<std::string, std::string>> cases{
        {ball_with("position = [0, 40000]"), ":3: position = [0, 40000]: "},
        {ball_with("position = [0, 31000]"), ":3: position = [0, 31000]: "},
        {ball_with("position = [0, nan]"), ":3: position = [0, nan]: "},
        {ball_with("position = [5]"), ":3: position = [5]: "},
        {ball_with("positon = [0, 5]"), ":3: positon = [0, 5]: unknown key"},
        {ball_with("type = 'solid'"), ":3: type = \"solid\": it must be one of"},
        {ball_with("bullet = 1"), ":3: bullet = 1: it must be true or false"},
        {ball_with("linear_damping = -1"), ":3: linear_damping = -1: "},
        {ball_with("mass = -1"), ":3: mass = -1: "},
        {ball_with("shapes = { circle = 1 }"), ":3: shapes = { circle = 1 }: it must be a list"},
        {ball_with(ball_with("")), ":4: name = \"ball\": that name is already taken"},
        {shape("circle = -0.5"), ":4: circle = -0.5: "},
        {shape("circle = 0.000001"), ":4: circle = 1e-06: "},
        {shape("circle = 0.5, density = -1"), ":4: density = -1: "},
        {shape("circle = 0.5, radius = 1"), ":4: radius = 1: unknown key"},
        {shape("circle = 0.5, box = [1, 1]"), ":4: box = [1, 1]: the shape is already a circle"},
        {shape("box = [1, 0]"), ":4: box = [1, 0]: "},
        {shape("box = [1, 1], radius = -1"), ":4: radius = -1: "},
        {shape("capsule = [[0, 0], [1, 0]]"), ":4: this shape needs the key radius"},
        {shape("plane = [0, 1]"), ":4: plane = [0, 1]: "},
        {shape("chain = [[0, 0]]"), ":4: chain = [[0, 0]]: "},
        {shape("polygon = [[0,0],[2,0],[1,0.5],[2,2],[0,2]]"), "convex"},
        {shape("outline = [[0, 0], [1, 1], [2, 2]]"), "it holds no area"},
        {shape("outline = [[0, 0], [1, 0], [0, 1]], holes = [[0, 0]]"),
         ":4: holes = [[0, 0]]: it must be a list of lists"},
        {shape("outline = [[0, 0], [1, 0], [0, 1]], density = -1"), ":4: density = -1: "},
        {shape("density = 1"), ":4: a shape needs one of the keys"},
        {shape("circle = 0,5"), ":4: { circle = 0,5 }]: "},
        {joint("type = 'weld'\nbodies = ['ball', 'bell']"),
         R"(:5: bodies = ["ball", "bell"]: no body is named "bell")"},
        {joint("type = 'weld'\nbodies = ['ball', 'ball']\nanchor = [0, 0]"), ":5: bodies = "},
        {joint("type = 'weld'\nbodies = []"), ":5: bodies = []: "},
        {joint("type = 'distance'\nbodies = ['ball']"), ":3: a joint needs the key anchors"},
        {joint(hinge + "limits = [1, -1]"), ":7: limits = [1, -1]: "},
        {joint(hinge + "spring = { hertz = -1 }"), ":7: spring = { hertz = -1 }: "},
        {action("body = 'bell'\ndestroy = true"), ":5: body = \"bell\": no body"},
        {action("body = 'ball'"), ":5: body = \"ball\": the action does nothing"},
        {action("body = 'ball'\nvelocity = [9000, 0]"), ":6: velocity = [9000, 0]: "},
        {action("body = 'ball'\ndestroy = true\n[[action]]\ntick = 2\nbody = 'ball'\ntorque = 1"),
         ":9: body = \"ball\": an earlier"},
        {ball_with("lock_x = true"), ":3: lock_x = true: lock_x needs rules 2"},
        {ball_with("excluded = ['bell']"), ":3: excluded = [\"bell\"]: no body is named"},
        {shape("circle = 1, stop_on_hit = true"), ":4: stop_on_hit = true: stop_on_hit needs rules 2"},
        {action("body = 'ball'\ndrive = true"), ":5: body = \"ball\": body is dynamic"},
        {action("explosion = { position = [0, 0], radius = -1, impulse_per_length = 1 }"), "radius is -1"},
        {"[world]\ntick_rate = 0", ":2: tick_rate = 0: "},
        {"[world]\ntick_rate = 59.94", ":2: tick_rate = 59.94: it must be a whole number"},
        {"[[spawn]]\nposition = [0, 31000]", ":2: position = [0, 31000]: "},
        {"# nothing", "a.toml: the file is empty"},
        {"format = 2\nfuture = 1", ":1: format = 2: the newest"},
        {R"("\u001b" = 1)", ":1: \\x1b = 1: unknown key"},
        {"\xff\xfe[", "UTF-16"},
        // These would break an assertion in toml++.
        {"[[[body]]]", ":1: [[[body]]]: a heading is a name"},
        {"\n[.a]", ":2: [.a]: a heading is a name"},
        {"[[ =\n", ":1: [[ =: a heading is a name"},
        {"[\nworld]", ":1: [: a heading is a name"},
        {"a = [}", ":1: a = [}: expected a closing ']'"},
        {"a = [[1],\n# ]\n}", ":3: }: expected a closing ']'"},
        {"a = [\u2028]", "only ASCII"},
        {"a = 1\u00e9", "only ASCII"},
        {ball_with("type = \u201cstatic\u201d"), "curly quote"},
        {"a = \"\"\"\\\n \u00e9\"\"\"", "after a backslash"},
        {"a = 1979-05-27 1\n", "no dates"},
        {"a = -1'\u00e9'", "a quote follows a number"},
        {"a = 1979-05-27T.0:5", "no dates"},
        {"\nx = " + std::string(17, '['), ":2: brackets or dotted keys nest deeper than 16"},
        {dotted + " = 1", "nest deeper than 16"},
        {std::string(max_scene_bytes + 1, ' '), "at most 16 MiB"},
    };
    for (const auto& [text, complaint] : cases) {
        const std::string message = parse_scene(text, "a.toml").error().message;
        INFO("wanted " << complaint << " in: " << message);
        CHECK((message.starts_with("a.toml") && contains(message, complaint)));
    }
}

TEST_CASE("a mangled scene is read or refused by name") {
    const std::string whole = source_file("scenes/playground.toml");
    constexpr std::string_view marks = "[]{}=,.\"'#\n\r \\-+e0195:_xTZ\xc3\xa9";
    Random random(11);
    for (int round = 0; round < 1500; ++round) {
        std::string text = whole;
        for (std::uint32_t edits = 1 + random.below(2); edits > 0; --edits) {
            const std::size_t at = random.below(static_cast<std::uint32_t>(text.size()));
            const std::size_t removed = random.below(3);
            text.replace(at, removed, 1, marks[random.below(marks.size())]);
        }
        Result<Scene> scene = parse_scene(text, "a.toml");
        if (scene) {
            run_scene_to(*scene, 1);
        } else {
            REQUIRE(scene.error().message.starts_with("a.toml:"));
        }
    }
}

TEST_CASE("the playground does what its comments say") {
    Scene scene = scene_from(source_file("scenes/playground.toml"));
    const auto position = [&](std::string_view name) { return scene.world.body(scene.find(name))->position; };
    run_scene_to(scene, 290);
    CHECK(position("car").x > -5);
    CHECK(position("parcel").y < 8);
    CHECK(to_double(position("ball").y) == Approx(6.5).margin(0.02));
    CHECK(scene.world.joints(scene.find("lamp")).size() == 1);
    run_scene_to(scene, 320);
    CHECK(scene.world.joints(scene.find("lamp")).empty());
}

TEST_CASE("the scenes in the manual load") {
    const std::string page = source_file("docs/scenes.md");
    const std::size_t start = page.find("```toml") + 7;
    CHECK(scene_from(page.substr(start, page.find("```", start) - start)).bodies.size() == 2);
}

}  // namespace app_test

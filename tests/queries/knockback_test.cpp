#include "player.hpp"

using namespace instep;
using namespace reference;
using namespace scenes;

TEST_CASE("an impulse knocks a dynamic character back by v²/2a, or throws it", "[rules2]") {
    Player game;
    game.floor();
    game.stand({}, {.dynamic = true, .deceleration = 10});
    SECTION("along the ground, on top of its run") {
        const int run = GENERATE(0, 3, -3);
        game.play(10, run);
        REQUIRE(game.world.apply_impulse(game.hero.body(), {70 * 8, 0}));
        CHECK(game.play(60, run) == 0);
        CHECK(game.x() == about(run * 70.0 / 60 + 8 * 8 / (2.0 * 10) - 8.0 / 60 / 2, 0.01));
        CHECK(game.hero.knockback() == Vec2{});
    }
    SECTION("into the air") {
        REQUIRE(game.world.apply_impulse(game.hero.body(), {70 * 4, 70 * 6}));
        CHECK(game.play(60) == 60);
        CHECK(game.hero.knockback() == Vec2{4, 0});
        CHECK(game.x() == about(4));
        CHECK(game.y() == about(standing + 6 - 9.81 / 2 * 61 / 60, 0.005));
    }
    SECTION("against a wall") {
        game.block({1, 0}, {2, 3});
        REQUIRE(game.world.apply_impulse(game.hero.body(), {70 * 30, 0}));
        game.play(5);
        CHECK(game.x() == about(1 - girth));
        CHECK(game.hero.knockback() == Vec2{});
        CHECK(game.hero.velocity() == Vec2{});
    }
}

TEST_CASE("a dynamic character seen from above is knocked back in any direction", "[rules2]") {
    Player game({.gravity = {}});
    game.spawn({}, {.height = 0.6_fx, .top_down = true, .dynamic = true});
    REQUIRE(game.world.apply_impulse(game.hero.body(), {70 * 6, 70 * -8}));
    for (int tick = 0; tick < 60; ++tick) {
        game.glide({});
    }
    CHECK(size_of(game.at() - Point{0.6, -0.8} * (10 * 10 / (2.0 * 20) - 10.0 / 60 / 2)) < 0.005);
}

TEST_CASE("a heavy body shoves a dynamic character and keeps its momentum", "[rules2]") {
    Player game;
    game.block({-100, -1}, {100, 0}, BodyType::static_body, {.friction = 0});
    game.stand({}, {.dynamic = true});
    const int speed = GENERATE(3, 20, 60);
    const BodyId car = game.crate({-5, 0}, {-1, 1.5_fx}, 2000);
    REQUIRE(game.world.set_velocity(car, {speed, 0}));
    const int run = GENERATE(0, -2);
    CAPTURE(speed, run);
    game.play(30, run);
    // Its feet brake both for at most half a second.
    const double joint_speed = (2000.0 * speed + 70 * run) / 2070;
    CHECK(to_double(game.world.body(car)->velocity.x) == about(joint_speed - 0.2, 0.3));
    CHECK(game.at().real() - game.at(car).real() == about(2.3, 0.03));
    CHECK(game.at().imag() == about(standing, 0.011));
}

TEST_CASE("a dynamic character swings on a rope, and flies on when it lets go", "[rules2]") {
    Player game;
    const double start = radians(60);
    const Vec2 position = vec2_of(Point{std::sin(start), -std::cos(start)} * 5.0);
    game.spawn(position, {.dynamic = true});
    const JointId rope = *game.world.create_joint({.type = JointType::distance,
                                                   .body_b = game.hero.body(),
                                                   .anchor_b = position,
                                                   .limits = JointLimits{0, 5}});
    double leftmost = 0;
    for (int tick = 0; tick < 160; ++tick) {
        game.tick(0);
        REQUIRE(size_of(game.at()) == about(5, 0.02));
        leftmost = std::min(leftmost, game.at().real());
    }
    CHECK(leftmost == about(-5 * std::sin(start), 0.05));
    for (int tick = 0; tick < 100 && game.at().real() < 0; ++tick) {
        game.tick(0);
    }
    REQUIRE(game.world.destroy_joint(rope));
    const double from = game.at().real();
    game.play(60);
    CHECK(game.at().real() - from == about(std::sqrt(2 * 9.81 * 2.5), 0.15));
}

TEST_CASE("a rope holds a dynamic character back without throwing it, and hoists it", "[rules2]") {
    Player game;
    game.floor();
    game.stand({}, {.dynamic = true});
    const auto tie = [&](Vec2 anchor) {
        return *game.world.create_joint({.type = JointType::distance,
                                         .body_b = game.hero.body(),
                                         .anchor = anchor,
                                         .anchor_b = game.hero.position(),
                                         .limits = JointLimits{0, 4}});
    };
    SECTION("back") {
        tie({-2, 0.91_fx});
        game.play(60, 6);
        CHECK(game.at().real() == about(2, 0.02));
        game.play(30);
        CHECK(game.at().real() == about(2, 0.05));
    }
    SECTION("up") {
        const JointId rope = tie({0, 4.91_fx});
        for (int tick = 1; tick <= 120; ++tick) {
            REQUIRE(game.world.set_limits(rope, JointLimits{0, 4 - Fixed{tick} / 240}));
            game.tick(0);
        }
        CHECK_FALSE(game.hero.ground());
        CHECK(game.at().imag() == about(standing + 0.5, 0.03));
    }
}

TEST_CASE("a dynamic character that nothing disturbs goes where a kinematic one does", "[rules2]") {
    std::array<Player, 2> games;
    for (Player& game : games) {
        for (int i = -8; i < 12; ++i) {
            game.block({Fixed{i} / 2, -1}, {Fixed{i + 1} / 2, std::max(i - 4, 0) * 0.2_fx});
        }
        game.block({6, 0}, {7, 9});
        game.plane({-3, 0}, -35);
        game.stand({}, {.dynamic = &game == games.data()});
    }
    Random random(3);
    Fixed run;
    for (int tick = 0; tick < 1200; ++tick) {
        CAPTURE(tick);
        run = tick % 60 == 0 ? random.between(-5_fx, 8_fx) : run;
        const Fixed jump = random.chance(0.02_fx) ? 5 : 0;
        for (Player& game : games) {
            game.tick(run, jump);
        }
        REQUIRE(size_of(games[0].at() - games[1].at()) < 0.002);
    }
}

TEST_CASE("a character becomes dynamic and kinematic again where it stands, and bears a load", "[rules2]") {
    Player game;
    game.floor();
    game.stand({});
    REQUIRE(game.hero.redefine(game.world, {.mass = 50, .dynamic = true}));
    CHECK(game.world.mass(game.hero.body())->mass == 50);
    const BodyId load = game.crate({-0.5_fx, 1.82_fx}, {0.5_fx, 2}, 100);
    REQUIRE(game.world.set_fixed_rotation(load, true));
    CHECK(game.play(90) == 0);
    CHECK(size_of(game.at() - Point{0, 0.9}) < 0.003);
    CHECK(length(game.world.body(load)->velocity) < 0.02_fx);
    REQUIRE(game.hero.redefine(game.world, {}));
    CHECK(game.world.body(game.hero.body())->type == BodyType::kinematic_body);
    CHECK(game.play(2) == 0);
    CHECK(game.y() == about(standing));
}

TEST_CASE("a character's options are checked, and need rules 2", "[rules2]") {
    Player game;
    const auto refusal = [](World& world, const CharacterDef& def) {
        return Character::create(world, {}, def).error().message;
    };
    CHECK(refusal(game.world, {.up = {}}) == "up is (0, 0); it must have a direction");
    CHECK(refusal(game.world, {.deceleration = -1}) == "deceleration is -1; it must be at least 0");
    CHECK(refusal(game.world, {.mass = 0, .dynamic = true}).starts_with("mass of a dynamic character is 0"));
    CHECK(refusal(game.world, {.skin = 0.1_fx, .dynamic = true})
              .starts_with("skin of a dynamic character is 0.1"));
    World old;
    CHECK(refusal(old, {.up = {1, 0}}) == "up needs rules 2");
    CHECK(refusal(old, {.dynamic = true}) == "dynamic needs rules 2");
    CHECK(refusal(old, {.deceleration = 1}) == "deceleration needs rules 2");
    CHECK(old.body_count() + game.world.body_count() == 0);
}

TEST_CASE("a character's options are saved, and take no bytes while they have their defaults", "[rules2]") {
    // Five Fixed and one more, two Wide, a flag, a filter and a tag.
    constexpr std::size_t flag = 6 * 4 + 2 * 8;
    CHECK(to_bytes(CharacterDef{}).size() == flag + 1 + 24 + 8);
    CHECK(to_bytes(CharacterDef{.top_down = true})[flag] == 1);
    const CharacterDef def{.top_down = true, .tag = 7, .up = {3, 4}, .dynamic = true, .deceleration = 5};
    CharacterDef loaded = *from_bytes<CharacterDef>(to_bytes(def));
    CHECK((loaded.top_down && loaded.tag == 7 && loaded.up == def.up && loaded.dynamic &&
           loaded.deceleration == 5));

    const auto plain = to_bytes(CharacterDef{});
    Reader reader(plain);
    reader.value(loaded);
    CHECK(to_bytes(loaded) == plain);

    auto bytes = to_bytes(CharacterDef{.dynamic = true});
    bytes[flag + 9] = 0;
    CHECK(from_bytes<CharacterDef>(bytes).error().message.ends_with("although they have their defaults"));
    bytes[flag] = 4;
    CHECK(from_bytes<CharacterDef>(bytes).error().message == "top_down: the flags are 4, not 0 to 3");
}

TEST_CASE("a dynamic character goes on alike from its bytes, and moves or is refused if they are damaged",
          "[rules2]") {
    Player game;
    game.floor();
    game.crate({2, 0}, {3, 1}, 30);
    game.stand({}, {.up = {1, 9}, .dynamic = true});
    REQUIRE(game.world.apply_impulse(game.hero.body(), {600, 100}));
    Walker restored = static_cast<const Walker&>(game);
    for (int tick = 0; tick < 30; ++tick) {
        restored = *from_bytes<Walker>(to_bytes(restored));
        restored.tick(1);
        game.tick(1);
        REQUIRE((to_bytes(restored) == to_bytes<Walker>(game)));
    }
    const auto sound = to_bytes(game.hero);
    int moved = 0;
    for (std::size_t i = 0; i < sound.size() * 3; ++i) {
        auto bytes = sound;
        bytes[i / 3] = static_cast<std::uint8_t>(std::array{0x00, 0x7f, 0x80}[i % 3]);
        if (Result<Character> hero = from_bytes<Character>(bytes)) {
            World world = game.world;
            moved += hero->move(world, {9, -1}) ? 1 : 0;
            hero->redefine(world, {.height = 1, .up = {1, 0}});
            world.step();
        }
    }
    CHECK(moved > 100);
}

#include "player.hpp"

using namespace instep;
using namespace reference;
using namespace scenes;

TEST_CASE("steering into an overhang leaves a fall as it is", "[rules2]") {
    const int lean = GENERATE(0, 2, 15, 30, 45, 58, 75);
    CAPTURE(lean);
    Player game;
    game.plane({from_double(0.312 / std::cos(radians(lean))), 0.6_fx}, 90 + lean);
    game.spawn({});
    game.play(20, 6);
    CHECK(to_double(game.hero.velocity().y) == about(-9.81 / 3));
    // A ceiling that is nearly level is slid along.
    CHECK((lean > 60 ? game.x() > 1.5 : game.y() == about(-9.81 / 18 * 21 / 20, 0.01)));
}

TEST_CASE("steering into a wall that leans either way leaves a jump as high", "[rules2]") {
    Player game;
    const int lean = GENERATE(-25, -5, 0, 5, 25);
    CAPTURE(lean);
    game.floor();
    game.plane({1, 0}, 90 + lean);
    game.stand({-2, 0});
    game.play(60, 6);
    game.tick(6, 6);
    double top = 0;
    for (int tick = 0; tick < 50; ++tick) {
        game.tick(6);
        top = std::max(top, game.y());
    }
    CHECK(top - standing == about(6 * 6 / (2 * 9.81) + 6.0 / 60 / 2, 0.01));
}

TEST_CASE("a character seen from above comes to rest in a corner of any angle", "[rules2]") {
    const int opening = GENERATE(8, 30, 90, 120, 170, 178);
    const int speed = GENERATE(1, 6, 30);
    const double half = radians(opening) / 2;
    const double heading = radians(GENERATE(0.0, 0.4));
    CAPTURE(opening, speed, heading);
    Player game;
    game.plane({}, 90 - Fixed{opening} / 2);
    game.plane({}, Fixed{opening} / 2 - 90);
    const double rest = girth / std::sin(half);
    game.spawn({0.004_fx, from_double(rest + 0.2)}, {.height = 0.6_fx, .top_down = true});
    const Vec2 velocity = vec2_of(Point{std::sin(heading), -std::cos(heading)} * static_cast<double>(speed));
    for (int tick = 0; tick < 60; ++tick) {
        game.glide(velocity);
    }
    const Vec2 place = game.hero.position();
    for (int tick = 0; tick < 3; ++tick) {
        game.glide(velocity);
        CHECK(game.hero.position() == place);
    }
    CHECK(size_of(point_of(place) - Point{0, rest}) < 0.012);
    CHECK(game.hero.velocity() == Vec2{});
}

TEST_CASE("a character comes to rest in a corner with the floor or between steep walls", "[rules2]") {
    const auto [left, right] =
        GENERATE(std::pair(0, 50), std::pair(0, 120), std::pair(0, 165), std::pair(-30, 100),
                 std::pair(-60, 100), std::pair(-85, 85), std::pair(-50, 90));
    CAPTURE(left, right);
    Player game;
    game.plane({}, left);
    game.plane({}, right);
    game.spawn(vec2_of(std::polar(9.0, radians(90 + (left + right) / 2.0))));
    game.play(200, 6);
    const Vec2 place = game.hero.position();
    CHECK(game.play(7, 6) == 0);
    CHECK(game.hero.position() == place);
}

TEST_CASE("a jump uphill leaves the ground", "[rules2]") {
    const int degrees = GENERATE(10, 30, 44);
    const int run = GENERATE(3, 10, 25);
    CAPTURE(degrees, run);
    Player game;
    game.slope(degrees);
    game.stand({});
    game.tick(run, 6);
    const double climb = run * std::tan(radians(degrees));
    int airborne = 1;
    for (; !game.hero.ground() && airborne < 200; ++airborne) {
        REQUIRE(game.gap_to(all_shapes(game.world).front()) > 0.011);
        game.tick(run);
    }
    CHECK(airborne == about(2 * std::max(6 - climb, 3.0) / 9.81 * 60 + 1, 1.5));
}

TEST_CASE("a jump ends on a slope that it runs into, and goes on past the edge of a ledge", "[rules2]") {
    Player game;
    game.floor();
    game.stand({-2, 0});
    SECTION("a slope") {
        game.slope(44);
        game.tick(12, 6);
        CHECK(game.play(60, 12) < 20);
    }
    SECTION("a ledge") {
        game.block({-1.6_fx, 0}, {20, 0.6_fx});
        game.tick(9, 6);
        CHECK(game.play(50, 9) == 50);
    }
}

TEST_CASE("a character drops through a ramp, whichever way it runs", "[rules2]") {
    const double angle = radians(GENERATE(0, 10, 44));
    const int run = GENERATE(0, 8, -8);
    const int pieces = GENERATE(1, 200);
    const bool dynamic = GENERATE(false, true);
    CAPTURE(angle, run, pieces, dynamic);
    Player game;
    std::vector<Vec2> points;
    for (int i = 0; i <= pieces; ++i) {
        points.push_back(vec2_of(std::polar(1.0, angle) * (20.0 * i / pieces - 10)));
    }
    const BodyId ramp = *game.world.create_body({.type = BodyType::static_body});
    REQUIRE(game.world.add_chain(ramp, points, false, {.one_way = {0, 1}}));
    game.stand({}, {.dynamic = dynamic});
    CHECK(game.play(10, run) == 0);
    game.tick(run, 0, {.drop_through = true});
    CHECK(game.play(40, run) == 40);
    CHECK(game.y() < game.x() * std::tan(angle) - 1);
}

TEST_CASE("a character runs at an even speed over finely divided hills", "[rules2]") {
    const double piece = GENERATE(0.3, 0.01);
    const int run = GENERATE(6, 25);
    const bool dynamic = GENERATE(false, true);
    CAPTURE(piece, run, dynamic);
    Player game;
    std::vector<Vec2> points;
    for (int i = 0; i * piece < 10; ++i) {
        points.push_back(vec2_of({i * piece - 1, 0.8 - 0.8 * std::cos(i * piece - 1)}));
    }
    REQUIRE(game.world.add_chain(*game.world.create_body({.type = BodyType::static_body}), points));
    game.stand({}, {.dynamic = dynamic});
    for (int tick = 0; tick < 8 * 60 / run; ++tick) {
        CAPTURE(tick);
        const Point from = game.at();
        REQUIRE(game.play(1, run) == 0);
        REQUIRE(size_of(game.at() - from) * 60 / run == about(1, 0.05));
    }
}

TEST_CASE("a character does the same in a level that is turned with its up", "[rules2]") {
    const bool dynamic = GENERATE(false, true);
    const auto path = [&](int degrees) {
        Player game;
        const Angle angle = Angle::from_degrees(degrees);
        const Rotation turn = Rotation::from(angle);
        REQUIRE(game.world.create_body(
            {.type = BodyType::static_body,
             .angle = angle.radians(),
             .shapes = {{.geometry = Plane{}},
                        {.geometry = Box{2, 0.5_fx}, .offset = {2.03_fx, 0}},
                        {.geometry = Segment{{4, 0}, {7, 1.5_fx}}},
                        {.geometry = Box{4, 0.1_fx}, .offset = {10, 1}, .one_way = {0, 1}},
                        {.geometry = Box{1, 20}, .offset = {11.5_fx, 0}}}}));
        game.spawn(rotate(turn, {0, 1}), {.up = rotate(turn, {0, 1000}), .dynamic = dynamic});
        std::vector<Vec2> feet;
        for (int tick = 0; tick < 360; ++tick) {
            game.tick(tick < 20 ? 0 : 4, tick == 290 ? 4 : 0, {.drop_through = tick == 250});
            feet.push_back(unrotate(turn, game.hero.feet()));
        }
        CHECK(distance(unrotate(turn, game.world.body(game.hero.body())->to_world({0, -0.9_fx})),
                       feet.back()) < 0.001_fx);
        return feet;
    };
    const std::vector<Vec2> upright = path(0);
    CHECK(distance(upright.back(), {10.69_fx, 0.01_fx}) < 0.002_fx);
    for (const int degrees : {90, 180, -37}) {
        const std::vector<Vec2> turned = path(degrees);
        for (std::size_t tick = 0; tick < upright.size(); ++tick) {
            CAPTURE(dynamic, degrees, tick);
            REQUIRE(distance(turned[tick], upright[tick]) < 0.005_fx);
        }
    }
}

TEST_CASE("a character walks round a planet, and keeps its velocity in the world when up flips", "[rules2]") {
    Player game;
    const auto turn_to = [&](Vec2 up) {
        CharacterDef def = game.hero.def();
        def.up = up;
        REQUIRE(game.hero.redefine(game.world, def));
    };
    add_static(game.world, {}, {.geometry = Circle{3}});
    game.stand({0, 3}, {.dynamic = GENERATE(false, true)});
    for (int tick = 0; tick < 240; ++tick) {
        turn_to(game.hero.position());
        REQUIRE(game.play(1, 5) == 0);
    }
    turn_to(game.hero.position());
    CHECK(size_of(point_of(game.hero.feet()) - std::polar(3.01, radians(90) - 20 / (3 + girth))) < 0.05);
    game.tick(0, 6);
    const Vec2 place = game.hero.position();
    turn_to(-game.hero.def().up);
    CHECK(game.hero.position() == place);
    CHECK(distance(game.hero.velocity(), {0, -6}) < 0.001_fx);
}

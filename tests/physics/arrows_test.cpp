#include "physics/impacts.hpp"

namespace instep::test {

TEST_CASE("a hit gives the poses at impact", "[rules2]") {
    for (const double speed : {5.0, 50.0, 300.0}) {
        for (const double restitution : {0.0, 0.5}) {
            CAPTURE(speed, restitution);
            Stage stage = pool_table();
            stage.add(at(10.5, 0), {.geometry = Box{1, 40}},
                      {.type = BodyType::kinematic_body, .velocity = {0, 1}});
            stage.add({}, {.geometry = Circle{0.1_fx}, .restitution = fx(restitution)},
                      {.velocity = at(speed, speed / 2), .angular_velocity = 1});
            const HitEvent hit = first_hit(stage);
            const double time = 9.9 / speed;
            CHECK(to_double(distance(hit.position_a, at(9.9, 4.95))) == about(0, 0.002));
            CHECK(to_double(hit.angle_a) == about(time, 0.002));
            CHECK(to_double(distance(hit.position_b, at(10.5, time))) == about(0, 0.002));
            CHECK(to_double(distance(hit.point, at(10, 4.95))) == about(0, 0.002));
            stage.reload();
            CHECK(stage.events().hits.at(0) == hit);
        }
    }
}

TEST_CASE("an arrow stops where it strikes, and goes along with what it struck", "[rules2]") {
    for (const BodyType type : {BodyType::static_body, BodyType::kinematic_body, BodyType::dynamic_body}) {
        for (const double speed : {8.0, 60.0, 300.0}) {
            for (const double heading : {0.0, 0.6, 1.2}) {
                CAPTURE(type, speed, heading);
                Stage stage = pool_table();
                const bool driven = type == BodyType::kinematic_body;
                const BodyId target = stage.add(
                    at(2.5, 0), {.geometry = Box{1, 16}, .density = 0.01_fx},
                    {.type = type, .velocity = {0, driven ? 2 : 0}, .angular_velocity = driven ? 0.1_fx : 0});
                const Vec2 velocity = at(speed * std::cos(heading), speed * std::sin(heading));
                const BodyId arrow = stage.add(
                    {}, {.geometry = Capsule{{-0.4_fx, 0}, {0.4_fx, 0}, 0.02_fx}, .stop_on_hit = true},
                    {.angle = fx(heading), .velocity = velocity});
                stage.reload();
                const HitEvent hit = first_hit(stage);
                const bool is_a = hit.pair.body_a == arrow;
                const BodyState shaft = must(stage.body(arrow));
                const BodyState host = must(stage.body(target));
                const double host_angle = to_double(is_a ? hit.angle_b : hit.angle_a);
                CHECK(to_double(is_a ? hit.angle_a : hit.angle_b) == about(heading, 0.0001));
                CHECK(to_double(shaft.angle - host.angle) == about(heading - host_angle, 0.0002));
                const Vec2 tip = host.to_local(shaft.to_world({0.4_fx, 0}));
                CHECK(to_double(tip.x) == about(-0.52, 0.001));
                CHECK(to_double(distance(shaft.velocity, host.velocity_at(shaft.center))) == about(0, 0.01));
                if (type == BodyType::dynamic_body) {
                    const double ratio =
                        to_double(must(stage.mass(target)).mass / must(stage.mass(arrow)).mass);
                    CHECK((stage.read(arrow).vx + ratio * stage.read(target).vx) / speed ==
                          about(std::cos(heading), 0.02));
                }
            }
        }
    }
}

TEST_CASE("a shape that stops on a hit lets slow contacts be, and can be a wall", "[rules2]") {
    Stage stage({.rules = newest_rules});
    stage.fix({}, {.geometry = Plane{}, .friction = 0, .stop_on_hit = true});
    const BodyId slider = stage.add(at(0, 0.5), unit_box, {.velocity = {3, 0}});
    const BodyId ball = stage.add({-9, 3}, elastic(Circle{0.5_fx}), {.velocity = {3, 0}});
    const HitEvent hit = first_hit(stage);
    CHECK(must(stage.body(ball)).position == hit.position_a);
    CHECK(stage.read(ball).speed() == 0);
    CHECK(stage.read(slider).vx == about(3, 0.001));
    CHECK(must(stage.shape(hit.pair.shape_b)).def.stop_on_hit);
}

TEST_CASE("rules 1 refuses a shape that stops on a hit", "[rules2]") {
    World world;
    const Result<BodyId> arrow =
        world.create_body({.shapes = {{.geometry = Circle{1}, .stop_on_hit = true}}});
    CHECK((!arrow && arrow.error().message == "stop_on_hit needs rules 2"));
}

}  // namespace instep::test

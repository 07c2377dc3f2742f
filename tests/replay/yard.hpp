#pragma once

// A game with a World that has a little of everything. A sample file was written by it, so its fields and
// behaviour must stay as they are.

#include <map>

#include <instep/core/world.hpp>
#include <instep/replay/game.hpp>

namespace instep::test {

struct Yard {
    static constexpr std::string_view name = "yard/1";

    struct Input {
        std::int8_t push = 0;
        static void fields(auto& self, auto& f) { f("push", self.push); }
    };

    World world;
    std::map<std::uint8_t, BodyId> balls;

    void tick(Tick<Input>& tick) {
        for (const auto& player : tick.players()) {
            if (player.joined) {
                const BodyDef ball{.position = {-3 - player.seat, 1},
                                   .bullet = true,
                                   .shapes = {{.geometry = Circle{0.4_fx}}}};
                const Result<BodyId> made = world.create_body(ball);
                balls[player.seat] = made ? *made : BodyId{};
            }
            world.apply_force(balls[player.seat], {Wide(player.input.push) / 4, 0});
        }
        world.step();
    }

    static void fields(auto& self, auto& f) {
        f("world", self.world);
        f("balls", self.balls);
    }

    /// Every kind of shape and joint, a stack that falls asleep, a sensor, and a freed slot.
    static Yard furnished() {
        Yard yard;
        World& world = yard.world;
        const auto add = [&](Vec2 position, Geometry geometry, BodyType type = BodyType::dynamic_body) {
            return world
                .create_body(
                    {.type = type, .position = position, .shapes = {{.geometry = std::move(geometry)}}})
                .value();
        };
        const BodyId ground = add({}, Plane{}, BodyType::static_body);
        const BodyId gone = add({0, 9}, Circle{1});
        static_cast<void>(world.add_shape(ground, {.geometry = Circle{3}, .sensor = true}).value());
        static_cast<void>(world.add_chain(ground, std::array<Vec2, 3>{{{-9, 4}, {-7, 1}, {-5, 0}}}).value());
        world.set_angular_velocity(add({6, 1}, Segment{{-1, 0}, {1, 0}}, BodyType::kinematic_body), 1);
        add({20, 0.5_fx}, Box{1, 1});
        add({20, 1.5_fx}, Box{1, 1});
        add({-1, 2}, Polygon{{{0, 0}, {1, 0}, {0, 1}}, 0.1_fx});
        BodyId last = ground;
        Vec2 place{0, 4};
        for (const JointType type : {JointType::revolute, JointType::distance, JointType::prismatic,
                                     JointType::weld, JointType::wheel, JointType::target}) {
            const BodyId link = add(place + Vec2{0.5_fx, 0}, Capsule{{-0.2_fx, 0}, {0.2_fx, 0}, 0.1_fx});
            JointDef joint{.type = type,
                           .body_a = type == JointType::target ? BodyId{} : last,
                           .body_b = link,
                           .anchor = place};
            if (type == JointType::distance) {
                joint.anchor_b = place + Vec2{0.5_fx, 0};
            } else if (type == JointType::revolute || type == JointType::prismatic) {
                joint.limits = JointLimits{-1, 1};
                joint.motor = Motor{1, 2};
            }
            static_cast<void>(world.create_joint(joint).value());
            last = link;
            place.x += 1;
        }
        world.destroy_body(gone);
        return yard;
    }
};

}  // namespace instep::test

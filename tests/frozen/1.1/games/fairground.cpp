// Each random draw has a statement or a list element of its own: arguments are evaluated in no fixed order.
#include "frozen/1.0/games/games.hpp"

#include <instep/core/character.hpp>
#include <instep/core/explosion.hpp>
#include <instep/replay/game.hpp>

namespace cross {
namespace {

using namespace instep;

/// The crowd lives for a few ticks only, since it is by far the most work.
constexpr std::uint32_t crowd_tick = 100;
constexpr int crowd_size = 366;

struct Fairground {
    static constexpr std::string_view name = "fairground/1";
    using Input = Stick;

    /// One world stands upright, and one is seen from above.
    World yard = World::create({.bounce_speed = 0.05_fx, .rules = 2}).value();
    World table = World::create({.gravity = {}, .tick_rate = 50, .substeps = 3, .rules = 2}).value();
    Random random{2};
    std::vector<Character> walkers;
    std::vector<BodyId> pucks;
    std::vector<BodyId> crowd;
    BodyId lift;
    BodyId arrow;
    /// What has happened, which also keeps the answers of calls in the hash.
    std::uint64_t moved = 0;
    std::uint32_t crowded = 0;
    std::uint32_t stuck = 0;
    std::uint32_t slept = 0;
    std::uint32_t sensed = 0;
    Wide damage;

    static void fields(auto& self, auto& f) {
        f("yard", self.yard);
        f("table", self.table);
        f("random", self.random);
        f("walkers", self.walkers);
        f("pucks", self.pucks);
        f("crowd", self.crowd);
        f("lift", self.lift);
        f("arrow", self.arrow);
        f("moved", self.moved);
        f("crowded", self.crowded);
        f("stuck", self.stuck);
        f("slept", self.slept);
        f("sensed", self.sensed);
        f("damage", self.damage);
    }

    BodyId add(Vec2 position, const ShapeDef& shape) {
        return yard.create_body({.position = position, .shapes = {shape}}).value();
    }

    void hinge(BodyId a, BodyId b, Vec2 anchor) {
        yard.create_joint({.body_a = a, .body_b = b, .anchor = anchor}).value();
    }

    /// A heavy chain for the direct solver, a net and a ragdoll for the iterative one, and a winch.
    void build_joints() {
        BodyId last;
        for (int i = 0; i < 12; ++i) {
            const BodyId link =
                add({-30 + i, 20}, {.geometry = Box{1, 0.2_fx}, .density = i == 11 ? 1000 : 1});
            hinge(last, link, {i - 30.5_fx, 20});
            last = link;
        }
        constexpr int side = 14;
        std::vector<BodyId> knots;
        for (int i = 0; i < side * side; ++i) {
            const Vec2 place{60 + i % side, 20 - i / side};
            knots.push_back(add(place, {.geometry = Circle{0.2_fx}}));
            if (i % side > 0) {
                hinge(knots[knots.size() - 2], knots.back(), place - Vec2{0.5_fx, 0});
            }
            if (i >= side || i == 0) {
                hinge(i == 0 ? BodyId{} : knots[knots.size() - 1 - side], knots.back(),
                      place + Vec2{0, 0.5_fx});
            }
        }
        last = add({-12, 3}, {.geometry = Box{0.5_fx, 0.3_fx}});
        for (int i = 1; i < 8; ++i) {
            const Vec2 place{-12 + 0.5_fx * i, 3 + 0.1_fx * i};
            const BodyId limb = add(place, {.geometry = Box{0.5_fx, 0.3_fx}});
            hinge(last, limb, place - Vec2{0.25_fx, 0});
            last = limb;
        }
        yard.create_joint({.body_b = add({-40, 5}, {.geometry = Circle{1}}),
                           .anchor = {-40, 5},
                           .limits = JointLimits{-1, 20},
                           .motor = Motor{9, 50}})
            .value();
    }

    void build_yard() {
        const ShapeDef gate{.geometry = Box{0.1_fx, 8}, .offset = {3, 0}, .sensor = true};
        const ShapeDef wall{.geometry = Box{1, 20}, .offset = {12, 0}};
        yard.create_body({.type = BodyType::static_body, .shapes = {{.geometry = Plane{}}, gate, wall}})
            .value();
        build_joints();
        for (int i = 0; i < 5; ++i) {
            const Vec2 place = i == 0 ? Vec2{17, 8} : Vec2{20 + i, 5};
            hinge({}, add(place, {.geometry = Circle{0.5_fx}, .friction = 0, .restitution = 1}), {20 + i, 8});
            add({35, 0.5_fx + i}, {.geometry = Box{1, 1}, .density = i == 4 ? 1000 : 1});
            add({-6 + i, 2},
                {.geometry = Circle{0.3_fx}, .restitution = 0.6_fx, .rolling_resistance = 0.05_fx * i});
        }
        const ShapeDef plank{.geometry = Box{1, 0.3_fx}};
        yard.create_body(
                {.position = {7, 0.15_fx}, .shapes = {plank, {.geometry = plank.geometry, .offset = {1, 0}}}})
            .value();
        yard.create_body({.position = {9, 3}, .shapes = {plank}, .lock_y = true}).value();
        add({9.2_fx, 4}, plank);
        lift = yard.create_body({.type = BodyType::kinematic_body,
                                 .position = {0, 1},
                                 .shapes = {{.geometry = Box{3, 0.4_fx}}}})
                   .value();
        walkers.push_back(Character::create(yard, {0, 2.2_fx}).value());
        walkers.push_back(Character::create(yard, {5, 1}, {.up = {0.1_fx, 1}, .dynamic = true}).value());
    }

    void build_table() {
        const BodyId walls = table.create_body({.type = BodyType::static_body}).value();
        table.add_chain(walls, std::vector<Vec2>{{-5, -4}, {5, -4}, {5, 4}, {-5, 4}}, /*loop=*/true).value();
        for (int i = 0; i < 20; ++i) {
            const ShapeDef shape{.geometry = Box{0.9_fx - 0.4_fx * (i % 3), 0.2_fx, 0.15_fx * (i % 3)},
                                 .restitution = 0.3_fx * (i % 4)};
            pucks.push_back(table
                                .create_body({.position = {1.5_fx * (i % 5 - 2), 1.5_fx * (i / 5) - 2},
                                              .shapes = {shape},
                                              .floor_friction = 2 + i,
                                              .lock_x = i == 3,
                                              .lock_y = i == 11})
                                .value());
        }
        table.create_joint({.body_a = pucks[3], .body_b = pucks[4], .anchor = {2, -2}}).value();
    }

    void meddle_with_table(std::uint32_t number) {
        const BodyId one = pucks[random.below(20)];
        const BodyId other = pucks[random.below(20)];
        if (number % 90 == 1) {
            const Explosion blast{{random.between(-4_fx, 4_fx), random.between(-3_fx, 3_fx)}, 2, 3, 6};
            const std::vector<ExplosionHit> hits = explode(table, blast).value();
            for (const ExplosionHit& hit : hits) {
                damage += hit.strength + hit.impulse.x + hit.point.y;
            }
        } else if (number % 90 < 12) {
            table.set_excluded(one, other, number % 3 != 0);
            table.set_enabled(other, number % 4 != 0);
        }
    }

    void shoot(std::uint32_t number) {
        if (number % 40 == 5) {
            const ShapeDef shaft{.geometry = Capsule{{-0.4_fx, 0}, {0.4_fx, 0}, 0.02_fx},
                                 .stop_on_hit = true};
            yard.destroy_body(arrow);
            arrow = yard.create_body({.position = {-8, 4},
                                      .velocity = {90, random.between(-20_fx, 5_fx)},
                                      .shapes = {shaft}})
                        .value();
        }
        for (const HitEvent& hit : yard.events().hits) {
            stuck += hit.pair.body_a == arrow || hit.pair.body_b == arrow ? 1 : 0;
        }
    }

    void gather_crowd(std::uint32_t number) {
        for (int i = 0; number == crowd_tick && i < crowd_size; ++i) {
            crowd.push_back(add({-60 + 0.001_fx * i, 1}, {.geometry = Circle{1}}));
        }
        for (; number == crowd_tick + 2 && !crowd.empty(); crowd.pop_back()) {
            yard.destroy_body(crowd.back());
        }
    }

    void tick(Tick<Input>& tick) {
        const std::uint32_t number = tick.number();
        if (number == 1) {
            build_yard();
            build_table();
        }
        const Fixed time = Fixed{static_cast<int>(number)} / 60;
        yard.drive_to(lift, {3 * sin(time), 2 - cos(2 * time)}, sin(3 * time) / 4);
        for (const auto& player : tick.players()) {
            Character& walker = walkers[player.seat];
            const Fixed rise = walker.ground() && player.input.y > 64 ? 5 : walker.velocity().y - 0.16_fx;
            walker.move(yard, {Fixed{player.input.x} / 32, rise});
        }
        meddle_with_table(number);
        shoot(number);
        gather_crowd(number);
        for (World* world : {&yard, &table}) {
            world->step();
            for (const BodyId body : world->moved_bodies()) {
                moved = moved * 31 + body.index;
            }
            crowded += world->events().crowded.empty() ? 0 : 1;
            slept += world->events().fell_asleep.empty() ? 0 : 1;
            sensed += world->events().sensor_enter.empty() ? 0 : 1;
        }
    }
};

std::string fairground_omission(const Simulation& state) {
    const auto& game = game_of<Fairground>(state);
    const bool complete =
        game.crowded > 0 && game.stuck > 0 && game.slept > 0 && game.sensed > 0 && game.damage != 0;
    return complete ? "" : "it lacks a crowd, an arrow's hit, a sleeper, a sensor's visitor or a blast";
}

}  // namespace

Golden fairground_golden() {
    return {"fairground-rules2", 400, make_simulation<Fairground>(), fairground_omission};
}

}  // namespace cross

// The world that each round of the game of edits begins with.
#include <array>

#include "edits_game.hpp"

namespace cross {
namespace {

using instep::Box;

BodyId add_fixture(Edits& game, instep::BodyDef def) {
    def.position += game.origin;
    return game.world.create_body(def).value();
}

void add_static(Edits& game, Vec2 position, const instep::ShapeDef& shape) {
    add_fixture(game, {.type = BodyType::static_body, .position = position, .shapes = {shape}});
}

// Planes, a chain, tiles or segments. The last three have walls that things can fly over.
void add_floor(Edits& game, std::uint32_t kind) {
    if (kind == 0) {
        add_static(game, {}, {.geometry = instep::Plane{}});
        add_static(game, {-16, 0}, {.geometry = instep::Plane{{4, 1}}});
        add_static(game, {16, 0}, {.geometry = instep::Plane{{-1, 0}}});
        return;
    }
    std::vector<Vec2> outline{{-16, 14}};
    for (int x = -16; x <= 16; ++x) {
        outline.push_back({x, x < 0 ? game.within(0.45_fx) : Fixed{}});
    }
    outline.push_back({16, 14});
    if (kind == 1) {
        game.note("add_chain",
                  game.world.add_chain(add_fixture(game, {.type = BodyType::static_body}), outline));
    } else if (kind == 2) {
        for (int i = 0; i < 320; ++i) {
            add_static(game, Vec2{i % 80 - 40, -2 * (i / 80) - 1} * 0.5_fx, {.geometry = Box{0.5_fx, 1}});
        }
        add_static(game, {-17, 6}, {.geometry = Box{2, 12}});
        add_static(game, {17, 6}, {.geometry = Box{2, 12}});
    } else {
        for (std::size_t i = 1; i < outline.size(); ++i) {
            add_static(game, {}, {.geometry = instep::Segment{outline[i - 1], outline[i]}});
        }
    }
}

// What a character meets: stairs, slopes, a low roof, platforms, a belt, a lift, a crusher and a turntable.
void add_obstacles(Edits& game) {
    for (int step = 0; step < 4; ++step) {
        add_static(game, {-11 + 0.3_fx * step, 0.11_fx + 0.22_fx * step},
                   {.geometry = Box{3 - 0.6_fx * step, 0.22_fx}});
    }
    add_static(game, {-6, 0},
               {.geometry = instep::Polygon{{{-2, 0}, {1, 0}, {game.within(0.8_fx), 1.4_fx}}}});
    add_static(game, {-2, 2.3_fx}, {.geometry = Box{3, 0.3_fx}, .angle = game.within(0.4_fx)});
    add_static(game, {-9, 3}, {.geometry = Box{6, 0.2_fx}, .one_way = {0, 1}});
    add_static(game, {8, 5}, {.geometry = instep::Segment{{-3, 0}, {3, game.within(1)}}, .one_way = {0, 1}});
    add_static(game, {1, 5},
               {.geometry = instep::Capsule{{-2, 0}, {2, 0}, 0.2_fx}, .surface_speed = game.within(3)});
    add_static(game, {0, 2}, {.geometry = instep::Circle{2.5_fx}, .sensor = true});
    const auto add_lift = [&](Vec2 position, Vec2 velocity, Fixed spin, Vec2 one_way) {
        game.lifts.push_back(
            add_fixture(game, {.type = BodyType::kinematic_body,
                               .position = position,
                               .velocity = velocity,
                               .angular_velocity = spin,
                               .shapes = {{.geometry = Box{3, 0.4_fx}, .one_way = one_way}}}));
    };
    add_lift({-14, 1}, {0.5_fx, 2}, 0, {0, game.random.between(0, 1)});
    add_lift({3, 3}, {0, -2}, 0, {});
    add_lift({-4, 6}, {1, 0}, game.within(1), {});
}

// Stacks that sleep, and a hub with more joints than the solver has colours.
void add_structures(Edits& game) {
    for (int i = 0; i < 12; ++i) {
        game.add({.position = game.origin + Vec2{7 + 2 * (i / 3), 0.4_fx + 0.8_fx * (i % 3)},
                  .awake = i < 9,
                  .shapes = {{.geometry = Box{0.8_fx, 0.8_fx}}}});
    }
    const Vec2 middle = game.origin + Vec2{0, 11};
    const BodyId hub =
        game.add({.position = middle, .shapes = {{.geometry = instep::Circle{1}, .density = 9}}});
    game.add_any_joint({}, hub);
    for (std::uint32_t spoke = 0; spoke < (game.round % 6 == 4 ? 45 : 4); ++spoke) {
        game.add_any_joint(hub, game.add({.position = middle + game.around(2),
                                          .shapes = {{.geometry = instep::Circle{0.15_fx}}}}));
    }
}

}  // namespace

void Edits::start_round() {
    constexpr std::array<std::uint32_t, 6> tick_rates{60, 30, 120, 10, 60, 45};
    instep::WorldDef def;
    if (round > 1) {
        def = {.gravity = round == 8
                              ? Vec2{}
                              : Vec2{round % 2 == 0 ? within(2) : Fixed{}, -random.between(5_fx, 25_fx)},
               .tick_rate = round == 10 ? 1000 : tick_rates[round % 6],
               .substeps = round == 6 ? 16 : 1 + random.below(6),
               .sleep = round != 4,
               .hit_speed = random.between(0.1_fx, 3_fx),
               .bounce_speed = random.between(0.1_fx, 3_fx)};
    }
    // The rounds take the rules of the start state. Rules 1 stay unnamed, since they must be the default for
    // ever.
    if (world.settings().rules > 1) {
        def.rules = world.settings().rules;
    }
    world = instep::World::create(def).value();
    origin = round % 3 == 0 ? Vec2{} : round % 3 == 1 ? around(25000) : Vec2{29978, -29990};
    bodies.clear();
    lifts.clear();
    walkers.clear();
    add_floor(*this, (round + round / 4) % 4);
    add_obstacles(*this);
    add_structures(*this);
    for (int i = 0; i < 20; ++i) {
        add_any_body();
    }
    for (int i = 0; i < 6; ++i) {
        add_walker();
    }
}

}  // namespace cross

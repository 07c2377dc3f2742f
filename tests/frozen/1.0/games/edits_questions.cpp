// The calls of the game of edits that only read a world.
#include "edits_game.hpp"

namespace cross {
namespace {

void read_events(Edits& game) {
    const instep::Events& events = game.world.events();
    game.note("contact_begin", events.contact_begin);
    game.note("contact_end", events.contact_end);
    game.note("hits", events.hits);
    game.note("sensor_enter", events.sensor_enter);
    game.note("sensor_leave", events.sensor_leave);
    game.note("joints_broken", events.joints_broken);
    game.note("out_of_range", events.out_of_range);
    game.note("visitors", game.world.visitors(game.pick(events.sensor_enter).sensor));
}

void read_things(Edits& game) {
    const instep::World& world = game.world;
    const BodyId body = game.any_body();
    const ShapeId shape = game.any_shape();
    const JointId joint = game.any_joint();
    const auto state = world.body(body);
    game.note("body", state);
    game.note("asleep", state && state->type == BodyType::dynamic_body && !state->awake);
    game.note("mass", world.mass(body));
    game.note("shapes", world.shapes(body));
    game.note("joints", world.joints(body));
    game.note("contacts", world.contacts(body));
    game.note("shape",
              world.shape(game.one_in(4) ? game.pick(world.shapes(game.pick(world.bodies()))) : shape));
    game.note("visitors", world.visitors(shape));
    game.note("joint", world.joint(joint));

    Answer whole;
    whole.add(world.tick(), world.body_count(), world.awake_count(), world.kinetic_energy(),
              world.settings().gravity, world.contains(shape), world.contains(joint));
    if (game.one_in(8)) {
        whole.add(world.bodies(), world.joints(), world.contacts());
    }
    whole.add(
        proximity(world, world.shapes(world.bodies()[0]).front(), world.shapes(world.bodies()[0]).back()));
    game.file("whole world", world.contains(body), whole);
}

instep::QueryFilter any_query_filter(Edits& game) {
    if (game.one_in(2)) {
        return {};
    }
    return {.mask = game.one_in(4) ? game.random.next64() : ~std::uint64_t{0},
            .category = game.one_in(4) ? std::optional(game.any_filter().category << 1) : std::nullopt,
            .group = game.random.below(3),
            .ignore = game.any_body(),
            .solids = !game.one_in(8),
            .sensors = game.one_in(2),
            .static_bodies = !game.one_in(4),
            .kinematic_bodies = !game.one_in(4),
            .dynamic_bodies = !game.one_in(4),
            .two_sided = game.one_in(2)};
}

// Mostly in the level. Points of a grid meet corners and faces exactly, and far ones test the range.
Vec2 any_point(Edits& game) {
    const Vec2 point = game.place() - Vec2{0, 1};
    if (game.one_in(4)) {
        return game.origin +
               Vec2{instep::round(point.x - game.origin.x), instep::round((point.y - game.origin.y) / 4)};
    }
    return game.one_in(30) ? game.around(32000) : point;
}

void run_queries(Edits& game) {
    const instep::World& world = game.world;
    const instep::QueryFilter filter = any_query_filter(game);
    const Vec2 from = any_point(game);
    const Vec2 to = game.one_in(30) ? from : any_point(game);
    const Wide reach = game.mostly(0, 2);
    const bool hollow = game.one_in(3);
    const instep::Probe probe{game.any_geometry(game.one_in(3) ? 0.5_fx : game.mostly(0.05_fx, 1), hollow),
                              from, game.one_in(2) ? Fixed{} : game.within(4)};
    const ShapeId shape = game.any_shape();
    const ShapeId other = game.pick(world.shapes(game.pick(world.bodies())));
    game.note("cast_ray", cast_ray(world, from, to, filter));
    game.note("cast_ray_all", cast_ray_all(world, from, to, filter));
    game.note("cast_shape", cast_shape(world, probe, to, filter));
    game.note("overlap_point", overlap_point(world, from, filter));
    game.note("overlap_box", overlap_box(world, {to, to + Vec2{reach.to_fixed(), 1}}, filter));
    game.note("overlap_shape", overlap_shape(world, probe, filter));
    game.note("nearest to a point", nearest(world, to, game.one_in(2) ? Wide::max() : reach, filter));
    game.note("proximity of a shape", proximity(world, other, shape));
    game.note("proximity of a point", proximity(world, shape, to));
    game.note("proximity of a probe", proximity(world, other, probe));
    if (game.one_in(3)) {
        game.note("cast_shape_all", cast_shape_all(world, probe, to, filter));
        game.note("nearest to a probe", nearest(world, probe, game.one_in(2) ? Wide::max() : reach, filter));
        game.note("nearby a point", nearby(world, to, reach, filter));
        game.note("nearby a probe", nearby(world, probe, reach, filter));
    }
}

}  // namespace

void Edits::ask() {
    read_events(*this);
    read_things(*this);
    run_queries(*this);
}

}  // namespace cross

// The rows of the uses that a plain implementation makes quadratic.
#include <instep/core/queries.hpp>
#include <instep/replay/hash.hpp>

#include "scaling.hpp"
#include "timing.hpp"

namespace scaling {
namespace {

using namespace instep;
using bench::milliseconds_for;

const ShapeDef ball{.geometry = Circle{0.25_fx}};

World weightless_world(const Shelves& scene) {
    return require(World::create({.gravity = {}, .rules = scene.rules}));
}

/// Sends every box to the place of one far away.
void shuffle_boxes(World& world, const Shelves& scene) {
    for (std::size_t i = 0; i < scene.boxes.size(); ++i) {
        require(world.set_position(scene.boxes[i], scene.positions[i * 7919 % scene.boxes.size()]));
    }
}

double teleports(const Shelves& scene) {
    World world = scene.awake;
    return milliseconds_for([&] { shuffle_boxes(world, scene); });
}

double rays_after_teleports(const Shelves& scene) {
    World world = scene.awake;
    shuffle_boxes(world, scene);
    return milliseconds_for([&] {
        for (int i = 0; i < 1000; ++i) {
            const Vec2 from = grid_point(i) + Vec2{-1, 0.3_fx};
            require(cast_ray(world, from, from + Vec2{2, 0}) ? Status{} : Error{"a ray misses its box"});
        }
    });
}

double moving_static_shape(const Shelves& scene) {
    World world = scene.asleep;
    const BodyId door = require(world.create_body({.type = BodyType::static_body, .shapes = {ball}}));
    run(world, 40);
    World saved = world;
    double worst = 0;
    for (int tick = 0; tick < 1000; ++tick) {
        const double time = milliseconds_for([&] {
            require(world.set_position(door, grid_point(tick) + Vec2{1, 1}));
            world.step();
            saved = world;
        });
        worst = std::max(worst, time);
    }
    return worst;
}

/// Times 100 ticks of sleepers in one sensor, with a ball that flies through it.
double sleepers_in_sensor(const Shelves& scene, bool hashed) {
    World world = weightless_world(scene);
    require(world.create_body(
        {.type = BodyType::static_body, .shapes = {{.geometry = Box{1000, 1000}, .sensor = true}}}));
    for (int i = 0; i < scene.size; ++i) {
        require(world.create_body({.position = grid_point(i), .shapes = {ball}}));
    }
    require(world.create_body({.position = {-502, -10}, .velocity = {2, 0}, .shapes = {ball}}));
    run(world, 40);
    World saved = world;
    std::uint64_t hash = hash_of(world);
    return milliseconds_for([&] {
        for (int tick = 0; tick < 100; ++tick) {
            world.step();
            saved = world;
            hash = hashed ? hash_of(world) : hash;
        }
    });
}

/// Puts a quarter of the size of bodies on one spot, and returns the last.
BodyId add_heap(World& world, const Shelves& scene, const Filter& filter, bool awake) {
    BodyId last;
    for (int i = 0; i < scene.size / 4; ++i) {
        last = require(
            world.create_body({.awake = awake, .shapes = {{.geometry = ball.geometry, .filter = filter}}}));
    }
    return last;
}

double waking_pool(const Shelves& scene) {
    World world = weightless_world(scene);
    const BodyId last = add_heap(world, scene, {.mask = 0}, /*awake=*/false);
    world.step();
    return milliseconds_for([&] {
        require(world.set_position(last, {10, 0}));
        world.step();
    });
}

double debris(const Shelves& scene, const Filter& filter, bool over_sleepers) {
    World world = weightless_world(scene);
    if (over_sleepers) {
        add_heap(world, scene, filter, /*awake=*/false);
    }
    return milliseconds_for([&] {
        add_heap(world, scene, filter, /*awake=*/true);
        run(world, 40);
    });
}

/// Times rays, and the step of bouncing bullets, that all ignore a heap of debris, half of it asleep.
double passing_debris(const Shelves& scene) {
    constexpr Filter debris{.group = 1};
    World world = weightless_world(scene);
    require(world.create_body(
        {.type = BodyType::static_body, .position = {1, 0}, .shapes = {{.geometry = Box{0.2_fx, 4}}}}));
    add_heap(world, scene, debris, /*awake=*/true);
    add_heap(world, scene, debris, /*awake=*/false);
    for (int i = 0; i < scene.size / 4; ++i) {
        require(world.create_body(
            {.position = {-1, 0},
             .velocity = {200, 0},
             .bullet = true,
             .shapes = {{.geometry = ball.geometry, .restitution = 0.5_fx, .filter = debris}}}));
    }
    return milliseconds_for([&] {
        for (int i = 0; i < scene.size / 4; ++i) {
            require(cast_ray(world, {-2, 0}, {2, 0}, {.group = debris.group})
                        ? Status{}
                        : Error{"a ray misses the wall"});
        }
        world.step();
    });
}

/// A body that moves has at most 1,024 shapes, so this adds a twentieth of the size, in a row.
std::vector<ShapeId> add_row(World& world, BodyId body, const Shelves& scene) {
    std::vector<ShapeId> shapes;
    shapes.reserve(scene.size / 20);
    for (int i = 0; i < scene.size / 20; ++i) {
        shapes.push_back(require(
            world.add_shape(body, {.geometry = ball.geometry, .offset = {Fixed(i - 500) * 0.6_fx, 0}})));
    }
    return shapes;
}

double adding_shapes(const Shelves& scene) {
    World world = weightless_world(scene);
    const BodyId body = require(world.create_body({}));
    return milliseconds_for([&] {
        add_row(world, body, scene);
        require(world.mass(body));
    });
}

double changing_shapes(const Shelves& scene, bool removes) {
    World world = weightless_world(scene);
    const BodyId body = require(world.create_body({}));
    const std::vector<ShapeId> shapes = add_row(world, body, scene);
    std::vector<ShapeDef> defs;
    for (const ShapeId shape : shapes) {
        defs.emplace_back(require(world.shape(shape)).def).density = 2;
    }
    return milliseconds_for([&] {
        for (std::size_t i = 0; i < shapes.size(); ++i) {
            require(removes ? world.remove_shape(shapes[i]) : world.set_shape(shapes[i], defs[i]));
        }
        require(world.mass(body));
    });
}

/// Each new centre of mass changes the velocity of a body that spins, and follows from all of its shapes.
double adding_to_spinning_body(const Shelves& scene) {
    World world = weightless_world(scene);
    const BodyId body = require(world.create_body({}));
    add_row(world, body, scene);
    require(world.set_angular_velocity(body, 1));
    return milliseconds_for([&] {
        for (int i = 0; i < 10; ++i) {
            require(world.add_shape(body, ball));
        }
    });
}

double lifting_compound(const Shelves& scene) {
    World world = weightless_world(scene);
    require(world.create_body(
        {.type = BodyType::static_body, .position = {0, -1.25_fx}, .shapes = {{.geometry = Box{1000, 2}}}}));
    const BodyId body = require(world.create_body({}));
    add_row(world, body, scene);
    run(world, 2);
    return milliseconds_for([&] {
        for (int tick = 0; tick < 10; ++tick) {
            require(world.set_position(body, {0, tick % 2 == 0 ? 0.1_fx : 0_fx}));
            world.step();
        }
    });
}

enum class HubJob { join, step, destroy };

/// A quarter of the size of bodies, each tied to one hub.
double hub(const Shelves& scene, HubJob job) {
    World world = weightless_world(scene);
    const Vec2 middle{100, -2};
    const BodyId center = require(world.create_body({.position = middle, .shapes = {ball}}));
    std::vector<JointDef> defs;
    defs.reserve(scene.size / 4);
    for (int i = 0; i < scene.size / 4; ++i) {
        defs.push_back({.type = JointType::distance,
                        .body_a = center,
                        .body_b = require(world.create_body({.position = grid_point(i), .shapes = {ball}})),
                        .anchor = middle,
                        .anchor_b = grid_point(i)});
    }
    const double joining = milliseconds_for([&] {
        for (const JointDef& def : defs) {
            require(world.create_joint(def));
        }
    });
    if (job == HubJob::join) {
        return joining;
    }
    return milliseconds_for(
        [&] { job == HubJob::step ? run(world, 2) : require(world.destroy_body(center)); });
}

/// Asks each of a quarter of the size of bodies for its contacts. They lie in a row and touch, as one island.
double island_contacts(const Shelves& scene, bool wakes) {
    World world = weightless_world(scene);
    for (int i = 0; i < scene.size / 4; ++i) {
        require(world.create_body({.position = {Fixed(i) / 2, 0}, .shapes = {ball}}));
    }
    run(world, 40);
    const std::vector<BodyId> bodies = world.bodies();
    return milliseconds_for([&] {
        for (const BodyId body : bodies) {
            require(wakes ? world.wake(body) : Status{});
            require(world.contacts(body).empty() ? Error{"a body of the row has no contact"} : Status{});
        }
    });
}

double every_contact_list(const Shelves& scene, World Shelves::*start) {
    World world = scene.*start;
    return milliseconds_for([&] {
        for (const BodyId box : scene.boxes) {
            require(world.wake(box));
            require(world.contacts(box).empty() ? Error{"a box has no contact"} : Status{});
        }
    });
}

double post_contacts(const Shelves& scene) {
    World world = scene.asleep;
    const Vec2 place{-10, 0};
    const BodyId post =
        require(world.create_body({.type = BodyType::static_body, .position = place, .shapes = {ball}}));
    require(world.create_body({.position = place + Vec2{0, 0.5_fx}, .shapes = {ball}}));
    run(world, 60);
    return milliseconds_for([&] {
        for (int i = 0; i < 250; ++i) {
            require(world.contacts(post).empty() ? Error{"the post has no contact"} : Status{});
        }
    });
}

}  // namespace

std::vector<Row> worst_case_rows() {
    const auto with = [](auto time, auto... arguments) {
        return [=](const Shelves& scene) { return time(scene, arguments...); };
    };
    constexpr Filter by_group{.group = 1};
    constexpr Filter by_mask{.category = 2, .mask = 1};
    constexpr Growth constant = Growth::constant;
    constexpr Growth linear = Growth::linear;
    return {
        {"Teleporting all bodies", linear, teleports},
        {"1,000 rays after that", constant, rays_after_teleports},
        {"Moving one static shape, step and copy, worst of 1,000 ticks", constant, moving_static_shape},
        {"Sleepers in a sensor: 100 times step and copy", constant, with(sleepers_in_sensor, false)},
        {"The same with the hash, which reads every overlap", linear, with(sleepers_in_sensor, true)},
        {"Waking a pool of N/4 filtered bodies, and a step", linear, waking_pool},
        {"N/4 debris on one spot, in one group, until it sleeps", linear, with(debris, by_group, false)},
        {"The same, masked from itself", linear, with(debris, by_mask, false)},
        {"The same, over as much sleeping debris", linear, with(debris, by_mask, true)},
        {"N/4 rays and N/4 bullets through debris that they ignore", linear, passing_debris},
        {"`contacts(body)` of every body", linear, with(every_contact_list, &Shelves::awake)},
        {"The same, asleep, waking each first", linear, with(every_contact_list, &Shelves::asleep)},
        {"The same, in one sleeping island of N/4", linear, with(island_contacts, false)},
        {"The same, once that has woken", linear, with(island_contacts, true)},
        {"`contacts(body)` of a small static body among sleepers", constant, post_contacts},
        {"Adding N/20 shapes to one body, one by one", linear, adding_shapes},
        {"Changing them one by one", linear, with(changing_shapes, false)},
        {"Removing them one by one", linear, with(changing_shapes, true)},
        {"Adding 10 more while that body spins", linear, adding_to_spinning_body},
        {"Lifting that body off the ground and putting it back, 10 steps", linear, lifting_compound},
        {"Joining N/4 bodies to one", linear, with(hub, HubJob::join)},
        {"Two steps of those", linear, with(hub, HubJob::step)},
        {"Destroying that body", linear, with(hub, HubJob::destroy)},
    };
}

}  // namespace scaling

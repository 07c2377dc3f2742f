// The rows of the public calls. Most make the same calls on the same things, in a smaller and a larger world.
#include <instep/core/character.hpp>
#include <instep/core/explosion.hpp>
#include <instep/core/fields.hpp>
#include <instep/core/outline.hpp>
#include <instep/replay/hash.hpp>

#include "scaling.hpp"
#include "timing.hpp"

namespace scaling {
namespace {

using namespace instep;
using bench::milliseconds_for;

/// The smaller scene has this many joints and sensors.
constexpr std::size_t call_count = sizes[0] / 8;

using Call = std::function<void(World&, const Shelves&, std::size_t)>;

/// Keeps a result from being optimised away.
void use(const auto& result) {
    __asm__ volatile("" : : "g"(&result) : "memory");
}

const ShapeDef pebble{.geometry = Circle{0.1_fx}};

/// A copy's arrays have no room to spare, so the first things to be added would pay for moving them all.
void make_room(World& world) {
    for (int i = 0; i < 8; ++i) {
        require(world.create_body({.position = {-10, i}, .shapes = {pebble}}));
    }
}

/// Calls on a copy of the scene. The first is not timed, since it may fill an index that is made on demand.
Row calls(const std::string& title, const Call& call, World Shelves::*start = &Shelves::awake,
          std::uint32_t least_rules = 1) {
    const auto time = [=](const Shelves& scene) {
        World world = scene.*start;
        make_room(world);
        call(world, scene, 0);
        return milliseconds_for([&] {
            for (std::size_t i = 1; i < call_count; ++i) {
                call(world, scene, i);
            }
        });
    };
    return {title, Growth::constant, time, least_rules};
}

Row box_calls(const std::string& title, const std::function<void(World&, BodyId)>& call,
              World Shelves::*start = &Shelves::awake, std::uint32_t least_rules = 1) {
    return calls(
        title, [=](World& world, const Shelves& scene, std::size_t i) { call(world, scene.boxes[i]); }, start,
        least_rules);
}

Row point_calls(const std::string& title, const std::function<void(World&, Vec2)>& call) {
    return calls(title,
                 [=](World& world, const Shelves& scene, std::size_t i) { call(world, scene.positions[i]); });
}

Row whole_world(const std::string& title, const std::function<void(World&, const Shelves&)>& job,
                World Shelves::*start = &Shelves::awake) {
    return {title, Growth::linear, [=](const Shelves& scene) {
                World world = scene.*start;
                return milliseconds_for([&] { job(world, scene); });
            }};
}

std::vector<Row> body_rows() {
    return {
        point_calls("`create_body`",
                    [](World& world, Vec2 point) {
                        require(world.create_body({.position = point + Vec2{1, 0}, .shapes = {pebble}}));
                    }),
        box_calls("`destroy_body`", [](World& world, BodyId box) { require(world.destroy_body(box)); }),
        box_calls(
            "`destroy_body`, asleep", [](World& world, BodyId box) { require(world.destroy_body(box)); },
            &Shelves::asleep),
        box_calls("`body`, `mass`, `contains`, `shapes`, `joints`, `excluded`",
                  [](World& world, BodyId box) {
                      use(std::tuple(world.body(box), world.mass(box), world.contains(box), world.shapes(box),
                                     world.joints(box), world.excluded(box)));
                  }),
        box_calls("`body_count`, `awake_count`, `events`, `settings`",
                  [](World& world, BodyId) {
                      use(std::tuple(world.body_count(), world.awake_count(), &world.events(),
                                     world.settings()));
                  }),
        calls(
            "`set_position`, `set_transform`",
            [](World& world, const Shelves& scene, std::size_t i) {
                require(world.set_position(scene.boxes[i], scene.positions[i] + Vec2{0.1_fx, 0}));
                require(world.set_transform(scene.boxes[i], scene.positions[i + call_count] + Vec2{1, 0}, 1));
            }),
        box_calls("`set_velocity`, `apply_force`, `apply_impulse` and their angular forms",
                  [](World& world, BodyId box) {
                      require(world.set_velocity(box, {1, 0}));
                      require(world.set_angular_velocity(box, 1));
                      require(world.apply_force(box, {1, 0}, {}));
                      require(world.apply_torque(box, 1));
                      require(world.apply_impulse(box, {1, 0}));
                      require(world.apply_angular_impulse(box, 1));
                  }),
        box_calls("`set_damping`, `set_gravity_scale`, `set_bullet`, `set_can_sleep`, `set_tag`",
                  [](World& world, BodyId box) {
                      require(world.set_damping(box, 1, 1));
                      require(world.set_gravity_scale(box, 2));
                      require(world.set_bullet(box, true));
                      require(world.set_can_sleep(box, false));
                      require(world.set_tag(box, 1));
                  }),
        box_calls(
            "`set_floor_friction`, `set_axis_locks`",
            [](World& world, BodyId box) {
                require(world.set_floor_friction(box, 1));
                require(world.set_axis_locks(box, true, false));
            },
            &Shelves::awake, 2),
        box_calls("`set_mass`, `set_fixed_rotation`",
                  [](World& world, BodyId box) {
                      require(world.set_mass(box, Mass{2, 1, {}}));
                      require(world.set_fixed_rotation(box, true));
                  }),
        box_calls("`set_type`, `drive_to`",
                  [](World& world, BodyId box) {
                      require(world.set_type(box, BodyType::kinematic_body));
                      require(world.drive_to(box, {}, 0));
                      require(world.set_type(box, BodyType::static_body));
                  }),
        box_calls(
            "`set_enabled`, off and on",
            [](World& world, BodyId box) {
                require(world.set_enabled(box, false));
                require(world.set_enabled(box, true));
            },
            &Shelves::awake, 2),
        calls(
            "`set_excluded`",
            [](World& world, const Shelves& scene, std::size_t i) {
                require(world.set_excluded(scene.boxes[i], scene.boxes[i + 1], true));
            },
            &Shelves::awake, 2),
        box_calls(
            "`wake`", [](World& world, BodyId box) { require(world.wake(box)); }, &Shelves::asleep),
    };
}

std::vector<Row> shape_and_joint_rows() {
    return {
        box_calls("`add_shape`", [](World& world, BodyId box) { require(world.add_shape(box, pebble)); }),
        calls("`shape`, `set_shape` with another filter",
              [](World& world, const Shelves& scene, std::size_t i) {
                  ShapeDef def = require(world.shape(scene.box_shapes[i])).def;
                  def.filter.group = 1;
                  require(world.set_shape(scene.box_shapes[i], def));
              }),
        calls("`remove_shape`", [](World& world, const Shelves& scene,
                                   std::size_t i) { require(world.remove_shape(scene.box_shapes[i])); }),
        calls("`add_shape`, `add_chain`, `remove_shape` on the level",
              [](World& world, const Shelves& scene, std::size_t i) {
                  const Vec2 gap = scene.positions[i] + Vec2{1, 0};
                  require(world.add_shape(scene.level, {.geometry = pebble.geometry, .offset = gap}));
                  require(world.add_chain(scene.level, std::array{gap, gap + Vec2{0.2_fx, 0}}));
                  require(world.remove_shape(scene.shelves[i]));
              }),
        calls("`carve`, `fill` on the level",
              [](World& world, const Shelves& scene, std::size_t i) {
                  const Vec2 shelf = grid_point(static_cast<int>(i));
                  require(carve(world, scene.level, Outline::circle(shelf - Vec2{0.5_fx, 0}, 0.2_fx, 4)));
                  require(fill(world, scene.level, Outline::circle(shelf + Vec2{0.5_fx, 0}, 0.2_fx, 4)));
              }),
        calls("`create_joint`",
              [](World& world, const Shelves& scene, std::size_t i) {
                  require(world.create_joint(
                      {.body_a = scene.level, .body_b = scene.boxes[i], .anchor = scene.positions[i]}));
              }),
        calls("`destroy_joint`", [](World& world, const Shelves& scene,
                                    std::size_t i) { require(world.destroy_joint(scene.joints[i])); }),
        calls("`joint`, `set_limits`, `set_motor`, `set_spring`, `set_rest`, `set_breaking`",
              [](World& world, const Shelves& scene, std::size_t i) {
                  const JointId joint = scene.joints[i];
                  require(world.joint(joint));
                  require(world.set_limits(joint, JointLimits{-1, 1}));
                  require(world.set_motor(joint, Motor{1, 10}));
                  require(world.set_spring(joint, Spring{}));
                  require(world.set_rest(joint, 0.5_fx));
                  require(world.set_breaking(joint, 100, 100));
              }),
        calls("A target joint, and `set_target`",
              [](World& world, const Shelves& scene, std::size_t i) {
                  const JointId joint = require(world.create_joint(
                      {.type = JointType::target, .body_b = scene.boxes[i], .anchor = scene.positions[i]}));
                  require(world.set_target(joint, scene.positions[i + 1]));
              }),
    };
}

std::vector<Row> query_rows() {
    const auto probe_at = [](Vec2 point) { return Probe{Circle{0.2_fx}, point + Vec2{1, 0}}; };
    const auto contacts = [](World& world, BodyId box) { use(world.contacts(box)); };
    return {
        box_calls("`contacts(body)`", contacts),
        box_calls("`contacts(body)`, asleep", contacts, &Shelves::asleep),
        calls("`visitors`", [](World& world, const Shelves& scene,
                               std::size_t i) { use(world.visitors(scene.sensors[i])); }),
        point_calls("`cast_ray`, `cast_ray_all`",
                    [](World& world, Vec2 point) {
                        use(cast_ray(world, point + Vec2{1, 0}, point + Vec2{6, 3}));
                        use(cast_ray_all(world, point + Vec2{1, 0}, point + Vec2{6, 3}));
                    }),
        point_calls("`cast_shape`, `cast_shape_all`",
                    [=](World& world, Vec2 point) {
                        require(cast_shape(world, probe_at(point), point + Vec2{6, 3}));
                        require(cast_shape_all(world, probe_at(point), point + Vec2{6, 3}));
                    }),
        point_calls("`overlap_point`, `overlap_box`, `overlap_shape`",
                    [=](World& world, Vec2 point) {
                        use(overlap_point(world, point));
                        use(overlap_box(world, {point, point + Vec2{3, 3}}));
                        require(overlap_shape(world, probe_at(point)));
                    }),
        point_calls("`nearest`, `nearby`, `proximity`",
                    [=](World& world, Vec2 point) {
                        require(proximity(world, nearest(world, point).value().shape, probe_at(point)));
                        require(nearest(world, probe_at(point)));
                        use(nearby(world, point, 2));
                    }),
        point_calls("`explode`",
                    [](World& world, Vec2 point) {
                        require(explode(world, {point + Vec2{1, 0}, 1, 1, 1}));
                    }),
        calls("`Character`: `create`, `move`, `teleport`, `redefine`",
              [](World& world, const Shelves&, std::size_t i) {
                  const Vec2 gap = grid_point(static_cast<int>(i)) + Vec2{1, 0.7_fx};
                  Character character = require(Character::create(world, gap, {.height = 1}));
                  require(character.move(world, {40, -10}));
                  require(character.teleport(world, gap));
                  require(character.redefine(world, {.height = 0.8_fx}));
              }),
    };
}

/// A tick as a session takes it, in a world that sleeps but for one box.
double idle_ticks(const Shelves& scene) {
    World world = scene.asleep;
    require(world.set_can_sleep(scene.boxes.front(), false));
    run(world, 2);
    World saved = world;
    return milliseconds_for([&] {
        for (int tick = 0; tick < 100; ++tick) {
            world.step();
            use(world.moved_bodies());
            saved = world;
        }
    });
}

std::vector<Row> whole_world_rows() {
    const auto after_step = [](const std::string& title, const std::function<void(World&, World&)>& job) {
        return Row{title, Growth::linear, [=](const Shelves& scene) {
                       World world = scene.awake;
                       World saved = world;
                       use(hash_of(world));
                       world.step();
                       return milliseconds_for([&] { job(world, saved); });
                   }};
    };
    return {
        whole_world("`bodies`, `joints`, `moved_bodies`, `kinetic_energy`",
                    [](World& world, const Shelves&) {
                        use(std::tuple(world.bodies(), world.joints(), world.moved_bodies(),
                                       world.kinetic_energy()));
                    }),
        whole_world("`contacts()`", [](World& world, const Shelves&) { use(world.contacts()); }),
        whole_world(
            "`contacts(level)`, asleep",
            [](World& world, const Shelves& scene) { use(world.contacts(scene.level)); }, &Shelves::asleep),
        whole_world(
            "`set_gravity`, asleep",
            [](World& world, const Shelves&) {
                require(world.set_gravity({0, -5}));
            },
            &Shelves::asleep),
        whole_world("`set_position` of the level",
                    [](World& world, const Shelves& scene) {
                        require(world.set_position(scene.level, {0, -0.01_fx}));
                    }),
        whole_world("`destroy_body` of all, and a step",
                    [](World& world, const Shelves&) {
                        for (const BodyId body : world.bodies()) {
                            require(world.destroy_body(body));
                        }
                        world.step();
                    }),
        after_step("Hash", [](World& world, World&) { use(hash_of(world)); }),
        after_step("Copy", [](World& world, World& saved) { saved = world; }),
        whole_world("`to_bytes`", [](World& world, const Shelves&) { use(to_bytes(world)); }),
        {"`from_bytes`", Growth::linear,
         [](const Shelves& scene) {
             const Bytes bytes = to_bytes(scene.awake);
             World loaded;
             return milliseconds_for([&] { loaded = require(from_bytes<World>(bytes)); });
         }},
        {"100 times step, `moved_bodies` and copy, with one stack awake", Growth::constant, idle_ticks},
    };
}

}  // namespace

std::vector<Row> call_rows() {
    std::vector<Row> all;
    for (const std::vector<Row>& rows :
         {body_rows(), shape_and_joint_rows(), query_rows(), whole_world_rows()}) {
        all.insert(all.end(), rows.begin(), rows.end());
    }
    return all;
}

}  // namespace scaling

#include "commands/commands.hpp"

#include <instep/replay/text.hpp>

#include <fmt/format.h>

#include <utility>

namespace instep::app {
namespace {

Json point_json(Vec2 point) {
    return Json::list({to_double(point.x), to_double(point.y)});
}

Json state_json(const Scene& scene) {
    std::vector<Json> bodies;
    for (const SceneBody& entry : scene.bodies) {
        if (const Result<BodyState> body = scene.world.body(entry.id)) {
            bodies.push_back(Json::object({{"name", entry.name.empty() ? Json() : Json(entry.name)},
                                           {"position", point_json(body->position)},
                                           {"angle", to_double(body->angle)},
                                           {"velocity", point_json(body->velocity)},
                                           {"angular_velocity", to_double(body->angular_velocity)},
                                           {"awake", body->awake},
                                           {"enabled", body->enabled}}));
        }
    }
    return Json::object({{"tick", scene.world.tick()},
                         {"hash", hash_text(hash_of(scene.world))},
                         {"kinetic_energy", to_double(scene.world.kinetic_energy())},
                         {"bodies", Json::list(bodies)}});
}

std::string state_text(const Scene& scene) {
    std::string text = fmt::format("tick {}, hash {}, kinetic energy {:.6g} J\n", scene.world.tick(),
                                   hash_text(hash_of(scene.world)), to_double(scene.world.kinetic_energy()));
    for (const SceneBody& entry : scene.bodies) {
        const Result<BodyState> body = scene.world.body(entry.id);
        if (!body) {
            continue;
        }
        const std::string name =
            entry.name.empty() ? fmt::format("body {}", entry.id.index) : printable(entry.name);
        text += fmt::format("  {}: position {}, angle {}, ", name, to_string(body->position),
                            to_string(body->angle));
        if (body->awake) {
            text += fmt::format("velocity {}, angular velocity {}\n", to_string(body->velocity),
                                to_string(body->angular_velocity));
        } else if (!body->enabled) {
            text += "disabled\n";
        } else {
            text += body->type == BodyType::static_body ? "static\n" : "asleep\n";
        }
    }
    return text;
}

}  // namespace

int run_command(const Invocation& call) {
    const std::uint32_t ticks = *call.arguments.ticks;
    const std::uint32_t every = call.arguments.every.value_or(ticks);
    if (every > ticks) {
        throw CommandError{
            fmt::format("--every {} is more than --ticks {}, so nothing would be printed", every, ticks)};
    }
    Scene scene = value_or_throw(load_scene(to_path(call.arguments.subject)));
    Console& console = call.console;
    const auto print = [&] {
        console.print(console.json() ? state_json(scene) : Json(), console.json() ? "" : state_text(scene));
    };
    if (ticks == 0) {
        print();
    }
    ProgressLine progress("running");
    bool warned = false;
    for (std::uint32_t tick = 1; tick <= ticks && console.output_error().empty(); ++tick) {
        apply_actions(scene.world, scene.actions);
        scene.world.step();
        if (const std::size_t crowded = scene.world.events().crowded.size();
            crowded > 0 && !std::exchange(warned, true)) {
            progress.clear();
            console.warn(
                fmt::format("tick {}: {} overlap too many others, so contacts were dropped; do the bodies "
                            "have positions?",
                            tick, counted(crowded, "shape")));
        }
        progress.update(tick, ticks, tick);
        if (tick % every == 0) {
            progress.clear();
            print();
        }
    }
    return exit_ok;
}

}  // namespace instep::app

#include <instep/app/scene.hpp>
#include <instep/replay/hash.hpp>

#include "observe.hpp"

namespace frozen {

instep::Result<Observations> observe_scene(const std::string& path) {
    auto scene = instep::load_scene(path);
    if (!scene) {
        return scene.error();
    }
    std::vector<std::string> names;
    std::vector<instep::BodyId> ids;
    for (const instep::SceneBody& body : scene->bodies) {
        names.push_back(body.name);
        ids.push_back(body.id);
    }
    Observations found{{"rules", std::to_string(scene->world.settings().rules)},
                       {"names", instep::hash_text(instep::hash_of(names))},
                       {"handles", instep::hash_text(instep::hash_of(ids))},
                       {"spawns", instep::hash_text(instep::hash_of(scene->spawns))}};
    // These are the hashes that `instep run --ticks 400 --every 100` prints, and that of the start.
    for (int tick = 0; tick <= 400; ++tick) {
        if (tick % 100 == 0) {
            found[std::string("hash at tick ").append(std::to_string(tick))] =
                instep::hash_text(instep::hash_of(scene->world));
        }
        apply_actions(scene->world, scene->actions);
        scene->world.step();
    }
    return found;
}

}  // namespace frozen

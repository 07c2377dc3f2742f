#include "common/paths.hpp"
#include "scene/parts.hpp"

#include <instep/replay/text.hpp>

#include <fmt/format.h>

#include <array>
#include <cerrno>
#include <fstream>
#include <system_error>

namespace instep {
namespace app {
namespace {

/// The physics rules of a scene that names none. It never changes, so a new release cannot change a scene.
constexpr std::uint32_t default_scene_rules = 1;

World read_world(const Table& root) {
    const std::optional<Table> table = root.table("world", "the world");
    WorldDef def{.rules = default_scene_rules};
    if (!table) {
        return World::create(def).value();
    }
    table->allow({"gravity", "tick_rate", "substeps", "sleep", "hit_speed", "bounce_speed", "rules"});
    table->read("gravity", def.gravity);
    table->read("tick_rate", def.tick_rate);
    table->read("substeps", def.substeps);
    table->read("sleep", def.sleep);
    table->read("hit_speed", def.hit_speed);
    table->read("bounce_speed", def.bounce_speed);
    table->read("rules", def.rules);
    return *table->check(World::create(def), "");
}

template <class Id>
std::string read_name(const Table& table, Id id, Names<Id>& names) {
    std::string name = table.get("name", std::string());
    if (!name.empty() && !names.emplace(name, id).second) {
        table.fail("name", "that name is already taken");
    }
    return name;
}

Vec2 read_spawn(const Table& table) {
    table.allow({"position"});
    const auto position = table.required<Vec2>("position");
    if (max(abs(position.x), abs(position.y)) > limits::max_coordinate) {
        table.fail("position", "each part must lie within ±" + to_string(limits::max_coordinate));
    }
    return position;
}

Scene read_scene(const Table& root) {
    if (root.empty()) {
        throw SceneError{0, "the file is empty; a scene with nothing in it is the line [world]"};
    }
    const std::uint32_t format = root.get("format", scene_format);
    if (format == 0 || format > scene_format) {
        root.fail("format",
                  fmt::format("the newest scene format that this program reads is {}", scene_format));
    }
    root.allow({"format", "world", "body", "joint", "action", "spawn"});
    Scene scene;
    scene.world = read_world(root);
    Names<BodyId> bodies;
    const std::vector<Table> body_tables = root.tables("body", "a body");
    for (const Table& table : body_tables) {
        const BodyId id = read_body(table, scene.world);
        std::string name = read_name(table, id, bodies);
        scene.bodies.push_back({std::move(name), id});
    }
    for (std::size_t i = 0; i < body_tables.size(); ++i) {
        read_exclusions(body_tables[i], scene.bodies[i].id, bodies, scene.world);
    }
    Names<JointId> joints;
    for (const Table& table : root.tables("joint", "a joint")) {
        read_name(table, read_joint(table, bodies, scene.world), joints);
    }
    scene.actions = read_actions(root.tables("action", "this action"), bodies, joints, scene.world);
    for (const Table& table : root.tables("spawn", "a spawn point")) {
        scene.spawns.push_back(read_spawn(table));
    }
    return scene;
}

}  // namespace
}  // namespace app

BodyId Scene::find(std::string_view name) const {
    for (const SceneBody& body : bodies) {
        if (!name.empty() && body.name == name) {
            return body.id;
        }
    }
    return {};
}

Result<Scene> parse_scene(std::string_view text, std::string_view source) {
    try {
        const toml::table root = app::parse_toml(text);
        return app::read_scene(app::Table(root, "a scene"));
    } catch (const app::SceneError& error) {
        const std::string line = error.line == 0 ? "" : fmt::format(":{}", error.line);
        return Error{fmt::format("{}{}: {}", printable(source, 1000), line, error.message)};
    }
}

Result<Scene> load_scene(const std::filesystem::path& path) {
    errno = 0;
    std::ifstream file(path, std::ios::binary);
    std::string text;
    std::array<char, 65536> block{};
    while (file && text.size() <= max_scene_bytes) {
        file.read(block.data(), block.size());
        text.append(block.data(), static_cast<std::size_t>(file.gcount()));
    }
    if (!file.is_open() || file.bad()) {
        return Error{printable(app::from_path(path), 1000) + ": " + std::generic_category().message(errno)};
    }
    return parse_scene(text, app::from_path(path));
}

}  // namespace instep

#include "commands/shared.hpp"

#include <instep/replay/info.hpp>

#include <fmt/format.h>

#include <bit>

namespace instep::app {
namespace {

void describe_scene(const std::string& path, Console& console) {
    const Scene scene = value_or_throw(load_scene(to_path(path)));
    std::size_t shapes = 0;
    for (const SceneBody& body : scene.bodies) {
        shapes += scene.world.shapes(body.id).size();
    }
    const WorldDef& settings = scene.world.settings();
    const std::size_t joints = scene.world.joints().size();
    const std::string hash = hash_text(hash_of(scene.world));
    const std::string hint = settings.rules < newest_rules
                                 ? fmt::format(
                                       "\nit could use the newer rules {0}: put `rules = {0}` under [world], "
                                       "which changes its hashes",
                                       newest_rules)
                                 : "";
    console.print(
        Json::object({{"path", path},
                      {"kind", "scene"},
                      {"rules", settings.rules},
                      {"newest_rules", newest_rules},
                      {"tick_rate", settings.tick_rate},
                      {"hash", hash},
                      {"bodies", scene.bodies.size()},
                      {"shapes", shapes},
                      {"joints", joints},
                      {"actions", scene.actions.size()},
                      {"spawns", scene.spawns.size()}}),
        fmt::format(
            "{}: a scene with {}, {}, {}, {} and {}\nrules {}, {} ticks a second, hash {} at tick 0{}",
            path_text(path), counted(scene.bodies.size(), "body", "bodies"), counted(shapes, "shape"),
            counted(joints, "joint"), counted(scene.actions.size(), "action"),
            counted(scene.spawns.size(), "spawn point"), settings.rules, settings.tick_rate, hash, hint));
}

const char* kind_name(FileKind kind) {
    if (kind == FileKind::replay) {
        return "replay";
    }
    return kind == FileKind::snapshot ? "snapshot" : "report";
}

Json info_json(const std::string& path, const FileInfo& info) {
    const FileHeader& header = info.header;
    Json metadata = Json::object({});
    for (const auto& [key, value] : header.metadata) {
        metadata.add(key, value);
    }
    Json object = Json::object({{"path", path},
                                {"kind", kind_name(header.kind)},
                                {"format", header.format_version},
                                {"bytes", info.file_bytes},
                                {"complete", info.complete},
                                {"game", header.identity.game},
                                {"rules", header.identity.rules},
                                {"content_hash", hash_text(header.identity.content_hash())},
                                {"build", header.build},
                                {"tick_rate", header.settings.tick_rate},
                                {"seats", header.settings.seats},
                                {"tick", header.tick},
                                {"metadata", metadata}});
    if (header.kind == FileKind::replay) {
        object.add("last_tick", info.replay.last_tick);
        object.add("players", std::popcount(info.replay.seats_used));
        object.add("joins", info.replay.joins);
        object.add("leaves", info.replay.leaves);
        object.add("commands", info.replay.commands);
        object.add("keyframes", info.replay.keyframes);
        object.add("resyncs", info.replay.replacements);
        object.add("context_bytes", info.replay.context_bytes);
    }
    if (info.damage) {
        object.add("damage",
                   Json::object({{"offset", info.damage->offset}, {"message", info.damage->message}}));
    }
    return object;
}

int describe_file(const std::string& path, Console& console) {
    if (!kind_unless_scene(path)) {
        describe_scene(path, console);
        return exit_ok;
    }
    ProgressLine progress("reading");
    const FileInfo info = value_or_throw(inspect_file(to_path(path), {.progress = progress.callback()}));
    progress.clear();
    Json object = info_json(path, info);
    std::string text = path_text(path) + "\n" + to_string(info);
    if (info.header.kind == FileKind::desync_report) {
        const bool partial = is_partial(value_or_throw(read_report(to_path(path))));
        object.add("partial", partial);
        text += partial ? fmt::format("\n{}", partial_report_note) : "";
    }
    console.print(object, text);
    if (info.damage) {
        throw CommandError{path_text(path) + ": " + info.damage->message};
    }
    return exit_ok;
}

}  // namespace

int info_command(const Invocation& call) {
    return for_each_file(call, [&](const std::string& path) { return describe_file(path, call.console); });
}

}  // namespace instep::app

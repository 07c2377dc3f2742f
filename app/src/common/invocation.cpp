#include "common/invocation.hpp"

#include <algorithm>

namespace instep::app {

std::unique_ptr<Simulation> create_start(const Invocation& call, std::uint32_t seats,
                                         const detail::SimulationHooks& hooks) {
    std::optional<Scene> scene;
    if (!call.arguments.subject.empty()) {
        scene = value_or_throw(load_scene(to_path(call.arguments.subject)));
    }
    return value_or_throw(call.game.create({scene ? &*scene : nullptr, seats}, hooks));
}

std::optional<FileKind> kind_unless_scene(const std::string& path) {
    const Result<FileKind> kind = file_kind(to_path(path));
    const std::filesystem::path extension = to_path(path).extension();
    if (kind || extension == ".isr" || extension == ".isd" || extension == ".iss") {
        return value_or_throw(kind);
    }
    return std::nullopt;
}

bool is_partial(const DesyncReport& report) {
    // A game without fields has an empty snapshot too, but cannot desync.
    return std::any_of(report.sides.begin(), report.sides.end(),
                       [](const DesyncSide& side) { return side.state && side.state->snapshot.empty(); });
}

}  // namespace instep::app

#include "common/invocation.hpp"

namespace instep::app {

std::unique_ptr<Simulation> create_start(const Invocation& call, std::uint32_t seats,
                                         const detail::AfterTickHook& after_tick) {
    std::optional<Scene> scene;
    if (!call.arguments.subject.empty()) {
        scene = value_or_throw(load_scene(call.arguments.subject));
    }
    return value_or_throw(call.game.create({scene ? &*scene : nullptr, seats}, after_tick));
}

std::optional<FileKind> kind_unless_scene(const std::string& path) {
    const Result<FileKind> kind = file_kind(path);
    const std::filesystem::path extension = std::filesystem::path(path).extension();
    if (kind || extension == ".isr" || extension == ".isd" || extension == ".iss") {
        return value_or_throw(kind);
    }
    return std::nullopt;
}

}  // namespace instep::app

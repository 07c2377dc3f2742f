// Reads a scene and steps it. toml++ is compiled into this target with its assertions on.

#include <instep/app/scene.hpp>

#include "replay/fuzzing.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    instep::Result<instep::Scene> scene = instep::parse_scene({reinterpret_cast<const char*>(data), size});
    instep::test::insist_printable(scene.error().message);
    for (int tick = 0; scene && tick < 2; ++tick) {
        instep::apply_actions(scene->world, scene->actions);
        scene->world.step();
    }
    return 0;
}

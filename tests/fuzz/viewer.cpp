// Opens a replay, a desync report or a snapshot of the demo game as the viewer does, after repairing its
// checksums. Then it seeks, steps and draws with every overlay.

#include <football.hpp>

#include "replay/fuzzing.hpp"
#include "viewer/cairo_painter.hpp"
#include "viewer/playback.hpp"
#include "viewer/renderer.hpp"

namespace instep::app {
namespace {

void play_and_draw(Playback& playback, const GameAdapter& game) {
    const Playback::Info& info = playback.info();
    Renderer renderer(game);
    for (std::size_t overlay = 0; overlay < overlay_names.size(); ++overlay) {
        renderer.toggle(static_cast<Overlay>(overlay));
    }
    for (const std::uint32_t tick : {info.last_tick.value(), info.first_tick}) {
        playback.seek(tick);
        renderer.track(playback.frame());
    }
    playback.step();
    test::insist_printable(playback.warning());

    constexpr int width = 32;
    constexpr int height = 18;
    const Surface surface(cairo_image_surface_create(CAIRO_FORMAT_RGB24, width, height),
                          cairo_surface_destroy);
    CairoPainter painter(surface.get(), width, height);
    Frame frame = playback.frame();
    frame.fraction = 0.5;
    renderer.select_at(frame, {640, 360});
    renderer.draw(painter, frame);
}

}  // namespace
}  // namespace instep::app

/// Fontconfig never frees its tables.
extern "C" const char* __lsan_default_suppressions() {  // NOLINT(readability-identifier-naming)
    return "leak:libfontconfig";
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    using namespace instep;
    static const detail::AdapterFor<football::Game> game;
    try {
        app::play_and_draw(*app::open_recorded(test::resealed_source({data, size}), game), game);
    } catch (const app::CommandError& error) {
        test::insist_printable(error.message);
    }
    return 0;
}

#include "viewer/viewer.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace instep::app {
namespace {

void show_overlay(Renderer& renderer, const std::string& name) {
    const auto index = static_cast<std::size_t>(std::find(overlay_names.begin(), overlay_names.end(), name) -
                                                overlay_names.begin());
    if (index == overlay_names.size()) {
        throw CommandError{
            fmt::format("--show {}: the overlays are {}", path_text(name), fmt::join(overlay_names, ", "))};
    }
    if (const auto overlay = static_cast<Overlay>(index); !renderer.shows(overlay)) {
        renderer.toggle(overlay);
    }
}

BodyId body_with_index(const Frame& frame, std::uint32_t index) {
    if (frame.current.world != nullptr) {
        for (const BodyId id : frame.current.world->bodies()) {
            if (id.index == index) {
                return id;
            }
        }
    }
    throw CommandError{fmt::format("--body {}: no body has that index on tick {}", index, frame.tick)};
}

}  // namespace

Viewer::Viewer(const Invocation& call)
    : playback(open_playback(call.arguments.subject, call.game)),
      renderer(call.game, playback->info().names) {
    const Arguments& arguments = call.arguments;
    const Playback::Info& info = playback->info();
    if (info.has_own_context) {
        call.console.warn("played with the replay's own context");
    }
    for (const std::string& name : arguments.overlays) {
        show_overlay(renderer, name);
    }
    const std::uint32_t tick = arguments.tick.value_or(info.initial_tick);
    if (tick < info.first_tick || tick > info.last_tick.value_or(tick)) {
        throw CommandError{fmt::format("--tick {}: {} holds ticks {} to {}", tick,
                                       path_text(arguments.subject), info.first_tick,
                                       info.last_tick.value_or(tick))};
    }
    renderer.track(playback->frame());
    // The ticks just before are played, for the plot and for the effects that are still running.
    const std::uint32_t lead = std::max(renderer.shows(Overlay::energy) ? energy_plot_ticks : 0,
                                        call.game.traits().draws_effect ? 2 * info.tick_rate : 0);
    playback->seek(tick - std::min(tick - info.first_tick, lead));
    do {
        renderer.track(playback->frame());
    } while (playback->frame().tick < tick && playback->step());
    if (playback->frame().tick != tick) {
        throw CommandError{playback->warning().empty() ? fmt::format("tick {} cannot be reached", tick)
                                                       : playback->warning()};
    }
    if (arguments.body) {
        renderer.select(body_with_index(playback->frame(), *arguments.body));
    }
}

void Viewer::draw(Painter& painter, double fraction) {
    Frame frame = playback->frame();
    frame.fraction = fraction;
    renderer.draw(painter, frame);
    if (const TextPanel& differences = playback->info().differences; !differences.title.empty()) {
        draw_text_panel(painter, {panel_margin, screen_height - 52 - height_of(differences)}, 0, differences,
                        palette::alarm);
    }
    if (const std::string warning = playback->warning(); !warning.empty()) {
        draw_banner(painter, {painter.width() / 2, screen_height - 70}, warning, palette::alarm);
    }
}

}  // namespace instep::app

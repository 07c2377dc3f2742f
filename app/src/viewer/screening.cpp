#include "viewer/film.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace instep::app {
namespace {

std::unique_ptr<Film> open_film(const std::string& path, const GameAdapter& game) {
    const std::optional<FileKind> kind = kind_unless_scene(path);
    if (!kind) {
        return open_scene_film(path);
    }
    if (kind == FileKind::replay) {
        return open_replay_film(path, game);
    }
    return kind == FileKind::snapshot ? open_snapshot_film(path, game) : open_report_film(path, game);
}

void show_overlay(Picture& picture, const std::string& name) {
    const auto index = static_cast<std::size_t>(std::find(overlay_names.begin(), overlay_names.end(), name) -
                                                overlay_names.begin());
    if (index == overlay_names.size()) {
        throw Failure{
            fmt::format("--show {}: the overlays are {}", path_text(name), fmt::join(overlay_names, ", "))};
    }
    if (const auto overlay = static_cast<Overlay>(index); !picture.shows(overlay)) {
        picture.toggle(overlay);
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
    throw Failure{fmt::format("--body {}: no body has that index on tick {}", index, frame.tick)};
}

}  // namespace

Screening::Screening(const Invocation& call)
    : film(open_film(call.arguments.subject, call.game)), picture(call.game, film->facts().names) {
    const Arguments& arguments = call.arguments;
    const Film::Facts& facts = film->facts();
    for (const std::string& name : arguments.overlays) {
        show_overlay(picture, name);
    }
    const std::uint32_t tick = arguments.tick.value_or(facts.opening_tick);
    if (tick < facts.first_tick || tick > facts.last_tick.value_or(tick)) {
        throw Failure{fmt::format("--tick {}: {} holds ticks {} to {}", tick, path_text(arguments.subject),
                                  facts.first_tick, facts.last_tick.value_or(tick))};
    }
    picture.note(film->frame());
    film->seek(tick -
               (picture.shows(Overlay::energy) ? std::min(tick - facts.first_tick, energy_plot_ticks) : 0));
    do {
        picture.note(film->frame());
    } while (film->frame().tick < tick && film->step());
    if (film->frame().tick != tick) {
        throw Failure{film->trouble().empty() ? fmt::format("tick {} cannot be reached", tick)
                                              : film->trouble()};
    }
    if (arguments.body) {
        picture.choose(body_with_index(film->frame(), *arguments.body));
    }
}

void Screening::draw(Pen& pen, double fraction) {
    Frame frame = film->frame();
    frame.fraction = fraction;
    picture.draw(pen, frame);
    if (const Listing& differences = film->facts().differences; !differences.title.empty()) {
        draw_listing(pen, {panel_margin, picture_height - 52 - height_of(differences)}, 0, differences,
                     palette::alarm);
    }
    if (const std::string trouble = film->trouble(); !trouble.empty()) {
        draw_notice(pen, {pen.width() / 2, picture_height - 70}, trouble, palette::alarm);
    }
}

}  // namespace instep::app

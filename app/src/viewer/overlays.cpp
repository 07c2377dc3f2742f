#include "viewer/picture.hpp"

#include <set>

namespace instep::app {
namespace {

bool moves_alike(const BodyState& a, const BodyState& b) {
    return a.position == b.position && a.rotation == b.rotation && a.velocity == b.velocity &&
           a.angular_velocity == b.angular_velocity && a.awake == b.awake && a.type == b.type;
}

void highlight(Stage& stage, const std::set<BodyId>& bodies, const Style& style) {
    stage.figures({.shape_marks = false, .joints = false},
                  [&](const DrawStyle& figure) { return bodies.contains(figure.body) ? style : Style{}; });
}

void mark_differences(Pen& pen, const Camera& camera, const World& own, const World& rival) {
    std::set<BodyId> differing;
    for (const World* side : {&own, &rival}) {
        for (const BodyId id : side->bodies()) {
            const bool alike =
                own.contains(id) && rival.contains(id) && moves_alike(*own.body(id), *rival.body(id));
            if (!alike && differing.insert(id).second) {
                pen.circle(camera.to_picture(side->body(id)->center), 30,
                           {palette::alarm.faded(0.15), palette::alarm, 3});
            }
        }
    }
    Stage stage(pen, camera, {.current = {.world = &rival}});
    highlight(stage, differing, {{}, palette::alarm, 2.5});
}

Style overlay_style(const DrawStyle& figure, bool heat) {
    const Paint paint = Paint::rgb(figure.color);
    if (figure.role > DrawRole::shape_mark) {
        return {{}, paint, figure.role == DrawRole::contact_impulse ? 3 : 1.5};
    }
    return heat && (figure.role == DrawRole::awake_shape || figure.role == DrawRole::sleeping_shape)
               ? Style{paint.faded(0.9), palette::sky_top}
               : Style{};
}

}  // namespace

void draw_overlays(Pen& pen, const Picture& picture, const Frame& frame) {
    Stage stage(pen, picture.camera(), frame);
    if (picture.shows(Overlay::sleep)) {
        stage.figures({.shape_marks = false, .joints = false}, [](const DrawStyle& figure) {
            return figure.role == DrawRole::sleeping_shape ? Style{palette::sky_top.faded(0.8), palette::dim}
                                                           : Style{};
        });
    }
    const bool heat = picture.shows(Overlay::heat);
    const DrawOptions options{.shapes = heat,
                              .shape_marks = false,
                              .bounds = picture.shows(Overlay::bounds),
                              .joints = false,
                              .velocities = picture.shows(Overlay::velocities),
                              .contact_points = picture.shows(Overlay::contacts),
                              .contact_normals = picture.shows(Overlay::contacts),
                              .heat_map = heat,
                              .velocity_time = 0.25_fx};
    stage.figures(options, [heat](const DrawStyle& figure) { return overlay_style(figure, heat); });
    if (frame.rival != nullptr) {
        mark_differences(pen, picture.camera(), *frame.current.world, *frame.rival);
    }
    if (picture.chosen()) {
        highlight(stage, {picture.chosen()}, {palette::text.faded(0.15), palette::text, 2.5});
    }
}

}  // namespace instep::app

#include "viewer/renderer.hpp"

#include <set>

namespace instep::app {
namespace {

bool same_motion(const BodyState& a, const BodyState& b) {
    return a.position == b.position && a.rotation == b.rotation && a.velocity == b.velocity &&
           a.angular_velocity == b.angular_velocity && a.awake == b.awake && a.type == b.type &&
           a.enabled == b.enabled;
}

void highlight(FrameCanvas& canvas, const std::set<BodyId>& bodies, const Style& style) {
    canvas.debug_draw({.shape_marks = false, .joints = false}, [&](const DrawStyle& primitive) {
        return bodies.contains(primitive.body) ? style : Style{};
    });
}

void mark_differences(Painter& painter, const Camera& camera, const World& own, const World& other_peer) {
    std::set<BodyId> differing;
    for (const World* side : {&own, &other_peer}) {
        for (const BodyId id : side->bodies()) {
            const bool same = own.contains(id) && other_peer.contains(id) &&
                              same_motion(*own.body(id), *other_peer.body(id));
            if (!same && differing.insert(id).second) {
                painter.circle(camera.to_screen(side->body(id)->center), 30,
                               {palette::alarm.faded(0.15), palette::alarm, 3});
            }
        }
    }
    FrameCanvas canvas(painter, camera, {.current = {.world = &other_peer}});
    highlight(canvas, differing, {{}, palette::alarm, 2.5});
}

Style overlay_style(const DrawStyle& primitive, bool heat) {
    const Paint paint = Paint::rgb(primitive.color);
    if (primitive.role > DrawRole::shape_mark) {
        return {{}, paint, primitive.role == DrawRole::contact_impulse ? 3 : 1.5};
    }
    return heat && (primitive.role == DrawRole::awake_shape || primitive.role == DrawRole::sleeping_shape)
               ? Style{paint.faded(0.9), palette::background_top}
               : Style{};
}

}  // namespace

void draw_overlays(Painter& painter, const Renderer& renderer, const Frame& frame) {
    FrameCanvas canvas(painter, renderer.camera(), frame);
    if (renderer.shows(Overlay::sleep)) {
        canvas.debug_draw({.shape_marks = false, .joints = false}, [](const DrawStyle& primitive) {
            return primitive.role == DrawRole::sleeping_shape
                       ? Style{palette::background_top.faded(0.8), palette::dim}
                       : Style{};
        });
    }
    const bool heat = renderer.shows(Overlay::heat);
    const DrawOptions options{.shapes = heat,
                              .shape_marks = false,
                              .bounds = renderer.shows(Overlay::bounds),
                              .joints = false,
                              .velocities = renderer.shows(Overlay::velocities),
                              .contact_points = renderer.shows(Overlay::contacts),
                              .contact_normals = renderer.shows(Overlay::contacts),
                              .heat_map = heat,
                              .velocity_time = 0.25_fx};
    canvas.debug_draw(options, [heat](const DrawStyle& primitive) { return overlay_style(primitive, heat); });
    if (frame.other_peer != nullptr) {
        mark_differences(painter, renderer.camera(), *frame.current.world, *frame.other_peer);
    }
    if (renderer.selected()) {
        highlight(canvas, {renderer.selected()}, {palette::text.faded(0.15), palette::text, 2.5});
    }
}

}  // namespace instep::app

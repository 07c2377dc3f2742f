#include "viewer/picture.hpp"

#include <array>
#include <cmath>

namespace instep::app {
namespace {

/// From blue at 0, through yellow, to red at 1.
Paint heat_paint(double share) {
    constexpr std::array stops{Paint::rgb(0x3f7bff), Paint::rgb(0xffe14d), Paint::rgb(0xff3b30)};
    const std::size_t step = share < 0.5 ? 0 : 1;
    const double part = 2 * share - static_cast<double>(step);
    const Paint from = stops[step];
    const Paint to = stops[step + 1];
    return {std::lerp(from.red, to.red, part), std::lerp(from.green, to.green, part),
            std::lerp(from.blue, to.blue, part), 0.85};
}

bool moves_alike(const BodyState& a, const BodyState& b) {
    return a.position == b.position && a.rotation == b.rotation && a.velocity == b.velocity &&
           a.angular_velocity == b.angular_velocity && a.awake == b.awake && a.type == b.type;
}

Canvas::Styler styled_as(const Style& style) {
    return [style](const ShapeState& /*shape*/, const Style& /*usual*/) { return style; };
}

void mark_differences(Pen& pen, const Camera& camera, const World& own, const World& rival) {
    Stage stage(pen, camera, {.current = {.world = &rival}});
    const auto ring = [&](const BodyState& body) {
        pen.circle(camera.to_picture(body.center), 30, {palette::alarm.faded(0.15), palette::alarm, 3});
    };
    for (const BodyId id : rival.bodies()) {
        if (!own.contains(id) || !moves_alike(*own.body(id), *rival.body(id))) {
            stage.body(id, styled_as({{}, palette::alarm, 2.5}));
            ring(*rival.body(id));
        }
    }
    for (const BodyId id : own.bodies()) {
        if (!rival.contains(id)) {
            ring(*own.body(id));
        }
    }
}

// BEGIN
void draw_debug(Pen& pen, const Picture& picture, const World& world) {
    static_cast<void>(heat_paint(pen.width() + picture.camera().scale + static_cast<double>(world.tick())));
}
// END

}  // namespace

void draw_overlays(Pen& pen, const Picture& picture, const Frame& frame) {
    const World& world = *frame.current.world;
    Stage stage(pen, picture.camera(), frame);
    if (picture.shows(Overlay::sleep)) {
        for (const BodyId id : world.bodies()) {
            if (const BodyState body = *world.body(id); !body.awake && body.type != BodyType::static_body) {
                stage.body(id, styled_as({palette::sky_top.faded(0.8), palette::dim.faded(0.7)}));
            }
        }
    }
    draw_debug(pen, picture, world);
    if (frame.rival != nullptr) {
        mark_differences(pen, picture.camera(), world, *frame.rival);
    }
    stage.body(picture.chosen(), styled_as({palette::text.faded(0.15), palette::text, 2.5}));
}

}  // namespace instep::app

#include "viewer/frame_canvas.hpp"

#include <array>

namespace instep::app {
namespace {

Style default_style(DrawRole role, BodyId body) {
    constexpr std::array<std::uint32_t, 6> hues{0x5cc8ff, 0xffb454, 0x7fd99a, 0xc9a0ff, 0xff8a80, 0x62dcd0};
    if (role == DrawRole::sensor) {
        return {palette::caution.faded(0.08), palette::caution.faded(0.6), 1};
    }
    if (role == DrawRole::static_shape) {
        return {Paint::rgb(0x2c374b), Paint::rgb(0x71829e)};
    }
    const Paint hue =
        Paint::rgb(role == DrawRole::kinematic_shape ? 0xdfe6f0 : hues[body.index % hues.size()]);
    return {hue.faded(0.45), hue};
}

}  // namespace

/// Receives the world's debug-draw primitives, and paints each in the style that the styler gives it.
class FrameCanvas::DebugDrawer final : public Drawer {
public:
    DebugDrawer(FrameCanvas& canvas, const PrimitiveStyler& styler)
        : painter_(canvas.painter_), camera_(canvas.camera_), styler_(&styler) {}

    void line(Vec2 from, Vec2 to, const DrawStyle& primitive) override {
        const Style style = (*styler_)(primitive);
        // A segment or a chain has no inside, so its fill stands in for a missing stroke.
        const bool outline = primitive.role <= DrawRole::sensor;
        const Paint paint = outline && style.stroke.opacity <= 0 ? style.fill : style.stroke;
        if (paint.opacity > 0) {
            painter_->line(camera_->to_screen(from), camera_->to_screen(to), paint,
                           style.stroke_width + (outline ? 1 : 0));
        }
    }

    void solid(std::span<const Vec2> corners, Fixed radius, const DrawStyle& primitive) override {
        const Style style = (*styler_)(primitive);
        if (style.fill.opacity <= 0 && style.stroke.opacity <= 0) {
            return;
        }
        points_.clear();
        for (const Vec2 corner : corners) {
            points_.push_back(camera_->to_screen(corner));
        }
        if (points_.size() == 1) {
            painter_->circle(points_.front(), to_double(radius) * camera_->scale, style);
        } else {
            painter_->rounded(points_, to_double(radius) * camera_->scale, style);
        }
    }

    void point(Vec2 position, const DrawStyle& primitive) override {
        painter_->circle(camera_->to_screen(position), std::clamp(0.1 * camera_->scale, 1.0, 3.0),
                         {(*styler_)(primitive).stroke});
    }

private:
    Painter* painter_;
    const Camera* camera_;
    const PrimitiveStyler* styler_;
    std::vector<ScreenPoint> points_;
};

bool FrameCanvas::is_local(int seat) const {
    return seat >= 0 && seat < max_seats && (frame_.local_seats & seat_bit(seat)) != 0;
}

std::optional<Pose> FrameCanvas::pose(BodyId body) const {
    const World* world = frame_.current.world;
    if (world == nullptr || !world->contains(body)) {
        return std::nullopt;
    }
    if (const BodyView* view = frame_.views != nullptr ? frame_.views->find(body) : nullptr) {
        return Pose{view->position, to_double(view->angle)};
    }
    const BodyState now = *world->body(body);
    return Pose{now.position, to_double(now.angle)};
}

void FrameCanvas::debug_draw(DrawOptions options, const PrimitiveStyler& styler) {
    if (frame_.current.world == nullptr) {
        return;
    }
    options.view = camera_->visible(4 / camera_->scale);
    options.views = frame_.views;
    DebugDrawer drawer(*this, styler);
    draw(*frame_.current.world, drawer, options);
}

void FrameCanvas::world(const Styler& styler) {
    // Static shapes go first, so that they hide nothing.
    for (const bool statics : {true, false}) {
        // Marks, such as a circle's radius line, arrive right after their shape and take its stroke.
        Style latest;
        debug_draw({.joints = !statics}, [&](const DrawStyle& primitive) -> Style {
            if (primitive.role == DrawRole::joint) {
                return {{}, palette::text.faded(0.7)};
            }
            if (primitive.role == DrawRole::shape_mark) {
                return {{}, latest.stroke, 1};
            }
            latest = {};
            if ((primitive.role == DrawRole::static_shape) == statics) {
                latest = default_style(primitive.role, primitive.body);
                latest = styler ? styler(*frame_.current.world->shape(primitive.shape), latest) : latest;
            }
            return latest;
        });
    }
}

std::vector<ScreenPoint> FrameCanvas::to_screen(std::span<const Spot> spots) const {
    std::vector<ScreenPoint> points(spots.size());
    std::transform(spots.begin(), spots.end(), points.begin(),
                   [&](Spot spot) { return camera_->to_screen(spot); });
    return points;
}

void FrameCanvas::circle(Spot center, double radius, const Style& style) {
    painter_->circle(camera_->to_screen(center), radius * camera_->scale, style);
}

void FrameCanvas::polygon(std::span<const Spot> corners, const Style& style) {
    painter_->polygon(to_screen(corners), style);
}

void FrameCanvas::line(std::span<const Spot> points, const Style& style) {
    painter_->line(to_screen(points), style);
}

void FrameCanvas::label(Spot center, std::string_view text, double size, Paint paint) {
    painter_->text(camera_->to_screen(center), text, {paint, size * camera_->scale, 0.5, true});
}

void FrameCanvas::caption(Spot center, std::string_view text, double size, Paint paint) {
    const ScreenPoint place{painter_->width() / 2 + center.x * screen_height,
                            (0.5 - center.y) * screen_height};
    painter_->text(place, text, {paint, size * screen_height, 0.5, true});
}

}  // namespace instep::app

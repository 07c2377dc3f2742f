#include "viewer/stage.hpp"

#include <array>
#include <cmath>
#include <numbers>

namespace instep::app {
namespace {

Style usual_style(DrawRole role, BodyId body) {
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

/// Takes the physics' figures to the pen.
class Stage::Painter final : public Drawer {
public:
    Painter(Stage& stage, const FigureStyler& styler)
        : pen_(stage.pen_), camera_(stage.camera_), styler_(&styler) {}

    void line(Vec2 from, Vec2 to, const DrawStyle& figure) override {
        const Style style = (*styler_)(figure);
        // A segment or a chain has no inside, so its fill stands in for a missing stroke.
        const bool outline = figure.role <= DrawRole::sensor;
        const Paint paint = outline && style.stroke.opacity <= 0 ? style.fill : style.stroke;
        if (paint.opacity > 0) {
            pen_->line(camera_->to_picture(from), camera_->to_picture(to), paint,
                       style.stroke_width + (outline ? 1 : 0));
        }
    }

    void solid(std::span<const Vec2> corners, Fixed radius, const DrawStyle& figure) override {
        const Style style = (*styler_)(figure);
        if (style.fill.opacity <= 0 && style.stroke.opacity <= 0) {
            return;
        }
        dots_.clear();
        for (const Vec2 corner : corners) {
            dots_.push_back(camera_->to_picture(corner));
        }
        if (dots_.size() == 1) {
            pen_->circle(dots_.front(), to_double(radius) * camera_->scale, style);
        } else {
            pen_->rounded(dots_, to_double(radius) * camera_->scale, style);
        }
    }

    void point(Vec2 position, const DrawStyle& figure) override {
        pen_->circle(camera_->to_picture(position), std::clamp(0.1 * camera_->scale, 1.0, 3.0),
                     {(*styler_)(figure).stroke});
    }

private:
    Pen* pen_;
    const Camera* camera_;
    const FigureStyler* styler_;
    std::vector<Dot> dots_;
};

bool Stage::is_local(int seat) const {
    return seat >= 0 && seat < max_seats && (frame_.local_seats & seat_bit(seat)) != 0;
}

std::optional<Pose> Stage::pose(BodyId body) const {
    const World* world = frame_.current.world;
    if (world == nullptr || !world->contains(body)) {
        return std::nullopt;
    }
    const BodyState now = *world->body(body);
    Pose result{now.position, to_double(now.angle)};
    if (frame_.fraction >= 1 || frame_.previous.world == nullptr || !frame_.previous.world->contains(body)) {
        return result;
    }
    const BodyState before = *frame_.previous.world->body(body);
    const double rest = 1 - frame_.fraction;
    result.position.x += rest * to_double(before.position.x - now.position.x);
    result.position.y += rest * to_double(before.position.y - now.position.y);
    result.angle += rest * std::remainder(to_double(before.angle - now.angle), 2 * std::numbers::pi);
    return result;
}

void Stage::figures(DrawOptions options, const FigureStyler& styler) {
    if (frame_.current.world == nullptr) {
        return;
    }
    options.view = camera_->visible(4 / camera_->scale);
    options.previous = frame_.fraction < 1 ? frame_.previous.world : nullptr;
    options.fraction = from_double(frame_.fraction);
    Painter painter(*this, styler);
    draw(*frame_.current.world, painter, options);
}

void Stage::world(const Styler& styler) {
    // The scenery goes first, so that it hides nothing.
    for (const bool scenery : {true, false}) {
        // A shape's marks follow it, and take its style.
        Style latest;
        figures({.joints = !scenery}, [&](const DrawStyle& figure) -> Style {
            if (figure.role == DrawRole::joint) {
                return {{}, palette::text.faded(0.7)};
            }
            if (figure.role == DrawRole::shape_mark) {
                return {{}, latest.stroke, 1};
            }
            latest = {};
            if ((figure.role == DrawRole::static_shape) == scenery) {
                latest = usual_style(figure.role, figure.body);
                latest = styler ? styler(*frame_.current.world->shape(figure.shape), latest) : latest;
            }
            return latest;
        });
    }
}

std::vector<Dot> Stage::to_picture(std::span<const Spot> spots) const {
    std::vector<Dot> dots(spots.size());
    std::transform(spots.begin(), spots.end(), dots.begin(),
                   [&](Spot spot) { return camera_->to_picture(spot); });
    return dots;
}

void Stage::circle(Spot center, double radius, const Style& style) {
    pen_->circle(camera_->to_picture(center), radius * camera_->scale, style);
}

void Stage::polygon(std::span<const Spot> corners, const Style& style) {
    pen_->polygon(to_picture(corners), style);
}

void Stage::line(std::span<const Spot> points, const Style& style) {
    pen_->line(to_picture(points), style);
}

void Stage::label(Spot center, std::string_view text, double size, Paint paint) {
    pen_->text(camera_->to_picture(center), text, {paint, size * camera_->scale, 0.5, true});
}

void Stage::caption(Spot center, std::string_view text, double size, Paint paint) {
    const Dot place{pen_->width() / 2 + center.x * picture_height, (0.5 - center.y) * picture_height};
    pen_->text(place, text, {paint, size * picture_height, 0.5, true});
}

}  // namespace instep::app

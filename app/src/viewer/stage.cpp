#include "viewer/stage.hpp"

#include <array>
#include <cmath>
#include <numbers>

namespace instep::app {
namespace {

Spot place_on(const Pose& pose, Spot local) {
    const double cos = std::cos(pose.angle);
    const double sin = std::sin(pose.angle);
    return {pose.position.x + cos * local.x - sin * local.y, pose.position.y + sin * local.x + cos * local.y};
}

bool overlap_on_stage(const Bounds& a, const Bounds& b) {
    return a.lower.x <= b.upper.x && b.lower.x <= a.upper.x && a.lower.y <= b.upper.y &&
           b.lower.y <= a.upper.y;
}

Style usual_style(const BodyState& body, const ShapeState& shape) {
    constexpr std::array<std::uint32_t, 6> hues{0x5cc8ff, 0xffb454, 0x7fd99a, 0xc9a0ff, 0xff8a80, 0x62dcd0};
    if (shape.def.sensor) {
        return {palette::caution.faded(0.08), palette::caution.faded(0.6), 1};
    }
    if (body.type == BodyType::static_body) {
        return {Paint::rgb(0x2c374b), Paint::rgb(0x71829e)};
    }
    const Paint hue =
        Paint::rgb(body.type == BodyType::kinematic_body ? 0xdfe6f0 : hues[shape.body.index % hues.size()]);
    return {hue.faded(0.45), hue};
}

}  // namespace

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
    // A body that went much farther than its speed explains was put there, and is not shown on the way.
    const Fixed travel = (length(now.velocity) + length(before.velocity)) / world->settings().tick_rate;
    if (distance(now.center, before.center) <= travel + 1) {
        const double rest = 1 - frame_.fraction;
        result.position.x += rest * to_double(before.position.x - now.position.x);
        result.position.y += rest * to_double(before.position.y - now.position.y);
        result.angle += rest * std::remainder(to_double(before.angle - now.angle), 2 * std::numbers::pi);
    }
    return result;
}

void Stage::world(const Styler& styler) {
    const World* world = frame_.current.world;
    if (world == nullptr) {
        return;
    }
    const std::vector<BodyId> bodies = world->bodies();
    for (const bool scenery : {true, false}) {
        for (const BodyId id : bodies) {
            if ((world->body(id)->type == BodyType::static_body) == scenery) {
                body(id, styler);
            }
        }
    }
    for (const JointId id : world->joints()) {
        joint(*world->joint(id));
    }
}

void Stage::body(BodyId id, const Styler& styler) {
    const std::optional<Pose> where = pose(id);
    if (!where) {
        return;
    }
    const World& world = *frame_.current.world;
    const BodyState state = *world.body(id);
    const Bounds visible =
        camera_->visible(1 + to_double(length(state.velocity)) / world.settings().tick_rate);
    for (const ShapeId part : world.shapes(id)) {
        const ShapeState found = *world.shape(part);
        if (overlap_on_stage(found.bounds, visible)) {
            const Style usual = usual_style(state, found);
            shape(found.def, *where, styler ? styler(found, usual) : usual);
        }
    }
}

void Stage::shape(const ShapeDef& def, const Pose& pose, const Style& style) {
    const Pose frame{place_on(pose, def.offset), pose.angle};
    const auto at = [&](Spot local) { return camera_->to_picture(place_on(frame, local)); };
    const auto edge = [&](Vec2 a, Vec2 b) {
        pen_->line(at(a), at(b), style.stroke.opacity > 0 ? style.stroke : style.fill,
                   style.stroke_width + 1);
    };
    if (const auto* disc = std::get_if<Circle>(&def.geometry)) {
        circle(frame.position, to_double(disc->radius), style);
        // A spoke shows how it turns.
        pen_->line(at({}), at(Vec2{disc->radius, 0}), style.stroke, style.stroke_width);
    } else if (const auto* outline = std::get_if<Polygon>(&def.geometry)) {
        std::vector<Dot> corners(outline->corners.size());
        std::transform(outline->corners.begin(), outline->corners.end(), corners.begin(), at);
        pen_->rounded(corners, to_double(outline->radius) * camera_->scale, style);
    } else if (const auto* capsule = std::get_if<Capsule>(&def.geometry)) {
        pen_->rounded(std::array{at(capsule->a), at(capsule->b)}, to_double(capsule->radius) * camera_->scale,
                      style);
    } else if (const auto* segment = std::get_if<Segment>(&def.geometry)) {
        edge(segment->a, segment->b);
    } else if (const auto* link = std::get_if<ChainLink>(&def.geometry)) {
        edge(link->a, link->b);
    } else if (const auto* plane = std::get_if<Plane>(&def.geometry)) {
        half_space(frame.position, place_on({{}, frame.angle}, normalize(plane->normal)), style);
    }
}

void Stage::half_space(Spot origin, Spot normal, const Style& style) {
    // A rectangle that begins at the line and reaches past the picture on its other three sides.
    const double reach = (camera_->width + picture_height) / camera_->scale;
    const Spot center = camera_->center;
    const double top = std::min((origin.x - center.x) * normal.x + (origin.y - center.y) * normal.y, reach);
    const auto corner = [&](double along, double up) {
        return Spot{center.x + along * normal.y + up * normal.x, center.y - along * normal.x + up * normal.y};
    };
    if (top > -reach) {
        polygon(std::array{corner(-reach, top), corner(reach, top), corner(reach, -reach),
                           corner(-reach, -reach)},
                style);
    }
}

void Stage::joint(const JointState& joint) {
    const auto anchor = [&](BodyId id, Vec2 point) {
        const std::optional<Pose> where = pose(id);
        return camera_->to_picture(where ? place_on(*where, frame_.current.world->body(id)->to_local(point))
                                         : point);
    };
    const Dot a = anchor(joint.body_a, joint.anchor_a);
    const Dot b = anchor(joint.body_b, joint.anchor_b);
    const Style pin{palette::text.faded(0.85)};
    const double radius = std::min(2.5, 0.1 * camera_->scale);
    if (std::hypot(a.x - b.x, a.y - b.y) > 1) {
        pen_->line(a, b, palette::text.faded(0.6), 1.5);
        pen_->circle(a, radius, pin);
    }
    pen_->circle(b, radius, pin);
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

#include "viewer/renderer.hpp"

#include "viewer/effect_list.hpp"

#include <instep/core/queries.hpp>

namespace instep::app {
namespace {

Bounds union_of(const Bounds& a, const Bounds& b) {
    return {{min(a.lower.x, b.lower.x), min(a.lower.y, b.lower.y)},
            {max(a.upper.x, b.upper.x), max(a.upper.y, b.upper.y)}};
}

Bounds padded(const Bounds& bounds, Fixed margin) {
    return {bounds.lower - Vec2{margin, margin}, bounds.upper + Vec2{margin, margin}};
}

Fixed longer_side(const Bounds& bounds) {
    return max(bounds.upper.x - bounds.lower.x, bounds.upper.y - bounds.lower.y);
}

Bounds clamped_to(const Bounds& bounds, const Bounds& limit) {
    const auto inside = [&](Vec2 point) {
        return Vec2{clamp(point.x, limit.lower.x, limit.upper.x),
                    clamp(point.y, limit.lower.y, limit.upper.y)};
    };
    return {inside(bounds.lower), inside(bounds.upper)};
}

/// The bounds of the static shapes, or of the others. A plane counts as its origin.
std::optional<Bounds> extent_of(const World& world, bool statics) {
    std::optional<Bounds> extent;
    for (const BodyId id : world.bodies()) {
        const BodyState body = *world.body(id);
        if ((body.type == BodyType::static_body) != statics) {
            continue;
        }
        for (const ShapeId part : world.shapes(id)) {
            const ShapeState shape = *world.shape(part);
            const Vec2 origin = body.to_world(shape.def.offset);
            const Bounds bounds =
                std::holds_alternative<Plane>(shape.def.geometry) ? Bounds{origin, origin} : shape.bounds;
            extent = union_of(extent.value_or(bounds), bounds);
        }
    }
    return extent;
}

/// The moving bodies, and the static shapes near them. A very wide floor would make the rest too small to
/// see.
Bounds initial_view(const World* world) {
    const Bounds around_origin{{-8, -3}, {8, 6}};
    if (world == nullptr) {
        return around_origin;
    }
    const std::optional<Bounds> moving = extent_of(*world, false);
    const std::optional<Bounds> statics = extent_of(*world, true);
    if (!moving) {
        return statics ? union_of(*statics, padded({statics->lower, statics->lower}, 5)) : around_origin;
    }
    const Bounds nearby = padded(*moving, max(longer_side(*moving) / 2, 8));
    return union_of(*moving, statics ? clamped_to(*statics, nearby) : padded(*moving, 3));
}

}  // namespace

Camera& Renderer::manual_camera() {
    auto_camera_ = false;
    return camera_;
}

void Renderer::reset_camera() {
    auto_camera_ = true;
    auto_bounds_.reset();
}

void Renderer::track(const Frame& frame) {
    if (frame.current.world != nullptr) {
        energy_[frame.tick] = to_double(frame.current.world->kinetic_energy());
        energy_.erase(energy_.begin(),
                      energy_.lower_bound(frame.tick - std::min(frame.tick, 10 * energy_plot_ticks)));
        energy_.erase(energy_.upper_bound(frame.tick + 10 * energy_plot_ticks), energy_.end());
    }
    if (!auto_bounds_) {
        auto_bounds_ = initial_view(frame.current.world);
        auto_bounds_limit_ = padded(*auto_bounds_, max(longer_side(*auto_bounds_) / 2, 5));
    }
}

void Renderer::fit_camera(const Frame& frame) {
    if (const auto chosen = frame.current.game != nullptr ? game_->view(*frame.current.game) : std::nullopt) {
        camera_.fit(*chosen);
        return;
    }
    track(frame);
    if (const auto moving =
            frame.current.world != nullptr ? extent_of(*frame.current.world, false) : std::nullopt) {
        auto_bounds_ = union_of(*auto_bounds_, clamped_to(*moving, auto_bounds_limit_));
    }
    Bounds shown = padded(*auto_bounds_, longer_side(*auto_bounds_) / 20);
    // Leaves room for the timeline or the status bar at the bottom.
    shown.lower.y -= (shown.upper.y - shown.lower.y) / 12;
    camera_.fit(shown);
}

void Renderer::select_at(const Frame& frame, ScreenPoint place) {
    selected_ = {};
    const World* world = frame.current.world;
    if (world == nullptr) {
        return;
    }
    const Spot spot = camera_.to_world(place);
    const Vec2 point{from_double(spot.x), from_double(spot.y)};
    // A pick radius of 4 screen units lets a click hit a segment. Moving bodies are tried before static ones
    // and sensors.
    const Wide reach = from_double<Wide>(4 / camera_.scale);
    for (const QueryFilter& filter : {QueryFilter{.static_bodies = false}, QueryFilter{.sensors = true}}) {
        if (const std::optional<Proximity> found = nearest(*world, point, reach, filter)) {
            selected_ = found->body;
            return;
        }
    }
}

void Renderer::draw_panels(Painter& painter, const Frame& frame) const {
    const World* world = frame.current.world;
    if (world == nullptr) {
        if (!game_->traits().has_drawing) {
            draw_text_panel(painter, {panel_margin, panel_margin}, 0,
                            state_panel(*frame.current.game, game_->traits().name));
        }
        return;
    }
    if (shows(Overlay::energy)) {
        draw_energy(painter, {panel_margin, panel_margin}, energy_, frame.tick);
    }
    if (world->contains(selected_)) {
        const auto named = std::find_if(names_.begin(), names_.end(),
                                        [&](const SceneBody& body) { return body.id == selected_; });
        const ScreenPoint corner{painter.width() - panel_margin, panel_margin};
        TextPanel panel = body_panel(*world, selected_, named == names_.end() ? "" : named->name);
        if (frame.other_peer != nullptr && frame.other_peer->contains(selected_)) {
            const TextPanel other = body_panel(*frame.other_peer, selected_, "");
            for (std::size_t i = 0; i < panel.rows.size(); ++i) {
                panel.rows[i].second +=
                    other.rows[i] == panel.rows[i] ? "" : " against " + other.rows[i].second;
            }
        }
        draw_text_panel(painter, corner, 1, panel);
    }
}

void Renderer::draw(Painter& painter, Frame frame) {
    if (frame.views == nullptr && frame.current.world != nullptr && frame.fraction < 1) {
        sharp_views_.update(*frame.previous.world, *frame.current.world, frame.tick,
                            from_double(frame.fraction), {});
        frame.views = &sharp_views_;
    }
    camera_.width = painter.width();
    if (auto_camera_) {
        fit_camera(frame);
    }
    FrameCanvas canvas(painter, camera_, frame);
    canvas.background(palette::background_top, palette::background_bottom);
    if (frame.current.game != nullptr) {
        game_->draw(*frame.current.game, *frame.previous.game, canvas);
        if (frame.effects != nullptr) {
            frame.effects->draw(*game_, *frame.current.game, frame.tick, canvas);
        }
    } else {
        canvas.world({});
    }
    if (frame.current.world != nullptr) {
        draw_overlays(painter, *this, frame);
    }
    draw_panels(painter, frame);
}

}  // namespace instep::app

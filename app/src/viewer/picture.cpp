#include "viewer/picture.hpp"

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

Bounds kept_within(const Bounds& bounds, const Bounds& limit) {
    const auto inside = [&](Vec2 point) {
        return Vec2{clamp(point.x, limit.lower.x, limit.upper.x),
                    clamp(point.y, limit.lower.y, limit.upper.y)};
    };
    return {inside(bounds.lower), inside(bounds.upper)};
}

/// The bounds of the static shapes, or of the others. A plane counts as its origin.
std::optional<Bounds> extent_of(const World& world, bool scenery) {
    std::optional<Bounds> extent;
    for (const BodyId id : world.bodies()) {
        const BodyState body = *world.body(id);
        if ((body.type == BodyType::static_body) != scenery) {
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

/// All that moves, and the scenery near it. A very wide floor would make the rest too small to see.
Bounds opening_view(const World* world) {
    const Bounds around_origin{{-8, -3}, {8, 6}};
    if (world == nullptr) {
        return around_origin;
    }
    const std::optional<Bounds> moving = extent_of(*world, false);
    const std::optional<Bounds> scenery = extent_of(*world, true);
    if (!moving) {
        return scenery ? union_of(*scenery, padded({scenery->lower, scenery->lower}, 5)) : around_origin;
    }
    const Bounds nearby = padded(*moving, max(longer_side(*moving) / 2, 8));
    return union_of(*moving, scenery ? kept_within(*scenery, nearby) : padded(*moving, 3));
}

}  // namespace

Camera& Picture::take_camera() {
    automatic_ = false;
    return camera_;
}

void Picture::reframe() {
    automatic_ = true;
    framed_.reset();
}

void Picture::note(const Frame& frame) {
    if (frame.current.world != nullptr) {
        energy_[frame.tick] = to_double(frame.current.world->kinetic_energy());
        energy_.erase(energy_.begin(),
                      energy_.lower_bound(frame.tick - std::min(frame.tick, 10 * energy_plot_ticks)));
        energy_.erase(energy_.upper_bound(frame.tick + 10 * energy_plot_ticks), energy_.end());
    }
    if (!framed_) {
        framed_ = opening_view(frame.current.world);
        framing_limit_ = padded(*framed_, max(longer_side(*framed_) / 2, 5));
    }
}

void Picture::aim(const Frame& frame) {
    if (const auto chosen = frame.current.game != nullptr ? game_->view(*frame.current.game) : std::nullopt) {
        camera_.fit(*chosen);
        return;
    }
    note(frame);
    if (const auto moving =
            frame.current.world != nullptr ? extent_of(*frame.current.world, false) : std::nullopt) {
        framed_ = union_of(*framed_, kept_within(*moving, framing_limit_));
    }
    Bounds shown = padded(*framed_, longer_side(*framed_) / 20);
    // The lowest part of a window lies under its bar.
    shown.lower.y -= (shown.upper.y - shown.lower.y) / 12;
    camera_.fit(shown);
}

void Picture::choose_at(const Frame& frame, Dot place) {
    chosen_ = {};
    const World* world = frame.current.world;
    if (world == nullptr) {
        return;
    }
    const Spot spot = camera_.to_world(place);
    const Vec2 point{from_double(spot.x), from_double(spot.y)};
    // With some reach, so that lines can be hit too. What moves wins over the scenery and sensors behind it.
    const Wide reach = from_double<Wide>(4 / camera_.scale);
    for (const QueryFilter& filter : {QueryFilter{.static_bodies = false}, QueryFilter{.sensors = true}}) {
        if (const std::optional<Proximity> found = nearest(*world, point, reach, filter)) {
            chosen_ = found->body;
            return;
        }
    }
}

void Picture::draw_panels(Pen& pen, const Frame& frame) const {
    const World* world = frame.current.world;
    if (world == nullptr) {
        if (!game_->traits().has_drawing) {
            draw_listing(pen, {panel_margin, panel_margin}, 0,
                         list_state(*frame.current.game, game_->traits().name));
        }
        return;
    }
    if (shows(Overlay::energy)) {
        draw_energy(pen, {panel_margin, panel_margin}, energy_, frame.tick);
    }
    if (world->contains(chosen_)) {
        const auto named = std::find_if(names_.begin(), names_.end(),
                                        [&](const SceneBody& body) { return body.id == chosen_; });
        const Dot corner{pen.width() - panel_margin, panel_margin};
        Listing listing = list_body(*world, chosen_, named == names_.end() ? "" : named->name);
        if (frame.rival != nullptr && frame.rival->contains(chosen_)) {
            const Listing other = list_body(*frame.rival, chosen_, "");
            for (std::size_t i = 0; i < listing.rows.size(); ++i) {
                listing.rows[i].second +=
                    other.rows[i] == listing.rows[i] ? "" : " against " + other.rows[i].second;
            }
        }
        draw_listing(pen, corner, 1, listing);
    }
}

void Picture::draw(Pen& pen, const Frame& frame) {
    camera_.width = pen.width();
    if (automatic_) {
        aim(frame);
    }
    Stage stage(pen, camera_, frame);
    stage.background(palette::sky_top, palette::sky_bottom);
    if (frame.current.game != nullptr) {
        game_->draw(*frame.current.game, *frame.previous.game, stage);
    } else {
        stage.world({});
    }
    if (frame.current.world != nullptr) {
        draw_overlays(pen, *this, frame);
    }
    draw_panels(pen, frame);
}

}  // namespace instep::app

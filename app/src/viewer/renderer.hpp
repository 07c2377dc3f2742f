#pragma once

#include "viewer/overlay.hpp"
#include "viewer/panels.hpp"

#include <instep/app/detail/adapter.hpp>

#include <bitset>
#include <optional>

namespace instep::app {

/// Draws frames, for a window, a PNG or an SVG. It holds the camera, the overlays and the selected body.
class Renderer {
public:
    /// `names` are those of a scene's bodies, and must outlive the renderer.
    explicit Renderer(const detail::GameAdapter& game, std::span<const SceneBody> names = {})
        : game_(&game), names_(names) {}

    void draw(Painter& painter, Frame frame);

    /// Logs a tick's kinetic energy for the plot. The first frame tracked also sets the automatic camera.
    void track(const Frame& frame);

    [[nodiscard]] bool shows(Overlay overlay) const { return overlays_[static_cast<std::size_t>(overlay)]; }
    void toggle(Overlay overlay) { overlays_.flip(static_cast<std::size_t>(overlay)); }

    [[nodiscard]] const Camera& camera() const { return camera_; }
    /// The camera, to be moved by the user. It stops following the game until `reset_camera`.
    Camera& manual_camera();
    void reset_camera();

    [[nodiscard]] BodyId selected() const { return selected_; }
    void select(BodyId body) { selected_ = body; }
    /// Selects the body under a screen point, or none.
    void select_at(const Frame& frame, ScreenPoint place);

private:
    void fit_camera(const Frame& frame);
    void draw_panels(Painter& painter, const Frame& frame) const;

    const detail::GameAdapter* game_;
    std::span<const SceneBody> names_;
    Camera camera_;
    bool auto_camera_ = true;
    /// What the automatic camera frames, and how far that may grow.
    std::optional<Bounds> auto_bounds_;
    Bounds auto_bounds_limit_;
    std::bitset<overlay_names.size()> overlays_;
    BodyId selected_;
    EnergyLog energy_;
    BodyViews sharp_views_{{.smoothing = {}}};
};

/// Draws the overlays that lie in the world, and the marks on what differs in the other peer's world.
void draw_overlays(Painter& painter, const Renderer& renderer, const Frame& frame);

}  // namespace instep::app

#pragma once

#include "viewer/overlays.hpp"
#include "viewer/panels.hpp"

#include <instep/app/detail/adapter.hpp>

#include <bitset>
#include <optional>

namespace instep::app {

/// How the user looks at a game: the camera, the overlays and the chosen body. A window, a PNG and an SVG are
/// all drawn by `draw`.
class Picture {
public:
    /// `names` are those of a scene's bodies, and must outlive the picture.
    explicit Picture(const detail::GameAdapter& game, std::span<const SceneBody> names = {})
        : game_(&game), names_(names) {}

    void draw(Pen& pen, const Frame& frame);

    /// Keeps what the energy plot needs of a tick. The first frame noted sets the automatic camera.
    void note(const Frame& frame);

    [[nodiscard]] bool shows(Overlay overlay) const { return overlays_[static_cast<std::size_t>(overlay)]; }
    void toggle(Overlay overlay) { overlays_.flip(static_cast<std::size_t>(overlay)); }

    [[nodiscard]] const Camera& camera() const { return camera_; }
    /// The camera, to be moved by the user. It no longer frames the game by itself, until `reframe`.
    Camera& take_camera();
    void reframe();

    [[nodiscard]] BodyId chosen() const { return chosen_; }
    void choose(BodyId body) { chosen_ = body; }
    /// Chooses the body at a place, or none.
    void choose_at(const Frame& frame, Dot place);

private:
    void aim(const Frame& frame);
    void draw_panels(Pen& pen, const Frame& frame) const;

    const detail::GameAdapter* game_;
    std::span<const SceneBody> names_;
    Camera camera_;
    bool automatic_ = true;
    /// What the automatic camera frames, and how far that may grow.
    std::optional<Bounds> framed_;
    Bounds framing_limit_;
    std::bitset<overlay_names.size()> overlays_;
    BodyId chosen_;
    EnergyLog energy_;
};

/// Draws the overlays that lie in the world, and the marks on what differs from the rival world.
void draw_overlays(Pen& pen, const Picture& picture, const Frame& frame);

}  // namespace instep::app

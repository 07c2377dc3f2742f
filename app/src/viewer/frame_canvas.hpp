#pragma once

#include "viewer/painter.hpp"

#include <instep/core/draw.hpp>
#include <instep/core/views.hpp>
#include <instep/replay/simulation.hpp>

namespace instep::app {

class EffectList;

/// The state of one tick: a game, its world, or both.
struct TickState {
    const Simulation* game = nullptr;
    const World* world = nullptr;
};

/// What one picture shows.
struct Frame {
    std::uint32_t tick = 0;
    TickState current;
    TickState previous;
    /// How far the picture lies from the previous state to the current one.
    double fraction = 1;
    SeatSet local_seats = 0;
    /// Another peer's world on the same tick.
    const World* other_peer = nullptr;
    /// Where the bodies are drawn. The renderer fills it in for a frame between two ticks that has none.
    const BodyViews* views = nullptr;
    EffectList* effects = nullptr;
};

/// The Canvas that a game draws one frame on.
class FrameCanvas final : public Canvas {
public:
    FrameCanvas(Painter& painter, const Camera& camera, const Frame& frame)
        : painter_(&painter), camera_(&camera), frame_(frame) {}

    [[nodiscard]] double fraction() const override { return frame_.fraction; }
    [[nodiscard]] bool is_local(int seat) const override;
    [[nodiscard]] std::optional<Pose> pose(BodyId body) const override;

    void background(Paint top, Paint bottom) override { painter_->gradient(top, bottom); }
    void world(const Styler& styler) override;
    void circle(Spot center, double radius, const Style& style) override;
    void polygon(std::span<const Spot> corners, const Style& style) override;
    void line(std::span<const Spot> points, const Style& style) override;
    void label(Spot center, std::string_view text, double size, Paint paint) override;
    void caption(Spot center, std::string_view text, double size, Paint paint) override;

    /// Gives the style of a debug-draw primitive; an invisible one leaves it out.
    using PrimitiveStyler = std::function<Style(const DrawStyle&)>;

    /// Draws what the options ask of the frame's world, between its two ticks and as far as it is in view.
    void debug_draw(DrawOptions options, const PrimitiveStyler& styler);

private:
    class DebugDrawer;

    [[nodiscard]] std::vector<ScreenPoint> to_screen(std::span<const Spot> spots) const;

    Painter* painter_;
    const Camera* camera_;
    Frame frame_;
};

}  // namespace instep::app

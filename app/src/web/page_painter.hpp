#pragma once

#include "viewer/painter.hpp"

namespace instep::app {

/// Draws on the page's canvas.
class PagePainter final : public Painter {
public:
    using Painter::Painter;

    void gradient(Paint top, Paint bottom) override;
    double text(ScreenPoint place, std::string_view line, const TextStyle& text_style) override;
    double measure(std::string_view line, const TextStyle& text_style) override;

private:
    void line_to(ScreenPoint point) override;
    void arc(ScreenPoint center, double radius, double from, double to, bool anticlockwise) override;
    void close_path() override;
    void fill_and_stroke(const Style& style) override;
};

}  // namespace instep::app

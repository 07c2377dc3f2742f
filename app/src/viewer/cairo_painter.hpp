#pragma once

#include "viewer/painter.hpp"

#include <cairo.h>

#include <memory>
#include <string>

namespace instep::app {

using Surface = std::unique_ptr<cairo_surface_t, decltype(&cairo_surface_destroy)>;

/// Draws on a Cairo surface of any kind.
class CairoPainter final : public Painter {
public:
    /// The size is in the surface's pixels.
    CairoPainter(cairo_surface_t* surface, int width, int height);

    void gradient(Paint top, Paint bottom) override;
    double text(ScreenPoint place, std::string_view line, const TextStyle& text_style) override;
    double measure(std::string_view line, const TextStyle& text_style) override;

    /// What went wrong so far; empty if nothing did.
    [[nodiscard]] std::string error() const;

private:
    void line_to(ScreenPoint point) override { cairo_line_to(cairo_.get(), point.x, point.y); }
    void arc(ScreenPoint center, double radius, double from, double to, bool anticlockwise) override;
    void close_path() override { cairo_close_path(cairo_.get()); }
    void fill_and_stroke(const Style& style) override;

    void set_source(Paint paint);
    std::string prepare_text(std::string_view line, const TextStyle& text_style);

    std::unique_ptr<cairo_t, decltype(&cairo_destroy)> cairo_;
};

}  // namespace instep::app

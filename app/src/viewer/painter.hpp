#pragma once

#include "viewer/camera.hpp"

#include <cairo.h>

#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace instep::app {

namespace palette {
inline constexpr Paint background_top = Paint::rgb(0x10151f);
inline constexpr Paint background_bottom = Paint::rgb(0x1c2534);
inline constexpr Paint panel = Paint::rgb(0x0a0e16, 0.8);
inline constexpr Paint text = Paint::rgb(0xe8edf5);
inline constexpr Paint dim = Paint::rgb(0x93a1b8);
inline constexpr Paint accent = Paint::rgb(0x5cc8ff);
inline constexpr Paint good = Paint::rgb(0x6fdc8c);
inline constexpr Paint caution = Paint::rgb(0xffd45c);
inline constexpr Paint alarm = Paint::rgb(0xff5c8a);
}  // namespace palette

using Surface = std::unique_ptr<cairo_surface_t, decltype(&cairo_surface_destroy)>;

struct TextStyle {
    Paint paint = palette::text;
    double size = 14;
    /// Which point of the line is at the given place: 0 its left end, 1 its right end.
    double anchor = 0;
    bool bold = false;
    bool monospace = false;
};

/// Draws on a Cairo surface of any kind and size, in the units of `ScreenPoint`.
class Painter {
public:
    /// The size is in the surface's pixels.
    Painter(cairo_surface_t* surface, int width, int height);

    [[nodiscard]] double width() const { return width_; }

    void gradient(Paint top, Paint bottom);
    void circle(ScreenPoint center, double radius, const Style& style);
    void line(std::span<const ScreenPoint> points, const Style& style);
    void line(ScreenPoint from, ScreenPoint to, Paint paint, double thickness);
    void polygon(std::span<const ScreenPoint> corners, const Style& style);
    /// A convex polygon, anticlockwise as it is seen, or a line of two points, with a rounded skin.
    void rounded(std::span<const ScreenPoint> corners, double radius, const Style& style);
    void panel(ScreenPoint corner, double width, double height, Paint fill = palette::panel);

    /// One line of any bytes, centred on `place.y`. Both return its width.
    double text(ScreenPoint place, std::string_view line, const TextStyle& text_style);
    double measure(std::string_view line, const TextStyle& text_style);

    /// What went wrong so far; empty if nothing did.
    [[nodiscard]] std::string error() const;

private:
    void add_path(std::span<const ScreenPoint> points);
    void fill_and_stroke(const Style& style);
    void set_source(Paint paint);

    std::unique_ptr<cairo_t, decltype(&cairo_destroy)> cairo_;
    double width_;
};

}  // namespace instep::app

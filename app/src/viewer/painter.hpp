#pragma once

#include "viewer/camera.hpp"

#include <span>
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

struct TextStyle {
    Paint paint = palette::text;
    double size = 14;
    /// Which point of the line is at the given place: 0 its left end, 1 its right end.
    double anchor = 0;
    bool bold = false;
    bool monospace = false;
};

/// Draws in the units of `ScreenPoint`, on a Cairo surface or an HTML canvas of any size.
class Painter {
public:
    /// The size is in pixels.
    Painter(int width, int height) : width_(width * screen_height / height) {}
    Painter(const Painter&) = delete;
    Painter& operator=(const Painter&) = delete;
    virtual ~Painter() = default;

    [[nodiscard]] double width() const { return width_; }

    virtual void gradient(Paint top, Paint bottom) = 0;
    void circle(ScreenPoint center, double radius, const Style& style);
    void line(std::span<const ScreenPoint> points, const Style& style);
    void line(ScreenPoint from, ScreenPoint to, Paint paint, double thickness);
    void polygon(std::span<const ScreenPoint> corners, const Style& style);
    /// A convex polygon, anticlockwise as it is seen, or a line of two points, with a rounded skin.
    void rounded(std::span<const ScreenPoint> corners, double radius, const Style& style);
    void panel(ScreenPoint corner, double width, double height, Paint fill = palette::panel);

    /// One line of any bytes, centred on `place.y`. Both return its width.
    virtual double text(ScreenPoint place, std::string_view line, const TextStyle& text_style) = 0;
    virtual double measure(std::string_view line, const TextStyle& text_style) = 0;

protected:
    static constexpr std::size_t max_text_bytes = 400;

    /// Letters beyond twice the picture's height take long to draw, and none would fit.
    static double font_size(const TextStyle& text_style) {
        return text_style.size > 1 ? std::min(text_style.size, 2 * screen_height) : 1;
    }
    /// Where a line of that width begins. Capitals and digits are about 0.72 of the size high.
    static ScreenPoint baseline(ScreenPoint place, double advance, const TextStyle& text_style) {
        return {place.x - advance * text_style.anchor, place.y + 0.36 * text_style.size};
    }

private:
    // These add to a path, which `fill_and_stroke` draws and empties.
    virtual void line_to(ScreenPoint point) = 0;
    virtual void arc(ScreenPoint center, double radius, double from, double to, bool anticlockwise) = 0;
    virtual void close_path() = 0;
    virtual void fill_and_stroke(const Style& style) = 0;

    void add_path(std::span<const ScreenPoint> points);

    double width_;
};

}  // namespace instep::app

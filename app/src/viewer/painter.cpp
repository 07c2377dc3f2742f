#include "viewer/painter.hpp"

#include <instep/replay/text.hpp>

#include <array>
#include <cmath>
#include <numbers>

namespace instep::app {
namespace {

/// Letters beyond this size take long to draw, and none would fit the picture.
constexpr double max_font_size = 2 * screen_height;

/// Sets the font, and gives the text in a form that Cairo takes. One bad character would end all drawing.
std::string prepare_text(cairo_t* cairo, std::string_view line, const TextStyle& text_style) {
    cairo_select_font_face(cairo, text_style.monospace ? "monospace" : "sans-serif", CAIRO_FONT_SLANT_NORMAL,
                           text_style.bold ? CAIRO_FONT_WEIGHT_BOLD : CAIRO_FONT_WEIGHT_NORMAL);
    cairo_set_font_size(cairo, text_style.size > 1 ? std::min(text_style.size, max_font_size) : 1);
    std::string safe = printable(line, 400);
    cairo_glyph_t* glyphs = nullptr;
    int count = 0;
    if (cairo_scaled_font_text_to_glyphs(cairo_get_scaled_font(cairo), 0, 0, safe.c_str(), -1, &glyphs,
                                         &count, nullptr, nullptr, nullptr) != CAIRO_STATUS_SUCCESS) {
        std::replace_if(
            safe.begin(), safe.end(), [](unsigned char byte) { return byte > 127; }, '?');
    }
    cairo_glyph_free(glyphs);
    return safe;
}

double advance_of(cairo_t* cairo, const std::string& text) {
    cairo_text_extents_t extents{};
    cairo_text_extents(cairo, text.c_str(), &extents);
    return extents.x_advance;
}

}  // namespace

Painter::Painter(cairo_surface_t* surface, int width, int height)
    : cairo_(cairo_create(surface), cairo_destroy), width_(width * screen_height / height) {
    cairo_scale(cairo_.get(), height / screen_height, height / screen_height);
    cairo_set_line_cap(cairo_.get(), CAIRO_LINE_CAP_ROUND);
    cairo_set_line_join(cairo_.get(), CAIRO_LINE_JOIN_ROUND);
    cairo_font_options_t* options = cairo_font_options_create();
    cairo_font_options_set_antialias(options, CAIRO_ANTIALIAS_GRAY);
    cairo_set_font_options(cairo_.get(), options);
    cairo_font_options_destroy(options);
}

void Painter::set_source(Paint paint) {
    cairo_set_source_rgba(cairo_.get(), paint.red, paint.green, paint.blue, paint.opacity);
}

void Painter::add_path(std::span<const ScreenPoint> points) {
    cairo_new_path(cairo_.get());
    for (const ScreenPoint& point : points) {
        cairo_line_to(cairo_.get(), point.x, point.y);
    }
}

void Painter::fill_and_stroke(const Style& style) {
    if (style.fill.opacity > 0) {
        set_source(style.fill);
        cairo_fill_preserve(cairo_.get());
    }
    if (style.stroke.opacity > 0) {
        set_source(style.stroke);
        cairo_set_line_width(cairo_.get(), style.stroke_width);
        cairo_stroke(cairo_.get());
    }
    cairo_new_path(cairo_.get());
}

void Painter::gradient(Paint top, Paint bottom) {
    cairo_pattern_t* pattern = cairo_pattern_create_linear(0, 0, 0, screen_height);
    cairo_pattern_add_color_stop_rgba(pattern, 0, top.red, top.green, top.blue, top.opacity);
    cairo_pattern_add_color_stop_rgba(pattern, 1, bottom.red, bottom.green, bottom.blue, bottom.opacity);
    cairo_set_source(cairo_.get(), pattern);
    cairo_paint(cairo_.get());
    cairo_pattern_destroy(pattern);
}

void Painter::circle(ScreenPoint center, double radius, const Style& style) {
    if (std::isfinite(center.x + center.y + radius)) {
        cairo_new_path(cairo_.get());
        cairo_arc(cairo_.get(), center.x, center.y, radius, 0, 2 * std::numbers::pi);
        fill_and_stroke(style);
    }
}

void Painter::line(std::span<const ScreenPoint> points, const Style& style) {
    add_path(points);
    fill_and_stroke({{}, style.stroke, style.stroke_width});
}

void Painter::line(ScreenPoint from, ScreenPoint to, Paint paint, double thickness) {
    line(std::array{from, to}, {{}, paint, thickness});
}

void Painter::polygon(std::span<const ScreenPoint> corners, const Style& style) {
    add_path(corners);
    cairo_close_path(cairo_.get());
    fill_and_stroke(style);
}

void Painter::rounded(std::span<const ScreenPoint> corners, double radius, const Style& style) {
    if (radius <= 0) {
        polygon(corners, style);
        return;
    }
    const auto outward = [&](std::size_t edge) {
        const ScreenPoint from = corners[edge % corners.size()];
        const ScreenPoint to = corners[(edge + 1) % corners.size()];
        return std::atan2(to.x - from.x, from.y - to.y);
    };
    cairo_new_path(cairo_.get());
    for (std::size_t i = 0; i < corners.size(); ++i) {
        cairo_arc_negative(cairo_.get(), corners[i].x, corners[i].y, radius, outward(i + corners.size() - 1),
                           outward(i));
    }
    cairo_close_path(cairo_.get());
    fill_and_stroke(style);
}

void Painter::panel(ScreenPoint corner, double width, double height, Paint fill) {
    const double radius = std::min({6.0, width / 2, height / 2});
    const ScreenPoint top_left{corner.x + radius, corner.y + radius};
    const ScreenPoint bottom_right{corner.x + width - radius, corner.y + height - radius};
    constexpr double quarter = std::numbers::pi / 2;
    cairo_new_path(cairo_.get());
    cairo_arc(cairo_.get(), bottom_right.x, bottom_right.y, radius, 0, quarter);
    cairo_arc(cairo_.get(), top_left.x, bottom_right.y, radius, quarter, 2 * quarter);
    cairo_arc(cairo_.get(), top_left.x, top_left.y, radius, 2 * quarter, 3 * quarter);
    cairo_arc(cairo_.get(), bottom_right.x, top_left.y, radius, 3 * quarter, 4 * quarter);
    fill_and_stroke({fill});
}

double Painter::measure(std::string_view line, const TextStyle& text_style) {
    return advance_of(cairo_.get(), prepare_text(cairo_.get(), line, text_style));
}

double Painter::text(ScreenPoint place, std::string_view line, const TextStyle& text_style) {
    const std::string safe = prepare_text(cairo_.get(), line, text_style);
    const double advance = advance_of(cairo_.get(), safe);
    set_source(text_style.paint);
    // Capitals and digits are about 0.72 of the size high.
    cairo_move_to(cairo_.get(), place.x - advance * text_style.anchor, place.y + 0.36 * text_style.size);
    cairo_show_text(cairo_.get(), safe.c_str());
    cairo_new_path(cairo_.get());
    return advance;
}

std::string Painter::error() const {
    const cairo_status_t status = cairo_status(cairo_.get());
    return status == CAIRO_STATUS_SUCCESS ? "" : cairo_status_to_string(status);
}

}  // namespace instep::app

#include "viewer/pen.hpp"

#include <instep/replay/text.hpp>

#include <array>
#include <cmath>
#include <numbers>

namespace instep::app {
namespace {

/// Letters beyond this size take long to draw, and none would fit the picture.
constexpr double max_letter_size = 2 * picture_height;

/// Sets the font, and gives the text in a form that Cairo takes. One bad character would end all drawing.
std::string prepare_text(cairo_t* cairo, std::string_view line, const Lettering& lettering) {
    cairo_select_font_face(cairo, lettering.monospace ? "monospace" : "sans-serif", CAIRO_FONT_SLANT_NORMAL,
                           lettering.bold ? CAIRO_FONT_WEIGHT_BOLD : CAIRO_FONT_WEIGHT_NORMAL);
    cairo_set_font_size(cairo, lettering.size > 1 ? std::min(lettering.size, max_letter_size) : 1);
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

Pen::Pen(cairo_surface_t* surface, int width, int height)
    : cairo_(cairo_create(surface), cairo_destroy), width_(width * picture_height / height) {
    cairo_scale(cairo_.get(), height / picture_height, height / picture_height);
    cairo_set_line_cap(cairo_.get(), CAIRO_LINE_CAP_ROUND);
    cairo_set_line_join(cairo_.get(), CAIRO_LINE_JOIN_ROUND);
    cairo_font_options_t* options = cairo_font_options_create();
    cairo_font_options_set_antialias(options, CAIRO_ANTIALIAS_GRAY);
    cairo_set_font_options(cairo_.get(), options);
    cairo_font_options_destroy(options);
}

void Pen::use(Paint paint) {
    cairo_set_source_rgba(cairo_.get(), paint.red, paint.green, paint.blue, paint.opacity);
}

void Pen::trace(std::span<const Dot> points) {
    cairo_new_path(cairo_.get());
    for (const Dot& point : points) {
        cairo_line_to(cairo_.get(), point.x, point.y);
    }
}

void Pen::finish(const Style& style) {
    if (style.fill.opacity > 0) {
        use(style.fill);
        cairo_fill_preserve(cairo_.get());
    }
    if (style.stroke.opacity > 0) {
        use(style.stroke);
        cairo_set_line_width(cairo_.get(), style.stroke_width);
        cairo_stroke(cairo_.get());
    }
    cairo_new_path(cairo_.get());
}

void Pen::gradient(Paint top, Paint bottom) {
    cairo_pattern_t* pattern = cairo_pattern_create_linear(0, 0, 0, picture_height);
    cairo_pattern_add_color_stop_rgba(pattern, 0, top.red, top.green, top.blue, top.opacity);
    cairo_pattern_add_color_stop_rgba(pattern, 1, bottom.red, bottom.green, bottom.blue, bottom.opacity);
    cairo_set_source(cairo_.get(), pattern);
    cairo_paint(cairo_.get());
    cairo_pattern_destroy(pattern);
}

void Pen::circle(Dot center, double radius, const Style& style) {
    if (std::isfinite(center.x + center.y + radius)) {
        cairo_new_path(cairo_.get());
        cairo_arc(cairo_.get(), center.x, center.y, radius, 0, 2 * std::numbers::pi);
        finish(style);
    }
}

void Pen::line(std::span<const Dot> points, const Style& style) {
    trace(points);
    finish({{}, style.stroke, style.stroke_width});
}

void Pen::line(Dot from, Dot to, Paint paint, double thickness) {
    line(std::array{from, to}, {{}, paint, thickness});
}

void Pen::polygon(std::span<const Dot> corners, const Style& style) {
    trace(corners);
    cairo_close_path(cairo_.get());
    finish(style);
}

void Pen::rounded(std::span<const Dot> corners, double radius, const Style& style) {
    if (radius <= 0) {
        polygon(corners, style);
        return;
    }
    const auto outward = [&](std::size_t edge) {
        const Dot from = corners[edge % corners.size()];
        const Dot to = corners[(edge + 1) % corners.size()];
        return std::atan2(to.x - from.x, from.y - to.y);
    };
    cairo_new_path(cairo_.get());
    for (std::size_t i = 0; i < corners.size(); ++i) {
        cairo_arc_negative(cairo_.get(), corners[i].x, corners[i].y, radius, outward(i + corners.size() - 1),
                           outward(i));
    }
    cairo_close_path(cairo_.get());
    finish(style);
}

void Pen::panel(Dot corner, double width, double height, Paint fill) {
    const double radius = std::min({6.0, width / 2, height / 2});
    const Dot top_left{corner.x + radius, corner.y + radius};
    const Dot bottom_right{corner.x + width - radius, corner.y + height - radius};
    constexpr double quarter = std::numbers::pi / 2;
    cairo_new_path(cairo_.get());
    cairo_arc(cairo_.get(), bottom_right.x, bottom_right.y, radius, 0, quarter);
    cairo_arc(cairo_.get(), top_left.x, bottom_right.y, radius, quarter, 2 * quarter);
    cairo_arc(cairo_.get(), top_left.x, top_left.y, radius, 2 * quarter, 3 * quarter);
    cairo_arc(cairo_.get(), bottom_right.x, top_left.y, radius, 3 * quarter, 4 * quarter);
    finish({fill});
}

double Pen::measure(std::string_view line, const Lettering& lettering) {
    return advance_of(cairo_.get(), prepare_text(cairo_.get(), line, lettering));
}

double Pen::text(Dot place, std::string_view line, const Lettering& lettering) {
    const std::string safe = prepare_text(cairo_.get(), line, lettering);
    const double advance = advance_of(cairo_.get(), safe);
    use(lettering.paint);
    // Capitals and digits are about 0.72 of the size high.
    cairo_move_to(cairo_.get(), place.x - advance * lettering.anchor, place.y + 0.36 * lettering.size);
    cairo_show_text(cairo_.get(), safe.c_str());
    cairo_new_path(cairo_.get());
    return advance;
}

std::string Pen::error() const {
    const cairo_status_t status = cairo_status(cairo_.get());
    return status == CAIRO_STATUS_SUCCESS ? "" : cairo_status_to_string(status);
}

}  // namespace instep::app

#include "viewer/cairo_painter.hpp"

#include <instep/replay/text.hpp>

namespace instep::app {
namespace {

double advance_of(cairo_t* cairo, const std::string& text) {
    cairo_text_extents_t extents{};
    cairo_text_extents(cairo, text.c_str(), &extents);
    return extents.x_advance;
}

}  // namespace

CairoPainter::CairoPainter(cairo_surface_t* surface, int width, int height)
    : Painter(width, height), cairo_(cairo_create(surface), cairo_destroy) {
    cairo_scale(cairo_.get(), height / screen_height, height / screen_height);
    cairo_set_line_cap(cairo_.get(), CAIRO_LINE_CAP_ROUND);
    cairo_set_line_join(cairo_.get(), CAIRO_LINE_JOIN_ROUND);
    cairo_font_options_t* options = cairo_font_options_create();
    cairo_font_options_set_antialias(options, CAIRO_ANTIALIAS_GRAY);
    cairo_set_font_options(cairo_.get(), options);
    cairo_font_options_destroy(options);
}

void CairoPainter::set_source(Paint paint) {
    cairo_set_source_rgba(cairo_.get(), paint.red, paint.green, paint.blue, paint.opacity);
}

void CairoPainter::arc(ScreenPoint center, double radius, double from, double to, bool anticlockwise) {
    (anticlockwise ? cairo_arc_negative : cairo_arc)(cairo_.get(), center.x, center.y, radius, from, to);
}

void CairoPainter::fill_and_stroke(const Style& style) {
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

void CairoPainter::gradient(Paint top, Paint bottom) {
    cairo_pattern_t* pattern = cairo_pattern_create_linear(0, 0, 0, screen_height);
    cairo_pattern_add_color_stop_rgba(pattern, 0, top.red, top.green, top.blue, top.opacity);
    cairo_pattern_add_color_stop_rgba(pattern, 1, bottom.red, bottom.green, bottom.blue, bottom.opacity);
    cairo_set_source(cairo_.get(), pattern);
    cairo_paint(cairo_.get());
    cairo_pattern_destroy(pattern);
}

#ifdef _WIN32
// Windows knows no generic families.
constexpr const char* plain_font = "Arial";
constexpr const char* monospace_font = "Courier New";
#else
constexpr const char* plain_font = "sans-serif";
constexpr const char* monospace_font = "monospace";
#endif

/// Sets the font, and gives the text in a form that Cairo takes. One bad character would end all drawing.
std::string CairoPainter::prepare_text(std::string_view line, const TextStyle& text_style) {
    cairo_t* cairo = cairo_.get();
    cairo_select_font_face(cairo, text_style.monospace ? monospace_font : plain_font, CAIRO_FONT_SLANT_NORMAL,
                           text_style.bold ? CAIRO_FONT_WEIGHT_BOLD : CAIRO_FONT_WEIGHT_NORMAL);
    cairo_set_font_size(cairo, font_size(text_style));
    std::string safe = printable(line, max_text_bytes);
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

double CairoPainter::measure(std::string_view line, const TextStyle& text_style) {
    return advance_of(cairo_.get(), prepare_text(line, text_style));
}

double CairoPainter::text(ScreenPoint place, std::string_view line, const TextStyle& text_style) {
    const std::string safe = prepare_text(line, text_style);
    const double advance = advance_of(cairo_.get(), safe);
    set_source(text_style.paint);
    const ScreenPoint start = baseline(place, advance, text_style);
    cairo_move_to(cairo_.get(), start.x, start.y);
    cairo_show_text(cairo_.get(), safe.c_str());
    cairo_new_path(cairo_.get());
    return advance;
}

std::string CairoPainter::error() const {
    const cairo_status_t status = cairo_status(cairo_.get());
    return status == CAIRO_STATUS_SUCCESS ? "" : cairo_status_to_string(status);
}

}  // namespace instep::app

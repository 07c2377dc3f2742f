#include "web/page_painter.hpp"

#include "web/imports.hpp"

#include <instep/replay/text.hpp>

#include <cmath>

namespace instep::app {
namespace {

/// As 0xRRGGBBAA.
std::uint32_t colour_code(Paint paint) {
    std::uint32_t code = 0;
    for (const double part : {paint.red, paint.green, paint.blue, paint.opacity}) {
        code = code << 8U | static_cast<std::uint32_t>(part > 0 ? std::lround(std::min(part, 1.0) * 255) : 0);
    }
    return code;
}

}  // namespace

void PagePainter::gradient(Paint top, Paint bottom) {
    instep_canvas_gradient(colour_code(top), colour_code(bottom));
}

double PagePainter::measure(std::string_view line, const TextStyle& text_style) {
    return instep_canvas_measure(printable(line, max_text_bytes).c_str(), font_size(text_style),
                                 text_style.bold, text_style.monospace);
}

double PagePainter::text(ScreenPoint place, std::string_view line, const TextStyle& text_style) {
    const double advance = measure(line, text_style);
    const ScreenPoint start = baseline(place, advance, text_style);
    instep_canvas_text(printable(line, max_text_bytes).c_str(), start.x, start.y,
                       colour_code(text_style.paint));
    return advance;
}

void PagePainter::line_to(ScreenPoint point) {
    instep_canvas_line_to(point.x, point.y);
}

void PagePainter::arc(ScreenPoint center, double radius, double from, double to, bool anticlockwise) {
    // A canvas throws for a negative radius.
    instep_canvas_arc(center.x, center.y, std::max(radius, 0.0), from, to, anticlockwise);
}

void PagePainter::close_path() {
    instep_canvas_close_path();
}

void PagePainter::fill_and_stroke(const Style& style) {
    instep_canvas_paint(colour_code(style.fill), colour_code(style.stroke), style.stroke_width);
}

}  // namespace instep::app

#pragma once

// What the page does for the engine. web/imports/page.js has these, and says what they do.

#include <cstddef>
#include <cstdint>

extern "C" {
[[noreturn]] void instep_page_begin(void* page);
void instep_page_event(const char* json);
void instep_page_file(const char* kind, const std::uint8_t* bytes, std::size_t size);
void instep_page_controls(double* values);

void instep_canvas_gradient(std::uint32_t top, std::uint32_t bottom);
void instep_canvas_line_to(double x, double y);
void instep_canvas_arc(double x, double y, double radius, double from, double to, bool anticlockwise);
void instep_canvas_close_path();
void instep_canvas_paint(std::uint32_t fill, std::uint32_t stroke, double stroke_width);
double instep_canvas_measure(const char* text, double size, bool bold, bool monospace);
void instep_canvas_text(const char* text, double x, double y, std::uint32_t colour);
}

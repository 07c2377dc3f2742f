#pragma once

#include "viewer/cairo_painter.hpp"
#include "viewer/renderer.hpp"

#define SDL_MAIN_HANDLED
#include <SDL.h>

#include <chrono>
#include <functional>
#include <memory>
#include <string>

namespace instep::app {

/// A window that a Painter draws in. It holds SDL's video and gamepad systems open.
class Window {
public:
    static Result<std::unique_ptr<Window>> open(const std::string& title, int width, int height);

    explicit Window(SDL_Window* handle) : handle_(handle) {}
    Window(const Window&) = delete;
    Window& operator=(const Window&) = delete;
    ~Window();

    /// Whether the screen is ready for another frame.
    [[nodiscard]] bool frame_due() const { return std::chrono::steady_clock::now() >= next_frame_; }
    void present(const std::function<void(Painter&)>& draw);

    /// The place of a mouse event in the picture.
    [[nodiscard]] ScreenPoint to_screen(int x, int y) const;
    [[nodiscard]] ScreenPoint pointer() const;

    /// Handles what every window shares: the overlays' keys, zooming, framing and the full screen. Returns
    /// whether the event was one of those.
    bool handle_common(const SDL_Event& event, Renderer& renderer);

private:
    SDL_Window* handle_;
    Surface image_{nullptr, cairo_surface_destroy};
    std::chrono::steady_clock::time_point next_frame_;
};

/// Whether an event asks to close the window.
bool is_quit_event(const SDL_Event& event);

/// The rows of the help that `handle_common` and `is_quit_event` stand for.
void add_common_help(TextPanel& help);

}  // namespace instep::app

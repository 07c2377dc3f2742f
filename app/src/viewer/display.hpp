#pragma once

#include "viewer/picture.hpp"

#define SDL_MAIN_HANDLED
#include <SDL.h>

#include <chrono>
#include <functional>
#include <memory>
#include <string>

namespace instep::app {

/// A window that a Pen draws in. It holds SDL's video and gamepad systems open.
class Display {
public:
    static Result<std::unique_ptr<Display>> open(const std::string& title, int width, int height);

    explicit Display(SDL_Window* window) : window_(window) {}
    Display(const Display&) = delete;
    Display& operator=(const Display&) = delete;
    ~Display();

    /// Whether the screen is ready for another frame.
    [[nodiscard]] bool frame_due() const { return std::chrono::steady_clock::now() >= next_frame_; }
    void present(const std::function<void(Pen&)>& draw);

    /// The place of a mouse event in the picture.
    [[nodiscard]] Dot to_picture(int x, int y) const;
    [[nodiscard]] Dot pointer() const;

    /// Handles what every window shares: the overlays' keys, zooming, framing and the full screen. Returns
    /// whether the event was one of those.
    bool handle_common(const SDL_Event& event, Picture& picture);

private:
    SDL_Window* window_;
    Surface image_{nullptr, cairo_surface_destroy};
    std::chrono::steady_clock::time_point next_frame_;
};

/// Whether an event asks to close the window.
bool asks_to_leave(const SDL_Event& event);

/// The rows of the help that `handle_common` and `asks_to_leave` stand for.
void add_common_help(Listing& help);

}  // namespace instep::app

#include "viewer/window.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>

namespace instep::app {
namespace {

constexpr Uint32 sdl_systems = SDL_INIT_VIDEO;

bool is_set(const char* variable) {
    const char* value = std::getenv(variable);
    return value != nullptr && *value != '\0';
}

/// Without a screen SDL falls back on a driver that shows nothing, so that counts only if it was asked for.
bool start_video() {
    const bool chosen = is_set("SDL_VIDEODRIVER");
#if !defined(_WIN32) && !defined(__APPLE__)
    if (!chosen && !is_set("DISPLAY") && !is_set("WAYLAND_DISPLAY")) {
        return false;
    }
#endif
    SDL_SetMainReady();
    SDL_SetHint(SDL_HINT_NO_SIGNAL_HANDLERS, "1");
    // Sizes are then in points, as on macOS, and the surface has every pixel. Older SDLs ignore it.
    SDL_SetHint("SDL_WINDOWS_DPI_SCALING", "1");
    if (SDL_InitSubSystem(sdl_systems) != 0) {
        return false;
    }
    const std::string_view driver = SDL_GetCurrentVideoDriver();
    if (!chosen && (driver == "offscreen" || driver == "dummy")) {
        SDL_Quit();
        return false;
    }
    return true;
}

}  // namespace

Result<std::unique_ptr<Window>> Window::open(const std::string& title, int width, int height) {
    if (!start_video()) {
        return Error{"there is no display"};
    }
#ifdef _WIN32
    // At 150%, a full HD screen has 1280 by 720 points, and Windows would put the title bar beyond its edge.
    if (SDL_Rect room; SDL_GetDisplayUsableBounds(0, &room) == 0) {
        const double scale = std::min({1.0, 0.9 * room.w / width, 0.9 * room.h / height});
        width = static_cast<int>(width * scale);
        height = static_cast<int>(height * scale);
    }
#endif
    SDL_Window* handle = SDL_CreateWindow(title.c_str(), SDL_WINDOWPOS_CENTERED, SDL_WINDOWPOS_CENTERED,
                                          width, height, SDL_WINDOW_RESIZABLE | SDL_WINDOW_ALLOW_HIGHDPI);
    if (handle == nullptr) {
        Error error{fmt::format("no window could be opened ({})", SDL_GetError())};
        SDL_Quit();
        return error;
    }
    // Otherwise a held key may open the system's menu of accents.
    SDL_StopTextInput();
    return std::make_unique<Window>(handle);
}

Window::~Window() {
    SDL_DestroyWindow(handle_);
    SDL_Quit();
}

void Window::present(const std::function<void(Painter&)>& draw) {
    SDL_DisplayMode mode{};
    SDL_GetCurrentDisplayMode(SDL_GetWindowDisplayIndex(handle_), &mode);
    const auto interval = std::chrono::nanoseconds(std::chrono::seconds(1)) / std::max(mode.refresh_rate, 60);
    next_frame_ = std::max(next_frame_ + interval, std::chrono::steady_clock::now());

    SDL_Surface* screen = SDL_GetWindowSurface(handle_);
    if (screen == nullptr || (SDL_GetWindowFlags(handle_) & SDL_WINDOW_MINIMIZED) != 0) {
        return;
    }
    if (!image_ || cairo_image_surface_get_width(image_.get()) != screen->w ||
        cairo_image_surface_get_height(image_.get()) != screen->h) {
        image_.reset(cairo_image_surface_create(CAIRO_FORMAT_RGB24, screen->w, screen->h));
    }
    CairoPainter painter(image_.get(), screen->w, screen->h);
    draw(painter);
    cairo_surface_flush(image_.get());
    SDL_ConvertPixels(
        screen->w, screen->h, SDL_PIXELFORMAT_RGB888, cairo_image_surface_get_data(image_.get()),
        cairo_image_surface_get_stride(image_.get()), screen->format->format, screen->pixels, screen->pitch);
    SDL_UpdateWindowSurface(handle_);
    // Even if drawing takes longer than a frame, the session gets 3 ms of updates before the next one.
    next_frame_ = std::max(next_frame_, std::chrono::steady_clock::now() + std::chrono::milliseconds(3));
}

ScreenPoint Window::to_screen(int x, int y) const {
    int height = 1;
    SDL_GetWindowSize(handle_, nullptr, &height);
    return {x * screen_height / height, y * screen_height / height};
}

ScreenPoint Window::pointer() const {
    int x = 0;
    int y = 0;
    SDL_GetMouseState(&x, &y);
    return to_screen(x, y);
}

bool Window::handle_common(const SDL_Event& event, Renderer& renderer) {
    constexpr double zoom_step = 1.2;
    if (event.type == SDL_MOUSEWHEEL) {
        renderer.manual_camera().zoom(std::pow(zoom_step, event.wheel.y), pointer());
        return true;
    }
    if (event.type != SDL_KEYDOWN) {
        return false;
    }
    // By position, since some layouts need Shift for digits.
    const int digit = event.key.keysym.scancode - SDL_SCANCODE_1;
    const SDL_Keycode key = event.key.keysym.sym;
    const ScreenPoint middle{renderer.camera().width / 2, screen_height / 2};
    if (digit >= 0 && digit < static_cast<int>(overlay_names.size())) {
        renderer.toggle(static_cast<Overlay>(digit));
    } else if (key == SDLK_PLUS || key == SDLK_EQUALS || key == SDLK_KP_PLUS) {
        renderer.manual_camera().zoom(zoom_step, middle);
    } else if (key == SDLK_MINUS || key == SDLK_KP_MINUS) {
        renderer.manual_camera().zoom(1 / zoom_step, middle);
    } else if (key == SDLK_f) {
        renderer.reset_camera();
    } else if (key == SDLK_F11) {
        const bool full = (SDL_GetWindowFlags(handle_) & SDL_WINDOW_FULLSCREEN) != 0;
        SDL_SetWindowFullscreen(handle_, full ? 0U : Uint32{SDL_WINDOW_FULLSCREEN_DESKTOP});
    } else {
        return false;
    }
    return true;
}

bool is_quit_event(const SDL_Event& event) {
    return event.type == SDL_QUIT || (event.type == SDL_KEYDOWN && event.key.keysym.sym == SDLK_ESCAPE);
}

void add_common_help(TextPanel& help) {
    help.rows.emplace_back("wheel, + -", "zoom");
    help.rows.emplace_back("F", "frame the game again");
    for (std::size_t i = 0; i < overlay_names.size(); ++i) {
        help.rows.emplace_back(fmt::to_string(i + 1), fmt::format("show {}", overlay_names[i]));
    }
    help.rows.emplace_back("F11", "full screen");
    help.rows.emplace_back("Esc", "leave");
}

}  // namespace instep::app

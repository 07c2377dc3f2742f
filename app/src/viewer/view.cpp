#include "viewer/commands.hpp"
#include "viewer/viewer.hpp"
#include "viewer/window.hpp"

#include <fmt/format.h>

#include <cmath>
#include <thread>

namespace instep::app {
namespace {

/// The window of `view`: its keys, its timeline and its frame loop.
class ViewerWindow {
public:
    ViewerWindow(const Invocation& call, Viewer& viewer, Window& window)
        : call_(&call),
          viewer_(&viewer),
          playback_(viewer.playback.get()),
          window_(&window),
          paused_(call.arguments.paused) {}

    void run() {
        auto last = Clock::now();
        bool open = true;
        draw();
        print_view_event();
        while (open) {
            bool touched = false;
            for (SDL_Event event; SDL_PollEvent(&event) != 0;) {
                open = open && !is_quit_event(event);
                touched = window_->handle_common(event, viewer_->renderer) || handle(event) || touched;
                needs_redraw_ = needs_redraw_ || event.type == SDL_WINDOWEVENT;
            }
            needs_redraw_ = needs_redraw_ || touched;
            if (scrub_target_) {
                go_to(*std::exchange(scrub_target_, std::nullopt));
            }
            if (touched) {
                print_view_event();
            }
            if (window_->frame_due() && (needs_redraw_ || !paused_)) {
                const auto now = Clock::now();
                advance(std::chrono::duration<double>(now - std::exchange(last, now)).count());
                draw();
            }
            last = paused_ ? Clock::now() : last;
            std::this_thread::sleep_for(std::chrono::milliseconds(paused_ ? 8 : 1));
        }
    }

private:
    using Clock = std::chrono::steady_clock;
    enum class Drag : std::uint8_t { none, click, camera, timeline };

    static constexpr double bar_height = 40;
    static constexpr double track_left = 48;
    static constexpr double track_right_gap = 330;
    static constexpr double max_speed_factor = 16;

    [[nodiscard]] std::uint32_t tick() const { return playback_->frame().tick; }
    [[nodiscard]] double track_width() const {
        return std::max(viewer_->renderer.camera().width - track_left - track_right_gap, 40.0);
    }

    /// Where the timeline ends. That of a scene grows, half a minute at a time.
    [[nodiscard]] std::uint32_t timeline_end() const {
        const std::uint32_t stretch = 30 * playback_->info().tick_rate;
        return playback_->info().last_tick.value_or((std::max(farthest_, 1U) + stretch - 1) / stretch *
                                                    stretch);
    }

    void on_tick_changed() {
        farthest_ = std::max(farthest_, tick());
        viewer_->renderer.track(playback_->frame());
    }

    void go_to(std::int64_t target) {
        const Playback::Info& info = playback_->info();
        playback_->seek(static_cast<std::uint32_t>(
            std::clamp<std::int64_t>(target, info.first_tick, info.last_tick.value_or(UINT32_MAX))));
        fraction_ = 1;
        on_tick_changed();
    }

    void advance(double seconds) {
        if (paused_ || drag_ == Drag::timeline) {
            return;
        }
        // If simulating cannot keep up with the speed, playback slows down and the window stays responsive.
        const auto deadline = Clock::now() + std::chrono::milliseconds(25);
        fraction_ += seconds * speed_ * playback_->info().tick_rate;
        while (fraction_ > 1 && !paused_ && Clock::now() < deadline) {
            paused_ = !playback_->step();
            fraction_ -= 1;
            on_tick_changed();
        }
        fraction_ = std::min(fraction_, 1.0);
        if (paused_) {
            print_view_event();
        }
    }

    void toggle_pause() {
        if (paused_ && tick() == playback_->info().last_tick) {
            go_to(0);
        }
        paused_ = !paused_;
        fraction_ = 1;
    }

    bool handle_key(const SDL_Keysym& key) {
        const std::int64_t stride = (key.mod & KMOD_SHIFT) != 0 ? playback_->info().tick_rate : 1;
        switch (key.sym) {
            case SDLK_SPACE:
                toggle_pause();
                return true;
            case SDLK_RIGHT:
            case SDLK_LEFT:
                paused_ = true;
                go_to(tick() + (key.sym == SDLK_RIGHT ? stride : -stride));
                return true;
            case SDLK_UP:
            case SDLK_DOWN:
                speed_ = std::clamp(speed_ * (key.sym == SDLK_UP ? 2 : 0.5), 1 / max_speed_factor,
                                    max_speed_factor);
                return true;
            case SDLK_HOME:
            case SDLK_END:
                go_to(key.sym == SDLK_HOME ? 0 : timeline_end());
                return true;
            case SDLK_h:
            case SDLK_F1:
                show_help_ = !show_help_;
                return true;
            default:
                return false;
        }
    }

    void drag_to(ScreenPoint place) {
        if (drag_ == Drag::timeline) {
            const std::uint32_t first = playback_->info().first_tick;
            const double share = std::clamp((place.x - track_left) / track_width(), 0.0, 1.0);
            scrub_target_ = first + std::llround(share * (timeline_end() - first));
        } else if (drag_ == Drag::camera ||
                   std::hypot(place.x - drag_origin_.x, place.y - drag_origin_.y) > 4) {
            drag_ = Drag::camera;
            viewer_->renderer.manual_camera().pan(place.x - drag_origin_.x, place.y - drag_origin_.y);
            drag_origin_ = place;
        }
    }

    void press(ScreenPoint place) {
        drag_origin_ = place;
        if (place.y < screen_height - bar_height) {
            drag_ = Drag::click;
        } else if (place.x < track_left - 10) {
            toggle_pause();
        } else if (place.x < track_left + track_width() + 10) {
            drag_ = Drag::timeline;
            drag_to(place);
        }
    }

    bool handle(const SDL_Event& event) {
        if (event.type == SDL_KEYDOWN) {
            return handle_key(event.key.keysym);
        }
        if (event.type == SDL_MOUSEBUTTONDOWN) {
            press(window_->to_screen(event.button.x, event.button.y));
        } else if (event.type == SDL_MOUSEMOTION && drag_ != Drag::none) {
            drag_to(window_->to_screen(event.motion.x, event.motion.y));
        } else if (event.type == SDL_MOUSEBUTTONUP) {
            if (std::exchange(drag_, Drag::none) == Drag::click) {
                viewer_->renderer.select_at(playback_->frame(), drag_origin_);
            }
        } else {
            return false;
        }
        return true;
    }

    void draw_bar(Painter& painter) const {
        const double y = screen_height - bar_height / 2;
        painter.panel({-10, screen_height - bar_height}, painter.width() + 20, bar_height + 10);
        if (paused_) {
            painter.polygon(std::array<ScreenPoint, 3>{{{17, y - 8}, {31, y}, {17, y + 8}}}, {palette::text});
        } else {
            painter.line({19, y - 6}, {19, y + 6}, palette::text, 4);
            painter.line({27, y - 6}, {27, y + 6}, palette::text, 4);
        }
        const Playback::Info& info = playback_->info();
        const double length = std::max(timeline_end() - info.first_tick, 1U);
        const ScreenPoint knob{track_left + track_width() * (tick() - info.first_tick) / length, y};
        painter.line({track_left, y}, {track_left + track_width(), y}, palette::dim.faded(0.4), 4);
        painter.line({track_left, y}, knob, palette::accent, 4);
        painter.circle(knob, 7, {palette::text});
        painter.text({track_left + track_width() + 20, y},
                     fmt::format("tick {}  {:.2f} s  {}x", tick(),
                                 static_cast<double>(tick()) / info.tick_rate, speed_),
                     {.size = 13, .monospace = true});
        painter.text({painter.width() - panel_margin, y}, "H: help", {palette::dim, 13, 1});
    }

    void draw() {
        needs_redraw_ = false;
        farthest_ = std::max(farthest_, tick());
        window_->present([&](Painter& painter) {
            viewer_->draw(painter, paused_ ? 1 : fraction_);
            draw_bar(painter);
            if (show_help_) {
                TextPanel help{"Keys",
                               {{"Space", "pause or play"},
                                {"Left, Right", "one tick; with Shift, one second"},
                                {"Up, Down", "faster, slower"},
                                {"Home, End", "to the start, to the end"},
                                {"click", "list a body's fields"},
                                {"drag", "pan, or scrub on the timeline"}}};
                add_common_help(help);
                draw_text_panel(painter, {painter.width() / 2, 170}, 0.5, help);
            }
        });
    }

    /// With --json, prints the tick, the camera and the overlays, so that a script can follow the window.
    void print_view_event() const {
        const Renderer& renderer = viewer_->renderer;
        std::vector<Json> overlays;
        for (std::size_t i = 0; i < overlay_names.size(); ++i) {
            if (renderer.shows(static_cast<Overlay>(i))) {
                overlays.emplace_back(overlay_names[i]);
            }
        }
        const Camera& camera = renderer.camera();
        call_->console.print(
            Json::object({{"event", "view"},
                          {"tick", tick()},
                          {"paused", paused_},
                          {"speed", speed_},
                          {"overlays", Json::list(overlays)},
                          {"body", renderer.selected() ? Json(renderer.selected().index) : Json()},
                          {"center", Json::list({camera.center.x, camera.center.y})},
                          {"height", screen_height / camera.scale}}),
            "");
    }

    const Invocation* call_;
    Viewer* viewer_;
    Playback* playback_;
    Window* window_;
    bool paused_;
    bool show_help_ = false;
    /// Whether the window shows something out of date.
    bool needs_redraw_ = true;
    double speed_ = 1;
    double fraction_ = 1;
    std::uint32_t farthest_ = 0;
    Drag drag_ = Drag::none;
    ScreenPoint drag_origin_;
    /// Only the last of a frame's mouse movements is worth a seek.
    std::optional<std::int64_t> scrub_target_;
};

}  // namespace

int view_command(const Invocation& call) {
    const Arguments& arguments = call.arguments;
    Viewer viewer(call);
    const auto window = Window::open(fmt::format("{} - {}", path_text(arguments.subject), arguments.program),
                                     static_cast<int>(arguments.width), static_cast<int>(arguments.height));
    if (!window) {
        throw CommandError{window.error().message + "; render draws a picture without one"};
    }
    ViewerWindow(call, viewer, **window).run();
    return exit_ok;
}

}  // namespace instep::app

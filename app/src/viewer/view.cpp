#include "viewer/display.hpp"
#include "viewer/film.hpp"

#include <fmt/format.h>

#include <cmath>
#include <thread>

namespace instep::app {
namespace {

/// Plays a film in a window.
class Projector {
public:
    Projector(const Invocation& call, Screening& screening, Display& display)
        : call_(&call),
          screening_(&screening),
          film_(screening.film.get()),
          display_(&display),
          paused_(call.arguments.paused) {}

    void run() {
        auto last = Clock::now();
        bool open = true;
        draw();
        report();
        while (open) {
            bool touched = false;
            for (SDL_Event event; SDL_PollEvent(&event) != 0;) {
                open = open && !asks_to_leave(event);
                touched = display_->handle_common(event, screening_->picture) || handle(event) || touched;
                stale_ = stale_ || event.type == SDL_WINDOWEVENT;
            }
            stale_ = stale_ || touched;
            if (scrub_target_) {
                go_to(*std::exchange(scrub_target_, std::nullopt));
            }
            if (touched) {
                report();
            }
            if (display_->frame_due() && (stale_ || !paused_)) {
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

    [[nodiscard]] std::uint32_t tick() const { return film_->frame().tick; }
    [[nodiscard]] double track_width() const {
        return std::max(screening_->picture.camera().width - track_left - track_right_gap, 40.0);
    }

    /// Where the timeline ends. That of a scene grows, half a minute at a time.
    [[nodiscard]] std::uint32_t timeline_end() const {
        const std::uint32_t stretch = 30 * film_->facts().tick_rate;
        return film_->facts().last_tick.value_or((std::max(farthest_, 1U) + stretch - 1) / stretch * stretch);
    }

    void arrive() {
        farthest_ = std::max(farthest_, tick());
        screening_->picture.note(film_->frame());
    }

    void go_to(std::int64_t target) {
        const Film::Facts& facts = film_->facts();
        film_->seek(static_cast<std::uint32_t>(
            std::clamp<std::int64_t>(target, facts.first_tick, facts.last_tick.value_or(UINT32_MAX))));
        fraction_ = 1;
        arrive();
    }

    void advance(double seconds) {
        if (paused_ || drag_ == Drag::timeline) {
            return;
        }
        // A film too heavy for its speed runs slow, and the window still answers.
        const auto deadline = Clock::now() + std::chrono::milliseconds(25);
        fraction_ += seconds * speed_ * film_->facts().tick_rate;
        while (fraction_ > 1 && !paused_ && Clock::now() < deadline) {
            paused_ = !film_->step();
            fraction_ -= 1;
            arrive();
        }
        fraction_ = std::min(fraction_, 1.0);
        if (paused_) {
            report();
        }
    }

    void toggle_pause() {
        if (paused_ && tick() == film_->facts().last_tick) {
            go_to(0);
        }
        paused_ = !paused_;
        fraction_ = 1;
    }

    bool handle_key(const SDL_Keysym& key) {
        const std::int64_t stride = (key.mod & KMOD_SHIFT) != 0 ? film_->facts().tick_rate : 1;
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
                helping_ = !helping_;
                return true;
            default:
                return false;
        }
    }

    void drag_to(Dot place) {
        if (drag_ == Drag::timeline) {
            const std::uint32_t first = film_->facts().first_tick;
            const double share = std::clamp((place.x - track_left) / track_width(), 0.0, 1.0);
            scrub_target_ = first + std::llround(share * (timeline_end() - first));
        } else if (drag_ == Drag::camera || std::hypot(place.x - held_.x, place.y - held_.y) > 4) {
            drag_ = Drag::camera;
            screening_->picture.take_camera().pan(place.x - held_.x, place.y - held_.y);
            held_ = place;
        }
    }

    void press(Dot place) {
        held_ = place;
        if (place.y < picture_height - bar_height) {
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
            press(display_->to_picture(event.button.x, event.button.y));
        } else if (event.type == SDL_MOUSEMOTION && drag_ != Drag::none) {
            drag_to(display_->to_picture(event.motion.x, event.motion.y));
        } else if (event.type == SDL_MOUSEBUTTONUP) {
            if (std::exchange(drag_, Drag::none) == Drag::click) {
                screening_->picture.choose_at(film_->frame(), held_);
            }
        } else {
            return false;
        }
        return true;
    }

    void draw_bar(Pen& pen) const {
        const double y = picture_height - bar_height / 2;
        pen.panel({-10, picture_height - bar_height}, pen.width() + 20, bar_height + 10);
        if (paused_) {
            pen.polygon(std::array<Dot, 3>{{{17, y - 8}, {31, y}, {17, y + 8}}}, {palette::text});
        } else {
            pen.line({19, y - 6}, {19, y + 6}, palette::text, 4);
            pen.line({27, y - 6}, {27, y + 6}, palette::text, 4);
        }
        const Film::Facts& facts = film_->facts();
        const double length = std::max(timeline_end() - facts.first_tick, 1U);
        const Dot knob{track_left + track_width() * (tick() - facts.first_tick) / length, y};
        pen.line({track_left, y}, {track_left + track_width(), y}, palette::dim.faded(0.4), 4);
        pen.line({track_left, y}, knob, palette::accent, 4);
        pen.circle(knob, 7, {palette::text});
        pen.text({track_left + track_width() + 20, y},
                 fmt::format("tick {}  {:.2f} s  {}x", tick(), static_cast<double>(tick()) / facts.tick_rate,
                             speed_),
                 {.size = 13, .monospace = true});
        pen.text({pen.width() - panel_margin, y}, "H: help", {palette::dim, 13, 1});
    }

    void draw() {
        stale_ = false;
        farthest_ = std::max(farthest_, tick());
        display_->present([&](Pen& pen) {
            screening_->draw(pen, paused_ ? 1 : fraction_);
            draw_bar(pen);
            if (helping_) {
                Listing help{"Keys",
                             {{"Space", "pause or play"},
                              {"Left, Right", "one tick; with Shift, one second"},
                              {"Up, Down", "faster, slower"},
                              {"Home, End", "to the start, to the end"},
                              {"click", "list a body's fields"},
                              {"drag", "pan, or scrub on the timeline"}}};
                add_common_help(help);
                draw_listing(pen, {pen.width() / 2, 170}, 0.5, help);
            }
        });
    }

    /// Tells a script what is shown.
    void report() const {
        const Picture& picture = screening_->picture;
        std::vector<Json> overlays;
        for (std::size_t i = 0; i < overlay_names.size(); ++i) {
            if (picture.shows(static_cast<Overlay>(i))) {
                overlays.emplace_back(overlay_names[i]);
            }
        }
        const Camera& camera = picture.camera();
        call_->console.print(Json::object({{"event", "view"},
                                           {"tick", tick()},
                                           {"paused", paused_},
                                           {"speed", speed_},
                                           {"overlays", Json::list(overlays)},
                                           {"body", picture.chosen() ? Json(picture.chosen().index) : Json()},
                                           {"center", Json::list({camera.center.x, camera.center.y})},
                                           {"height", picture_height / camera.scale}}),
                             "");
    }

    const Invocation* call_;
    Screening* screening_;
    Film* film_;
    Display* display_;
    bool paused_;
    bool helping_ = false;
    /// Whether the window shows something out of date.
    bool stale_ = true;
    double speed_ = 1;
    double fraction_ = 1;
    std::uint32_t farthest_ = 0;
    Drag drag_ = Drag::none;
    Dot held_;
    /// Only the last of a frame's mouse movements is worth a seek.
    std::optional<std::int64_t> scrub_target_;
};

}  // namespace

int view_command(const Invocation& call) {
    const Arguments& arguments = call.arguments;
    Screening screening(call);
    const auto display =
        Display::open(fmt::format("{} - {}", path_text(arguments.subject), arguments.program),
                      static_cast<int>(arguments.width), static_cast<int>(arguments.height));
    if (!display) {
        throw Failure{display.error().message + "; render draws a picture without one"};
    }
    Projector(call, screening, **display).run();
    return exit_fine;
}

}  // namespace instep::app

#include "match/match_window.hpp"
#include "viewer/input_devices.hpp"
#include "viewer/live_view.hpp"

#include <fmt/format.h>

#include <deque>
#include <thread>

namespace instep::app {
namespace {

class PlayWindow final : public MatchWindow {
public:
    PlayWindow(const Invocation& call, std::unique_ptr<Window> window, std::string place, BodyViews* views)
        : game_(&call.game),
          timer_(call.timer),
          window_(std::move(window)),
          view_(call.game, views),
          place_(std::move(place)) {}

    void pump_events() override { SDL_PumpEvents(); }

    bool update(SessionBase& session) override {
        bool open = true;
        for (SDL_Event event; SDL_PeepEvents(&event, 1, SDL_GETEVENT, SDL_FIRSTEVENT, SDL_LASTEVENT) > 0;) {
            open = open && !is_quit_event(event);
            devices_.handle(event);
            if (!window_->handle_common(event, view_.renderer()) && event.type == SDL_KEYDOWN &&
                event.key.repeat == 0) {
                handle_key(session, event.key.keysym.sym);
            }
        }
        view_.follow(session);
        if (window_->frame_due()) {
            window_->present([&](Painter& painter) { draw(painter, session); });
        }
        return open;
    }

    void handle(const SessionBase& session, const SessionEvent& event) override {
        view_.handle(session, event);
    }

    Controls take_controls() override {
        if (std::this_thread::get_id() != own_thread_) {
            // SDL is busy in `pump_events`.
            return held_;
        }
        const Controls controls = view_.complete(devices_.poll(), window_->pointer());
        held_ = {controls.stick, controls.buttons, controls.pointer, controls.pointer_down};
        return controls;
    }

    void announce(std::string text) override {
        notifications_.emplace_back(Clock::now(), std::move(text));
        if (notifications_.size() > max_notifications) {
            notifications_.pop_front();
        }
    }

private:
    using Clock = std::chrono::steady_clock;

    static constexpr std::size_t max_notifications = 4;
    static constexpr std::chrono::seconds notification_time{5};
    static constexpr std::chrono::seconds hint_time{8};

    void handle_key(SessionBase& session, SDL_Keycode key) {
        if (key == SDLK_p) {
            if (const Status status = session.paused() ? session.resume() : session.pause(); !status) {
                announce(status.error().message);
            }
        } else if (key == SDLK_h || key == SDLK_F1) {
            show_help_ = !show_help_;
        } else if (key == SDLK_t) {
            show_times_ = !show_times_;
        }
    }

    void draw_waiting(Painter& painter, const SessionBase& session) const {
        painter.gradient(palette::background_top.faded(0.85), palette::background_bottom.faded(0.85));
        const double middle = painter.width() / 2;
        const bool connecting = session.phase() == SessionPhase::connecting;
        const char* waiting = session.phase() == SessionPhase::lobby ? "Waiting for players" : "Loading";
        painter.text({middle, 250}, game_->traits().name, {palette::dim, 18, 0.5});
        painter.text({middle, 300}, connecting ? "Connecting" : waiting, {palette::text, 40, 0.5, true});
        painter.text({middle, 350}, (session.is_host() ? "Friends can join on " : "") + place_,
                     {palette::accent, 18, 0.5});
        if (connecting) {
            return;
        }
        SeatSet taken = 0;
        for (const PeerInfo& peer : session.peers()) {
            for (const SeatInfo& seat : peer.seats) {
                taken |= peer.connected ? seat_bit(seat.seat) : 0;
            }
        }
        const auto seats = static_cast<int>(session.settings().seats);
        const int columns = std::min(seats, 16);
        for (int seat = 0; seat < seats; ++seat) {
            const int row = seat / columns;
            const ScreenPoint center{middle + 36 * (seat % columns - (columns - 1) / 2.0), 410.0 + 36 * row};
            const bool filled = (taken & seat_bit(seat)) != 0;
            painter.circle(center, 12, filled ? Style{palette::good} : Style{{}, palette::dim, 2});
        }
    }

    void draw_status(Painter& painter, const SessionBase& session) const {
        const PeerStats stats = session.stats();
        const double y = screen_height - 15;
        painter.panel({-10, screen_height - 30}, painter.width() + 20, 40);
        const bool has_times = !times_.rows.empty();
        const std::string line = fmt::format(
            "ping {:3.0f} ms   delay {}   rollbacks {}   stalls {}   {}",
            std::chrono::duration<double, std::milli>(stats.round_trip).count(), stats.input_delay,
            stats.rollbacks, stats.stalls, has_times ? fmt::format("{:.2f} ms a tick   ", tick_time_) : "");
        const double used =
            painter.text({panel_margin, y}, line, {.paint = palette::dim, .size = 13, .monospace = true});
        const std::string desyncs = stats.desyncs == 0 ? "" : fmt::format(", desyncs {}", stats.desyncs);
        painter.text(
            {panel_margin + used, y}, fmt::format("in sync to tick {}{}", stats.agreed_tick, desyncs),
            {.paint = stats.desyncs == 0 ? palette::good : palette::alarm, .size = 13, .monospace = true});
        painter.text({painter.width() - panel_margin, y}, "H: help", {palette::dim, 13, 1});
    }

    void measure_times(const SessionBase& session, Clock::time_point now) {
        constexpr std::array<std::string_view, 5> outer_zones{"save", "tick", "rollback", "hash", "record"};
        if (now < times_due_) {
            return;
        }
        times_due_ = now + std::chrono::milliseconds(500);
        times_.rows.clear();
        tick_time_ = 0;
        for (const auto& [zone, milliseconds] : zones_.read(*timer_, session.confirmed_tick())) {
            const bool is_outer =
                std::find(outer_zones.begin(), outer_zones.end(), zone) != outer_zones.end();
            tick_time_ += is_outer ? milliseconds : 0;
            times_.rows.emplace_back((is_outer ? "" : "  ") + std::string(zone),
                                     fmt::format("{:.3f}", milliseconds));
        }
    }

    void draw_messages(Painter& painter, const SessionBase& session) const {
        const double middle = painter.width() / 2;
        const std::string_view hint = game_->traits().help;
        const std::optional<Clock::time_point> started_at = view_.started_at();
        if (!hint.empty() && (show_help_ || !started_at || Clock::now() - *started_at < hint_time)) {
            draw_banner(painter, {middle, screen_height - 58}, hint);
        }
        double y = 110;
        for (auto item = notifications_.rbegin();
             item != notifications_.rend() && Clock::now() - item->first < notification_time; ++item) {
            draw_banner(painter, {middle, std::exchange(y, y + 32)}, item->second, palette::caution, 14);
        }
        if (const std::string reason = view_.stall_message(session); !reason.empty()) {
            draw_banner(painter, {middle, 300}, reason, palette::text, reason.size() > 40 ? 16 : 28);
        }
        if (show_times_) {
            draw_text_panel(painter, {panel_margin, screen_height - 42 - height_of(times_)}, 0, times_);
        }
        if (show_help_) {
            TextPanel help{"Keys",
                           {{"arrows, WASD", "the stick"},
                            {"Space, X, C, V", "the buttons"},
                            {"P", "pause (the host)"},
                            {"T", "show where the time goes"}}};
            add_common_help(help);
            draw_text_panel(painter, {middle, 170}, 0.5, help);
        }
    }

    void draw(Painter& painter, const SessionBase& session) {
        measure_times(session, Clock::now());
        view_.draw(painter, session);
        if (view_.started_at()) {
            draw_status(painter, session);
        } else if (session.phase() != SessionPhase::closed) {
            draw_waiting(painter, session);
        }
        draw_messages(painter, session);
    }

    const detail::GameAdapter* game_;
    const ZoneTimer* timer_;
    std::unique_ptr<Window> window_;
    InputDevices devices_;
    Controls held_;
    std::thread::id own_thread_ = std::this_thread::get_id();
    LiveView view_;
    std::string place_;
    std::deque<std::pair<Clock::time_point, std::string>> notifications_;
    ZoneReader zones_;
    TextPanel times_{"Milliseconds a tick"};
    double tick_time_ = 0;
    Clock::time_point times_due_;
    bool show_times_ = false;
    bool show_help_ = false;
};

}  // namespace

Result<std::unique_ptr<MatchWindow>> open_match_window(const Invocation& call, const std::string& place,
                                                       BodyViews* views) {
    auto window = Window::open(fmt::format("{} - {}", call.game.traits().name, place), 1280, 720);
    if (!window) {
        return window.error();
    }
    return std::unique_ptr<MatchWindow>(std::make_unique<PlayWindow>(call, std::move(*window), place, views));
}

}  // namespace instep::app

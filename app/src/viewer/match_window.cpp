#include "match/match_window.hpp"
#include "viewer/effect_list.hpp"
#include "viewer/input_devices.hpp"
#include "viewer/kill_cam.hpp"

#include <instep/replay/detail/seats.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <deque>

namespace instep::app {
namespace {

std::string seats_in_words(SeatSet seats) {
    std::vector<int> numbers;
    for (const int seat : detail::each_seat(seats)) {
        numbers.push_back(seat);
    }
    return fmt::format("player{} {}", numbers.size() == 1 ? "" : "s", fmt::join(numbers, ", "));
}

class PlayWindow final : public MatchWindow {
public:
    PlayWindow(const Invocation& call, std::unique_ptr<Window> window, std::string place, BodyViews* views)
        : game_(&call.game),
          timer_(&call.timer),
          views_(views),
          window_(std::move(window)),
          renderer_(call.game),
          kill_cam_(call.game),
          place_(std::move(place)) {}

    bool update(SessionBase& session) override {
        bool open = true;
        for (SDL_Event event; SDL_PollEvent(&event) != 0;) {
            open = open && !is_quit_event(event);
            devices_.handle(event);
            if (!window_->handle_common(event, renderer_) && event.type == SDL_KEYDOWN &&
                event.key.repeat == 0) {
                handle_key(session, event.key.keysym.sym);
            }
        }
        if (session.tick() != last_tick_ || session.phase() != SessionPhase::playing) {
            last_tick_ = session.tick();
            moved_at_ = Clock::now();
        }
        if (!started_at_ && session.phase() == SessionPhase::playing) {
            started_at_ = Clock::now();
            renderer_.reset_camera();
        }
        if (window_->frame_due()) {
            window_->present([&](Painter& painter) { draw(painter, session); });
        }
        return open;
    }

    void handle(const SessionBase& session, const SessionEvent& event) override {
        using Kind = SessionEvent::Kind;
        kill_cam_.handle(session, event);
        if (event.kind == Kind::effect && !event.catching_up) {
            // One that a rollback has found is shown from its beginning, however late that is.
            effects_.add(event.handle, session.tick(), event.data);
        } else if (event.kind == Kind::effect_cancelled) {
            effects_.cancel(event.handle);
        } else if (event.kind == Kind::started && views_ != nullptr) {
            views_->reset();
        }
    }

    Controls take_controls() override {
        Controls controls = devices_.poll();
        if (controls.pressed != decltype(controls.pressed){}) {
            kill_cam_.stop();
        }
        const Spot pointer = renderer_.camera().to_world(window_->pointer());
        controls.pointer = {from_double(pointer.x), from_double(pointer.y)};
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
    static constexpr std::chrono::milliseconds noticeable_stall{500};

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

    /// Why the match is not advancing; empty while it is.
    [[nodiscard]] std::string stall_message(const SessionBase& session) const {
        if (session.phase() == SessionPhase::closed || session.phase() == SessionPhase::finished) {
            return session.status() ? "The match is over" : session.status().error().message;
        }
        if (session.paused()) {
            return "Paused";
        }
        if (Clock::now() - moved_at_ < noticeable_stall) {
            return {};
        }
        return "Waiting for " +
               (session.waiting_for() == 0 ? "the host" : seats_in_words(session.waiting_for()));
    }

    void draw_messages(Painter& painter, const SessionBase& session) const {
        const double middle = painter.width() / 2;
        const std::string_view hint = game_->traits().help;
        if (!hint.empty() && (show_help_ || !started_at_ || Clock::now() - *started_at_ < hint_time)) {
            draw_banner(painter, {middle, screen_height - 58}, hint);
        }
        double y = 110;
        for (auto item = notifications_.rbegin();
             item != notifications_.rend() && Clock::now() - item->first < notification_time; ++item) {
            draw_banner(painter, {middle, std::exchange(y, y + 32)}, item->second, palette::caution, 14);
        }
        if (const std::string reason = stall_message(session); !reason.empty()) {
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

    Frame live_frame(const SessionBase& session, Clock::time_point now) {
        const Simulation& current = session.current_simulation();
        const Simulation& previous = session.previous_simulation();
        Frame frame{session.tick(),
                    {&current, game_->world(current)},
                    {&previous, game_->world(previous)},
                    to_double(session.fraction())};
        if (views_ != nullptr) {
            views_->update(*frame.previous.world, *frame.current.world, frame.tick, session.fraction(),
                           now - std::exchange(drawn_at_, now));
        }
        frame.views = views_;
        frame.effects = &effects_;
        return frame;
    }

    void draw(Painter& painter, const SessionBase& session) {
        const Clock::time_point now = Clock::now();
        measure_times(session, now);
        const Frame live = live_frame(session, now);
        const std::optional<Frame> replayed = kill_cam_.frame(session, now);
        Frame frame = replayed.value_or(live);
        for (const int seat : session.local_seats()) {
            frame.local_seats |= seat_bit(seat);
        }
        if (started_at_ || session.is_host()) {
            renderer_.track(live);
            renderer_.draw(painter, frame);
        } else {
            // A guest has no state worth drawing until the host's arrives.
            painter.gradient(palette::background_top, palette::background_bottom);
        }
        if (started_at_) {
            draw_status(painter, session);
        } else if (session.phase() != SessionPhase::closed) {
            draw_waiting(painter, session);
        }
        if (replayed) {
            draw_banner(painter, {painter.width() / 2, screen_height - 100}, "Kill cam. A button skips it.",
                        palette::alarm, 20);
        }
        draw_messages(painter, session);
    }

    const detail::GameAdapter* game_;
    const ZoneTimer* timer_;
    BodyViews* views_;
    std::unique_ptr<Window> window_;
    InputDevices devices_;
    Renderer renderer_;
    EffectList effects_;
    KillCam kill_cam_;
    std::string place_;
    std::deque<std::pair<Clock::time_point, std::string>> notifications_;
    std::optional<Clock::time_point> started_at_;
    Clock::time_point moved_at_;
    Clock::time_point drawn_at_;
    ZoneReader zones_;
    TextPanel times_{"Milliseconds a tick"};
    double tick_time_ = 0;
    Clock::time_point times_due_;
    std::uint32_t last_tick_ = 0;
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

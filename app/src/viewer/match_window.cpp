#include "match/window.hpp"
#include "viewer/devices.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <deque>

namespace instep::app {
namespace {

std::string seats_in_words(SeatSet seats) {
    std::vector<int> numbers;
    for (int seat = 0; seat < max_seats; ++seat) {
        if ((seats & seat_bit(seat)) != 0) {
            numbers.push_back(seat);
        }
    }
    return fmt::format("player{} {}", numbers.size() == 1 ? "" : "s", fmt::join(numbers, ", "));
}

class PlayWindow final : public MatchWindow {
public:
    PlayWindow(const detail::GameAdapter& game, std::unique_ptr<Display> display, std::string place)
        : game_(&game), display_(std::move(display)), picture_(game), place_(std::move(place)) {}

    bool update(SessionBase& session) override {
        bool open = true;
        for (SDL_Event event; SDL_PollEvent(&event) != 0;) {
            open = open && !asks_to_leave(event);
            devices_.handle(event);
            if (!display_->handle_common(event, picture_) && event.type == SDL_KEYDOWN &&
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
            picture_.reframe();
        }
        if (display_->frame_due()) {
            display_->present([&](Pen& pen) { draw(pen, session); });
        }
        return open;
    }

    Controls take_controls() override {
        Controls controls = devices_.take();
        const Spot pointer = picture_.camera().to_world(display_->pointer());
        controls.pointer = {from_double(pointer.x), from_double(pointer.y)};
        return controls;
    }

    void announce(std::string text) override {
        news_.emplace_back(Clock::now(), std::move(text));
        if (news_.size() > max_news) {
            news_.pop_front();
        }
    }

private:
    using Clock = std::chrono::steady_clock;

    static constexpr std::size_t max_news = 4;
    static constexpr std::chrono::seconds news_time{5};
    static constexpr std::chrono::seconds hint_time{8};
    static constexpr std::chrono::milliseconds noticeable_stall{500};

    void handle_key(SessionBase& session, SDL_Keycode key) {
        if (key == SDLK_p) {
            if (const Status status = session.paused() ? session.resume() : session.pause(); !status) {
                announce(status.error().message);
            }
        } else if (key == SDLK_h || key == SDLK_F1) {
            helping_ = !helping_;
        }
    }

    void draw_waiting(Pen& pen, const SessionBase& session) const {
        pen.gradient(palette::sky_top.faded(0.85), palette::sky_bottom.faded(0.85));
        const double middle = pen.width() / 2;
        const bool connecting = session.phase() == SessionPhase::connecting;
        const char* waiting = session.phase() == SessionPhase::lobby ? "Waiting for players" : "Loading";
        pen.text({middle, 250}, game_->traits().name, {palette::dim, 18, 0.5});
        pen.text({middle, 300}, connecting ? "Connecting" : waiting, {palette::text, 40, 0.5, true});
        pen.text({middle, 350}, (session.is_host() ? "Friends can join on " : "") + place_,
                 {palette::accent, 18, 0.5});
        if (connecting) {
            return;
        }
        SeatSet taken = 0;
        for (const PeerInfo& peer : session.peers()) {
            for (const SeatInfo& seat : peer.seats) {
                taken |= seat_bit(seat.seat);
            }
        }
        const auto seats = static_cast<int>(session.settings().seats);
        const int columns = std::min(seats, 16);
        for (int seat = 0; seat < seats; ++seat) {
            const int row = seat / columns;
            const Dot center{middle + 36 * (seat % columns - (columns - 1) / 2.0), 410.0 + 36 * row};
            const bool filled = (taken & seat_bit(seat)) != 0;
            pen.circle(center, 12, filled ? Style{palette::good} : Style{{}, palette::dim, 2});
        }
    }

    void draw_status(Pen& pen, const SessionBase& session) const {
        const PeerStats stats = session.stats();
        const double y = picture_height - 15;
        pen.panel({-10, picture_height - 30}, pen.width() + 20, 40);
        const std::string line =
            fmt::format("ping {:3.0f} ms   delay {}   rollbacks {}   stalls {}   ",
                        std::chrono::duration<double, std::milli>(stats.round_trip).count(),
                        stats.input_delay, stats.rollbacks, stats.stalls);
        const double used =
            pen.text({panel_margin, y}, line, {.paint = palette::dim, .size = 13, .monospace = true});
        const std::string mended = stats.desyncs == 0 ? "" : fmt::format(", desyncs {}", stats.desyncs);
        pen.text(
            {panel_margin + used, y}, fmt::format("in sync to tick {}{}", stats.agreed_tick, mended),
            {.paint = stats.desyncs == 0 ? palette::good : palette::alarm, .size = 13, .monospace = true});
        pen.text({pen.width() - panel_margin, y}, "H: help", {palette::dim, 13, 1});
    }

    /// Why nothing moves; empty while the match runs.
    [[nodiscard]] std::string hold_up(const SessionBase& session) const {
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

    void draw_messages(Pen& pen, const SessionBase& session) const {
        const double middle = pen.width() / 2;
        const std::string_view hint = game_->traits().help;
        if (!hint.empty() && (helping_ || !started_at_ || Clock::now() - *started_at_ < hint_time)) {
            draw_notice(pen, {middle, picture_height - 58}, hint);
        }
        double y = 110;
        for (auto item = news_.rbegin(); item != news_.rend() && Clock::now() - item->first < news_time;
             ++item) {
            draw_notice(pen, {middle, std::exchange(y, y + 32)}, item->second, palette::caution, 14);
        }
        if (const std::string reason = hold_up(session); !reason.empty()) {
            draw_notice(pen, {middle, 300}, reason, palette::text, reason.size() > 40 ? 16 : 28);
        }
        if (helping_) {
            Listing help{"Keys",
                         {{"arrows, WASD", "the stick"},
                          {"Space, X, C, V", "the buttons"},
                          {"P", "pause (the host)"}}};
            add_common_help(help);
            draw_listing(pen, {middle, 170}, 0.5, help);
        }
    }

    void draw(Pen& pen, const SessionBase& session) {
        const Simulation& current = session.current_simulation();
        const Simulation& previous = session.previous_simulation();
        Frame frame{session.tick(),
                    {&current, game_->world(current)},
                    {&previous, game_->world(previous)},
                    to_double(session.fraction())};
        for (const int seat : session.local_seats()) {
            frame.local_seats |= seat_bit(seat);
        }
        if (started_at_ || session.is_host()) {
            picture_.note(frame);
            picture_.draw(pen, frame);
        } else {
            // A guest has no state worth drawing until the host's arrives.
            pen.gradient(palette::sky_top, palette::sky_bottom);
        }
        if (started_at_) {
            draw_status(pen, session);
        } else if (session.phase() != SessionPhase::closed) {
            draw_waiting(pen, session);
        }
        draw_messages(pen, session);
    }

    const detail::GameAdapter* game_;
    std::unique_ptr<Display> display_;
    Devices devices_;
    Picture picture_;
    std::string place_;
    std::deque<std::pair<Clock::time_point, std::string>> news_;
    std::optional<Clock::time_point> started_at_;
    Clock::time_point moved_at_;
    std::uint32_t last_tick_ = 0;
    bool helping_ = false;
};

}  // namespace

Result<std::unique_ptr<MatchWindow>> open_match_window(const detail::GameAdapter& game,
                                                       const std::string& place) {
    auto display = Display::open(fmt::format("{} - {}", game.traits().name, place), 1280, 720);
    if (!display) {
        return display.error();
    }
    return std::unique_ptr<MatchWindow>(std::make_unique<PlayWindow>(game, std::move(*display), place));
}

}  // namespace instep::app

#include "viewer/live_view.hpp"

#include <instep/replay/detail/seats.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace instep::app {
namespace {

constexpr std::chrono::milliseconds noticeable_stall{500};

std::string seats_in_words(SeatSet seats) {
    std::vector<int> numbers;
    for (const int seat : detail::each_seat(seats)) {
        numbers.push_back(seat);
    }
    return fmt::format("player{} {}", numbers.size() == 1 ? "" : "s", fmt::join(numbers, ", "));
}

}  // namespace

SeatSet LiveView::own_seats(const SessionBase& session) const {
    SeatSet seats = 0;
    for (const int seat : session.local_seats()) {
        seats |= seat_bit(seat);
    }
    return seats & ~bots_;
}

void LiveView::follow(const SessionBase& session) {
    if (session.tick() != last_tick_ || session.phase() != SessionPhase::playing) {
        last_tick_ = session.tick();
        moved_at_ = Clock::now();
    }
    if (!started_at_ && session.phase() == SessionPhase::playing) {
        started_at_ = Clock::now();
        renderer_.reset_camera();
    }
}

void LiveView::handle(const SessionBase& session, const SessionEvent& event) {
    using Kind = SessionEvent::Kind;
    kill_cam_.handle(session, event, own_seats(session));
    if (event.kind == Kind::effect && !event.catching_up) {
        // One that a rollback has found is shown from its beginning, however late that is.
        effects_.add(event.handle, session.tick(), event.data);
    } else if (event.kind == Kind::effect_cancelled) {
        effects_.cancel(event.handle);
    } else if (event.kind == Kind::started && views_ != nullptr) {
        views_->reset();
    }
}

Controls LiveView::complete(Controls controls, ScreenPoint pointer) {
    if (controls.pressed != decltype(controls.pressed){}) {
        kill_cam_.stop();
    }
    const Spot spot = renderer_.camera().to_world(pointer);
    controls.pointer = {from_double(spot.x), from_double(spot.y)};
    return controls;
}

std::string LiveView::stall_message(const SessionBase& session) const {
    if (session.phase() == SessionPhase::closed || session.phase() == SessionPhase::finished) {
        return session.status() ? "The match is over" : session.status().error().message;
    }
    if (session.paused()) {
        return "Paused";
    }
    if (Clock::now() - moved_at_ < noticeable_stall) {
        return {};
    }
    return "Waiting for " + (session.waiting_for() == 0 ? "the host" : seats_in_words(session.waiting_for()));
}

Frame LiveView::live_frame(const SessionBase& session, Clock::time_point now) {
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

void LiveView::draw(Painter& painter, const SessionBase& session) {
    const Clock::time_point now = Clock::now();
    const Frame live = live_frame(session, now);
    const std::optional<Frame> replayed = kill_cam_.frame(session, now);
    Frame frame = replayed.value_or(live);
    frame.local_seats = own_seats(session);
    if (started_at_ || session.is_host()) {
        renderer_.track(live);
        renderer_.draw(painter, frame);
    } else {
        // A guest has no state worth drawing until the host's arrives.
        painter.gradient(palette::background_top, palette::background_bottom);
    }
    if (replayed) {
        draw_banner(painter, {painter.width() / 2, screen_height - 100}, "Kill cam. A button skips it.",
                    palette::alarm, 20);
    }
}

}  // namespace instep::app

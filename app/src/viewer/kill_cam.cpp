#include "viewer/kill_cam.hpp"

#include <algorithm>

namespace instep::app {

void KillCam::handle(const SessionBase& session, const SessionEvent& event, SeatSet seats) {
    using Kind = SessionEvent::Kind;
    if (event.kind == Kind::effect && !event.catching_up) {
        const std::vector<int> local = session.local_seats();
        if (std::any_of(local.begin(), local.end(), [&](int seat) {
                return (seats & seat_bit(seat)) != 0 &&
                       game_->wants_kill_cam(session.current_simulation(), event.data, seat);
            })) {
            unconfirmed_.push_back(event.handle);
        }
    } else if (event.kind == Kind::effect_cancelled) {
        std::erase(unconfirmed_, event.handle);
    } else if (event.kind == Kind::effect_confirmed && std::erase(unconfirmed_, event.handle) != 0) {
        // The clip goes on for half a second after the event.
        due_ = event.tick + session.settings().tick_rate / 2;
    }
}

void KillCam::start(const SessionBase& session, Clock::time_point now) {
    due_.reset();
    started_at_ = now;
    // A clip that cannot be made or loaded is no reason to end the match.
    if (Result<Bytes> clip = session.clip()) {
        if (auto player = ReplayPlayer::open(Source::memory(std::move(*clip)), *game_->blank({}))) {
            playback_ = play_replay(*game_, std::move(*player));
        }
    }
}

std::optional<Frame> KillCam::frame(const SessionBase& session, Clock::time_point now) {
    if (due_ && session.confirmed_tick() >= *due_) {
        start(session, now);
    }
    if (!playback_) {
        return std::nullopt;
    }
    const Playback::Info& info = playback_->info();
    const double position =
        info.first_tick + std::chrono::duration<double>(now - started_at_).count() * info.tick_rate;
    std::optional<Frame> shown = playback_->play_to(position);
    if (!shown) {
        stop();
    }
    return shown;
}

}  // namespace instep::app

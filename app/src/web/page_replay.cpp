#include "web/page_replay.hpp"

#include <instep/replay/hash.hpp>
#include <instep/replay/verify.hpp>

namespace instep::app {

PageReplay::PageReplay(const GameAdapter& game, const Source& source)
    : playback_(play_replay(
          game, value_or_throw(ReplayPlayer::open(source, *game.blank({}), {.use_embedded_context = true})))),
      renderer_(game),
      position_(playback_->info().first_tick) {}

void PageReplay::toggle_pause() {
    paused_ = !paused_;
    if (!paused_ && playback_->frame().tick == playback_->info().last_tick) {
        seek(playback_->info().first_tick);
    }
}

void PageReplay::seek(std::uint32_t tick) {
    playback_->seek(tick);
    position_ = playback_->frame().tick;
}

void PageReplay::draw(Painter& painter) {
    // Time in which nothing was drawn, as in a hidden tab, is not played.
    constexpr double longest_frame_seconds = 0.1;
    const Clock::time_point now = Clock::now();
    const double seconds = std::chrono::duration<double>(now - std::exchange(drawn_at_, now)).count();
    position_ += paused_ ? 0 : std::min(seconds, longest_frame_seconds) * playback_->info().tick_rate;
    std::optional<Frame> frame = playback_->play_to(position_);
    if (!frame) {
        paused_ = true;
        position_ = playback_->frame().tick;
        frame = playback_->play_to(position_);
    }
    renderer_.track(*frame);
    renderer_.draw(painter, *frame);
}

Json PageReplay::status() const {
    return Json::object({{"phase", "replay"},
                         {"tick", playback_->frame().tick},
                         {"first_tick", playback_->info().first_tick},
                         {"last_tick", playback_->info().last_tick},
                         {"paused", paused_},
                         {"stall", playback_->warning()}});
}

Json verify_on_page(const GameAdapter& game, const Source& source) {
    constexpr std::size_t listed_fields = 4;
    const Verification result =
        value_or_throw(verify_replay(source, *game.blank({}), {.max_fields = listed_fields}));
    return Json::object({{"tick", result.tick},
                         {"hash", hash_text(result.hash)},
                         {"complete", result.complete},
                         {"sound", !result.mismatch && !result.damage},
                         {"text", to_string(result)}});
}

}  // namespace instep::app

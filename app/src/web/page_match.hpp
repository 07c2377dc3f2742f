#pragma once

#include "match/bot.hpp"
#include "match/setup.hpp"
#include "viewer/live_view.hpp"

#include <map>

namespace instep::app {

/// A match on the page: against bots, or in a room.
class PageMatch {
public:
    enum class Kind : std::uint8_t { bots, host, join };

    /// A longer recording stops, with a warning.
    static constexpr std::size_t max_recording_bytes = std::size_t{256} << 20U;

    /// It takes its settings from the arguments, which must outlive it, and throws a CommandError for bad
    /// ones. `ticket` reclaims a seat.
    PageMatch(const Invocation& call, Kind kind, const std::string& ticket);

    [[nodiscard]] SessionBase& session() { return *session_; }
    [[nodiscard]] const Bytes& recording() const { return recording_; }

    void update();
    void draw(Painter& painter) { view_->draw(painter, *session_); }
    /// What the page shows around the picture.
    [[nodiscard]] Json status() const;

private:
    template <class Options>
    void prepare(SessionPlan<Options>& plan);
    void read_input(int seat, std::span<std::uint8_t> input);
    void handle(const SessionEvent& event);

    Invocation call_;
    Bytes recording_;
    std::shared_ptr<BodyViews> views_;
    std::optional<SessionBase> session_;
    std::optional<LiveView> view_;
    /// By seat.
    std::map<int, Bot> bots_;
    bool over_ = false;
};

}  // namespace instep::app

#include "web/page_match.hpp"

#include "match/event_printer.hpp"
#include "match/network.hpp"
#include "match/seat_input.hpp"
#include "web/imports.hpp"

#include <fmt/format.h>

#include <array>

namespace instep::app {
namespace {

/// A tab that returns from the background may be seconds behind.
constexpr std::uint32_t page_catch_up_ticks = 32;
/// A phone may spend several of these seconds on the password.
constexpr std::chrono::seconds page_connect_timeout{20};

class BoundedRecording final : public Output {
public:
    explicit BoundedRecording(Bytes& target) : target_(&target) {}

    Status write(ByteView bytes) override {
        if (target_->size() + bytes.size() > PageMatch::max_recording_bytes) {
            return Error{fmt::format("a page records at most {} MiB", PageMatch::max_recording_bytes >> 20U)};
        }
        target_->insert(target_->end(), bytes.begin(), bytes.end());
        return {};
    }

private:
    Bytes* target_;
};

/// The controls without the pointer, and where that is on the screen.
std::pair<Controls, ScreenPoint> read_page_controls() {
    std::array<double, 6> values{};
    instep_page_controls(values.data());
    const auto [right, up, x, y, down, pressed] = values;
    const auto has = [](double set, std::size_t bit) {
        return (static_cast<unsigned>(set) >> bit & 1U) != 0;
    };
    Controls controls{.stick = {from_double(right), from_double(up)}};
    for (std::size_t i = 0; i < controls.buttons.size(); ++i) {
        controls.buttons[i] = has(down, i);
        controls.pressed[i] = has(pressed, i);
    }
    controls.pointer_down = has(down, controls.buttons.size());
    controls.clicked = has(pressed, controls.buttons.size());
    return {controls, {x, y}};
}

void report_event(EventLine line) {
    line.object.add("text", line.text);
    instep_page_event(line.object.text().c_str());
}

void report_warning(const std::string& text) {
    report_event({Json::object({{"event", "warning"}}), text});
}

}  // namespace

template <class Options>
void PageMatch::prepare(SessionPlan<Options>& plan) {
    views_ = plan.views;
    plan.options.local.report_folder.reset();
    plan.options.local.catch_up_ticks = page_catch_up_ticks;
}

PageMatch::PageMatch(const Invocation& call, Kind kind, const std::string& ticket) : call_(call) {
    const Arguments& arguments = call.arguments;
    std::unique_ptr<Transport> transport;
    if (kind != Kind::bots) {
        std::unique_ptr<DatagramSocket> socket = value_or_throw(browser_socket());
        transport = value_or_throw(kind == Kind::host
                                       ? open_room(std::move(socket), room_options(call))
                                       : join_room(std::move(socket), arguments.subject, room_options(call)));
    }
    SeatSet bot_seats = 0;
    if (kind == Kind::join) {
        JoinPlan plan = plan_joining(call);
        prepare(plan);
        plan.options.ticket = ticket;
        plan.options.connect_timeout = page_connect_timeout;
        session_ = begin_joining(call, std::move(transport), plan);
    } else {
        HostPlan plan = plan_hosting(call);
        prepare(plan);
        if (kind == Kind::bots) {
            plan.options.local_players = plan.options.match.seats;
            for (int seat = 1; seat < static_cast<int>(plan.options.match.seats); ++seat) {
                bots_.try_emplace(seat, call.game, arguments.seed * max_seats + seat);
                bot_seats |= seat_bit(seat);
            }
        }
        session_ = begin_hosting(call, std::move(transport), plan, /*replay=*/"");
    }
    throw_if_failed(
        session_->record(std::make_unique<BoundedRecording>(recording_), {.embed_context = true}));
    view_.emplace(call.game, views_.get(), bot_seats);
}

void PageMatch::read_input(int seat, std::span<std::uint8_t> input) {
    const auto found = bots_.find(seat);
    Bot* bot = found != bots_.end() ? &found->second : nullptr;
    std::optional<Controls> controls;
    if (bot == nullptr) {
        const auto [raw, pointer] = read_page_controls();
        controls = view_->complete(raw, pointer);
    }
    if (const Status sent = play_seat(*session_, call_.game, seat, input, bot, controls); !sent && !over_) {
        report_warning(sent.error().message);
    }
}

void PageMatch::handle(const SessionEvent& event) {
    using Event = SessionEvent::Kind;
    view_->handle(*session_, event);
    if (event.kind == Event::report) {
        instep_page_file("report", event.data.data(), event.data.size());
    } else if (event.kind == Event::abandoned) {
        report_warning("the match has gone on or ended without this player");
    } else if (event.kind == Event::closed) {
        // Once the match has finished, a failure to disconnect cleanly is not an error.
        const bool failed = !over_ && !session_->status();
        report_event({Json::object({{"event", "closed"}, {"failed", failed}}),
                      failed ? session_->status().error().message : event.text});
    } else if (EventLine line = event_line(*session_, event); !line.text.empty()) {
        report_event(std::move(line));
    }
    over_ = over_ || event.kind == Event::finished || event.kind == Event::abandoned;
    if (call_.options.on_event) {
        call_.options.on_event(*session_, event);
    }
}

void PageMatch::update() {
    const auto source = [this](int seat, std::uint32_t /*tick*/, std::span<std::uint8_t> input) {
        read_input(seat, input);
    };
    const bool was_over = over_;
    for (const SessionEvent& event : session_->update(LiveView::Clock::now().time_since_epoch(), source)) {
        handle(event);
    }
    view_->follow(*session_);
    if (over_ && !was_over) {
        session_->close();
    }
}

Json PageMatch::status() const {
    constexpr std::array phases{"connecting", "lobby", "loading", "playing", "finished", "closed"};
    std::size_t players = 0;
    for (const PeerInfo& peer : session_->peers()) {
        players += peer.connected ? peer.seats.size() : 0;
    }
    const PeerStats stats = session_->stats();
    return Json::object(
        {{"phase", phases.at(static_cast<std::size_t>(session_->phase()))},
         {"tick", session_->confirmed_tick()},
         {"is_host", session_->is_host()},
         {"paused", session_->paused()},
         {"players", players},
         {"seats", session_->settings().seats},
         {"peers", session_->peers().size()},
         {"ticket", session_->ticket()},
         {"stall", view_->started_at() ? view_->stall_message(*session_) : ""},
         {"recorded_bytes", recording_.size()},
         {"round_trip_ms", std::chrono::duration<double, std::milli>(stats.round_trip).count()},
         {"input_delay", stats.input_delay},
         {"rollbacks", stats.rollbacks},
         {"desyncs", stats.desyncs}});
}

}  // namespace instep::app

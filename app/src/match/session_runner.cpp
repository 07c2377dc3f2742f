#include "match/session_runner.hpp"

#include "match/event_printer.hpp"
#include "match/seat_input.hpp"
#include "match/stop_signals.hpp"
#include "match/ticket.hpp"
#include "windows/modal_loop_worker.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <thread>

namespace instep::app {
namespace {

/// How long the window stays after a match that the user did not leave, to show how it ended.
constexpr std::chrono::seconds closing_screen_time{2};

}  // namespace

SessionRunner::SessionRunner(const Invocation& call, SessionBase session, Options options)
    : call_(&call), session_(std::move(session)), options_(std::move(options)) {}

void SessionRunner::read_input(int seat, std::span<std::uint8_t> input) {
    Bot* bot = options_.bot ? &*options_.bot : nullptr;
    std::optional<Controls> controls;
    if (bot == nullptr && options_.window != nullptr) {
        controls = options_.window->take_controls();
    }
    if (const Status sent = play_seat(session_, call_->game, seat, input, bot, controls);
        !sent && !leaving_ && !options_.silent) {
        call_->console.warn(sent.error().message);
    }
}

bool SessionRunner::has_been_empty(std::chrono::nanoseconds now) {
    const bool in_reserve = options_.fleet != nullptr && !options_.fleet->allocated();
    const auto plays = [](const PeerInfo& peer) { return peer.connected && !peer.seats.empty(); };
    if (!options_.empty_seconds || in_reserve ||
        std::any_of(session_.peers().begin(), session_.peers().end(), plays)) {
        empty_since_.reset();
        return false;
    }
    empty_since_ = empty_since_.value_or(now);
    return now - *empty_since_ >= std::chrono::duration<double>(*options_.empty_seconds);
}

void SessionRunner::update(std::chrono::nanoseconds now) {
    const auto source = [this](int seat, std::uint32_t /*tick*/, std::span<std::uint8_t> input) {
        read_input(seat, input);
    };
    for (const SessionEvent& event : session_.update(now, source)) {
        handle(event);
        if (call_->options.on_event && !options_.silent) {
            call_->options.on_event(session_, event);
        }
    }
    const bool wanted = options_.fleet == nullptr || options_.fleet->update(session_, now);
    if (finished_ || match_lost_ || !wanted) {
        leave();
    } else if (!leaving_ && has_been_empty(now)) {
        if (options_.fleet != nullptr) {
            call_->console.warn(
                fmt::format("no player for {} s, so the server ends", *options_.empty_seconds));
        }
        leave();
    }
    const std::optional<double> interval = call_->arguments.stats;
    if (interval && !options_.silent && session_.phase() == SessionPhase::playing && now >= statistics_due_) {
        statistics_due_ = now + std::chrono::duration_cast<std::chrono::nanoseconds>(
                                    std::chrono::duration<double>(*interval));
        print_statistics(call_->console, session_, zones_.read(*call_->timer, session_.confirmed_tick()));
    }
}

void SessionRunner::handle(const SessionEvent& event) {
    using Kind = SessionEvent::Kind;
    match_lost_ = match_lost_ || event.kind == Kind::abandoned;
    if (match_lost_) {
        return;
    }
    started_ = started_ || event.kind == Kind::started;
    finished_ = finished_ || event.kind == Kind::finished;
    desynced_ = desynced_ ||
                (event.kind == Kind::desync && (session_.is_host() || event.peer == session_.local_peer()));
    write_failed_ = write_failed_ || event.kind == Kind::warning;
    if (options_.silent) {
        return;
    }
    if (event.kind == Kind::room) {
        room_ = event.text;
        if (options_.fleet != nullptr) {
            options_.fleet->set_room(room_);
        }
    }
    if (options_.window != nullptr) {
        options_.window->handle(session_, event);
    }
    // The ticket is saved before anything is printed, so that whoever sees the event finds the file.
    keep_ticket();
    std::string text = print_event(call_->console, session_, event);
    const bool noteworthy = event.tick != 1 && event.kind != Kind::started && event.kind != Kind::finished &&
                            event.kind != Kind::admitted;
    if (options_.window != nullptr && noteworthy && !text.empty()) {
        options_.window->announce(std::move(text));
    }
}

void SessionRunner::keep_ticket() {
    const std::string& path = call_->arguments.ticket;
    const std::string ticket = path.empty() ? "" : session_.ticket();
    if (ticket.empty() || std::exchange(saved_ticket_, ticket) == ticket) {
        return;
    }
    if (const Status saved = save_ticket(path, ticket); !saved) {
        handle({.kind = SessionEvent::Kind::warning, .text = saved.error().message});
    }
}

void SessionRunner::save() {
    const std::string& path = call_->arguments.save;
    if (path.empty() || options_.silent || !started_ || !session_.is_host()) {
        return;
    }
    const Result<Bytes> file = session_.save_match();
    if (const Status written = file ? write_file(to_path(path), *file, IfExists::overwrite) : file.error();
        !written) {
        handle({.kind = SessionEvent::Kind::warning,
                .text = "the match was not saved: " + written.error().message});
        return;
    }
    const std::uint32_t tick = session_.confirmed_tick();
    call_->console.print(Json::object({{"event", "saved"}, {"path", path}, {"tick", tick}}),
                         "tick " + std::to_string(tick) + ": saved the match in " + path_text(path));
}

void SessionRunner::leave() {
    if (std::exchange(leaving_, true)) {
        return;
    }
    save();
    if (finished_ || match_lost_) {
        session_.close();
    } else {
        session_.leave();
    }
}

int SessionRunner::exit_status() const {
    if (!finished_ && !options_.silent && session_.close_reason() == CloseReason::host_closed &&
        !session_.is_host()) {
        if (!started_) {
            call_->console.warn("the host closed the session before the match began");
        } else if (room_.empty()) {
            call_->console.warn(
                "the host has left; only those who join by a room's code can follow its successor");
        }
    }
    // Once the match has finished, a failure to disconnect cleanly is not an error.
    Status status = finished_ ? Status() : session_.status();
    if (match_lost_) {
        status = Error{"the match was lost: the host that answers now is playing another"};
    }
    if (!status) {
        const std::string& message = status.error().message;
        const bool named = message.find(options_.place) != std::string::npos;
        call_->console.warn(named ? message : options_.place + ": " + message);
    }
    if (desynced_ || session_.close_reason() == CloseReason::desynced) {
        return exit_states_differ;
    }
    if (!status) {
        return exit_network;
    }
    return write_failed_ ? exit_bad_input : exit_ok;
}

std::chrono::nanoseconds monotonic_time() {
    return std::chrono::steady_clock::now().time_since_epoch();
}

void run_until_in_room(SessionRunner& runner) {
    while (runner.room().empty() && !runner.closed() && !StopSignals::stop_requested()) {
        runner.update(monotonic_time());
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
}

void run_sessions(std::span<SessionRunner> runners, MatchWindow* window) {
    using Clock = std::chrono::steady_clock;
    SessionRunner& own = runners.front();
    bool staying = true;
    const auto update_sessions = [&] {
        staying = staying && !StopSignals::stop_requested();
        for (SessionRunner& runner : runners) {
            if (own.closed() || (!staying && &runner == &own)) {
                runner.leave();
            }
            runner.update(monotonic_time());
        }
    };
#ifdef _WIN32
    std::optional<windows::ModalLoopWorker> worker;
    if (window != nullptr) {
        worker.emplace(update_sessions);
    }
#endif
    const auto poll_and_sleep = [&] {
        if (window != nullptr) {
#ifdef _WIN32
            worker->run_during([&] { window->pump_events(); });
#else
            window->pump_events();
#endif
            staying = window->update(own.session()) && staying && !StopSignals::stop_requested();
        }
        // Packets are read only in an update, so a longer sleep would add to every round trip. An idle lobby
        // can afford one.
        const bool alone = window == nullptr && own.session().phase() == SessionPhase::lobby &&
                           own.session().peers().size() == 1;
        std::this_thread::sleep_for(std::chrono::milliseconds(alone ? 10 : 1));
    };
    while (!std::all_of(runners.begin(), runners.end(), std::mem_fn(&SessionRunner::closed))) {
        update_sessions();
        poll_and_sleep();
    }
    for (const auto end = Clock::now() + closing_screen_time;
         window != nullptr && staying && Clock::now() < end;) {
        poll_and_sleep();
    }
}

}  // namespace instep::app

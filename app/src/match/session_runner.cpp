#include "match/session_runner.hpp"

#include "match/event_printer.hpp"
#include "match/stop_signals.hpp"
#include "match/ticket.hpp"

#include <algorithm>
#include <thread>

namespace instep::app {
namespace {

/// How long the window stays after a match that the user did not leave, to show how it ended.
constexpr std::chrono::seconds closing_screen_time{2};

}  // namespace

SessionRunner::SessionRunner(const Invocation& call, SessionBase session, Options options)
    : call_(&call), session_(std::move(session)), options_(std::move(options)) {}

void SessionRunner::update(std::chrono::nanoseconds now) {
    const auto read_input = [this](int seat, std::uint32_t /*tick*/, std::span<std::uint8_t> input) {
        if (options_.bot) {
            options_.bot->play(session_.current_simulation(), seat, input);
        } else if (options_.window != nullptr) {
            call_->game.controls(session_.current_simulation(), options_.window->take_controls(), seat,
                                 input);
        }
    };
    for (const SessionEvent& event : session_.update(now, read_input)) {
        handle(event);
    }
    const bool wanted = options_.fleet == nullptr || options_.fleet->update(session_, now);
    if (finished_ || match_lost_ || !wanted) {
        leave();
    }
    const std::optional<double> interval = call_->arguments.stats;
    if (interval && !options_.silent && session_.phase() == SessionPhase::playing && now >= statistics_due_) {
        statistics_due_ = now + std::chrono::duration_cast<std::chrono::nanoseconds>(
                                    std::chrono::duration<double>(*interval));
        print_statistics(call_->console, session_);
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

void SessionRunner::leave() {
    if (std::exchange(leaving_, true)) {
        return;
    }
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
    const auto poll_and_sleep = [&] {
        staying =
            (window == nullptr || window->update(own.session())) && staying && !StopSignals::stop_requested();
        // Packets are read only in an update, so a longer sleep would add to every round trip. An idle lobby
        // can afford one.
        const bool alone = window == nullptr && own.session().phase() == SessionPhase::lobby &&
                           own.session().peers().size() == 1;
        std::this_thread::sleep_for(std::chrono::milliseconds(alone ? 10 : 1));
    };
    while (!std::all_of(runners.begin(), runners.end(), std::mem_fn(&SessionRunner::closed))) {
        for (SessionRunner& runner : runners) {
            if (own.closed() || (!staying && &runner == &own)) {
                runner.leave();
            }
            runner.update(monotonic_time());
        }
        poll_and_sleep();
    }
    for (const auto end = Clock::now() + closing_screen_time;
         window != nullptr && staying && Clock::now() < end;) {
        poll_and_sleep();
    }
}

}  // namespace instep::app

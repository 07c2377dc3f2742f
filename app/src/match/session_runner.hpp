#pragma once

#include "common/invocation.hpp"
#include "fleet/agones.hpp"
#include "match/bot.hpp"
#include "match/match_window.hpp"

#include <chrono>
#include <optional>
#include <span>
#include <string>

namespace instep::app {

/// Updates one session until it closes: feeds it a bot's or a window's inputs, and prints its events.
class SessionRunner {
public:
    struct Options {
        /// Without a bot or a window, its seat gets default-made inputs.
        std::optional<Bot> bot;
        MatchWindow* window = nullptr;
        /// It prints nothing, and keeps no ticket and no save.
        bool silent = false;
        /// What a failure's message begins with.
        std::string place;
        /// It starts the match, and may end it.
        Agones* fleet = nullptr;
        /// It ends once it has had no player for this long. In a fleet, that counts from its allocation.
        std::optional<double> empty_seconds;
    };

    SessionRunner(const Invocation& call, SessionBase session, Options options);

    [[nodiscard]] SessionBase& session() { return session_; }
    [[nodiscard]] bool closed() const { return session_.phase() == SessionPhase::closed; }
    [[nodiscard]] bool finished() const { return finished_; }

    /// The code of its room; empty until that is known.
    [[nodiscard]] const std::string& room() const { return room_; }

    void set_window(MatchWindow* window) { options_.window = window; }

    void update(std::chrono::nanoseconds now);
    /// Closes the session gracefully; a room's host hands an unfinished match over. It takes further updates
    /// to finish.
    void leave();
    /// Once it is closed: prints what went wrong, if anything did, and returns the exit status.
    [[nodiscard]] int exit_status() const;

private:
    void handle(const SessionEvent& event);
    void read_input(int seat, std::span<std::uint8_t> input);
    void keep_ticket();
    void save();
    [[nodiscard]] bool has_been_empty(std::chrono::nanoseconds now);

    const Invocation* call_;
    SessionBase session_;
    Options options_;
    std::chrono::nanoseconds statistics_due_{};
    std::optional<std::chrono::nanoseconds> empty_since_;
    ZoneReader zones_;
    std::string room_;
    std::string saved_ticket_;
    bool match_lost_ = false;
    bool leaving_ = false;
    bool started_ = false;
    bool finished_ = false;
    bool desynced_ = false;
    bool write_failed_ = false;
};

/// The time of a monotonic clock.
std::chrono::nanoseconds monotonic_time();

/// Runs a session in real time until its room is open, or it has closed.
void run_until_in_room(SessionRunner& runner);

/// Runs the sessions in real time until all are closed. The first one is the user's: it is shown in the
/// window, if there is one, and leaves when `StopSignals` says so.
void run_sessions(std::span<SessionRunner> runners, MatchWindow* window);

}  // namespace instep::app

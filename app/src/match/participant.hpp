#pragma once

#include "cli/commands.hpp"
#include "match/bot.hpp"
#include "match/window.hpp"

#include <chrono>
#include <optional>
#include <span>
#include <string>

namespace instep::app {

/// One session, from its start to its goodbyes, and whoever plays in it.
class Participant {
public:
    struct Options {
        /// Without a bot or a window, its seat gets default-made inputs.
        std::optional<Bot> bot;
        MatchWindow* window = nullptr;
        /// It prints nothing and keeps no ticket.
        bool silent = false;
        /// What a failure's message begins with.
        std::string place;
    };

    Participant(const Invocation& call, SessionBase session, Options options);

    [[nodiscard]] SessionBase& session() { return session_; }
    [[nodiscard]] bool closed() const { return session_.phase() == SessionPhase::closed; }
    [[nodiscard]] bool finished() const { return finished_; }

    void update(std::chrono::nanoseconds now);
    /// Begins to leave in good order.
    void leave();
    /// Once it is closed: prints what went wrong, if anything did, and returns the exit status.
    [[nodiscard]] int conclude() const;

private:
    void handle(const SessionEvent& event);

    const Invocation* call_;
    SessionBase session_;
    Options options_;
    std::chrono::nanoseconds statistics_due_{};
    bool match_lost_ = false;
    bool leaving_ = false;
    bool finished_ = false;
    bool desynced_ = false;
    bool lost_a_file_ = false;
};

/// Runs the sessions in real time until all are closed. The first one is the user's: it is shown in the
/// window, if there is one, and leaves on SIGINT or SIGTERM.
void play(std::span<Participant> participants, MatchWindow* window);

/// While it lives, SIGINT and SIGTERM ask `play` to leave, and a closed pipe does not end the process.
class StopSignals {
public:
    StopSignals();
    StopSignals(const StopSignals&) = delete;
    StopSignals& operator=(const StopSignals&) = delete;
    ~StopSignals();

private:
    std::vector<std::pair<int, void (*)(int)>> replaced_;
};

}  // namespace instep::app

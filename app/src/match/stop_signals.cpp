#include "match/stop_signals.hpp"

#include <atomic>
#include <csignal>

namespace instep::app {
namespace {

std::atomic<bool> stop_signalled{false};

void request_stop(int number) {
    // Windows restores the default before it calls a handler, and a second signal must not cut the replay.
    std::signal(number, request_stop);
    stop_signalled = true;
}

}  // namespace

StopSignals::StopSignals() {
    stop_signalled = false;
    replace(SIGINT, request_stop);
    replace(SIGTERM, request_stop);
#ifdef SIGHUP
    // A program started by nohup ignores it, and is meant to outlive its terminal.
    if (replace(SIGHUP, SIG_IGN) != SIG_IGN) {
        std::signal(SIGHUP, request_stop);
    }
#endif
#ifdef SIGBREAK
    replace(SIGBREAK, request_stop);
#endif
#ifdef SIGPIPE
    replace(SIGPIPE, SIG_IGN);
#endif
}

StopSignals::~StopSignals() {
    for (const auto& [number, handler] : replaced_) {
        std::signal(number, handler);
    }
}

bool StopSignals::stop_requested() {
    return stop_signalled;
}

StopSignals::Handler StopSignals::replace(int number, Handler handler) {
    return replaced_.emplace_back(number, std::signal(number, handler)).second;
}

}  // namespace instep::app

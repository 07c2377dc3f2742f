#include "match/stop_signals.hpp"

#include <atomic>
#include <csignal>

#ifdef _WIN32
#include <windows.h>
#endif

namespace instep::app {
namespace {

std::atomic<bool> stop_signalled{false};

void request_stop(int number) {
    // Some systems restore the default before they call a handler, and a second signal must not cut the
    // replay.
    std::signal(number, request_stop);
    stop_signalled = true;
}

#ifdef _WIN32
std::atomic<int> stop_listeners{0};

/// Windows calls this on a thread of its own. For a closed console it ends the process when this returns, or
/// after five seconds, so this waits for `main` to end it first.
BOOL WINAPI handle_console_event(DWORD event) {
    if (stop_listeners == 0) {
        return FALSE;
    }
    stop_signalled = true;
    if (event != CTRL_C_EVENT && event != CTRL_BREAK_EVENT) {
        Sleep(INFINITE);
    }
    return TRUE;
}
#endif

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
#ifdef _WIN32
    // The last handler is asked first, so this follows the one that `signal` adds. It is never removed, since
    // that would wait for a call to return.
    [[maybe_unused]] static const BOOL added = SetConsoleCtrlHandler(handle_console_event, TRUE);
    ++stop_listeners;
#endif
#ifdef SIGPIPE
    replace(SIGPIPE, SIG_IGN);
#endif
}

StopSignals::~StopSignals() {
#ifdef _WIN32
    --stop_listeners;
#endif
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

#pragma once

#include <utility>
#include <vector>

namespace instep::app {

/// While it lives, what asks a program to end (SIGINT, SIGTERM, SIGHUP and Windows' console events) only sets
/// a flag, so that a match and its replay can be ended properly. A closed pipe does not end the process.
class StopSignals {
public:
    StopSignals();
    StopSignals(const StopSignals&) = delete;
    StopSignals& operator=(const StopSignals&) = delete;
    ~StopSignals();

    /// Whether one of those signals has come.
    static bool stop_requested();

private:
    using Handler = void (*)(int);

    /// Returns the handler that was there.
    Handler replace(int number, Handler handler);

    std::vector<std::pair<int, Handler>> replaced_;
};

}  // namespace instep::app

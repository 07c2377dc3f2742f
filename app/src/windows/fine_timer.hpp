#pragma once

#ifdef _WIN32

namespace instep::app::windows {

/// While it lives, a sleep ends within about a millisecond of its time. By default Windows wakes a thread
/// only every 15.6 ms, which is most of a tick.
class FineTimer {
public:
    FineTimer();
    FineTimer(const FineTimer&) = delete;
    FineTimer& operator=(const FineTimer&) = delete;
    ~FineTimer();
};

}  // namespace instep::app::windows

#endif

#pragma once

#ifdef _WIN32

#include <chrono>
#include <condition_variable>
#include <exception>
#include <functional>
#include <mutex>
#include <optional>
#include <thread>

namespace instep::app::windows {

/// While a window is dragged or resized, its menu is open or a button of its title bar is held, Windows runs
/// a modal loop, and the call that pumps events does not return. This does the caller's work meanwhile, on
/// another thread. A timer would not do, since not all of those loops dispatch one.
class ModalLoopWorker {
public:
    explicit ModalLoopWorker(std::function<void()> work);
    ModalLoopWorker(const ModalLoopWorker&) = delete;
    ModalLoopWorker& operator=(const ModalLoopWorker&) = delete;
    ~ModalLoopWorker();

    /// Calls `pump`, which must share nothing with the work. The work runs only within this call, and what
    /// it throws is thrown from here.
    void run_during(const std::function<void()>& pump);

private:
    using Clock = std::chrono::steady_clock;

    void serve();

    std::function<void()> work_;
    std::mutex mutex_;
    std::condition_variable wake_;
    std::optional<Clock::time_point> pumping_since_;
    std::exception_ptr failure_;
    bool stopping_ = false;
    std::thread thread_;
};

}  // namespace instep::app::windows

#endif

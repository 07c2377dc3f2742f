#include "windows/modal_loop_worker.hpp"

#ifdef _WIN32

#include <utility>

namespace instep::app::windows {
namespace {

/// A pump that takes longer than this is in a modal loop.
constexpr std::chrono::milliseconds longest_pump{8};
constexpr std::chrono::milliseconds work_interval{1};

}  // namespace

ModalLoopWorker::ModalLoopWorker(std::function<void()> work)
    : work_(std::move(work)), thread_([this] { serve(); }) {}

ModalLoopWorker::~ModalLoopWorker() {
    {
        const std::lock_guard lock(mutex_);
        stopping_ = true;
    }
    wake_.notify_one();
    thread_.join();
}

void ModalLoopWorker::run_during(const std::function<void()>& pump) {
    std::unique_lock lock(mutex_);
    pumping_since_ = Clock::now();
    lock.unlock();
    pump();
    lock.lock();
    pumping_since_.reset();
    if (failure_) {
        std::rethrow_exception(failure_);
    }
}

void ModalLoopWorker::serve() {
    std::unique_lock lock(mutex_);
    while (!stopping_ && !failure_) {
        const bool blocked = pumping_since_ && Clock::now() - *pumping_since_ > longest_pump;
        try {
            if (blocked) {
                work_();
            }
        } catch (...) {
            failure_ = std::current_exception();
        }
        wake_.wait_for(lock, blocked ? work_interval : longest_pump);
    }
}

}  // namespace instep::app::windows

#endif

#pragma once

#include <instep/net/socket.hpp>

#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>

namespace instep::app {

/// Waits for a socket on a thread of its own, so that its owner can wait for something else meanwhile.
class SocketWatcher {
public:
    SocketWatcher(DatagramSocket& socket, std::function<void()> wake)
        : socket_(&socket), wake_(std::move(wake)), thread_([this] { run(); }) {}
    SocketWatcher(const SocketWatcher&) = delete;
    SocketWatcher& operator=(const SocketWatcher&) = delete;

    ~SocketWatcher() {
        {
            const std::lock_guard lock(mutex_);
            stopping_ = true;
        }
        changed_.notify_one();
        thread_.join();
    }

    /// Has `wake` called once a datagram waits or the limit has passed. A watch that is under way goes on.
    void watch(std::chrono::nanoseconds limit) {
        {
            const std::lock_guard lock(mutex_);
            limit_ = limit;
        }
        changed_.notify_one();
    }

private:
    void run() {
        std::unique_lock lock(mutex_);
        while (true) {
            changed_.wait(lock, [this] { return stopping_ || limit_; });
            if (stopping_) {
                return;
            }
            const std::chrono::nanoseconds limit = limit_.value_or(std::chrono::nanoseconds{});
            lock.unlock();
            socket_->wait(limit);
            lock.lock();
            limit_.reset();
            wake_();
        }
    }

    DatagramSocket* socket_;
    std::function<void()> wake_;
    std::mutex mutex_;
    std::condition_variable changed_;
    std::optional<std::chrono::nanoseconds> limit_;
    bool stopping_ = false;
    std::thread thread_;
};

}  // namespace instep::app

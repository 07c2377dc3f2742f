#pragma once

// Matches between real processes, on 127.0.0.1 only.

#include "process.hpp"

#include <atomic>
#include <chrono>
#include <cstdint>
#include <list>
#include <string_view>
#include <thread>

namespace app_test {

/// A UDP socket on a free port of 127.0.0.1.
class Socket {
public:
    Socket();
    Socket(const Socket&) = delete;
    Socket& operator=(const Socket&) = delete;
    ~Socket();

    [[nodiscard]] int handle() const { return handle_; }
    [[nodiscard]] std::uint16_t port() const { return port_; }
    void send(std::uint16_t port, std::string_view bytes) const;

private:
    int handle_;
    std::uint16_t port_ = 0;
};

/// Carries one client's datagrams to a host and back, late or never.
class Relay {
public:
    Relay(std::uint16_t host_port, std::chrono::milliseconds round_trip, unsigned loss_percent);
    Relay(const Relay&) = delete;
    Relay& operator=(const Relay&) = delete;
    ~Relay();

    [[nodiscard]] std::uint16_t port() const { return front_.port(); }
    void set_loss(unsigned percent) { loss_percent_ = percent; }

private:
    void carry(std::uint16_t host_port, std::chrono::milliseconds delay);

    Socket front_;
    Socket back_;
    std::atomic<unsigned> loss_percent_;
    std::atomic<bool> open_ = true;
    std::thread thread_;
};

/// A host and whoever joins it.
class Match {
public:
    Match(const Folder& folder, const std::string& flags, const Launch& launch = {});

    [[nodiscard]] Process& host() { return processes_.front(); }
    [[nodiscard]] std::uint16_t port() const { return port_; }
    /// The arguments of a command that joins it.
    [[nodiscard]] std::string join_command(const std::string& flags) const;

    Process& join(const std::string& flags, const Launch& launch = {});
    /// Joins over a link with a round trip of 80 ms that loses 5% of the packets.
    Process& join_from_afar(const std::string& flags);
    [[nodiscard]] Relay& last_relay() { return relays_.back(); }

private:
    const Folder* folder_;
    std::list<Relay> relays_;
    std::list<Process> processes_;
    std::uint16_t port_ = 0;
};

/// Requires that all exit with 0 on the same tick and hash, and gives the first one's `finished` event.
Json require_agreement(const std::vector<Process*>& peers);

/// Waits until a process that was given --stats has passed a tick.
void await_tick(Process& peer, int tick);

}  // namespace app_test

#pragma once

// The operating system's sockets and resolver. Only system_network.cpp sees its headers.

#include <chrono>
#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include <instep/net/socket.hpp>

namespace instep::net {

/// A UDP socket of one address family, which never blocks.
class SystemSocket {
public:
    /// Holds a POSIX descriptor or a Winsock handle.
    using Handle = std::intptr_t;

    /// Opens a socket on that address and port. If that fails, `is_open` is false.
    explicit SystemSocket(const Endpoint& local);
    SystemSocket(const SystemSocket&) = delete;
    SystemSocket& operator=(const SystemSocket&) = delete;
    ~SystemSocket();

    [[nodiscard]] bool is_open() const { return error_ == 0; }
    [[nodiscard]] bool port_was_taken() const;
    /// Why it is not open.
    [[nodiscard]] Error failure() const;

    [[nodiscard]] Handle handle() const { return handle_; }
    /// What it is bound to, with the port that it got.
    [[nodiscard]] const Endpoint& local() const { return local_; }
    /// The addresses of its family on the interfaces that are up, with its port.
    [[nodiscard]] std::vector<Endpoint> interface_endpoints() const;

    /// From now on, answers each sender from the address that it used. A machine with several would otherwise
    /// pick one by its routes, and the sender's router would drop the answer. It works on Linux only.
    void answer_from_asked_address();

    void send(const Endpoint& to, std::span<const std::uint8_t> bytes);
    bool receive(Datagram& datagram);

    /// Waits until either socket has a datagram. One of them may be null.
    static void wait(const SystemSocket* first, const SystemSocket* second, std::chrono::nanoseconds limit);

private:
    using Address = decltype(Endpoint::address);

    void remember_asked(const Endpoint& sender, const Address& asked);
    [[nodiscard]] const Address* asked_by(const Endpoint& sender) const;

    Handle handle_ = -1;
    Endpoint local_;
    int error_ = 0;
    // Two generations, so that a flood of senders costs bounded memory and displaces no regular one.
    std::map<Endpoint, Address> asked_;
    std::map<Endpoint, Address> asked_earlier_;
};

/// Asks the system for the addresses of a name, IPv4 first. It blocks.
Result<std::vector<Endpoint>> resolve_name(const std::string& name, std::uint16_t port);

}  // namespace instep::net

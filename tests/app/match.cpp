#include "match.hpp"

#include "support/catch.hpp"

#include <instep/core/random.hpp>

#include <arpa/inet.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <deque>

namespace app_test {
namespace {

sockaddr_in local_address(std::uint16_t port) {
    sockaddr_in address{};
    address.sin_family = AF_INET;
    address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    address.sin_port = htons(port);
    return address;
}

std::string join_arguments(std::uint16_t port, const std::string& flags) {
    return "join 127.0.0.1:" + std::to_string(port) + " --json " + flags;
}

}  // namespace

Socket::Socket() : handle_(socket(AF_INET, SOCK_DGRAM, 0)) {
    sockaddr_in address = local_address(0);
    socklen_t size = sizeof(address);
    REQUIRE(bind(handle_, reinterpret_cast<sockaddr*>(&address), size) == 0);
    REQUIRE(getsockname(handle_, reinterpret_cast<sockaddr*>(&address), &size) == 0);
    fcntl(handle_, F_SETFD, FD_CLOEXEC);
    port_ = ntohs(address.sin_port);
}

Socket::~Socket() {
    close(handle_);
}

void Socket::send(std::uint16_t port, std::string_view bytes) const {
    const sockaddr_in address = local_address(port);
    sendto(handle_, bytes.data(), bytes.size(), 0, reinterpret_cast<const sockaddr*>(&address),
           sizeof(address));
}

Relay::Relay(std::uint16_t host_port, std::chrono::milliseconds round_trip, unsigned loss_percent)
    : loss_percent_(loss_percent), thread_(&Relay::carry, this, host_port, round_trip / 2) {}

Relay::~Relay() {
    open_ = false;
    thread_.join();
}

void Relay::carry(std::uint16_t host_port, std::chrono::milliseconds delay) {
    struct Parcel {
        std::chrono::steady_clock::time_point due;
        bool to_host;
        std::string bytes;
    };
    std::deque<Parcel> queue;
    instep::Random random(1);
    std::uint16_t client_port = 0;
    std::array<pollfd, 2> ends{{{front_.handle(), POLLIN, 0}, {back_.handle(), POLLIN, 0}}};
    while (open_) {
        poll(ends.data(), ends.size(), 2);
        const auto now = std::chrono::steady_clock::now();
        for (const pollfd& end : ends) {
            std::array<char, 2048> block{};
            sockaddr_in sender{};
            socklen_t sender_size = sizeof(sender);
            const ssize_t size = recvfrom(end.fd, block.data(), block.size(), MSG_DONTWAIT,
                                          reinterpret_cast<sockaddr*>(&sender), &sender_size);
            if (size >= 0 && random.below(100) >= loss_percent_) {
                const bool to_host = end.fd == front_.handle();
                client_port = to_host ? ntohs(sender.sin_port) : client_port;
                queue.push_back({now + delay, to_host, {block.data(), static_cast<std::size_t>(size)}});
            }
        }
        for (; !queue.empty() && queue.front().due <= now; queue.pop_front()) {
            const Parcel& parcel = queue.front();
            (parcel.to_host ? back_ : front_).send(parcel.to_host ? host_port : client_port, parcel.bytes);
        }
    }
}

Match::Match(const Folder& folder, const std::string& flags, const Launch& launch) : folder_(&folder) {
    processes_.emplace_back(folder, "host --bind 127.0.0.1 --port 0 --json " + flags, launch);
    port_ = host().event("listening").at("port");
}

std::string Match::join_command(const std::string& flags) const {
    return join_arguments(port_, flags);
}

Process& Match::join(const std::string& flags, const Launch& launch) {
    return processes_.emplace_back(*folder_, join_command(flags), launch);
}

Process& Match::join_from_afar(const std::string& flags) {
    const Relay& relay = relays_.emplace_back(port_, std::chrono::milliseconds(80), 5);
    return processes_.emplace_back(*folder_, join_arguments(relay.port(), flags));
}

Json require_agreement(const std::vector<Process*>& peers) {
    Json end = peers.front()->event("finished");
    for (Process* peer : peers) {
        REQUIRE(peer->wait() == 0);
        const Json own = peer->event("finished");
        REQUIRE(own.at("tick") == end.at("tick"));
        REQUIRE(own.at("hash") == end.at("hash"));
    }
    return end;
}

void await_tick(Process& peer, int tick) {
    peer.event("stats", [&](const Json& stats) { return stats.at("tick") >= tick; });
}

}  // namespace app_test

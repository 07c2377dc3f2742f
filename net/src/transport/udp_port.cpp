#include "transport/udp_port.hpp"

#include <algorithm>

#include <instep/replay/text.hpp>

namespace instep::net {

Result<std::unique_ptr<UdpPort>> UdpPort::open(const Endpoint& local) {
    auto socket = std::make_shared<SystemSocket>(local);
    if (!socket->is_open()) {
        return socket->failure();
    }
    auto opened = std::make_unique<UdpPort>();
    (local.is_ipv4() ? opened->ipv4_ : opened->ipv6_) = std::move(socket);
    return opened;
}

Result<std::unique_ptr<UdpPort>> UdpPort::open_both(std::uint16_t port) {
    // A free IPv4 port may be taken on IPv6.
    constexpr int tries = 16;
    for (int tried = 1;; ++tried) {
        auto ipv4 = std::make_shared<SystemSocket>(wildcard_endpoint(true, port));
        auto ipv6 = std::make_shared<SystemSocket>(wildcard_endpoint(false, ipv4->local().port));
        if (ipv6->port_was_taken() && port == 0 && tried < tries) {
            continue;
        }
        if (ipv4->port_was_taken() || (!ipv4->is_open() && !ipv6->is_open())) {
            return ipv4->failure();
        }
        if (ipv6->port_was_taken()) {
            return ipv6->failure();
        }
        // A machine may lack either family.
        auto opened = std::make_unique<UdpPort>();
        opened->ipv4_ = ipv4->is_open() ? ipv4 : nullptr;
        opened->ipv6_ = ipv6->is_open() ? ipv6 : nullptr;
        return opened;
    }
}

Result<std::unique_ptr<UdpPort>> UdpPort::open(const std::string& address, std::uint16_t port) {
    if (address.empty()) {
        return open_both(port);
    }
    const Result<Endpoint> local = local_endpoint(address, port);
    if (!local) {
        return local.error();
    }
    return open(*local);
}

void UdpPort::answer_from_asked_address() {
    for (SystemSocket* socket : {ipv4_reader_ ? nullptr : ipv4_.get(), ipv6_.get()}) {
        if (socket != nullptr && is_wildcard(socket->local())) {
            socket->answer_from_asked_address();
        }
    }
}

void UdpPort::send(const Endpoint& to, std::span<const std::uint8_t> bytes) {
    if (SystemSocket* socket = socket_for(to)) {
        socket->send(to, bytes);
    }
}

bool UdpPort::receive_from_current(Datagram& datagram) {
    if (reading_ipv4_ && ipv4_reader_) {
        return ipv4_reader_(datagram);
    }
    SystemSocket* socket = (reading_ipv4_ ? ipv4_ : ipv6_).get();
    return socket != nullptr && socket->receive(datagram);
}

// The families take turns, so that a flood on one cannot starve the other. Longer turns save system calls.
bool UdpPort::receive(Datagram& datagram) {
    constexpr int reads_per_turn = 64;
    const auto change_family = [this] {
        reading_ipv4_ = !reading_ipv4_;
        reads_in_turn_ = 0;
    };
    if (++reads_in_turn_ > reads_per_turn) {
        change_family();
    }
    if (receive_from_current(datagram)) {
        return true;
    }
    change_family();
    if (receive_from_current(datagram)) {
        return true;
    }
    reading_ipv4_ = !reading_ipv4_;
    return false;
}

void UdpPort::wait(std::chrono::nanoseconds limit) {
    SystemSocket::wait(ipv4_.get(), ipv6_.get(), limit);
}

std::vector<Endpoint> UdpPort::local_endpoints() const {
    std::vector<Endpoint> found;
    for (const SystemSocket* socket : {ipv4_.get(), ipv6_.get()}) {
        if (socket != nullptr && is_wildcard(socket->local())) {
            const std::vector<Endpoint> all = socket->interface_endpoints();
            std::remove_copy_if(all.begin(), all.end(), std::back_inserter(found), is_link_local);
        } else if (socket != nullptr) {
            found.push_back(socket->local());
        }
    }
    std::stable_partition(found.begin(), found.end(),
                          [](const Endpoint& each) { return !each.is_loopback(); });
    return found;
}

std::optional<NameLookup::Answer> UdpPort::look_up(std::string_view address, std::uint16_t port_if_none) {
    const Result<HostAndPort> split = split_address(address, port_if_none);
    if (!split) {
        return split.error();
    }
    if (split->port == 0) {
        return Error{"the port of " + in_quotes(address) + " must be a number from 1 to 65535"};
    }
    const std::pair key(split->host, split->port);
    if (lookups_.size() >= max_lookups && !lookups_.contains(key) && !split->numeric) {
        // Nobody may be waiting for an answer that has come, and whoever is will ask again.
        const auto answered = std::find_if(lookups_.begin(), lookups_.end(),
                                           [](const auto& each) { return each.second.answer() != nullptr; });
        if (answered == lookups_.end()) {
            return std::nullopt;
        }
        lookups_.erase(answered);
    }
    const NameLookup::Answer* const ready = lookups_.try_emplace(key, *split).first->second.answer();
    if (ready == nullptr) {
        return std::nullopt;
    }
    NameLookup::Answer answer = *ready;
    lookups_.erase(key);
    if (answer) {
        std::erase_if(*answer, [this](const Endpoint& each) { return socket_for(each) == nullptr; });
        if (answer->empty()) {
            return Error{in_quotes(address) + " has no " + (ipv4_ ? "IPv4" : "IPv6") +
                         " address, and this socket has no other kind"};
        }
    }
    return answer;
}

Result<Endpoint> local_endpoint(const std::string& address, std::uint16_t port) {
    const Result<HostAndPort> split = split_address(address, port);
    if (!split) {
        return split.error();
    }
    if (split->port != port) {
        return Error{"the address to listen on, " + in_quotes(address) + ", must not name a port"};
    }
    if (const std::optional<Endpoint>& numeric = split->numeric) {
        return *numeric;
    }
    const Result<std::vector<Endpoint>> found = resolve_name(split->host, port);
    if (!found) {
        return found.error();
    }
    return found->front();
}

}  // namespace instep::net

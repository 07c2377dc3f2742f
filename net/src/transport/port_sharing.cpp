#include "transport/port_sharing.hpp"

#include <deque>

namespace instep::net {
namespace {

struct PortInboxes {
    std::unique_ptr<DatagramSocket> socket;
    std::deque<Datagram> plain_udp;
    std::deque<Datagram> room;

    std::deque<Datagram>& of(PortProtocol protocol) {
        return protocol == PortProtocol::room ? room : plain_udp;
    }
};

class PortShare final : public DatagramSocket {
public:
    PortShare(std::shared_ptr<PortInboxes> port, PortProtocol protocol)
        : port_(std::move(port)), protocol_(protocol) {}

    void send(const Endpoint& to, std::span<const std::uint8_t> bytes) override {
        port_->socket->send(to, bytes);
    }

    bool receive(Datagram& datagram) override {
        if (std::deque<Datagram>& inbox = port_->of(protocol_); !inbox.empty()) {
            datagram = std::move(inbox.front());
            inbox.pop_front();
            return true;
        }
        for (std::size_t read = 0; read < max_waiting_datagrams && port_->socket->receive(datagram); ++read) {
            const PortProtocol protocol = protocol_of(datagram.bytes);
            if (protocol == protocol_) {
                return true;
            }
            if (protocol != PortProtocol::enet && port_->of(protocol).size() < max_waiting_datagrams) {
                port_->of(protocol).push_back(datagram);
            }
        }
        return false;
    }

    void wait(std::chrono::nanoseconds limit) override {
        // What another protocol has read already would not end the wait.
        if (Datagram next; receive(next)) {
            port_->of(protocol_).push_front(std::move(next));
        } else {
            port_->socket->wait(limit);
        }
    }

    [[nodiscard]] std::vector<Endpoint> local_endpoints() const override {
        return port_->socket->local_endpoints();
    }

    [[nodiscard]] std::optional<Result<std::vector<Endpoint>>> look_up(std::string_view address,
                                                                       std::uint16_t port_if_none) override {
        return port_->socket->look_up(address, port_if_none);
    }

private:
    std::shared_ptr<PortInboxes> port_;
    PortProtocol protocol_;
};

}  // namespace

SharedPort share_port(std::unique_ptr<DatagramSocket> socket) {
    const auto port = std::make_shared<PortInboxes>();
    port->socket = std::move(socket);
    return {std::make_unique<PortShare>(port, PortProtocol::plain_udp),
            std::make_unique<PortShare>(port, PortProtocol::room)};
}

}  // namespace instep::net

#include "websocket/websocket_port.hpp"

#include "websocket/socket_watcher.hpp"

#include <fmt/format.h>
#include <libwebsockets.h>

#include <algorithm>
#include <deque>
#include <map>

namespace instep::app {
namespace {

using Clock = std::chrono::steady_clock;

/// The address of the other end of a connection, with port 0.
Result<Endpoint> peer_address(lws* connection) {
    std::array<char, 64> text{};
    lws_get_peer_simple(connection, text.data(), text.size());
    const std::string_view whole = text.data();
    return Endpoint::parse(whole.substr(0, whole.find('%')));
}

/// The last address in X-Forwarded-For, which is the one that the proxy itself saw.
Result<Endpoint> forwarded_address(lws* connection) {
    std::array<char, 1024> text{};
    if (lws_hdr_copy(connection, text.data(), static_cast<int>(text.size()), WSI_TOKEN_X_FORWARDED_FOR) <=
        0) {
        return Error{"the proxy names no client"};
    }
    const std::string_view list = text.data();
    return Endpoint::parse(list.substr(list.find_last_of(", ") + 1));
}

class WebSocketPort final : public DatagramSocket {
public:
    WebSocketPort(std::unique_ptr<DatagramSocket> udp, WebSocketOptions options)
        : udp_(std::move(udp)), options_(std::move(options)) {}

    ~WebSocketPort() override {
        watcher_.reset();
        if (context_ != nullptr) {
            // The relay's last words are still queued.
            lws_service(context_, -1);
            lws_context_destroy(context_);
        }
    }

    /// Returns the port.
    Result<std::uint16_t> listen() {
        lws_context_creation_info info{};
        info.port = options_.port;
        info.protocols = protocols_.data();
        info.user = this;
        info.gid = info.uid = static_cast<decltype(info.uid)>(-1);
        info.timeout_secs = info.timeout_secs_ah_idle =
            static_cast<unsigned>(max_websocket_handshake_time.count());
        info.options = LWS_SERVER_OPTION_EXPLICIT_VHOSTS | LWS_SERVER_OPTION_FAIL_UPON_UNABLE_TO_BIND;
        if (!options_.address.empty()) {
            const Result<Endpoint> local = Endpoint::parse(options_.address);
            if (!local) {
                return local.error();
            }
            info.options |= local->is_ipv4() ? LWS_SERVER_OPTION_DISABLE_IPV6 : 0;
            info.iface = local->address == Endpoint{}.address || options_.address == "0.0.0.0"
                             ? nullptr
                             : options_.address.c_str();
        } else if (const std::vector<Endpoint> all = udp_->local_endpoints();
                   std::all_of(all.begin(), all.end(), std::mem_fn(&Endpoint::is_ipv4))) {
            info.options |= LWS_SERVER_OPTION_DISABLE_IPV6;
        }
        lws_set_log_level(0, nullptr);
        context_ = lws_create_context(&info);
        lws_vhost* host = context_ != nullptr ? lws_create_vhost(context_, &info) : nullptr;
        const int port = host != nullptr ? lws_get_vhost_listen_port(host) : 0;
        if (port <= 0) {
            return Error{
                fmt::format("cannot listen for WebSockets on TCP port {}{}{}: the port is taken or "
                            "forbidden, or the address is not this machine's",
                            options_.port, options_.address.empty() ? "" : " of ", options_.address)};
        }
        watcher_.emplace(*udp_, [this] { lws_cancel_service(context_); });
        return static_cast<std::uint16_t>(port);
    }

    void send(const Endpoint& to, std::span<const std::uint8_t> bytes) override {
        if (to.port >= first_udp_port) {
            udp_->send(to, bytes);
            return;
        }
        const auto found = by_endpoint_.find(to);
        Client* client = found != by_endpoint_.end() ? &clients_.at(found->second) : nullptr;
        if (client == nullptr || client->backlog + LWS_PRE + bytes.size() > max_websocket_backlog_bytes) {
            return;
        }
        // The library writes the frame's header in front of the message.
        std::vector<std::uint8_t>& message = client->outbox.emplace_back(LWS_PRE + bytes.size());
        std::copy(bytes.begin(), bytes.end(), message.begin() + LWS_PRE);
        client->backlog += message.size();
        lws_callback_on_writable(found->second);
    }

    // The two ports take turns, so that a flood on one cannot starve the other.
    bool receive(Datagram& datagram) override {
        if (udp_reads_left_ > 0 && inbox_.empty()) {
            --udp_reads_left_;
            if (receive_udp(datagram)) {
                return true;
            }
        }
        if (inbox_.empty()) {
            udp_reads_left_ = reads_per_turn;
            // Each connection gives at most one buffer, which bounds the inbox.
            lws_service(context_, -1);
            close_silent();
        }
        if (inbox_.empty()) {
            return receive_udp(datagram);
        }
        datagram = std::move(inbox_.front());
        inbox_.pop_front();
        return true;
    }

    void wait(std::chrono::nanoseconds limit) override {
        if (inbox_.empty()) {
            watcher_->watch(limit);
            lws_service(context_, 0);
        }
    }

    [[nodiscard]] std::vector<Endpoint> local_endpoints() const override { return udp_->local_endpoints(); }

private:
    static constexpr int reads_per_turn = 64;

    struct Client {
        /// Whose connections it counts among. For one from the proxy that is known only with the request.
        std::optional<Endpoint> address;
        /// What the relay knows it as, once it is open.
        std::optional<Endpoint> endpoint;
        Clock::time_point deadline;
        std::vector<std::uint8_t> incoming;
        std::deque<std::vector<std::uint8_t>> outbox;
        std::size_t backlog = 0;
    };

    /// Any result but 0 closes the connection.
    static int on_event(lws* connection, lws_callback_reasons reason, void* /*user*/, void* bytes,
                        std::size_t size) {
        if (connection == nullptr) {
            return 0;
        }
        const auto self = [&] {
            return static_cast<WebSocketPort*>(lws_context_user(lws_get_context(connection)));
        };
        switch (reason) {
            case LWS_CALLBACK_SERVER_NEW_CLIENT_INSTANTIATED:
                return self()->accept(connection) ? 0 : -1;
            case LWS_CALLBACK_FILTER_PROTOCOL_CONNECTION:
                return self()->admit(connection) ? 0 : -1;
            case LWS_CALLBACK_ESTABLISHED:
                return self()->open(connection) ? 0 : -1;
            case LWS_CALLBACK_RECEIVE:
                return self()->read(connection, {static_cast<const std::uint8_t*>(bytes), size}) ? 0 : -1;
            case LWS_CALLBACK_SERVER_WRITEABLE:
                return self()->write(connection) ? 0 : -1;
            case LWS_CALLBACK_HTTP:
                lws_return_http_status(connection, HTTP_STATUS_BAD_REQUEST,
                                       "This is an Instep relay. It takes only WebSockets.");
                return -1;
            case LWS_CALLBACK_CLOSED:
            case LWS_CALLBACK_WSI_DESTROY:
                self()->forget(connection);
                return 0;
            default:
                return 0;
        }
    }

    bool receive_udp(Datagram& datagram) {
        if (!udp_->receive(datagram)) {
            return false;
        }
        // The relay counts an empty datagram as invalid, and answers nothing.
        datagram.bytes.resize(datagram.from.port < first_udp_port ? 0 : datagram.bytes.size());
        return true;
    }

    Client* find(lws* connection) {
        const auto found = clients_.find(connection);
        return found != clients_.end() ? &found->second : nullptr;
    }

    bool count(Client& client, const Endpoint& address) {
        std::uint32_t& held = connections_[address.subscriber()];
        if (held >= std::min<std::uint32_t>(options_.max_connections_per_address, first_udp_port - 1)) {
            return false;
        }
        ++held;
        client.address = address;
        return true;
    }

    bool accept(lws* connection) {
        const Result<Endpoint> address = peer_address(connection);
        if (!address || clients_.size() >= options_.max_connections) {
            return false;
        }
        // Left to itself, the system would let the buffer of a slow reader grow to megabytes.
        const int buffer_bytes = max_websocket_backlog_bytes;
        setsockopt(lws_get_socket_fd(connection), SOL_SOCKET, SO_SNDBUF,
                   reinterpret_cast<const char*>(&buffer_bytes), sizeof buffer_bytes);
        Client& client = clients_[connection];
        client.deadline = Clock::now() + max_websocket_handshake_time;
        return (options_.proxy && options_.proxy->address == address->address) || count(client, *address);
    }

    bool admit(lws* connection) {
        Client* client = find(connection);
        if (client == nullptr || client->address) {
            return client != nullptr;
        }
        const Result<Endpoint> address = forwarded_address(connection);
        return address && count(*client, *address);
    }

    bool open(lws* connection) {
        Client* client = find(connection);
        if (client == nullptr || !client->address) {
            return false;
        }
        // `count` has seen to it that a port is free.
        Endpoint endpoint = *client->address;
        do {
            last_port_ = static_cast<std::uint16_t>(last_port_ % (first_udp_port - 1) + 1);
            endpoint.port = last_port_;
        } while (!by_endpoint_.emplace(endpoint, connection).second);
        client->endpoint = endpoint;
        client->deadline = Clock::now() + max_websocket_silence;
        return true;
    }

    bool read(lws* connection, std::span<const std::uint8_t> piece) {
        Client* client = find(connection);
        if (client == nullptr || !client->endpoint) {
            return false;
        }
        if (lws_frame_is_binary(connection) == 0 ||
            client->incoming.size() + piece.size() > max_datagram_bytes) {
            std::string reason =
                fmt::format("a message must be binary, of at most {} bytes", max_datagram_bytes);
            lws_close_reason(connection, LWS_CLOSE_STATUS_POLICY_VIOLATION,
                             reinterpret_cast<unsigned char*>(reason.data()), reason.size());
            return false;
        }
        client->incoming.insert(client->incoming.end(), piece.begin(), piece.end());
        if (lws_is_final_fragment(connection) != 0) {
            inbox_.push_back({*client->endpoint, std::exchange(client->incoming, {})});
            client->deadline = Clock::now() + max_websocket_silence;
        }
        return true;
    }

    bool write(lws* connection) {
        Client* client = find(connection);
        while (client != nullptr && !client->outbox.empty()) {
            if (lws_send_pipe_choked(connection) != 0) {
                lws_callback_on_writable(connection);
                break;
            }
            std::vector<std::uint8_t>& message = client->outbox.front();
            if (lws_write(connection, message.data() + LWS_PRE, message.size() - LWS_PRE, LWS_WRITE_BINARY) <
                0) {
                return false;
            }
            client->backlog -= message.size();
            client->outbox.pop_front();
        }
        return true;
    }

    void forget(lws* connection) {
        const Client* client = find(connection);
        if (client == nullptr) {
            return;
        }
        if (client->address && --connections_[client->address->subscriber()] == 0) {
            connections_.erase(client->address->subscriber());
        }
        if (client->endpoint) {
            by_endpoint_.erase(*client->endpoint);
        }
        clients_.erase(connection);
    }

    void close_silent() {
        const Clock::time_point now = Clock::now();
        if (now - swept_at_ < std::chrono::seconds(1)) {
            return;
        }
        swept_at_ = now;
        for (const auto& [connection, client] : clients_) {
            if (now > client.deadline) {
                lws_set_timeout(connection, PENDING_TIMEOUT_USER_OK, LWS_TO_KILL_ASYNC);
            }
        }
    }

    std::unique_ptr<DatagramSocket> udp_;
    WebSocketOptions options_;
    std::array<lws_protocols, 2> protocols_{{{"instep", on_event}, {}}};
    lws_context* context_ = nullptr;
    std::optional<SocketWatcher> watcher_;

    std::map<lws*, Client> clients_;
    std::map<Endpoint, lws*> by_endpoint_;
    /// By IPv4 address or IPv6 /64.
    std::map<Endpoint, std::uint32_t> connections_;
    std::deque<Datagram> inbox_;
    std::uint16_t last_port_ = 0;
    int udp_reads_left_ = 0;
    Clock::time_point swept_at_;
};

}  // namespace

Result<WebSocketListener> add_websocket_port(std::unique_ptr<DatagramSocket> udp,
                                             const WebSocketOptions& options) {
    auto socket = std::make_unique<WebSocketPort>(std::move(udp), options);
    const Result<std::uint16_t> port = socket->listen();
    if (!port) {
        return port.error();
    }
    return WebSocketListener{std::move(socket), *port};
}

}  // namespace instep::app

// A socket whose datagrams are the messages of a browser's WebSockets, one to each relay.

#include <instep/net/socket.hpp>

#include <algorithm>

#include <instep/net/room.hpp>

// Elsewhere only clang-tidy may see the class: GCC would guess that any socket may be one, and link to the
// imports.
#if defined(__EMSCRIPTEN__) || defined(__clang_analyzer__)

// web/imports/socket.js has these, and says what they do.
extern "C" {
int instep_socket_create(const char* url);
int instep_socket_connect(int socket);
void instep_socket_send(int socket, const std::uint8_t* bytes, std::size_t size);
std::size_t instep_socket_receive(int socket, std::uint8_t* bytes, std::size_t room);
void instep_socket_destroy(int socket);
}

namespace instep::net {

class BrowserSocket final : public DatagramSocket {
public:
    ~BrowserSocket() override {
        for (const Link& link : links_) {
            instep_socket_destroy(link.socket);
        }
    }

    void send(const Endpoint& to, std::span<const std::uint8_t> bytes) override {
        if (to.port < links_.size() && to == endpoint_of(to.port)) {
            instep_socket_send(links_[to.port].socket, bytes.data(), bytes.size());
        }
    }

    bool receive(Datagram& datagram) override {
        for (std::size_t i = 0; i < links_.size(); ++i) {
            datagram.bytes.resize(max_datagram_bytes);
            datagram.bytes.resize(
                instep_socket_receive(links_[i].socket, datagram.bytes.data(), max_datagram_bytes));
            if (!datagram.bytes.empty()) {
                datagram.from = endpoint_of(i);
                return true;
            }
        }
        return false;
    }

    [[nodiscard]] std::vector<Endpoint> local_endpoints() const override { return {}; }
    [[nodiscard]] bool is_reliable() const override { return true; }

    [[nodiscard]] std::optional<Result<std::vector<Endpoint>>> look_up(
        std::string_view address, std::uint16_t /*port_if_none*/) override {
        if (!address.starts_with("ws://") && !address.starts_with("wss://")) {
            return Error{"in a browser, a relay's address begins with ws:// or wss://"};
        }
        const auto known =
            std::find_if(links_.begin(), links_.end(), [&](const Link& link) { return link.url == address; });
        const auto index = static_cast<std::size_t>(known - links_.begin());
        if (index == max_relays) {
            return Error{"a socket reaches at most " + std::to_string(max_relays) + " relays"};
        }
        if (index == links_.size()) {
            const std::string url(address);
            links_.push_back({url, instep_socket_create(url.c_str())});
        }
        switch (static_cast<State>(instep_socket_connect(links_[index].socket))) {
            case State::connecting:
                return std::nullopt;
            case State::open:
                return Result<std::vector<Endpoint>>(std::vector{endpoint_of(index)});
            case State::forbidden:
                return Error{"the URL is malformed, or it is ws:// on an https page, which needs wss://"};
            default:
                return Error{"the browser could not open a WebSocket to it"};
        }
    }

private:
    enum class State { connecting, open, failed, forbidden };

    struct Link {
        std::string url;
        int socket = 0;
    };

    // A browser tells no addresses, so each relay gets one from the discard prefix, 100::/64.
    static Endpoint endpoint_of(std::size_t index) { return {{1}, static_cast<std::uint16_t>(index)}; }

    std::vector<Link> links_;
};

}  // namespace instep::net

#endif

namespace instep {

Result<std::unique_ptr<DatagramSocket>> browser_socket() {
#ifdef __EMSCRIPTEN__
    return std::unique_ptr<DatagramSocket>(std::make_unique<net::BrowserSocket>());
#else
    return Error{"only a build with Emscripten has a browser's socket; use udp_socket"};
#endif
}

}  // namespace instep

#include "transport/enet_host.hpp"

#include <enet/enet.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <deque>
#include <map>
#include <optional>

#include "transport/address.hpp"
#include "transport/port_sharing.hpp"

namespace instep::net {
namespace {

using std::chrono::nanoseconds;

// The session multiplexes and paces its own streams, so one channel does. ENet shrinks a channel count in
// silence, but never below one.
constexpr std::size_t enet_channels = 1;
constexpr std::size_t enet_overhead = 10;
constexpr std::size_t enet_mtu_margin = 32;
constexpr std::size_t enet_waiting_bytes = std::size_t{512} * 1024;
constexpr std::size_t enet_client_slots = 4;
// ENet's timeouts follow the wall clock, so they are put beyond any of the session's.
constexpr enet_uint32 enet_timeout_ms = 6 * 60 * 60 * 1000;
// A timeout reports reason 0.
constexpr enet_uint32 enet_hang_up_reason = 1;
constexpr int enet_service_retries = 256;
// How long a slot may be taken by a connection that has sent no packet, or that is being closed.
constexpr nanoseconds enet_idle_slot_limit = std::chrono::seconds(5);
constexpr nanoseconds enet_sweep_interval = std::chrono::milliseconds(250);

struct PacketDeleter {
    void operator()(ENetPacket* packet) const { enet_packet_destroy(packet); }
};
using OwnedPacket = std::unique_ptr<ENetPacket, PacketDeleter>;

Endpoint from_enet(const ENetAddress& address) {
    std::array<std::uint8_t, 4> bytes{};
    std::memcpy(bytes.data(), &address.host, bytes.size());
    return ipv4_endpoint(bytes, address.port);
}

ENetAddress to_enet(const Endpoint& endpoint) {
    ENetAddress address{.host = 0, .port = endpoint.port};
    std::memcpy(&address.host, std::span(endpoint.address).last<4>().data(), sizeof(address.host));
    return address;
}

// What the readers of other protocols share with the transport, which they may outlive.
struct ForeignDatagrams {
    std::deque<Datagram> waiting;
    /// Makes ENet read the socket. Empty once the transport is gone.
    std::function<void()> service;
};

class EnetTransport final : public Transport {
public:
    // Takes over `host` and one `enet_initialize`. `remote` is where `connect` goes.
    EnetTransport(ENetHost* host, std::shared_ptr<SystemSocket> socket, std::optional<ENetAddress> remote)
        : host_(host),
          socket_(std::move(socket)),
          peers_(host->peers, host->peerCount),
          remote_(remote),
          slots_(host->peerCount) {
        // By default an unauthenticated peer can make ENet reserve 32 MiB.
        host_->maximumPacketSize = max_packet_bytes;
        host_->maximumWaitingData = enet_waiting_bytes;
        enet_socket_destroy(host_->socket);
        host_->socket = static_cast<ENetSocket>(socket_->handle());
    }

    EnetTransport(const EnetTransport&) = delete;
    EnetTransport(EnetTransport&&) = delete;
    EnetTransport& operator=(const EnetTransport&) = delete;
    EnetTransport& operator=(EnetTransport&&) = delete;

    ~EnetTransport() override {
        flush();
        for (ENetPeer& peer : peers_) {
            enet_peer_disconnect_now(&peer, enet_hang_up_reason);
        }
        if (foreign_) {
            foreign_->service = nullptr;
        }
        host_->socket = ENET_SOCKET_NULL;
        enet_host_destroy(host_);
        enet_deinitialize();
    }

    std::function<bool(Datagram&)> intercept_foreign() {
        foreign_ = std::make_shared<ForeignDatagrams>();
        foreign_->service = [this] {
            for (Arrival arrival;
                 foreign_->waiting.empty() && early_.size() < max_waiting_datagrams && service(arrival);) {
                early_.push_back(arrival);
            }
        };
        // The callback gets only the host, which has no place for a user's pointer; its peers have.
        peers_.front().data = foreign_.get();
        host_->intercept = intercept;
        return [foreign = foreign_, socket = socket_](Datagram& datagram) {
            if (foreign->waiting.empty() && foreign->service) {
                foreign->service();
            }
            if (foreign->waiting.empty()) {
                return !foreign->service && socket->receive(datagram);
            }
            datagram = std::move(foreign->waiting.front());
            foreign->waiting.pop_front();
            return true;
        };
    }

    Result<ConnectionId> connect() override {
        if (!remote_) {
            return Error{"a listening transport cannot connect; use enet_connect"};
        }
        for (ENetPeer& peer : peers_) {
            if (slot(peer).id == 0) {
                enet_peer_disconnect_now(&peer, enet_hang_up_reason);
            }
        }
        ENetPeer* peer = enet_host_connect(host_, &*remote_, enet_channels, 0);
        if (peer == nullptr) {
            return Error{"cannot open another connection to " + from_enet(*remote_).text()};
        }
        return adopt(*peer);
    }

    bool receive(nanoseconds now, Arrival& arrival) override {
        sweep(now);
        for (; !early_.empty(); early_.pop_front()) {
            // The session may have closed it since.
            if (early_.front().closed || find(early_.front().connection) != nullptr) {
                arrival = std::move(early_.front());
                early_.pop_front();
                return true;
            }
        }
        return service(arrival);
    }

    void send(ConnectionId connection, std::span<const std::uint8_t> bytes) override {
        ENetPeer* peer = find(connection);
        // ENet would turn an oversized packet into reliable fragments. UNRELIABLE_FRAGMENT is no way out:
        // its incomplete packets use up the receiver's quota for good.
        if (peer == nullptr || bytes.size() > packet_limit(connection)) {
            return;
        }
        // Reliable packets wait for each other after a loss. Sequenced ones are discarded when reordered,
        // and every 65,536th turns reliable.
        OwnedPacket packet(enet_packet_create(bytes.data(), bytes.size(), ENET_PACKET_FLAG_UNSEQUENCED));
        if (packet && enet_peer_send(peer, 0, packet.get()) == 0) {
            ENetPacket* const queued = packet.release();
            ++queued_packets_;
            queued->userData = &queued_packets_;
            queued->freeCallback = [](ENetPacket* gone) { --*static_cast<std::size_t*>(gone->userData); };
        }
    }

    // `enet_peer_send` only queues. Unsequenced packets all leave here, so ENet's queues cannot grow.
    //
    // ENet's flush returns in silence at the first datagram that the system refuses, as it does for a peer
    // with no route, and the later peers' packets stay queued. The refused datagram is gone, so each further
    // flush gets further. One that frees no packet has failed on ENet's own commands, which each peer can do
    // once.
    void flush() override {
        std::size_t fruitless = 0;
        do {
            const std::size_t before = queued_packets_;
            enet_host_flush(host_);
            fruitless += queued_packets_ == before ? 1 : 0;
        } while (queued_packets_ != 0 && fruitless <= peers_.size());
    }

    void close(ConnectionId connection) override {
        if (ENetPeer* peer = find(connection)) {
            forget(*peer);
            // Plain `enet_peer_disconnect` would drop what is still queued.
            enet_peer_disconnect_later(peer, enet_hang_up_reason);
        }
    }

    [[nodiscard]] std::string address(ConnectionId connection) const override {
        if (remote_) {
            return from_enet(*remote_).text();
        }
        const ENetPeer* peer = find(connection);
        return peer != nullptr ? from_enet(peer->address).text() : std::string();
    }

    [[nodiscard]] std::size_t packet_limit(ConnectionId connection) const override {
        const ENetPeer* peer = find(connection);
        return peer != nullptr ? std::min(max_packet_bytes, peer->mtu - enet_mtu_margin) : max_packet_bytes;
    }

    [[nodiscard]] std::size_t packet_overhead() const override { return enet_overhead; }

private:
    // ENet reuses its peers, with their `data` left as it was, so connections get numbers of our own.
    struct Slot {
        ConnectionId id = 0;
        enet_uint32 idle_connect_id = 0;
        std::optional<nanoseconds> idle_since;
    };

    static int ENET_CALLBACK intercept(ENetHost* host, ENetEvent* /*event*/) {
        const std::span<const std::uint8_t> bytes(host->receivedData, host->receivedDataLength);
        if (protocol_of(bytes) == PortProtocol::enet) {
            return 0;
        }
        std::deque<Datagram>& waiting = static_cast<ForeignDatagrams*>(host->peers->data)->waiting;
        if (waiting.size() < max_waiting_datagrams && bytes.size() <= max_datagram_bytes) {
            waiting.push_back({from_enet(host->receivedAddress), {bytes.begin(), bytes.end()}});
        }
        return 1;
    }

    bool service(Arrival& arrival) {
        ENetEvent event{};
        for (int failures = 0; failures < enet_service_retries;) {
            const int outcome = enet_host_service(host_, &event, 0);
            if (outcome == 0) {
                return false;
            }
            // Version 1.3.17 reports any datagram over 4,096 bytes as a failure, and every version a send
            // that the system refuses. Both work on.
            if (outcome < 0) {
                ++failures;
            } else if (translate(event, arrival)) {
                return true;
            }
        }
        return false;
    }

    Slot& slot(const ENetPeer& peer) { return slots_[peer.incomingPeerID]; }

    [[nodiscard]] ENetPeer* find(ConnectionId connection) const {
        const auto found = connections_.find(connection);
        return found != connections_.end() ? found->second : nullptr;
    }

    ConnectionId adopt(ENetPeer& peer) {
        slot(peer) = {.id = ++last_id_};
        connections_[last_id_] = &peer;
        return last_id_;
    }

    void forget(const ENetPeer& peer) {
        connections_.erase(slot(peer).id);
        slot(peer) = {};
    }

    void on_connect(ENetPeer& peer) {
        if (!remote_) {
            forget(peer);
        } else if (slot(peer).id == 0) {
            enet_peer_disconnect_now(&peer, enet_hang_up_reason);
            return;
        }
        // Left alone, the throttle drops packets whenever the round trip wanders. Configuring it before
        // the connect event breaks ENet's handshake.
        enet_peer_throttle_configure(&peer, ENET_PEER_PACKET_THROTTLE_INTERVAL,
                                     ENET_PEER_PACKET_THROTTLE_SCALE, 0);
        enet_peer_timeout(&peer, ENET_PEER_TIMEOUT_LIMIT, enet_timeout_ms, enet_timeout_ms);
    }

    bool translate(const ENetEvent& event, Arrival& arrival) {
        const OwnedPacket packet(event.packet);
        ENetPeer& peer = *event.peer;
        if (event.type == ENET_EVENT_TYPE_CONNECT) {
            on_connect(peer);
            return false;
        }
        arrival.closed = event.type == ENET_EVENT_TYPE_DISCONNECT;
        arrival.connection = slot(peer).id;
        arrival.bytes.clear();
        if (arrival.closed) {
            forget(peer);
        } else if (peer.state == ENET_PEER_STATE_CONNECTED || arrival.connection != 0) {
            if (arrival.connection == 0 && !remote_) {
                arrival.connection = adopt(peer);
            }
            const std::span<const std::uint8_t> bytes(packet->data, packet->dataLength);
            arrival.bytes.assign(bytes.begin(), bytes.end());
        }
        return arrival.connection != 0;
    }

    // Half-open, mute and half-closed connections would otherwise hold their slots for minutes or hours.
    void sweep(nanoseconds now) {
        if (last_sweep_ && now - *last_sweep_ < enet_sweep_interval) {
            return;
        }
        last_sweep_ = now;
        for (ENetPeer& peer : peers_) {
            Slot& state = slot(peer);
            if (state.id != 0 || peer.state == ENET_PEER_STATE_DISCONNECTED ||
                peer.state == ENET_PEER_STATE_ZOMBIE) {
                state.idle_since.reset();
            } else if (!state.idle_since || state.idle_connect_id != peer.connectID) {
                state.idle_since = now;
                state.idle_connect_id = peer.connectID;
            } else if (now - *state.idle_since > enet_idle_slot_limit) {
                enet_peer_disconnect_now(&peer, enet_hang_up_reason);
            }
        }
    }

    ENetHost* host_;
    std::shared_ptr<SystemSocket> socket_;
    std::span<ENetPeer> peers_;
    std::optional<ENetAddress> remote_;
    std::vector<Slot> slots_;
    std::map<ConnectionId, ENetPeer*> connections_;
    ConnectionId last_id_ = 0;
    std::optional<nanoseconds> last_sweep_;
    std::size_t queued_packets_ = 0;
    std::shared_ptr<ForeignDatagrams> foreign_;
    // What came while another protocol was reading.
    std::deque<Arrival> early_;
};

// On success ENet is left initialised, for the transport to undo.
Result<ENetHost*> create_enet_host(std::size_t slots) {
    if (enet_initialize() != 0) {
        return Error{"cannot start ENet"};
    }
    // No bandwidth limits are declared, since they would set the throttle to work.
    ENetHost* host = enet_host_create(nullptr, slots, enet_channels, 0, 0);
    if (host == nullptr) {
        enet_deinitialize();
        return Error{"cannot start ENet: there are too many open files, or too little memory"};
    }
    return host;
}

}  // namespace

bool has_enet() {
    return true;
}

Result<std::unique_ptr<Transport>> enet_client(const std::shared_ptr<SystemSocket>& socket,
                                               const Endpoint& host) {
    const Result<ENetHost*> created = create_enet_host(enet_client_slots);
    if (!created) {
        return created.error();
    }
    return std::unique_ptr<Transport>(std::make_unique<EnetTransport>(*created, socket, to_enet(host)));
}

Result<std::unique_ptr<Transport>> enet_host(const std::shared_ptr<SystemSocket>& socket,
                                             const UdpListenOptions& limits,
                                             std::function<bool(Datagram&)>* others) {
    const Result<ENetHost*> created = create_enet_host(limits.max_connections);
    if (!created) {
        return created.error();
    }
    (*created)->duplicatePeers = limits.max_connections_per_address;
    auto transport = std::make_unique<EnetTransport>(*created, socket, std::nullopt);
    if (others != nullptr) {
        *others = transport->intercept_foreign();
    }
    return std::unique_ptr<Transport>(std::move(transport));
}

}  // namespace instep::net

// Measures a relay beside a bare UDP forwarder, on loopback. docs/relay.md has the method and the figures.

#include <arpa/inet.h>
#include <malloc.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <ctime>
#include <deque>

#include <instep/net/udp.hpp>

#include "room/frame.hpp"
#include "room/relay_client.hpp"

namespace instep::net::relay {
namespace {

constexpr std::size_t members_per_room = 4;
constexpr std::size_t ticks_per_second = 60;
constexpr std::size_t packets_per_room_second = 2 * (members_per_room - 1) * ticks_per_second;
constexpr std::size_t milliseconds_measured = 3000;

void require(bool condition, const char* what) {
    if (!condition) {
        std::fprintf(stderr, "instep_relay_bench: %s\n", what);
        std::exit(1);
    }
}

Time read_clock(clockid_t clock) {
    timespec time{};
    clock_gettime(clock, &time);
    return std::chrono::seconds(time.tv_sec) + Time(time.tv_nsec);
}

std::int64_t heap_bytes() {
    const struct mallinfo2 heap = mallinfo2();
    return static_cast<std::int64_t>(heap.uordblks + heap.hblkhd);
}

// The least that can forward: it reads a datagram, and sends it to the port in its first two bytes.
class BareForwarder {
public:
    BareForwarder() {
        constexpr int buffer_bytes = 1 << 20;
        socklen_t size = sizeof address_;
        setsockopt(socket_, SOL_SOCKET, SO_RCVBUF, &buffer_bytes, sizeof buffer_bytes);
        require(bind(socket_, generic(address_), size) == 0 &&
                    getsockname(socket_, generic(address_), &size) == 0,
                "cannot open the forwarder's socket");
    }
    BareForwarder(const BareForwarder&) = delete;
    BareForwarder& operator=(const BareForwarder&) = delete;
    ~BareForwarder() { close(socket_); }

    [[nodiscard]] std::uint16_t port() const { return ntohs(address_.sin_port); }

    void update() {
        sockaddr_in to = address_;
        for (ssize_t size = 0; (size = recv(socket_, buffer_.data(), buffer_.size(), MSG_DONTWAIT)) >= 2;) {
            std::memcpy(&to.sin_port, buffer_.data(), sizeof to.sin_port);
            sendto(socket_, buffer_.data(), static_cast<std::size_t>(size), 0, generic(to), sizeof to);
        }
    }

private:
    static sockaddr* generic(sockaddr_in& address) { return reinterpret_cast<sockaddr*>(&address); }

    int socket_ = socket(AF_INET, SOCK_DGRAM, 0);
    sockaddr_in address_{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    std::array<std::uint8_t, max_datagram_bytes> buffer_{};
};

std::unique_ptr<DatagramSocket> loopback_socket() {
    Result<std::unique_ptr<DatagramSocket>> opened = udp_socket("127.0.0.1");
    require(opened.ok(), opened.error().message.c_str());
    return std::move(*opened);
}

struct Player {
    explicit Player(const Endpoint& relay) : client(*socket, keys, relay.text()) {}

    std::unique_ptr<DatagramSocket> socket = loopback_socket();
    std::uint16_t port = socket->local_endpoints().at(0).port;
    KeyPair keys = make_key_pair();
    MemberId id = member_id_of(keys.public_key);
    RelayClient client;
    Code code = 0;
};

struct Tally {
    Time cpu{};
    std::uint64_t packets = 0;
    /// How long each millisecond's packets took: by the clock, and in CPU time.
    std::vector<Time> waits;
    std::vector<Time> costs;

    void measure(const auto& serve) {
        const Time cpu_before = read_clock(CLOCK_THREAD_CPUTIME_ID);
        const Time before = read_clock(CLOCK_MONOTONIC);
        serve();
        waits.push_back(read_clock(CLOCK_MONOTONIC) - before);
        cpu += costs.emplace_back(read_clock(CLOCK_THREAD_CPUTIME_ID) - cpu_before);
    }

    [[nodiscard]] double rate() const { return static_cast<double>(packets) / seconds(cpu); }
};

double percentile_ms(std::vector<Time> times, std::size_t percent) {
    std::ranges::sort(times);
    return 1000 * seconds(times[times.size() * percent / 100]);
}

class Run {
public:
    Run(std::size_t rooms, std::size_t packet_bytes)
        : rooms_(rooms), frame_(data_header_bytes + packet_bytes), relay_(start_relay()) {
        for (std::size_t i = 0; i < rooms * members_per_room; ++i) {
            Player& player = players_.emplace_back(relay_address_);
            player.client.update(now_);
            exchange(player);
            exchange(player);
            if (i % members_per_room == 0) {
                player.client.request(Open{{random_token(), "bench", "a room of four", true}}, now_);
            } else {
                player.client.request(Join{players_[i - 1].code}, now_);
            }
            exchange(player);
            require(player.code != 0, "a member did not get into its room");
        }
    }

    void report() {
        for (std::size_t ms = 0; ms < milliseconds_measured; ++ms, now_ += 1ms) {
            const std::size_t per_second = rooms_ * packets_per_room_second;
            through_relay(ms * per_second / 1000, (ms + 1) * per_second / 1000);
            through_forwarder(ms * per_second / 1000, (ms + 1) * per_second / 1000);
        }
        const std::uint64_t sent = rooms_ * packets_per_room_second * milliseconds_measured / 1000;
        require(relayed_.packets == sent && bare_.packets == sent, "packets were lost");
        std::printf("| %zu | %zu | %.0f | %.0f | %.2f | %.2f | %.2f | %.0f | %.1f |\n", rooms_,
                    frame_.size() - data_header_bytes, relayed_.rate(), bare_.rate(),
                    relayed_.rate() / bare_.rate(), percentile_ms(relayed_.waits, 50),
                    percentile_ms(relayed_.costs, 99), relayed_.rate() / packets_per_room_second,
                    static_cast<double>(relay_bytes_) / 1000 / static_cast<double>(rooms_));
    }

private:
    // All members have one address here.
    Relay start_relay() {
        std::unique_ptr<DatagramSocket> socket = loopback_socket();
        relay_address_ = socket->local_endpoints().at(0);
        return Relay::serve(std::move(socket), {.max_rooms_per_address = 4096,
                                                .max_members_per_address = 4096,
                                                .max_bytes_per_second_per_address = UINT32_MAX})
            .value();
    }

    void exchange(Player& player) {
        const std::int64_t before = heap_bytes();
        relay_.update(now_);
        relay_bytes_ += heap_bytes() - before;
        read(player);
    }

    void read(Player& player) {
        while (player.socket->receive(datagram_)) {
            if (datagram_.from.port == forwarder_.port()) {
                ++bare_.packets;
                continue;
            }
            const RelayClient::Delivery delivery = player.client.receive(datagram_, now_);
            relayed_.packets += delivery.frame.size() == frame_.size() ? 1 : 0;
            if (const auto* state = delivery.answer ? std::get_if<RoomState>(&*delivery.answer) : nullptr) {
                player.code = state->code;
            }
        }
    }

    // The rooms take turns, and in each a guest's packet to the host alternates with one back.
    std::pair<Player&, Player&> ends_of(std::size_t packet) {
        const std::size_t host = packet % rooms_ * members_per_room;
        const std::size_t turn = packet / rooms_;
        const std::size_t guest = host + 1 + turn / 2 % (members_per_room - 1);
        return {players_[turn % 2 == 0 ? guest : host], players_[turn % 2 == 0 ? host : guest]};
    }

    void through_relay(std::size_t first, std::size_t last) {
        for (std::size_t packet = first; packet < last; ++packet) {
            const auto [from, to] = ends_of(packet);
            from.client.forward(to.id, frame_);
        }
        const auto ms = static_cast<std::size_t>(now_ / 1ms);
        for (std::size_t i = 0; i < players_.size(); ++i) {
            const bool hosts = i % members_per_room == 0;
            if ((ms + i) % (hosts ? 300 : 500) == 0) {
                players_[i].client.request(Heartbeat{.wish = hosts ? Wish::renew : Wish::stay, .epoch = 1},
                                           now_);
            }
        }
        relayed_.measure([&] {
            relay_.wait({});
            relay_.update(now_);
        });
        read_receivers(first, last);
    }

    void through_forwarder(std::size_t first, std::size_t last) {
        Bytes bytes(Envelope::overhead + member_id_bytes + frame_.size());
        for (std::size_t packet = first; packet < last; ++packet) {
            const auto [from, to] = ends_of(packet);
            bytes[0] = static_cast<std::uint8_t>(to.port >> 8U);
            bytes[1] = static_cast<std::uint8_t>(to.port);
            from.socket->send({relay_address_.address, forwarder_.port()}, bytes);
        }
        bare_.measure([&] { forwarder_.update(); });
        read_receivers(first, last);
    }

    void read_receivers(std::size_t first, std::size_t last) {
        for (std::size_t packet = first; packet < last; ++packet) {
            read(ends_of(packet).second);
        }
    }

    std::size_t rooms_;
    Bytes frame_;
    Endpoint relay_address_;
    Relay relay_;
    BareForwarder forwarder_;
    std::deque<Player> players_;
    Time now_{};
    Datagram datagram_;
    std::int64_t relay_bytes_ = 0;
    Tally relayed_;
    Tally bare_;
};

}  // namespace
}  // namespace instep::net::relay

int main() {
    std::puts(
        "| Rooms | Packet, bytes | Packets per CPU second | Bare forwarder | Ratio | Delay, median ms | "
        "Delay, 99%, CPU ms | Rooms per core | kB per room |");
    std::puts("|---|---|---|---|---|---|---|---|---|");
    for (const auto& [rooms, bytes] : {std::pair<std::size_t, std::size_t>{20, 64}, {200, 64}, {200, 1200}}) {
        instep::net::relay::Run(rooms, bytes).report();
    }
}

// Drives a relay with raw datagrams, and with members that have sound links and say anything on them. The
// host of the first room is a real transport, so what they forward reaches its parser too.

#include <sodium.h>

#include <cstdlib>
#include <deque>

#include <instep/core/fields.hpp>
#include <instep/core/random.hpp>

#include "relay/relay_server.hpp"
#include "room/room_transport.hpp"

namespace instep::net::relay {
namespace {

constexpr RelayOptions tight_limits{.max_rooms = 3,
                                    .max_members = 7,
                                    .max_members_per_room = 4,
                                    .max_rooms_per_address = 2,
                                    .max_members_per_address = 3,
                                    .max_bytes_per_second_per_address = 4000};

void require(bool condition) {
    if (!condition) {
        std::abort();
    }
}

// An input must do the same each time that it runs.
void restart_randomness() {
    static Random random;
    static randombytes_implementation source{
        .implementation_name = [] { return "seeded"; },
        .random = [] { return random.next(); },
        .buf =
            [](void* const bytes, const std::size_t size) {
                std::generate_n(static_cast<std::uint8_t*>(bytes), size,
                                [] { return static_cast<std::uint8_t>(random.next()); });
            }};
    random = Random(1);
    require(randombytes_set_implementation(&source) == 0 && start_cryptography());
}

Endpoint address_of(std::uint8_t number) {
    const std::string low = std::to_string(number % 4);
    const auto port = static_cast<std::uint16_t>(1 + number / 4);
    return Endpoint::parse(number < 128 ? "192.0.2." + low : "2001:db8::" + low, port).value();
}

struct Sent {
    Endpoint to;
    Datagram datagram;
};

class Port final : public DatagramSocket {
public:
    Port(std::deque<Sent>& wire, const Endpoint& at) : address(at), wire_(&wire) {}

    void send(const Endpoint& to, ByteView bytes) override {
        wire_->push_back({to, {address, {bytes.begin(), bytes.end()}}});
    }

    bool receive(Datagram& datagram) override {
        if (inbox.empty()) {
            return false;
        }
        datagram = std::move(inbox.front());
        inbox.pop_front();
        return true;
    }

    [[nodiscard]] std::vector<Endpoint> local_endpoints() const override { return {address}; }

    Endpoint address;
    std::deque<Datagram> inbox;

private:
    std::deque<Sent>* wire_;
};

class Scenario {
public:
    Scenario() {
        auto port = std::make_unique<Port>(wire_, Endpoint::parse("203.0.113.2:1").value());
        host_port_ = port.get();
        host_.emplace(std::move(port),
                      RoomOptions{.relays = {relay_port_.address.text()}, .game = "g", .is_public = true},
                      Goal{});
        settle();
        credentials_ = from_bytes<Credentials>(host_->credentials()).value();
        for (std::uint8_t i = 0; i < 4; ++i) {
            relink(actors_.emplace_back(wire_, address_of(i)));
        }
        actors_[0].client->request(Join{code_of(credentials_.secret)}, now_);
        actors_[1].client->request(Open{credentials_}, now_);
        settle();
        require(server_->stats().members == 5 && actors_[1].state.trusted);
    }

    // An operation's byte, an argument's, a length's, and that many more.
    void step(Reader& input) {
        const auto operation = input.word<std::uint8_t>();
        const auto argument = input.word<std::uint8_t>();
        const std::size_t length = input.word<std::uint8_t>();
        const ByteView bytes = input.raw(std::min(length, input.remaining()));
        act(operation / 4 % 10, actors_[operation % 4], argument, Bytes(bytes.begin(), bytes.end()));
        settle();
        const RelayStats& stats = server_->stats();
        require(stats.rooms <= std::min(stats.members, tight_limits.max_rooms) &&
                stats.members <= tight_limits.max_members);
    }

    void finish() {
        server_->update(now_ + max_member_silence + 2s);
        require(server_->stats().rooms == 0 && server_->stats().members == 0);
    }

private:
    struct Actor {
        Actor(std::deque<Sent>& wire, const Endpoint& address) : port(wire, address) {}

        Port port;
        KeyPair keys = make_key_pair();
        std::unique_ptr<RelayClient> client;
        RoomState state;
    };

    void act(int operation, Actor& actor, std::uint8_t argument, Bytes bytes) {
        switch (operation) {
            case 0:
                send_unproven({address_of(argument), bytes});
                break;
            case 1:
                actor.client->forward(nobody, bytes);
                break;
            case 2:
                bytes.insert(bytes.begin(), member_id_bytes, 0);
                if (std::optional<Request> request = decode_request(bytes)) {
                    std::visit([&](auto& message) { make_plausible(message, actor, argument); }, *request);
                    actor.client->request(*request, now_);
                }
                break;
            case 3:
                bytes.resize(argument >= 128 ? bytes.size() * 5 : bytes.size());
                actor.client->forward(member(actor, argument), bytes);
                break;
            case 4:
                now_ += 2ms * argument * argument;
                break;
            case 5:
                actor.port.address = address_of(argument);
                break;
            case 6:
                relink(actor);
                break;
            case 7:
                replay(argument, bytes);
                break;
            case 8:
                server_ = std::make_unique<RelayServer>(relay_port_, tight_limits);
                break;
            default:
                host_runs_ = argument % 2 == 0;
                host_->set_claiming(argument % 4 == 2);
        }
    }

    [[nodiscard]] MemberId member(const Actor& actor, std::uint32_t choice) const {
        return choice % 8 < 4 ? member_id_of(actors_[choice % 4].keys.public_key) : actor.state.term.host;
    }

    // Puts in what the fuzzer cannot guess.
    template <class Message>
    void make_plausible(Message& message, const Actor& actor, std::uint8_t choice) const {
        if constexpr (std::is_same_v<Message, Join>) {
            message.code = actors_[choice % 4].state.code;
        } else if constexpr (std::is_same_v<Message, Open>) {
            message.credentials.secret = choice % 2 == 0 ? credentials_.secret : message.credentials.secret;
            message.term.host = member(actor, message.term.host);
        } else if constexpr (std::is_same_v<Message, Heartbeat>) {
            message.epoch += actor.state.term.epoch;
            message.successor = member(actor, choice);
            message.secret = choice >= 128 ? credentials_.secret : message.secret;
        } else if constexpr (std::is_same_v<Message, Identify>) {
            message.member = member(actor, choice);
        }
    }

    void relink(Actor& actor) {
        actor.client = std::make_unique<RelayClient>(actor.port, actor.keys, relay_port_.address.text());
        actor.client->update(now_);
        settle();
    }

    void replay(std::uint8_t which, ByteView damage) {
        Datagram datagram = history_[history_.size() - 1 - which % history_.size()];
        for (std::size_t i = 0; i < std::min(damage.size(), datagram.bytes.size()); ++i) {
            datagram.bytes[i] ^= damage[i];
        }
        send_unproven(datagram);
    }

    // Whatever is not new and sealed gets one answer at most, which is no larger, and touches no room.
    void send_unproven(const Datagram& datagram) {
        const RelayStats before = server_->stats();
        server_->events().clear();
        server_->receive(datagram);
        if (!datagram.bytes.empty() && datagram.bytes[0] == static_cast<std::uint8_t>(DatagramKind::link) &&
            before.packets_limited != 0) {
            return;  // It may have been dropped unopened the first time.
        }
        require(wire_.empty() || (wire_.size() == 1 && wire_[0].to == datagram.from &&
                                  wire_[0].datagram.bytes.size() <= datagram.bytes.size()));
        require(server_->events().empty() && server_->stats().packets_forwarded == before.packets_forwarded);
    }

    void run_host() {
        for (Arrival arrival; host_runs_ && host_->receive(now_, arrival);) {
            require(arrival.bytes.size() <= max_packet_bytes);
            require(arrival.closed || !host_->address_key(arrival.connection).empty());
            host_->send(arrival.connection, arrival.bytes);
            if (arrival.bytes == Bytes{2}) {
                host_->close(arrival.connection);
            } else if (arrival.bytes == Bytes{4}) {
                host_->hand_over(arrival.connection);
            }
        }
        host_->set_seats(1, 4);
    }

    void deliver(Sent& sent) {
        if (sent.to == relay_port_.address) {
            server_->receive(sent.datagram);
            history_.push_back(std::move(sent.datagram));
            return;
        }
        require(sent.datagram.bytes.size() <= max_wire_bytes);
        if (sent.to == host_port_->address) {
            host_port_->inbox.push_back(sent.datagram);
        }
        for (Actor& actor : actors_) {
            if (actor.client && actor.port.address == sent.to) {
                const std::optional<Answer> answer = actor.client->receive(sent.datagram, now_).answer;
                const auto* state = answer ? std::get_if<RoomState>(&*answer) : nullptr;
                actor.state = state != nullptr ? *state : actor.state;
            }
        }
    }

    // No exchange may go on for ever.
    void settle() {
        server_->update(now_);
        run_host();
        for (int count = 0; !wire_.empty(); ++count) {
            require(count < 10'000);
            Sent sent = std::move(wire_.front());
            wire_.pop_front();
            deliver(sent);
            run_host();
        }
    }

    Time now_{};
    std::deque<Sent> wire_;
    std::vector<Datagram> history_;
    Port relay_port_{wire_, Endpoint::parse("203.0.113.1:1").value()};
    std::unique_ptr<RelayServer> server_ = std::make_unique<RelayServer>(relay_port_, tight_limits);
    Port* host_port_ = nullptr;
    std::optional<RoomTransport> host_;
    bool host_runs_ = true;
    Credentials credentials_;
    std::deque<Actor> actors_;
};

}  // namespace
}  // namespace instep::net::relay

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    instep::net::relay::restart_randomness();
    instep::net::relay::Scenario scenario;
    instep::Reader input({data, size});
    for (int steps = 0; steps < 200 && input.remaining() != 0; ++steps) {
        scenario.step(input);
    }
    scenario.finish();
    return 0;
}

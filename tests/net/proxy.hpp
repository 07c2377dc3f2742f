#pragma once

// A proxy between a real client and a real host. It ends the seal on both sides, so that a test can change or
// add what a sound peer would never send. Both the suite and the fuzz target use it.

#include <deque>
#include <functional>

#include <instep/net/simulated_network.hpp>

#include "client/dialer.hpp"
#include "host/handshaker.hpp"
#include "net/stub_room.hpp"
#include "net/tally.hpp"

namespace instep::test {

/// A transport that can change the plain text of the packets that a `net::Connection` sends through it.
class Resealer final : public Transport {
public:
    explicit Resealer(std::unique_ptr<Transport> inner) : inner_(std::move(inner)) {}

    /// The payload of the next packet goes through this, once.
    std::function<void(Bytes&)> edit;
    /// Sees the payload of every packet.
    std::function<void(const Bytes&)> observe;

    void replace(std::unique_ptr<Transport> inner) { inner_ = std::move(inner); }

    /// From now on packets are sealed with `real`. Returns the seal for the connection.
    net::PacketCipher take_over(const net::PacketCipher& real) {
        real_ = real;
        const net::KeyPair near = net::make_key_pair();
        const net::KeyPair far = net::make_key_pair();
        own_ = *net::PacketCipher::agree(net::Side::host, far, near.public_key, {});
        return *net::PacketCipher::agree(net::Side::client, near, far.public_key, {});
    }

    Result<ConnectionId> connect() override { return inner_->connect(); }

    bool receive(std::chrono::nanoseconds now, Arrival& arrival) override {
        const bool arrived = inner_->receive(now, arrival);
        if (arrived && real_.open(arrival.bytes, payload_)) {
            own_.close(payload_, arrival.bytes);
        }
        return arrived;
    }

    void send(ConnectionId connection, ByteView bytes) override {
        if (!own_.open(bytes, payload_)) {
            inner_->send(connection, bytes);
            return;
        }
        if (observe) {
            observe(payload_);
        }
        if (edit) {
            std::exchange(edit, {})(payload_);
        }
        real_.close(payload_, packet_);
        inner_->send(connection, packet_);
    }

    void close(ConnectionId connection) override { inner_->close(connection); }
    [[nodiscard]] std::string address(ConnectionId connection) const override {
        return inner_->address(connection);
    }

private:
    std::unique_ptr<Transport> inner_;
    net::PacketCipher real_;
    net::PacketCipher own_;
    Bytes payload_;
    Bytes packet_;
};

/// One side of the proxy, which faces the host or the client.
struct ProxyEnd {
    explicit ProxyEnd(std::unique_ptr<Transport> inner) : transport(std::move(inner)) {}

    Resealer transport;
    ConnectionId id = 0;
    net::KeyPair keys = net::make_key_pair();
    std::unique_ptr<net::Connection> connection;
    /// What the other side last heard as a note, to be passed on.
    Bytes note;
    /// The next frame, and the next note, that go out here go through these, once.
    std::function<void(Bytes&)> edit_frame;
    std::function<void(Bytes&)> edit_note;
    /// Sees every frame that is passed on here.
    std::function<void(net::StreamId, net::FrameKind, const Bytes&)> observe_frame;
    /// Sees every note.
    std::function<void(const Bytes&)> observe_note;
    /// Passes on no entries, though it keeps talking.
    bool withholds_entries = false;

    void seal(net::Side side, const net::Key& other, net::Time now) {
        const net::PacketCipher real = *net::PacketCipher::agree(side, keys, other, {});
        connection = std::make_unique<net::Connection>(transport, id, transport.take_over(real), now);
        connection->set_frame_limit(net::max_host_frame);
        connection->set_transfer_limit(net::max_host_frame);
    }

    template <class Message>
    void inject(const Message& message) {
        net::send(*connection, message);
    }
};

/// Who takes over from the host. With none, there is no room.
enum class Successor : std::uint8_t { none, honest, proxied };

/// A host, an honest player, and a player behind the proxy.
class ProxiedMatch {
public:
    explicit ProxiedMatch(const HostOptions& options, SessionSetup<Tally> proxied_setup = {},
                          Successor successor = Successor::none)
        : successor_(successor),
          host(TallySession::host(enter(outer_.host(), 0), options).value()),
          honest(TallySession::join(enter(outer_.client(outer_.add_link()), 1)).value()),
          proxied(TallySession::join(enter(inner_.client(inner_.add_link()), 2),
                                     {.may_host = successor == Successor::proxied}, std::move(proxied_setup))
                      .value()),
          to_host(outer_.client(outer_.add_link())),
          to_client(inner_.host()) {
        to_host.id = to_host.transport.connect().value();
        say_hello();
    }

    /// The honest player hears no more of the host, so the other gets ahead of it.
    void cut_off_honest() { outer_.cut(0, std::chrono::hours(1)); }

    /// In a room: gives it to the successor. The proxy stays between the two only if that is the honest
    /// one.
    void change_host() {
        const bool to_honest = successor_ == Successor::honest;
        rooms_[0]->change_host(false);
        rooms_[1]->change_host(to_honest, to_honest ? later_.host() : later_.client(later_.add_link()));
        rooms_[2]->change_host(!to_honest, to_honest ? nullptr : later_.host());
        if (to_honest) {
            to_host.connection.reset();
            to_host.transport.replace(later_.client(later_.add_link()));
            to_host.id = to_host.transport.connect().value();
        }
    }

    void run(int frames) {
        for (; frames > 0; --frames) {
            outer_.advance(std::chrono::milliseconds(16));
            inner_.advance(std::chrono::milliseconds(16));
            later_.advance(std::chrono::milliseconds(16));
            const auto bot = [](int seat, std::uint32_t tick) {
                return Tally::Input{static_cast<std::uint8_t>(tick / 3 + seat),
                                    static_cast<Tally::Action>(tick / 5 % 3)};
            };
            keep(host.update(outer_.now(), bot), host_events);
            keep(honest.update(outer_.now(), bot), honest_events);
            keep(proxied.update(outer_.now(), bot), proxied_events);
            listen(to_host, to_client);
            listen(to_client, to_host);
            speak(to_host);
            speak(to_client);
            say_hello();
        }
    }

private:
    SimulatedNetwork outer_;
    SimulatedNetwork inner_;
    SimulatedNetwork later_;
    Successor successor_;
    std::array<StubRoom*, 3> rooms_{};

public:
    TallySession host;
    TallySession honest;
    TallySession proxied;
    ProxyEnd to_host;
    ProxyEnd to_client;
    std::vector<SessionEvent> host_events;
    std::vector<SessionEvent> honest_events;
    std::vector<SessionEvent> proxied_events;
    /// From the last `Begin` that passed.
    net::Begin begin;

private:
    std::unique_ptr<Transport> enter(std::unique_ptr<Transport> transport, std::size_t index) {
        if (successor_ == Successor::none) {
            return transport;
        }
        auto room = std::make_unique<StubRoom>(std::move(transport), index == 0);
        rooms_[index] = room.get();
        return room;
    }

    void say_hello() {
        if (!to_host.connection) {
            to_host.transport.send(to_host.id,
                                   net::encode_handshake({.body = net::Hello{to_host.keys.public_key}}));
        }
    }

    static void keep(std::span<const SessionEvent> events, std::vector<SessionEvent>& kept) {
        kept.insert(kept.end(), events.begin(), events.end());
    }

    void shake_hands(ProxyEnd& end, const Arrival& arrival) {
        const std::optional<net::HandshakePacket> packet = net::decode_handshake(arrival.bytes);
        const bool is_redial =
            successor_ != Successor::none && &end == &to_client && arrival.connection > end.id;
        if (!packet || (end.connection && !is_redial)) {
            return;
        }
        if (const auto* hello = std::get_if<net::Hello>(&packet->body)) {
            end.id = arrival.connection;
            end.transport.send(end.id, net::encode_handshake({.body = net::Challenge{end.keys.public_key}}));
            end.seal(net::Side::host, hello->public_key, outer_.now());
        } else if (const auto* challenge = std::get_if<net::Challenge>(&packet->body)) {
            end.seal(net::Side::client, challenge->public_key, outer_.now());
        }
    }

    void pass_on(net::StreamId stream, net::Frame frame, ProxyEnd& out) {
        Bytes bytes(frame.bytes.begin(), frame.bytes.end());
        if (&out == &to_client && frame.kind == net::FrameKind::message) {
            if (const auto message = net::decode_to_client(bytes);
                message && std::holds_alternative<net::Begin>(*message)) {
                begin = std::get<net::Begin>(*message);
            }
        }
        if (out.observe_frame) {
            out.observe_frame(stream, frame.kind, bytes);
        }
        if (out.edit_frame) {
            std::exchange(out.edit_frame, {})(bytes);
        }
        if (!out.withholds_entries || frame.kind != net::FrameKind::entry) {
            out.connection->send(stream, frame.kind, bytes);
        }
    }

    void listen(ProxyEnd& in, ProxyEnd& out) {
        for (Arrival arrival; in.transport.receive(outer_.now(), arrival);) {
            shake_hands(in, arrival);
            if (!in.connection || !out.connection || arrival.connection != in.id) {
                continue;
            }
            if (const ByteView note = in.connection->receive(arrival.bytes, outer_.now()); !note.empty()) {
                out.note.assign(note.begin(), note.end());
            }
            for (const net::StreamId stream : {net::StreamId::main, net::StreamId::side}) {
                while (const std::optional<net::Frame> frame = in.connection->next_frame(stream)) {
                    pass_on(stream, *frame, out);
                }
            }
        }
    }

    void speak(ProxyEnd& end) {
        if (!end.connection) {
            return;
        }
        if (end.observe_note && !end.note.empty()) {
            end.observe_note(end.note);
        }
        if (end.edit_note) {
            std::exchange(end.edit_note, {})(end.note);
            end.note.resize(std::min(end.note.size(), net::max_note_bytes));
        }
        end.connection->send_packet(outer_.now(), end.note);
        end.note.clear();
        end.connection->send_backlog(outer_.now());
    }
};

}  // namespace instep::test

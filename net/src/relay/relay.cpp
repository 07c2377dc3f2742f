#include <instep/net/relay.hpp>

#include "relay/relay_server.hpp"
#include "relay/steady_time.hpp"

namespace instep {

struct Relay::State {
    State(std::unique_ptr<DatagramSocket> own, const RelayOptions& options)
        : socket(std::move(own)), server(*socket, options) {}

    std::unique_ptr<DatagramSocket> socket;
    net::relay::RelayServer server;
    net::relay::SteadyTime time;
    Datagram datagram;
    bool closed = false;
};

Result<Relay> Relay::serve(std::unique_ptr<DatagramSocket> socket, const RelayOptions& options) {
    if (!socket) {
        return Error{"a relay needs a socket"};
    }
    for (const auto& [name, limit] :
         {std::pair{"max_rooms", options.max_rooms},
          {"max_members", options.max_members},
          {"max_members_per_room", options.max_members_per_room},
          {"max_rooms_per_address", options.max_rooms_per_address},
          {"max_members_per_address", options.max_members_per_address},
          {"max_bytes_per_second_per_address", options.max_bytes_per_second_per_address}}) {
        if (limit == 0) {
            return Error{std::string(name) + " is 0; it must be at least 1"};
        }
    }
    if (const Status started = net::start_cryptography(); !started) {
        return started.error();
    }
    return Relay(std::make_unique<State>(std::move(socket), options));
}

Relay::Relay(std::unique_ptr<State> state) : state_(std::move(state)) {}
Relay::Relay(Relay&& other) noexcept = default;
Relay& Relay::operator=(Relay&& other) noexcept = default;
Relay::~Relay() = default;

void Relay::wait(std::chrono::nanoseconds limit) {
    if (!state_->server.wants_time()) {
        state_->socket->wait(limit);
    }
}

std::span<const RelayEvent> Relay::update(std::chrono::nanoseconds now) {
    // A flood must not keep the update from returning.
    constexpr int max_datagrams = 1024;
    State& state = *state_;
    state.server.events().clear();
    state.server.update(state.time.read(now));
    for (int count = 0; count < max_datagrams && state.socket->receive(state.datagram); ++count) {
        if (!state.closed) {
            state.server.receive(state.datagram);
        }
    }
    return state.server.events();
}

RelayStats Relay::stats() const {
    return state_->server.stats();
}

void Relay::close() {
    if (!std::exchange(state_->closed, true)) {
        state_->server.announce_closing();
    }
}

}  // namespace instep

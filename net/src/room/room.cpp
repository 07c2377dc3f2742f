#include <instep/net/room.hpp>

#include <instep/net/limits.hpp>
#include <instep/replay/text.hpp>

#include "room/room_transport.hpp"
#include "transport/address.hpp"

namespace instep {
namespace {

using net::relay::Goal;
using net::relay::RoomTransport;

Status check_room_options(const RoomOptions& options, const DatagramSocket& socket) {
    if (options.relays.empty() || options.relays.size() > max_relays) {
        return Error{"there are " + std::to_string(options.relays.size()) + " relays; a room needs 1 to " +
                     std::to_string(max_relays)};
    }
    for (const std::string& relay : options.relays) {
        if (socket.is_reliable()) {
            break;
        }
        const Result<net::HostAndPort> address = net::split_address(relay, default_relay_port);
        if (!address) {
            return Error{"a relay's address is wrong: " + address.error().message};
        }
        if (address->port == 0) {
            return Error{"the relay " + in_quotes(relay) + " has port 0; it must be 1 to 65535"};
        }
    }
    for (const auto& [name, text] : {std::pair{"game", &options.game}, {"text", &options.text}}) {
        if (text->size() > max_room_text_bytes) {
            return Error{std::string("the room's ") + name + " " + in_quotes(*text) + " has " +
                         std::to_string(text->size()) + " bytes; the limit is " +
                         std::to_string(max_room_text_bytes)};
        }
    }
    if (options.timeout < min_timeout || options.timeout > max_timeout) {
        return Error{"the room's timeout is " + std::to_string(options.timeout.count()) + " ms; it must be " +
                     std::to_string(min_timeout.count()) + " to " + std::to_string(max_timeout.count())};
    }
    return {};
}

template <class Base>
Result<std::unique_ptr<Base>> make_room_transport(std::unique_ptr<DatagramSocket> socket,
                                                  const RoomOptions& options, Goal goal) {
    if (!socket) {
        return Error{"a room needs a socket"};
    }
    if (const Status sound = check_room_options(options, *socket); !sound) {
        return sound.error();
    }
    const bool uses_list = goal.kind == Goal::Kind::list || goal.kind == Goal::Kind::join_or_open ||
                           (goal.kind == Goal::Kind::open && options.is_public);
    if (uses_list && options.game.empty()) {
        return Error{"the room's game is empty; it names the list of public rooms"};
    }
    if (const Status started = net::start_cryptography(); !started) {
        return started.error();
    }
    RoomOptions own = options;
    own.relay_only = options.relay_only || socket->is_reliable();
    return std::unique_ptr<Base>(std::make_unique<RoomTransport>(std::move(socket), own, goal));
}

}  // namespace

Result<std::string> parse_room_code(std::string_view text) {
    const Result<net::relay::Code> code = net::relay::read_code(text);
    if (!code) {
        return code.error();
    }
    return net::relay::code_text(*code);
}

Result<std::unique_ptr<Transport>> open_room(std::unique_ptr<DatagramSocket> socket,
                                             const RoomOptions& options) {
    return make_room_transport<Transport>(std::move(socket), options, {.kind = Goal::Kind::open});
}

Result<std::unique_ptr<Transport>> join_room(std::unique_ptr<DatagramSocket> socket, std::string_view code,
                                             const RoomOptions& options) {
    const Result<net::relay::Code> read = net::relay::read_code(code);
    if (!read) {
        return read.error();
    }
    return make_room_transport<Transport>(std::move(socket), options,
                                          {.kind = Goal::Kind::join, .code = *read});
}

struct RoomSearch::State {
    static Result<RoomSearch> start(std::unique_ptr<DatagramSocket> socket, const RoomOptions& options,
                                    Goal goal) {
        auto transport = make_room_transport<RoomTransport>(std::move(socket), options, goal);
        if (!transport) {
            return transport.error();
        }
        return RoomSearch(std::make_unique<State>(State{.transport = std::move(*transport)}));
    }

    /// Null once the search has nothing more to give.
    std::unique_ptr<RoomTransport> transport;
    bool over = false;
    bool is_host = false;
    Status status;
    std::vector<RoomInfo> rooms;
};

Result<RoomSearch> RoomSearch::list(std::unique_ptr<DatagramSocket> socket, const RoomOptions& options) {
    return State::start(std::move(socket), options, {.kind = Goal::Kind::list});
}

Result<RoomSearch> RoomSearch::join_or_open(std::unique_ptr<DatagramSocket> socket,
                                            const RoomOptions& options, std::uint32_t seats) {
    if (seats > max_local_players) {
        return Error{"the search is for " + std::to_string(seats) + " seats; the limit is " +
                     std::to_string(max_local_players)};
    }
    return State::start(std::move(socket), options, {.kind = Goal::Kind::join_or_open, .seats = seats});
}

RoomSearch::RoomSearch(std::unique_ptr<State> state) : state_(std::move(state)) {}
RoomSearch::RoomSearch(RoomSearch&& other) noexcept = default;
RoomSearch& RoomSearch::operator=(RoomSearch&& other) noexcept = default;
RoomSearch::~RoomSearch() = default;

bool RoomSearch::update(std::chrono::nanoseconds now) {
    State& state = *state_;
    if (state.over) {
        return true;
    }
    state.transport->search(now);
    const net::relay::RoomFinder* finder = state.transport->finder();
    state.over = finder == nullptr || finder->is_over();
    if (finder == nullptr) {
        state.is_host = state.transport->status().is_host;
        state.transport->change_clock();
    } else if (state.over) {
        if (const auto failure = finder->failure()) {
            state.status = Error{failure->text};
        }
        state.rooms = finder->rooms();
        state.transport.reset();
    }
    return state.over;
}

Status RoomSearch::status() const {
    return state_->status;
}

std::span<const RoomInfo> RoomSearch::rooms() const {
    return state_->rooms;
}

bool RoomSearch::is_host() const {
    return state_->is_host;
}

std::unique_ptr<Transport> RoomSearch::take_transport() {
    return state_->over ? std::move(state_->transport) : nullptr;
}

}  // namespace instep

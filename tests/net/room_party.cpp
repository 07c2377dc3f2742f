#include "room_party.hpp"

#include <algorithm>

#include <instep/core/fields.hpp>

namespace instep::test {

using namespace std::chrono_literals;

void RoomPeer::dial() {
    for (const ConnectionId old : std::exchange(connections, {transport->connect().value()})) {
        transport->close(old);
    }
}

void RoomPeer::update(net::Time now) {
    if (search && search->update(now) && search->status()) {
        transport = search->take_transport();
        if (!search->is_host()) {
            dial();
        }
        search.reset();
    }
    if (!transport) {
        return;
    }
    for (Arrival arrival; transport->receive(now, arrival);) {
        if (arrival.closed) {
            lost += static_cast<int>(std::erase(connections, arrival.connection));
            continue;
        }
        if (std::find(connections.begin(), connections.end(), arrival.connection) == connections.end()) {
            connections.push_back(arrival.connection);
            ++accepted;
        }
        ++packets;
        const auto number = from_bytes<std::uint32_t>(ByteView(arrival.bytes).subspan(1)).value();
        repeats += seen[{arrival.connection, number}]++ != 0 ? 1 : 0;
        longest_gap = std::max(longest_gap, now - heard_at.value_or(now));
        heard_at = now;
    }
    if (status().is_host) {
        room().set_seats(static_cast<std::uint32_t>(connections.size()) + 1, seats);
    }
    const Bytes packet = to_bytes(std::pair(seals, ++sent));
    for (const ConnectionId connection : connections) {
        transport->send(connection, packet);
    }
    transport->flush();
}

RoomParty::RoomParty(const RelayOptions& limits, std::uint64_t seed)
    : internet(seed), relay(internet.add({.ipv6 = true})), options(Internet::via({relay})) {
    internet.start_relay(relay, limits);
}

RoomPeer& RoomParty::start_host(const NodeOptions& node) {
    RoomPeer& peer = peers.emplace_back(RoomPeer{.node = internet.add(node)});
    peer.transport = open_room(internet.socket(peer.node), options).value();
    return peer;
}

RoomPeer& RoomParty::start_guest(std::string_view code, const NodeOptions& node) {
    RoomPeer& peer = peers.emplace_back(RoomPeer{.node = internet.add(node)});
    peer.transport = join_room(internet.socket(peer.node), code, options).value();
    peer.dial();
    return peer;
}

RoomPeer& RoomParty::start_search(const NodeOptions& node, std::uint32_t seats) {
    RoomPeer& peer = peers.emplace_back(RoomPeer{.node = internet.add(node)});
    peer.search = RoomSearch::join_or_open(internet.socket(peer.node), options, seats).value();
    return peer;
}

RoomPeer& RoomParty::host(const NodeOptions& node) {
    RoomPeer& peer = start_host(node);
    run_until([&] { return peer.has_lease(internet.now()) || peer.status().failure; });
    return peer;
}

RoomPeer& RoomParty::join(const RoomPeer& host, const NodeOptions& node) {
    RoomPeer& peer = start_guest(host.status().code, node);
    run_until([&] { return peer.packets != 0 || peer.status().failure; });
    peer.room().set_credentials(host.room().credentials());
    return peer;
}

RoomSearch RoomParty::list() {
    RoomSearch search = RoomSearch::list(internet.socket(internet.add(home)), options).value();
    run_until([&] { return search.update(internet.now()); });
    return search;
}

void RoomParty::crash(RoomPeer& peer) {
    internet.unplug(peer.node);
    peer.transport.reset();
}

void RoomParty::run(net::Time duration) {
    run_until([] { return false; }, duration);
}

net::Time RoomParty::run_until(const std::function<bool()>& done, net::Time limit) {
    const net::Time start = internet.now();
    while (!done()) {
        if (internet.now() - start >= limit) {
            return never;
        }
        internet.advance(frame);
        for (RoomPeer& peer : peers) {
            peer.update(internet.now());
        }
        if (watch) {
            watch();
        }
    }
    return internet.now() - start;
}

bool talk(RoomParty& party, const RoomPeer& a, const RoomPeer& b) {
    party.run(100ms);
    const std::uint64_t at_a = a.packets;
    const std::uint64_t at_b = b.packets;
    return party.run_until([&] { return a.packets > at_a && b.packets > at_b; }, 250ms) != RoomParty::never;
}

}  // namespace instep::test

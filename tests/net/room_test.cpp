// Room transports on the simulated internet: codes, refusals, routes and searches.

#include <set>

#include "room/route.hpp"
#include "room_party.hpp"
#include "support/catch.hpp"

namespace instep::test {

using namespace std::chrono_literals;

namespace {

bool says(const std::string& text, std::string_view part) {
    return text.find(part) != std::string::npos;
}

bool both_direct(const RoomPeer& host, const RoomPeer& guest) {
    return host.is_direct() && guest.is_direct();
}

}  // namespace

TEST_CASE("a room code is read in any spelling", "[room]") {
    for (const char* typed :
         {"K7M-X3A-9FD", "k7mx3a9fd", " k7m x3a-9Fd\r\n", "\uFEFFK7M\u2013X3A\u00A09FD"}) {
        CHECK(parse_room_code(typed).value() == "K7M-X3A-9FD");
    }
    CHECK(says(parse_room_code("K7M-X3A-9F").error().message, "it has 8 characters, and a code has 9"));
    CHECK(says(parse_room_code("K7M-X3A-9F0").error().message, "no room code"));
    CHECK(says(parse_room_code("K7M\x1b").error().message, "\\x1b"));
    CHECK(!parse_room_code(""));
    CHECK(!parse_room_code("\xE2\x80"));
    CHECK(!parse_room_code(std::string(100'000, 'A')));
}

TEST_CASE("room codes use 21 characters in every place, and no look-alikes", "[room]") {
    REQUIRE(net::start_cryptography());
    std::array<std::set<char>, 11> places;
    for (std::uint32_t i = 0; i < 1000; ++i) {
        const net::relay::Code code =
            net::relay::code_of({static_cast<std::uint8_t>(i), static_cast<std::uint8_t>(i >> 8U)});
        const std::string text = net::relay::code_text(code);
        REQUIRE(net::relay::read_code(text).value() == code);
        REQUIRE(text.find_first_of("0OQ1IL2Z5S8BUVG") == std::string::npos);
        for (std::size_t place = 0; place < places.size(); ++place) {
            places[place].insert(text.at(place));
        }
    }
    for (std::size_t place = 0; place < places.size(); ++place) {
        CHECK(places[place].size() == (place % 4 == 3 ? 1 : 21));
    }
}

TEST_CASE("bad room options are refused at once", "[room]") {
    Internet internet;
    const Internet::Node node = internet.add();
    const auto error = [&](const RoomOptions& options) {
        return open_room(internet.socket(node), options).error().message;
    };
    CHECK(says(error({}), "0 relays"));
    CHECK(says(error({.relays = std::vector<std::string>(17, "a")}), "1 to 16"));
    CHECK(says(error({.relays = {"a"}, .text = std::string(65, 'x')}), "65 bytes; the limit is 64"));
    CHECK(says(error({.relays = {"a"}, .is_public = true}), "game is empty"));
    CHECK(says(error({.relays = {"a"}, .timeout = 0ms}), "timeout"));
    CHECK(says(error({.relays = {"a", "b c"}}), "\"b c\""));
    CHECK(says(error({.relays = {"a:0"}}), "port"));
    CHECK(!open_room(nullptr, {.relays = {"a"}}));
    CHECK(!join_room(internet.socket(node), "hello", {.relays = {"a"}}));
    CHECK(says(Relay::serve(internet.socket(node), {.max_rooms = 0}).error().message, "max_rooms is 0"));
}

TEST_CASE("a room that cannot be entered says why", "[room]") {
    RoomParty party({.max_rooms = 1, .max_members_per_room = 2});
    const RoomPeer& host = party.host();
    const auto fails = [&](const RoomPeer& peer, CloseReason reason, std::string_view part,
                           net::Time within) {
        CHECK(party.run_until([&] { return peer.status().failure.has_value(); }) <= within);
        CHECK(peer.status().failure == reason);
        CAPTURE(peer.status().failure_text);
        CHECK(says(peer.status().failure_text, part));
    };
    party.options.timeout = 500ms;
    fails(party.start_guest("333-333-333"), CloseReason::no_room, "no room 333-333-333", 600ms);
    party.options.timeout = 4s;
    party.run(2s);
    fails(party.start_guest("333-333-333"), CloseReason::no_room, "no room 333-333-333", 300ms);
    fails(party.start_host(), CloseReason::full, "limit on rooms is 1", 300ms);
    RoomPeer& guest = party.join(host);
    fails(party.start_guest(host.status().code), CloseReason::full, host.status().code + " is full", 300ms);

    const std::string code = host.status().code;
    SECTION("closed") {
        guest.transport.reset();
        host.room().close_room();
        fails(party.start_guest(code), CloseReason::no_room, "no room", 300ms);
    }
    SECTION("all are gone without a word") {
        party.crash(party.peers[0]);
        party.crash(guest);
        party.run(6s);
        fails(party.start_guest(code), CloseReason::no_room, "fallen silent", 300ms);
        party.run(16s);
        CHECK(party.internet.relay(party.relay).stats().rooms == 0);
    }
    SECTION("dead relay") {
        party.internet.kill_relay(party.relay);
        fails(party.start_guest(code), CloseReason::timed_out, "node0.test did not answer within 4", 4100ms);
        CHECK(says(party.list().status().error().message, "did not answer"));
        CHECK(!host.status().failure);
    }
    SECTION("unknown name") {
        party.options.relays = {"nowhere.test"};
        fails(party.start_host(), CloseReason::timed_out, "nowhere.test cannot be found", 100ms);
    }
    SECTION("another version") {
        party.internet.kill_relay(party.relay);
        party.internet.tap([&](const Internet::Packet& packet) {
            if (const auto ping = net::relay::decode_greeting(packet.bytes)) {
                party.internet.forge(packet.to, packet.from,
                                     net::relay::encode_greeting({7, ping->nonce, net::relay::Refusal{}}));
            }
        });
        fails(party.start_guest(code), CloseReason::version, "has 7, not 1", 300ms);
    }
}

TEST_CASE("play starts on the relay, and goes direct where routers allow", "[room]") {
    const Nat at_host = GENERATE(Nat::none, Nat::cone, Nat::symmetric);
    const Nat at_guest = GENERATE(Nat::none, Nat::cone, Nat::symmetric);
    CAPTURE(at_host, at_guest);
    RoomParty party;
    const RoomPeer& host = party.host({.nat = at_host});
    const RoomPeer& guest = party.start_guest(host.status().code, {.nat = at_guest});
    // The name, three round trips to the relay and one to the host, and a few frames.
    CHECK(party.run_until([&] { return guest.packets != 0; }) <= 200ms);
    party.run(1s);
    const bool punchable =
        at_host == Nat::none || at_guest == Nat::none || (at_host == Nat::cone && at_guest == Nat::cone);
    CHECK(host.is_direct() == punchable);
    CHECK(guest.is_direct() == punchable);

    const std::uint64_t forwarded = party.internet.relay(party.relay).stats().packets_forwarded;
    party.run(3s);
    CHECK((party.internet.relay(party.relay).stats().packets_forwarded == forwarded) == punchable);
    CHECK(guest.longest_gap <= 2 * RoomParty::frame);
    CHECK(host.accepted == 1);
    CHECK(host.transport->address_key(host.connections[0]) + ":0" ==
          party.internet.public_address(guest.node).text());
}

TEST_CASE("neighbours behind one router meet at their local addresses", "[room]") {
    RoomParty party;
    const RoomPeer& host = party.host(RoomParty::mobile);
    const RoomPeer& guest = party.join(host, {.neighbour = host.node});
    CHECK(party.run_until([&] { return both_direct(host, guest); }) <= 300ms);
}

TEST_CASE("IPv6 is direct where IPv4 cannot be, and the relay joins the two", "[room]") {
    RoomParty party;
    const RoomPeer& host = party.host({.nat = Nat::symmetric, .ipv6 = true});
    const RoomPeer& six = party.join(host, {.nat = Nat::symmetric, .ipv4 = false, .ipv6 = true});
    CHECK(party.run_until([&] { return both_direct(host, six); }) <= 300ms);
    CHECK(host.transport->address_key(host.connections[0]) == "2001:db8:0:3::");

    const RoomPeer& other = party.host({.nat = Nat::cone, .ipv4 = false, .ipv6 = true});
    const RoomPeer& four = party.join(other);
    party.run(2s);
    CHECK(talk(party, other, four));
    CHECK(!four.is_direct());
}

TEST_CASE("a direct route that dies gives way to the relay within a second, and returns", "[room]") {
    RoomParty party;
    const RoomPeer& host = party.host();
    const RoomPeer& guest = party.join(host);
    party.run(1s);
    REQUIRE(both_direct(host, guest));
    const int ways = GENERATE(1, 2, 3);
    if ((ways & 1) != 0) {
        party.internet.cut_one_way(host.node, guest.node);
    }
    if ((ways & 2) != 0) {
        party.internet.cut_one_way(guest.node, host.node);
    }
    party.run(40s);
    CHECK(!host.is_direct());
    CHECK(!guest.is_direct());
    CHECK(talk(party, host, guest));
    party.internet.heal(host.node, guest.node);
    CHECK(party.run_until([&] { return both_direct(host, guest); }) <= 2s);
    CHECK(std::max(host.longest_gap, guest.longest_gap) < 1s);
}

TEST_CASE("a direct route holds on a bad line, and without its relay", "[room]") {
    constexpr NodeOptions bad{
        .nat = Nat::cone, .latency = 50ms, .jitter = 20ms, .loss = 0.05, .duplicates = 0.02};
    RoomParty party({}, GENERATE(1U, 2U, 3U));
    const RoomPeer& host = party.host(bad);
    RoomPeer& guest = party.join(host, bad);
    REQUIRE(party.run_until([&] { return both_direct(host, guest); }) <= 2s);
    party.internet.kill_relay(party.relay);
    CHECK(party.run_until([&] { return !both_direct(host, guest); }, 60s) == RoomParty::never);
    CHECK(host.repeats + guest.repeats == 0);

    party.internet.cut(host.node, guest.node);
    party.run(5s);
    party.internet.heal(host.node, guest.node);
    guest.dial();
    party.run(1s);
    CHECK(talk(party, host, guest));
    CHECK(host.accepted == 2);
}

TEST_CASE("a peer whose address changes is back within a second, on the same connection", "[room]") {
    const Nat at_host = GENERATE(Nat::none, Nat::cone, Nat::symmetric);
    const bool host_moves = GENERATE(false, true);
    CAPTURE(at_host, host_moves);
    RoomParty party;
    const RoomPeer& host = party.host({.nat = at_host});
    const RoomPeer& guest = party.join(host);
    for (int move = 0; move < 3; ++move) {
        party.run(3s);
        party.internet.readdress(host_moves ? host.node : guest.node);
    }
    party.run(3s);
    CHECK(talk(party, host, guest));
    CHECK(std::max(host.longest_gap, guest.longest_gap) < 1s);
    CHECK(both_direct(host, guest) == (at_host != Nat::symmetric));
    CHECK(host.accepted == 1);
    CHECK(host.lost + guest.lost == 0);
}

TEST_CASE("a direct route follows its key to a new address with no relay", "[room]") {
    RoomParty party;
    const RoomPeer& host = party.host({.nat = Nat::none});
    const RoomPeer& guest = party.join(host);
    party.run(1s);
    party.internet.kill_relay(party.relay);
    party.internet.readdress(guest.node);
    party.run(2s);
    CHECK(talk(party, host, guest));
    CHECK(guest.longest_gap < 500ms);
}

TEST_CASE("an address is told to no peer that may not know it", "[room]") {
    enum class Why : std::uint8_t { host_hides, guest_hides, no_password };
    const Why why = GENERATE(Why::host_hides, Why::guest_hides, Why::no_password);
    RoomParty party;
    party.options.relay_only = why == Why::host_hides;
    RoomPeer& host = party.host({.nat = Nat::none});
    host.seals = why != Why::no_password;
    party.options.relay_only = why == Why::guest_hides;
    int past_the_relay = 0;
    party.internet.tap([&](const Internet::Packet& packet) {
        past_the_relay += packet.sender != party.relay && packet.to.port != default_relay_port ? 1 : 0;
    });
    const RoomPeer& guest = party.join(host);
    party.run(10s);
    CHECK(talk(party, host, guest));
    CHECK(past_the_relay == 0);
    CHECK(host.transport->address(host.connections[0]).starts_with("hidden-") == (why != Why::no_password));

    const RoomPeer& neighbour = party.join(host, {.neighbour = guest.node});
    party.join(host);
    REQUIRE(host.connections.size() == 3);
    CHECK(neighbour.packets != 0);
    CHECK(host.transport->address_key(host.connections[0]) ==
          host.transport->address_key(host.connections[1]));
    CHECK(host.transport->address_key(host.connections[0]) !=
          host.transport->address_key(host.connections[2]));
}

TEST_CASE("a hang-up reaches the other end, even if its first packet is lost", "[room]") {
    RoomParty party;
    RoomPeer& host = party.host();
    RoomPeer& guest = party.join(host, GENERATE(RoomParty::home, RoomParty::mobile));
    party.run(1s);
    party.internet.unplug(host.node);
    host.transport->close(std::exchange(host.connections, {})[0]);
    party.internet.plug(host.node);
    CHECK(party.run_until([&] { return guest.lost == 1; }) <= 100ms);
    CHECK(host.accepted == 1);

    guest.dial();
    CHECK(talk(party, host, guest));
    guest.transport.reset();
    CHECK(party.run_until([&] { return host.lost == 1; }) <= 100ms);
    party.run(100ms);
    CHECK(party.internet.relay(party.relay).stats().members == 1);
}

TEST_CASE("a host takes the nearest relay, and a guest asks all", "[room]") {
    RoomParty party;
    party.internet.set_line(party.relay, {.latency = 40ms});
    const Internet::Node dead = party.internet.add();
    const Internet::Node nearest = party.internet.add();
    party.internet.start_relay(nearest);
    party.options = Internet::via({dead, party.relay, nearest});
    const RoomPeer& host = party.host();
    CHECK(party.internet.now() < 500ms);
    CHECK(talk(party, host, party.join(host)));
    CHECK(party.internet.relay(nearest).stats().rooms == 1);
    party.run(6s);
    CHECK(party.internet.relay(party.relay).stats().members == 0);

    party.internet.start_relay(nearest, {.max_rooms = 1});
    party.run(2s);
    CHECK(!party.host().status().failure);
    CHECK(party.internet.relay(party.relay).stats().rooms == 1);
}

TEST_CASE("the list has a game's public rooms, with their seats and texts", "[room]") {
    RoomParty party({}, 5);
    party.host();
    party.options.is_public = true;
    party.options.game = "other";
    party.host();
    party.options.game = "test";
    std::vector<RoomPeer*> hosts;
    for (std::size_t i = 0; i < 30; ++i) {
        party.options.text = std::string(max_room_text_bytes - 2, 'x') + std::to_string(i);
        hosts.push_back(&party.host());
    }
    party.join(*hosts[3]);
    party.crash(*hosts.back());
    party.run(2s);
    party.internet.set_line(party.relay, {.loss = 0.2, .duplicates = 0.2});
    const RoomSearch search = party.list();
    REQUIRE(search.status());
    REQUIRE(search.rooms().size() == 29);
    for (std::size_t i = 0; i < 29; ++i) {
        const RoomInfo& room = search.rooms()[i];
        CHECK(room.code == hosts[i]->status().code);
        CHECK(room.text.ends_with("x" + std::to_string(i)));
        CHECK(room.seats_taken == (i == 3 ? 2 : 1));
        CHECK(room.seats == 4);
        CHECK(room.relay == "node0.test");
    }
}

TEST_CASE("players who search at once fill as few rooms as can be", "[room]") {
    const int players = GENERATE(2, 4, 5, 12);
    const bool two_relays = GENERATE(false, true);
    CAPTURE(players, two_relays);
    RoomParty party;
    if (two_relays) {
        const Internet::Node second = party.internet.add({.latency = 1ms});
        party.internet.start_relay(second);
        party.options = Internet::via({party.relay, second});
    }
    for (int i = 0; i < players; ++i) {
        party.start_search();
    }
    party.run(2s);
    std::map<std::string, int> rooms;
    int hosts = 0;
    for (const RoomPeer& peer : party.peers) {
        REQUIRE(peer.transport);
        CHECK(++rooms[peer.status().code] <= 4);
        hosts += peer.has_lease(party.internet.now()) ? 1 : 0;
        CHECK((peer.status().is_host || peer.packets != 0));
    }
    CHECK(hosts == (players + 3) / 4);
    CHECK(std::ssize(rooms) == hosts);
}

TEST_CASE("a search finds an open room on any relay, with seats for all its players", "[room]") {
    RoomParty party;
    const Internet::Node second = party.internet.add({.latency = 50ms});
    party.internet.start_relay(second);
    party.options = Internet::via({second});
    party.options.is_public = true;
    const RoomPeer& host = party.host();
    party.options = Internet::via({party.relay, second});
    const RoomPeer& three = party.start_search(RoomParty::home, 3);
    party.run(5s);
    CHECK(three.status().code == host.status().code);
    const RoomPeer& three_more = party.start_search(RoomParty::home, 3);
    party.run(2s);
    CHECK(three_more.status().is_host);
}

TEST_CASE("a game that stops to load still gets its room", "[room]") {
    RoomParty party;
    const RoomPeer& host = party.start_host();
    party.run(70ms);
    party.internet.advance(30s);
    CHECK(party.run_until([&] { return host.has_lease(party.internet.now()); }) <= 2s);
    party.internet.advance(30s);
    CHECK(party.run_until([&] { return host.has_lease(party.internet.now()); }) <= 3s);
    CHECK(party.join(host).packets != 0);
}

}  // namespace instep::test

// A relay and its members under abuse, with members that speak the protocol by hand.

#include <instep/core/fields.hpp>
#include <instep/core/random.hpp>

#include "hand_member.hpp"
#include "relay/member_table.hpp"
#include "room/route.hpp"
#include "room_party.hpp"
#include "support/catch.hpp"

namespace instep::test {

using namespace std::chrono_literals;

namespace {

wire::Open new_room() {
    return {.credentials = {.secret = net::random_token()}};
}

wire::Join join_of(const RoomPeer& host) {
    return {wire::read_code(host.status().code).value()};
}

Endpoint relay_endpoint(const RoomParty& party) {
    return {party.internet.public_address(party.relay).address, default_relay_port};
}

RelayStats stats_of(RoomParty& party) {
    return party.internet.relay(party.relay).stats();
}

}  // namespace

TEST_CASE("a relay reports what happens to its rooms", "[relay]") {
    using Event = RelayEvent::Kind;
    RoomParty party;
    RoomPeer& host = party.host();
    RoomPeer& guest = party.join(host);
    const std::string code = host.status().code;
    CHECK(stats_of(party).rooms == 1);
    CHECK(stats_of(party).members == 2);
    host.room().hand_over(host.connections[0]);
    host.transport.reset();
    party.run(1s);
    party.internet.start_relay(party.relay);
    party.run(2s);
    guest.transport.reset();
    party.run(1s);
    std::vector<std::pair<Event, Endpoint>> events;
    for (const RelayEvent& event : party.internet.relay_events) {
        CHECK(event.code == code);
        events.emplace_back(event.kind, event.address.subscriber());
    }
    const Endpoint first = party.internet.public_address(host.node);
    const Endpoint second = party.internet.public_address(guest.node);
    CHECK((events == std::vector<std::pair<Event, Endpoint>>{{Event::room_opened, first},
                                                             {Event::member_joined, first},
                                                             {Event::member_joined, second},
                                                             {Event::host_changed, second},
                                                             {Event::member_left, first},
                                                             {Event::room_restored, second},
                                                             {Event::member_joined, second},
                                                             {Event::member_left, second},
                                                             {Event::room_closed, second}}));
    CHECK(stats_of(party).rooms + stats_of(party).members == 0);
}

TEST_CASE("a relay answers an unproven address with no more than it sent, and keeps nothing", "[relay]") {
    RoomParty party;
    const Endpoint victim{party.internet.public_address(party.internet.add()).address, 9};
    std::vector<Bytes> answers;
    party.internet.tap([&](const Internet::Packet& packet) { answers.push_back(packet.bytes); });
    const auto answer_to = [&](ByteView question) {
        answers.clear();
        party.internet.forge(victim, relay_endpoint(party), question);
        party.run(RoomParty::frame);
        REQUIRE(answers.size() <= 1);
        REQUIRE((answers.empty() || answers[0].size() <= question.size()));
        return answers.empty() ? Bytes{} : answers[0];
    };
    const Bytes ping = wire::encode_greeting({.body = wire::Ping{}});
    const Bytes foreign = wire::encode_greeting({.version = 9, .nonce = 5, .body = wire::Ping{}});
    for (std::size_t size = 0; size < ping.size(); ++size) {
        CHECK(answer_to(ByteView(ping).first(size)).empty());
        answer_to(ByteView(foreign).first(size));
    }
    // Two relays must not keep each other talking.
    const Bytes pong = answer_to(ping);
    const Bytes refusal = answer_to(foreign);
    CHECK(!pong.empty());
    CHECK(answer_to(pong).empty());
    CHECK(answer_to(wire::encode_greeting({.version = 9, .body = wire::Refusal{}})).empty());
    const wire::Greeting told = wire::decode_greeting(refusal).value_or(wire::Greeting{});
    CHECK((told.nonce == 5 && std::holds_alternative<wire::Refusal>(told.body)));

    const std::uint64_t cookie =
        std::get<wire::Pong>(wire::decode_greeting(pong).value_or(wire::Greeting{}).body).cookie;
    const net::Key key = net::make_key_pair().public_key;
    const Bytes proof = wire::encode_greeting({.body = wire::Register{cookie, key}});
    CHECK(answer_to(wire::encode_greeting({.body = wire::Register{cookie + 1, key}})).empty());
    party.internet.forge({victim.address, 10}, relay_endpoint(party), proof);
    party.run(RoomParty::frame);
    CHECK(stats_of(party).members == 0);
    CHECK(answer_to(proof) == answer_to(proof));
    CHECK(stats_of(party).members == 1);
    party.run(20s);
    CHECK(answer_to(proof).empty());
    CHECK(stats_of(party).members == 0);
}

TEST_CASE("a member cannot point its traffic at an address that has not answered", "[relay]") {
    RoomParty party;
    const RoomPeer& host = party.host();
    const Internet::Node node = party.internet.add();
    HandMember liar(party, node);
    const wire::MemberId host_id = liar.enter(join_of(host)).term.host;
    const Endpoint victim{party.internet.public_address(party.internet.add()).address, 9};
    std::size_t forged = 0;
    std::size_t reflected = 0;
    party.internet.unplug(node);
    party.internet.tap([&](const Internet::Packet& packet) {
        if (packet.sender == node) {
            forged += packet.bytes.size();
            party.internet.forge(victim, packet.to, packet.bytes);
        }
        reflected += packet.to == victim ? packet.bytes.size() : 0;
    });
    for (std::uint64_t i = 0; i < 20; ++i) {
        liar.client().forward(host_id, Bytes{0x10, 1, 0, 1, 0, 0, 0, 0});
        party.run(110ms);
        liar.client().request(wire::PathCheck{i}, party.internet.now());
        party.run(110ms);
        liar.client().forward(host_id, {});
        party.run(110ms);
        REQUIRE(reflected <= forged);
    }
    CHECK(host.accepted == 1);
    CHECK(reflected != 0);
}

TEST_CASE("a relay forwards nothing outside a room", "[relay]") {
    RoomParty party;
    HandMember host(party, party.internet.add());
    HandMember guest(party, party.internet.add());
    HandMember elsewhere(party, party.internet.add());
    HandMember outside(party, party.internet.add());
    guest.enter(wire::Join{host.enter(new_room()).code});
    elsewhere.enter(new_room());
    const std::array all{&host, &guest, &elsewhere, &outside};
    for (HandMember* from : all) {
        for (const HandMember* to : all) {
            from->client().forward(to->id(), Bytes{1});
        }
    }
    party.run(100ms);
    for (HandMember* member : all) {
        member->read();
        CHECK(member->frames == (member == &host || member == &guest ? 1 : 0));
    }
    CHECK(stats_of(party).packets_forwarded == 2);
    CHECK(stats_of(party).packets_invalid == 14);
    CHECK(host.ask<wire::Introduction>(wire::Identify{guest.id()}));
    CHECK(!host.ask<wire::Introduction>(wire::Identify{elsewhere.id()}));
    CHECK(!guest.ask<wire::Introduction>(wire::Identify{host.id()}));
}

TEST_CASE("only the host can give a room away or close it", "[relay]") {
    RoomParty party;
    const RoomPeer& host = party.host();
    const wire::Credentials credentials = from_bytes<wire::Credentials>(host.room().credentials()).value();
    HandMember player(party, party.internet.add());
    player.enter(wire::Open{credentials, {.epoch = 9, .host = player.id()}});
    for (const wire::Wish wish :
         {wire::Wish::renew, wire::Wish::claim, wire::Wish::hand_over, wire::Wish::close}) {
        const wire::RoomState state =
            player.enter(wire::Heartbeat{.wish = wish, .epoch = 1, .successor = player.id()});
        CHECK((state.trusted && state.term.epoch == 1 && !state.lease && !state.closed));
    }
    host.room().resign();
    party.run(2s);
    CHECK(player.enter(wire::Heartbeat{.wish = wire::Wish::claim, .epoch = 0}).term.epoch == 1);
    CHECK(player.enter(wire::Heartbeat{.wish = wire::Wish::claim, .epoch = 1}).term.host == player.id());
}

TEST_CASE("a relay limits rooms and members by address, and in IPv6 by network", "[relay]") {
    const bool ipv4 = GENERATE(true, false);
    RoomParty party({.max_members = 5, .max_rooms_per_address = 2, .max_members_per_address = 3});
    const Internet::Node home = party.internet.add({.nat = Nat::cone, .ipv4 = ipv4, .ipv6 = !ipv4});
    std::deque<HandMember> members;
    const auto add = [&](std::optional<Internet::Node> neighbour) -> HandMember& {
        return members.emplace_back(
            party, party.internet.add({.ipv4 = ipv4, .ipv6 = !ipv4, .neighbour = neighbour}));
    };
    add(home).enter(new_room());
    add(home).enter(new_room());
    CHECK(add(home).refusal_of(new_room()) == wire::Reason::too_many_rooms_of_address);
    CHECK(add(home)
              .client()
              .failure()
              .value_or(wire::Failure{})
              .text.ends_with("members from this address, 3"));
    add({}).enter(new_room());
    CHECK(!add({}).client().failure());
    CHECK(add({}).client().failure().value_or(wire::Failure{}).text.ends_with("on members is 5"));

    // Leaving and coming again is no way round.
    members[0].client().leave();
    members[2].enter(new_room());
    members[2].client().leave();
    int opened = 0;
    for (int i = 0; i < 10; ++i) {
        opened += add(home).ask<wire::RoomState>(new_room()) ? 1 : 0;
        members.back().client().leave();
    }
    CHECK(opened == 1);
    CHECK(members.back().client().links() == 0);
}

TEST_CASE("a member cannot move to an address that has all the members it may", "[relay]") {
    const std::uint32_t limit = GENERATE(1U, 2U);
    RoomParty party({.max_members_per_address = limit});
    const Endpoint crowded{party.internet.public_address(party.host({}).node).address, 9};
    const Internet::Node node = party.internet.add();
    HandMember mover(party, node);
    const Endpoint before = mover.enter(new_room()).address;
    party.internet.cut_one_way(node, party.relay);
    party.internet.tap([&](const Internet::Packet& packet) {
        if (packet.sender == node) {
            party.internet.forge(crowded, packet.to, packet.bytes);
        } else if (packet.to == crowded) {
            party.internet.forge(packet.from, before, packet.bytes);
        }
    });
    mover.enter(wire::Heartbeat{});
    CHECK((mover.enter(wire::Heartbeat{}).address == (limit == 1 ? before : crowded)));
}

TEST_CASE("a relay ignores requests that are oversized, overtaken or costly to open", "[relay]") {
    RoomParty party;
    const Internet::Node node = party.internet.add();
    HandMember member(party, node);
    wire::Open open = new_room();
    open.credentials.text.resize(max_room_text_bytes + 1);
    CHECK(!member.ask<wire::RoomState>(open));
    member.enter(new_room());

    Internet::Packet late;
    party.internet.unplug(node);
    party.internet.tap([&](const Internet::Packet& packet) { late = packet; });
    member.client().request(wire::Heartbeat{.wish = wire::Wish::close, .epoch = 1}, party.internet.now());
    party.internet.tap({});
    party.internet.plug(node);
    member.enter(wire::Heartbeat{});
    party.internet.forge(late.from, late.to, late.bytes);
    CHECK(!member.enter(wire::Heartbeat{}).closed);

    // With no requests left, it cannot pay for the numbers that it skips.
    const auto send_frames = [&](wire::MemberId to, int count) {
        for (int i = 0; i < count; ++i) {
            member.client().forward(to, Bytes{1});
        }
    };
    send_frames(wire::nobody, 300);
    party.internet.unplug(node);
    send_frames(1, 9000);
    party.internet.plug(node);
    party.run(RoomParty::frame);
    const std::uint64_t opened = stats_of(party).packets_invalid;
    send_frames(1, 10);
    party.run(RoomParty::frame);
    CHECK(stats_of(party).packets_invalid == opened + 1);
}

TEST_CASE("only one who saw a greeting can refuse it", "[relay]") {
    RoomParty party;
    party.internet.tap([&](const Internet::Packet& packet) {
        if (const auto greeting = wire::decode_greeting(packet.bytes);
            greeting && packet.sender != party.relay) {
            party.internet.forge(packet.to, packet.from,
                                 wire::encode_greeting({7, greeting->nonce + 1, wire::Refusal{}}));
        }
    });
    CHECK(!party.host().status().failure);
}

TEST_CASE("a relay limits guesses at codes", "[relay]") {
    RoomParty party;
    const RoomPeer& host = party.host();
    const Internet::Node node = party.internet.add();
    party.run(2s);
    HandMember guesser(party, node);
    int answered = 0;
    for (wire::Code code = 0; code < 500; ++code) {
        answered += guesser.refusal_of(wire::Join{code}) == wire::Reason::unknown_room ? 1 : 0;
    }
    CHECK(answered == Approx(wire::max_guess_burst + 10 * wire::max_guesses_per_second).margin(1));
    while (guesser.refusal_of(wire::Join{wire::random_number()}) != wire::Reason::unknown_room) {
    }
    CHECK(HandMember(party, node).refusal_of(join_of(host)) == wire::Reason::too_fast);
    CHECK(party.join(host).packets != 0);
    party.run(1s);
    guesser.enter(join_of(host));
}

TEST_CASE("a relay limits bytes and requests, and a flood costs nobody its lease", "[relay]") {
    RoomParty party({.max_bytes_per_second_per_address = 100'000});
    const RoomPeer& bystander = party.host();
    const Internet::Node node = party.internet.add({.neighbour = bystander.node});
    HandMember flooder(party, node);
    HandMember sink(party, party.internet.add());
    sink.enter(wire::Join{flooder.enter(new_room()).code});
    // Each counts as 1,000 bytes.
    const Bytes frame(1000 - 48 - wire::Envelope::overhead - wire::member_id_bytes);
    for (int i = 0; i < 400; ++i) {
        for (int copy = 0; copy < 5; ++copy) {
            flooder.client().forward(sink.id(), frame);
            sink.client().request(wire::Heartbeat{}, party.internet.now());
        }
        party.run(RoomParty::frame);
        REQUIRE(bystander.has_lease(party.internet.now()));
    }
    sink.read();
    CHECK(static_cast<double>(sink.frames) == Approx(50 + 4 * 100).margin(3));
    const double requests = wire::max_request_burst + 4 * wire::max_requests_per_second;
    CHECK(static_cast<double>(stats_of(party).packets_limited) == Approx(4000 - 450 - requests).margin(8));

    party.run(10s);
    HandMember other(party, node);
    for (int i = 0; i < 190; ++i) {
        flooder.client().request(wire::List{"none"}, party.internet.now());
        other.client().request(wire::List{"none"}, party.internet.now());
    }
    const std::uint64_t limited = stats_of(party).packets_limited;
    party.run(RoomParty::frame);
    CHECK(static_cast<double>(stats_of(party).packets_limited - limited) == 380 - wire::max_search_burst);
}

TEST_CASE("guests can make a host send only a few small probes to an address", "[relay]") {
    RoomParty party;
    const RoomPeer& host = party.host();
    const Endpoint victim = party.internet.public_address(party.internet.add());
    std::size_t probes = 0;
    std::size_t strays = 0;
    party.internet.tap([&](const Internet::Packet& packet) {
        if (packet.to.subscriber() == victim) {
            ++probes;
            REQUIRE(packet.bytes.size() == 32);
        }
        strays += packet.to.port == 7 ? 1 : 0;
    });
    std::deque<HandMember> guests;
    wire::MemberId host_id = wire::nobody;
    for (int i = 0; i < 8; ++i) {
        host_id = guests.emplace_back(party, party.internet.add()).enter(join_of(host)).term.host;
    }
    const net::Key key = net::make_key_pair().public_key;
    for (std::uint16_t round = 1; round <= 100; ++round) {
        wire::Offer offer{.serial = round, .public_key = key, .invites = true};
        for (const char* stray : {"127.0.0.1:7", "224.0.0.1:7", "255.255.255.255:7", "169.254.0.1:7"}) {
            offer.addresses.push_back({Endpoint::parse(stray).value()});
        }
        offer.addresses.push_back({{victim.address, static_cast<std::uint16_t>(1000 + round)}});
        for (HandMember& guest : guests) {
            guest.client().forward(host_id, Bytes{0x10, 1, 0, 1, 0, 0, 0, 0});
            guest.client().forward(host_id, to_bytes(std::pair(wire::FrameType::offer, offer)));
        }
        party.run(100ms);
    }
    CHECK(probes != 0);
    CHECK(static_cast<double>(probes) <= wire::max_probe_burst + 10 * wire::max_probes_per_second);
    CHECK(strays == 0);
}

TEST_CASE("junk, replayed and forged packets change nothing for a running room", "[relay]") {
    RoomParty party;
    std::vector<Internet::Packet> recorded;
    party.internet.tap([&](const Internet::Packet& packet) { recorded.push_back(packet); });
    const RoomPeer& host = party.host();
    const RoomPeer& direct = party.join(host);
    const RoomPeer& relayed = party.join(host, RoomParty::mobile);
    // What was said to an earlier relay, and on a connection that was closed, is replayed too.
    party.internet.start_relay(party.relay);
    party.peers[1].dial();
    party.run(4s);
    const std::size_t handshakes = recorded.size();
    const std::size_t events = party.internet.relay_events.size();
    for (RoomPeer& peer : party.peers) {
        peer.longest_gap = {};
    }

    Random random(3);
    const Endpoint elsewhere{party.internet.public_address(party.internet.add()).address, 9};
    for (std::size_t step = 0; step < 1000; ++step) {
        for (std::size_t i = 0; i < 20; ++i) {
            const std::size_t pick =
                i < 10 ? (step * 10 + i) % handshakes : recorded.size() - 1 - random.below(20);
            Internet::Packet packet = recorded[pick];
            const std::size_t at = random.below(static_cast<std::uint32_t>(packet.bytes.size()));
            if (i % 5 == 1) {
                packet.bytes[at] ^= static_cast<std::uint8_t>(1 + random.below(255));
            } else if (i % 5 == 2) {
                packet.bytes.resize(random.below(2) == 0 ? at : random.below(max_datagram_bytes));
            }
            party.internet.forge(random.below(2) == 0 ? elsewhere : packet.from, packet.to, packet.bytes);
        }
        party.run(RoomParty::frame);
        REQUIRE((host.has_lease(party.internet.now()) && direct.is_direct()));
    }
    CHECK(std::max(direct.longest_gap, relayed.longest_gap) <= 3 * RoomParty::frame);
    CHECK(host.repeats + direct.repeats + relayed.repeats == 0);
    CHECK(host.accepted == 3);
    CHECK(host.lost == 1);
    CHECK(party.internet.relay_events.size() == events);
    CHECK(stats_of(party).packets_invalid > 1000);
}

}  // namespace instep::test

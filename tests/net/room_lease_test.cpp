// Rooms on the simulated internet as their hosts change and their relays restart.

#include <instep/core/fields.hpp>

#include "hand_member.hpp"
#include "room_party.hpp"
#include "support/catch.hpp"

namespace instep::test {

using namespace std::chrono_literals;

namespace {

// Counts the frames in which two peers hold a lease.
void count_double_leases(RoomParty& party, int& frames) {
    party.watch = [&party, &frames] {
        const auto leased = [&](const RoomPeer& peer) { return peer.has_lease(party.internet.now()); };
        frames += std::count_if(party.peers.begin(), party.peers.end(), leased) > 1 ? 1 : 0;
    };
}

}  // namespace

TEST_CASE("a room comes back after its relay has restarted", "[room]") {
    RoomParty party;
    party.options.is_public = true;
    const RoomPeer& host = party.host(RoomParty::mobile);
    const RoomPeer& guest = party.join(host);
    const RoomPeer& without_secret = party.start_guest(host.status().code);
    party.run(1s);
    const bool orderly = GENERATE(false, true);
    if (orderly) {
        party.internet.relay(party.relay).close();
    }
    party.internet.start_relay(party.relay);
    const RoomPeer& early = party.start_guest(host.status().code);
    party.run(3s);
    CHECK(early.packets != 0);
    CHECK(talk(party, host, guest));
    CHECK(std::max(guest.longest_gap, without_secret.longest_gap) < (orderly ? 300ms : 1300ms));
    CHECK(host.accepted == 3);
    CHECK(host.status().reclaims == 1);
    CHECK(host.status().epoch == 1);
    CHECK(host.has_lease(party.internet.now()));
    CHECK(party.list().rooms().size() == 1);
    CHECK(party.join(host).packets != 0);
}

TEST_CASE("one guest is given a dead host's room, once the lease has run out", "[room]") {
    RoomParty party;
    int double_leases = 0;
    count_double_leases(party, double_leases);
    RoomPeer& host = party.host();
    RoomPeer& first = party.join(host);
    RoomPeer& second = party.join(host);
    const RoomPeer& stranger = party.start_guest(host.status().code, {.latency = 0ms});
    party.run(1s);
    for (const RoomPeer& peer : party.peers) {
        peer.room().set_claiming(&peer != &host);
    }
    party.run(5s);
    CHECK(first.status().epoch == 1);

    party.internet.unplug(host.node);
    const bool restart = GENERATE(false, true);
    if (restart) {
        party.internet.start_relay(party.relay);
    }
    const net::Time took = party.run_until([&] { return first.status().is_host || second.status().is_host; });
    CHECK(took >= net::lease_time - 300ms);
    CHECK(took <= net::lease_time + (restart ? 1s : 200ms));
    RoomPeer& heir = first.status().is_host ? first : second;
    RoomPeer& other = first.status().is_host ? second : first;
    other.dial();
    party.run(5s);
    CHECK(talk(party, heir, other));
    CHECK(stranger.status().epoch == 2);
    CHECK(!other.status().is_host);
    CHECK(!heir.status().handed_over);

    party.internet.plug(host.node);
    CHECK(party.run_until([&] { return !host.status().is_host; }) <= 1500ms);
    host.dial();
    host.packets = 0;
    CHECK(talk(party, heir, host));
    CHECK(heir.accepted == 2);
    CHECK(double_leases == 0);

    party.crash(heir);
    party.crash(other);
    party.run(5s);
    CHECK(!stranger.status().is_host);
}

TEST_CASE("a relay that stands still after reading its clock cuts no lease short", "[room]") {
    RoomParty party;
    party.internet.kill_relay(party.relay);
    Relay relay = Relay::serve(party.internet.socket(party.relay, default_relay_port)).value();
    const auto serve = [&] { relay.update(party.internet.now()); };
    party.watch = serve;
    const RoomPeer& host = party.host();
    const RoomPeer& heir = party.join(host);

    const net::Time stale = party.internet.now();
    party.watch = {};
    party.run(2s);
    relay.update(stale);
    party.internet.cut_one_way(host.node, party.relay);
    party.watch = serve;
    CHECK(party.run_until([&] { return host.has_lease(party.internet.now()); }) <= 20ms);
    party.internet.unplug(host.node);
    heir.room().set_claiming(true);
    CHECK(party.run_until([&] { return heir.status().is_host; }) <= 2s);
    CHECK(!host.has_lease(party.internet.now()));
}

TEST_CASE("a host hands its room over in a round trip", "[room]") {
    RoomParty party;
    int double_leases = 0;
    count_double_leases(party, double_leases);
    const RoomPeer& host = party.host();
    const RoomPeer& heir = party.join(host);
    RoomPeer& other = party.join(host, RoomParty::mobile);
    host.room().hand_over(host.connections[0]);
    CHECK(!host.status().is_host);
    other.dial();
    CHECK(party.run_until([&] { return heir.has_lease(party.internet.now()); }) <= 60ms);
    CHECK(heir.status().handed_over);
    CHECK(heir.status().epoch == 2);
    CHECK(party.run_until([&] { return heir.accepted == 1; }) <= 60ms);
    CHECK(heir.lost == 0);
    CHECK(double_leases == 0);
}

TEST_CASE("a restarted relay takes the latest epoch, whoever comes back first", "[room]") {
    RoomParty party;
    int double_leases = 0;
    count_double_leases(party, double_leases);
    const RoomPeer& old = party.host();
    const RoomPeer& heir = party.join(old);
    const RoomPeer& watcher = party.start_guest(old.status().code);
    party.internet.unplug(old.node);
    heir.room().set_claiming(true);
    REQUIRE(party.run_until([&] { return heir.has_lease(party.internet.now()); }) <= 2s);
    heir.room().set_claiming(false);

    party.internet.start_relay(party.relay);
    party.internet.unplug(heir.node);
    party.internet.plug(old.node);
    party.run(std::chrono::milliseconds(GENERATE(500, 5000)));
    CHECK(watcher.status().epoch == 2);
    party.internet.plug(heir.node);
    party.run(3s);
    CHECK(heir.has_lease(party.internet.now()));
    CHECK(heir.status().reclaims == 1);
    CHECK(old.status().epoch == 2);
    CHECK(!old.status().is_host);
    CHECK(double_leases == 0);
}

TEST_CASE("members find a relay that comes back at another address", "[room]") {
    RoomParty party;
    const RoomPeer& host = party.host(RoomParty::mobile);
    const RoomPeer& guest = party.join(host);
    party.internet.kill_relay(party.relay);
    party.run(std::chrono::milliseconds(GENERATE(0, 5000)));
    party.internet.readdress(party.relay);
    party.internet.start_relay(party.relay);
    CHECK(party.run_until([&] { return host.status().reclaims == 1; }) <= 3500ms);
    party.run(2s);
    CHECK(talk(party, host, guest));
    CHECK(host.has_lease(party.internet.now()));
    CHECK(host.accepted == 1);
}

TEST_CASE("a member that lies to a restored room gets no lease before the host's has ended", "[room]") {
    RoomParty party;
    const RoomPeer& host = party.host();
    const wire::Credentials credentials = from_bytes<wire::Credentials>(host.room().credentials()).value();
    party.internet.start_relay(party.relay);
    party.run(std::chrono::milliseconds(GENERATE(0, 4000)));
    REQUIRE(host.has_lease(party.internet.now()));
    party.internet.unplug(host.node);

    HandMember liar(party, party.internet.add());
    liar.enter(wire::Open{credentials, {.epoch = 9, .host = liar.id(), .handed_over = true}});
    bool leased = false;
    for (int tries = 0; tries < 100 && !leased; ++tries) {
        leased = liar.enter(wire::Heartbeat{.wish = wire::Wish::renew, .epoch = 9}).lease.has_value();
    }
    CHECK(leased);
    CHECK(!host.has_lease(party.internet.now()));
}

}  // namespace instep::test

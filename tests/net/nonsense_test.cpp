// What no sound peer would send. The sender is dropped with a reason, and the match goes on.

#include "net/fuzzing.hpp"
#include "party.hpp"
#include "support/catch.hpp"

namespace instep::test {
namespace {

using net::FrameKind;
using net::StreamId;

struct Offence {
    const char* reason;
    std::function<void(ProxiedMatch&)> commit;
};

SessionEvent first_of(const std::vector<SessionEvent>& events, Kind kind) {
    const auto found = std::find_if(events.begin(), events.end(),
                                    [&](const SessionEvent& event) { return event.kind == kind; });
    return found != events.end() ? *found : SessionEvent{.text = "none"};
}

void repeat_frame(ProxyEnd& end, int count, StreamId stream, FrameKind kind, const Bytes& bytes) {
    for (int i = 0; i < count; ++i) {
        end.connection->send(stream, kind, bytes);
    }
}

std::vector<Offence> offences_of_a_client() {
    const Bytes command = to_bytes(Tally::Command{});
    const Bytes large = to_bytes(Tally::Command{.units = std::vector<std::uint16_t>(30'000)});
    return {
        {"a message is malformed",
         [](ProxiedMatch& match) {
             repeat_frame(match.to_host, 1, StreamId::main, FrameKind::message, {99});
         }},
        {"the tick of an input",
         [](ProxiedMatch& match) {
             repeat_frame(match.to_host, 600, StreamId::main, FrameKind::entry, {0});
         }},
        {"not one input for each",
         [](ProxiedMatch& match) {
             repeat_frame(match.to_host, 1, StreamId::main, FrameKind::entry, {0, 0});
         }},
        {"speaks for its player 1",
         [=](ProxiedMatch& match) {
             match.to_host.inject(net::SubmitCommand{match.begin.match, 1, 0, command});
         }},
        {"the tick of a command",
         [=](ProxiedMatch& match) {
             match.to_host.inject(net::SubmitCommand{match.begin.match, 0, 9999, command});
         }},
        {"serial",
         [](ProxiedMatch& match) {
             match.to_host.inject(net::SubmitCommand{match.begin.match, 0, 0, {1}});
         }},
        {"budget",
         [=](ProxiedMatch& match) {
             repeat_frame(match.to_host, 5, StreamId::side, FrameKind::message,
                          net::encode(net::SubmitCommand{match.begin.match, 0, 400, large}));
         }},
        {"messages a second",
         [](ProxiedMatch& match) {
             repeat_frame(match.to_host, 400, StreamId::side, FrameKind::message,
                          net::encode(net::ForwardMessage{}));
         }},
        {"the message is 2000 bytes",
         [](ProxiedMatch& match) {
             match.to_host.inject(net::ForwardMessage{{}, Bytes(2000)});
         }},
        {"may not pause", [](ProxiedMatch& match) { match.to_host.inject(net::SetPaused{true}); }},
        {"join twice", [](ProxiedMatch& match) { match.to_host.inject(net::JoinRequest{}); }},
        {"inputs twice",
         [](ProxiedMatch& match) {
             match.to_host.inject(net::InputsFrom{match.begin.match, 1});
         }},
        {"frame is too long",
         [](ProxiedMatch& match) {
             repeat_frame(match.to_host, 1, StreamId::side, FrameKind::message, Bytes(100'000));
         }},
        {"a transfer is malformed",
         [](ProxiedMatch& match) { repeat_frame(match.to_host, 1, StreamId::side, FrameKind::entry, {99}); }},
        {"has confirmed",
         [](ProxiedMatch& match) {
             match.to_host.edit_note = [&](Bytes& note) {
                 net::encode_note(net::ClientNote{match.begin.epoch, 5000}, note);
             };
         }},
        {"never sent",
         [](ProxiedMatch& match) {
             match.to_host.transport.edit = [](Bytes& payload) { payload = {1, 0xFF, 0xFF, 0x7F}; };
         }},
    };
}

std::vector<Offence> offences_of_a_host() {
    return {
        {"a message is malformed",
         [](ProxiedMatch& match) {
             repeat_frame(match.to_client, 1, StreamId::main, FrameKind::message, {99});
         }},
        {"a record",
         [](ProxiedMatch& match) {
             repeat_frame(match.to_client, 1, StreamId::main, FrameKind::entry, {0xFF});
         }},
        {"a seat is 64",
         [](ProxiedMatch& match) {
             match.to_client.inject(net::PeerUpdate{9, {{64, {0}}}});
         }},
        {"welcome must come first", [](ProxiedMatch& match) { match.to_client.inject(net::Welcome{}); }},
        {"the input delay is 500",
         [](ProxiedMatch& match) {
             match.to_client.inject(net::SetDelay{2, 500});
         }},
        {"not in",
         [](ProxiedMatch& match) {
             match.to_client.inject(
                 net::Begin{.resumed = true, .commands = {0}, .ledger = match.begin.ledger});
         }},
        {"the number of seats is 0",
         [](ProxiedMatch& match) { match.to_client.inject(net::Begin{.commands = {0}}); }},
        {"a registry that it has not sent",
         [](ProxiedMatch& match) { match.to_client.inject(net::RegistryUpdate{}); }},
        {"cannot change hands", [](ProxiedMatch& match) { match.to_client.inject(net::HandOver{}); }},
        {"welcome must come first", [](ProxiedMatch& match) { match.to_client.inject(net::StreamQuery{}); }},
        {"has the hash",
         [](ProxiedMatch& match) {
             match.to_client.inject(
                 net::Begin{.match = 5, .baseline = {0}, .commands = {0}, .ledger = match.begin.ledger});
             match.to_client.inject(net::Snapshot{.match = 5, .hash = 1, .state = {to_bytes(Tally{})}});
         }},
    };
}

}  // namespace

TEST_CASE("a client that sends nonsense is dropped with a reason, and the match goes on") {
    for (const Offence& offence : offences_of_a_client()) {
        CAPTURE(offence.reason);
        ProxiedMatch match(match_of(3, 200));
        match.run(40);
        REQUIRE(match.proxied.phase() == SessionPhase::playing);
        offence.commit(match);
        match.run(260);
        const SessionEvent gone = first_of(match.host_events, Kind::peer_gone);
        CAPTURE(gone.text);
        CHECK(gone.close_reason == CloseReason::protocol);
        CHECK(mentions(gone.text, offence.reason));
        CHECK(match.proxied.close_reason() == CloseReason::protocol);
        CHECK(first_of(match.honest_events, Kind::finished).hash ==
              first_of(match.host_events, Kind::finished).hash);
        CHECK(match.honest.confirmed_tick() == 200);
    }
}

TEST_CASE("a client leaves a host that sends nonsense, and says why") {
    for (const Offence& offence : offences_of_a_host()) {
        CAPTURE(offence.reason);
        ProxiedMatch match(match_of(3, 200));
        match.run(40);
        offence.commit(match);
        match.run(20);
        CAPTURE(match.proxied.status().error().message);
        CHECK(mentions(match.proxied.status().error().message, offence.reason));
    }
}

TEST_CASE("a host's text reaches the user with its control characters escaped") {
    ProxiedMatch match(match_of(3, 200));
    match.run(20);
    match.to_client.inject(net::Goodbye{CloseReason::kicked, "\x1b[2J\xff"});
    match.run(5);
    CHECK(mentions(match.proxied.status().error().message, "\\x1b[2J\\xff"));
}

TEST_CASE("a client that keeps talking but sends no inputs cannot hold up the match for ever") {
    HostOptions options = match_of(3, 100);
    options.timeout = 1s;
    ProxiedMatch match(options);
    match.run(40);
    match.to_host.withholds_entries = true;
    match.run(200);
    CHECK(first_of(match.honest_events, Kind::left).leave_reason == LeaveReason::dropped);
    CHECK(match.honest.confirmed_tick() == 100);
}

TEST_CASE("another game or input layout is refused by name") {
    const auto refusal = [](const std::function<void(Identity&)>& change) {
        ProxiedMatch match(match_of(3, 200));
        match.to_host.edit_frame = [&](Bytes& frame) {
            auto request = std::get<net::JoinRequest>(net::decode_to_host(frame).value());
            change(request.identity);
            frame = net::encode(request);
        };
        match.run(20);
        CHECK(match.proxied.close_reason() == CloseReason::game);
        return match.proxied.status().error().message;
    };
    CHECK(mentions(refusal([](Identity& identity) { identity.game = "tally/2"; }),
                   "\"tally/1\", not \"tally/2\""));
    CHECK(mentions(refusal([](Identity& identity) { identity.input_layout = "input{}"; }),
                   "input layout differs"));
}

TEST_CASE("another protocol version is refused, and each end says which") {
    const Bytes newer = net::encode_handshake({.version = protocol_version + 1});
    SimulatedNetwork network;
    Arrival arrival;
    SECTION("by the host") {
        TallySession host = TallySession::host(network.host()).value();
        const std::unique_ptr<Transport> stranger = network.client(network.add_link());
        stranger->send(stranger->connect().value(), newer);
        host.update(0s);
        REQUIRE(stranger->receive(0s, arrival));
        CHECK(std::get<net::Rejection>(net::decode_handshake(arrival.bytes)->body).reason ==
              CloseReason::version);
    }
    SECTION("by the client") {
        const std::unique_ptr<Transport> host = network.host();
        TallySession guest = TallySession::join(network.client(network.add_link())).value();
        guest.update(0s);
        REQUIRE(host->receive(0s, arrival));
        host->send(arrival.connection, newer);
        guest.update(0s);
        CHECK(guest.close_reason() == CloseReason::version);
        CHECK(mentions(guest.status().error().message, "the host has 3, not 2"));
    }
}

TEST_CASE("connection attempts are bounded in rate, number and time") {
    SimulatedNetwork network;
    TallySession host = TallySession::host(network.host()).value();
    const std::unique_ptr<Transport> flooder = network.client(network.add_link());
    const Bytes hello = net::encode_handshake({.body = net::Hello{net::make_key_pair().public_key}});
    for (int i = 0; i < 300; ++i) {
        flooder->send(flooder->connect().value(), hello);
    }
    const auto answers_and_hang_ups = [&] {
        host.update(network.now());
        std::pair<std::size_t, std::size_t> counts;
        for (Arrival arrival; flooder->receive(0s, arrival);) {
            ++(arrival.closed ? counts.second : counts.first);
        }
        return counts;
    };
    const auto [answers, hang_ups] = answers_and_hang_ups();
    CHECK(answers == max_attempt_burst);
    CHECK(hang_ups == 300 - max_handshakes_per_address);

    TallySession guest = TallySession::join(network.client(network.add_link())).value();
    for (int i = 0; i < 10; ++i, network.advance(16ms)) {
        host.update(network.now());
        guest.update(network.now());
    }
    CHECK(guest.local_seats() == std::vector{1});
    network.advance(max_handshake_time);
    CHECK(answers_and_hang_ups().second == max_handshakes_per_address);
}

TEST_CASE("a successor takes only a sound tail of the stream, and a sound registry") {
    const auto taken_over_on = [](const std::function<void(net::StreamTail&)>& spoil) {
        ProxiedMatch match(match_of(3, 200), {}, Successor::honest);
        bool was_asked = false;
        match.to_host.observe_frame = [&](StreamId /*stream*/, FrameKind kind, const Bytes& bytes) {
            Result<net::ToHost> message = net::decode_to_host(bytes);
            if (kind == FrameKind::message && message && std::holds_alternative<net::StreamTail>(*message)) {
                was_asked = true;
                spoil(std::get<net::StreamTail>(*message));
                match.to_host.edit_frame = [spoilt = net::encode(*message)](Bytes& frame) { frame = spoilt; };
            }
        };
        for (int frame = 0; frame < 500; ++frame) {
            migrate(match, frame, true);
            match.run(1);
        }
        CHECK(was_asked);
        CHECK(match.honest.is_host());
        CHECK(match.honest.confirmed_tick() == 200);
        CHECK(match.proxied.confirmed_hash() == match.honest.confirmed_hash());
        return first_of(match.honest_events, Kind::migrated).tick;
    };
    const std::uint32_t whole = taken_over_on([](net::StreamTail& /*tail*/) {});
    CHECK(taken_over_on([](net::StreamTail& tail) { tail.records.bytes.back() ^= 1U; }) < whole);
    CHECK(taken_over_on([](net::StreamTail& tail) { tail.records.bytes.push_back(0); }) < whole);
    CHECK(taken_over_on([](net::StreamTail& tail) {
              tail.registry.value().members[0].peer.seats[0].first = 64;
          }) == whole);
}

TEST_CASE("seeded tampering behind the seal harms nobody else") {
    CHECK(survives_tampering({}));
    Random random(5);
    for (int run = 0; run < 300; ++run) {
        Bytes script{static_cast<std::uint8_t>(random.next()), static_cast<std::uint8_t>(random.below(100))};
        for (std::uint32_t step = random.below(4); step < 4; ++step) {
            const auto length = static_cast<std::uint8_t>(1 + random.below(random.below(4) == 0 ? 40 : 2));
            script.insert(script.end(), {static_cast<std::uint8_t>(random.next()),
                                         static_cast<std::uint8_t>(random.below(24)), length, 0});
            for (int i = 0; i <= length; ++i) {
                script.push_back(static_cast<std::uint8_t>(random.below(random.below(2) == 0 ? 12 : 256)));
            }
        }
        CAPTURE(run);
        CHECK(survives_tampering(script));
    }
}

}  // namespace instep::test

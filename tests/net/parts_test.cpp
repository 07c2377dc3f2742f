// The small parts on their own: the seal, the streams, the effect ledger and the simulated link.

#include "channel/packet_cipher.hpp"
#include "channel/reliable_stream.hpp"
#include "party.hpp"
#include "play/effect_ledger.hpp"
#include "support/catch.hpp"

namespace instep::test {
namespace {

struct SealPair {
    explicit SealPair(const net::Key& client_password = {}) {
        REQUIRE(net::start_cryptography());
        const net::KeyPair host_keys = net::make_key_pair();
        const net::KeyPair client_keys = net::make_key_pair();
        host = *net::PacketCipher::agree(net::Side::host, host_keys, client_keys.public_key, {});
        client =
            *net::PacketCipher::agree(net::Side::client, client_keys, host_keys.public_key, client_password);
    }

    Bytes sealed() {
        Bytes packet;
        client.close(secret, packet);
        return packet;
    }

    bool opens(const Bytes& packet) {
        Bytes payload;
        return host.open(packet, payload) && payload == secret;
    }

    Bytes secret{'a', 't', 't', 'a', 'c', 'k', '!', '!'};
    net::PacketCipher host;
    net::PacketCipher client;
};

}  // namespace

TEST_CASE("a sealed packet is unreadable, cannot be changed, and opens once") {
    SealPair seals;
    const Bytes packet = seals.sealed();
    CHECK(std::search(packet.begin(), packet.end(), seals.secret.begin(), seals.secret.end()) ==
          packet.end());
    int forgeries = 0;
    for (std::size_t bit = 0; bit < 8 * packet.size(); ++bit) {
        Bytes changed = packet;
        changed[bit / 8] ^= static_cast<std::uint8_t>(1U << bit % 8);
        forgeries += seals.opens(changed) ? 1 : 0;
    }
    CHECK(forgeries == 0);
    Bytes payload;
    CHECK_FALSE(seals.client.open(packet, payload));
    CHECK(seals.opens(packet));
    CHECK_FALSE(seals.opens(packet));
    CHECK(seals.host.proof() == seals.client.proof());
}

TEST_CASE("packet numbers survive reordering, long gaps and the wrap of their 15 bits") {
    SealPair seals;
    const Bytes oldest = seals.sealed();
    REQUIRE(seals.opens(oldest));
    for (int round = 0; round < 4; ++round) {
        const Bytes stale = seals.sealed();
        for (int lost = 0; lost < 20'000; ++lost) {
            seals.sealed();
        }
        const Bytes overtaken = seals.sealed();
        CHECK(seals.opens(seals.sealed()));
        CHECK(seals.opens(overtaken));
        CHECK_FALSE(seals.opens(stale));
        CHECK_FALSE(seals.opens(oldest));
    }
}

TEST_CASE("another password gives other keys, and a weak public key none") {
    SealPair seals(net::Key{1});
    CHECK(seals.host.proof() != seals.client.proof());
    CHECK_FALSE(seals.opens(seals.sealed()));
    CHECK_FALSE(net::PacketCipher::agree(net::Side::host, net::make_key_pair(), net::Key{}, {}));
}

TEST_CASE("a stream delivers every frame once and in order through loss, repeats and reordering") {
    Random random(GENERATE(range(1, 11)));
    net::SendStream out;
    net::ReceiveStream in;
    in.set_frame_limit(5000);
    std::vector<Bytes> sent;
    std::vector<Bytes> received;
    std::vector<std::pair<std::uint64_t, Bytes>> in_flight;
    for (Duration now{}; now < 60s && (sent.size() < 200 || out.backlog() != 0); now += 5ms) {
        if (sent.size() < 200 && random.below(3) == 0) {
            Bytes& frame = sent.emplace_back(random.below(random.below(8) == 0 ? 5001 : 5));
            std::generate(frame.begin(), frame.end(),
                          [&] { return static_cast<std::uint8_t>(random.next()); });
            out.push(net::FrameKind::entry, frame);
        }
        const net::Segment segment = out.backlog() < 300
                                         ? out.repeat_all(now)
                                         : out.next_piece(100 + random.below(900), now, now - 50ms);
        for (std::uint32_t copies = random.below(3); copies > 0; --copies) {
            in_flight.emplace_back(segment.offset, Bytes(segment.bytes.begin(), segment.bytes.end()));
        }
        random.shuffle(in_flight);
        for (; in_flight.size() > 5; in_flight.pop_back()) {
            in.accept({in_flight.back().first, in_flight.back().second});
            while (const std::optional<net::Frame> frame = in.next_frame()) {
                received.emplace_back(frame->bytes.begin(), frame->bytes.end());
            }
        }
        if (random.below(2) == 0 && !out.acknowledge(in.received(), in.beyond())) {
            FAIL("an honest acknowledgement was refused");
        }
    }
    CHECK(received == sent);
}

TEST_CASE("an effect that a correction moves by up to two ticks keeps its handle") {
    const std::uint32_t moved_to = GENERATE(range(7U, 14U));
    CAPTURE(moved_to);
    std::vector<SessionEvent> events;
    net::EffectLedger ledger(events);
    std::vector<EmittedEffect> emitted{{.key = 5}};
    ledger.on_simulated(10, emitted);
    ledger.on_undone(5);
    for (std::uint32_t tick = 5; tick < 20; ++tick) {
        emitted.assign(tick == moved_to ? 1 : 0, {.key = 5});
        ledger.on_simulated(tick, emitted);
        ledger.on_confirmed(tick);
    }
    Machine seen;
    seen.events = events;
    const bool is_same = moved_to >= 8 && moved_to <= 12;
    CHECK(seen.count(Kind::effect) == (is_same ? 1 : 2));
    CHECK(seen.count(Kind::effect_cancelled) == (is_same ? 0 : 1));
    CHECK(seen.count(Kind::effect_confirmed) == 1);
    CHECK(seen.first(Kind::effect_confirmed).handle == (is_same ? 1 : 2));
    CHECK(seen.first(Kind::effect_confirmed).tick == moved_to);
}

TEST_CASE("the simulated link delays, loses and doubles as told, and repeats from its seed") {
    const auto arrivals = [](std::uint64_t seed) {
        SimulatedNetwork network(seed);
        const std::unique_ptr<Transport> host = network.host();
        const std::unique_ptr<Transport> client = network.client(network.add_link(
            {.round_trip = 100ms, .jitter = 20ms, .loss = 0.2, .duplicates = 0.5, .clock_drift = 0.01}));
        const ConnectionId connection = client->connect().value();
        for (int i = 0; i < 5000; ++i) {
            client->send(connection, Bytes(5));
        }
        std::vector<Duration> times;
        for (; network.now() < 100ms; network.advance(1ms)) {
            for (Arrival arrival; host->receive({}, arrival);) {
                times.push_back(network.now());
            }
        }
        CHECK(network.now(0) == 101ms);
        CHECK(network.traffic(0).bytes_up == 5000 * 15);
        return times;
    };
    const std::vector<Duration> times = arrivals(1);
    CHECK(times.size() == Approx(5000 * 0.8 * 1.5).margin(200));
    CHECK(times.front() == 31ms);
    CHECK(times.back() == 70ms);
    CHECK(times == arrivals(1));
    CHECK(times != arrivals(2));
}

}  // namespace instep::test

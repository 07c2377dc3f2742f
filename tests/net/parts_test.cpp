// The small parts on their own: the packet cipher, the effect ledger and the simulated link.

#include "channel/packet_cipher.hpp"
#include "party.hpp"
#include "play/effect_ledger.hpp"
#include "support/catch.hpp"

namespace instep::test {
namespace {

struct CipherPair {
    explicit CipherPair(const net::Key& client_password = {}) {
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
    CipherPair ciphers;
    const Bytes packet = ciphers.sealed();
    CHECK(std::search(packet.begin(), packet.end(), ciphers.secret.begin(), ciphers.secret.end()) ==
          packet.end());
    int forgeries = 0;
    for (std::size_t bit = 0; bit < 8 * packet.size(); ++bit) {
        Bytes changed = packet;
        changed[bit / 8] ^= static_cast<std::uint8_t>(1U << bit % 8);
        forgeries += ciphers.opens(changed) ? 1 : 0;
    }
    CHECK(forgeries == 0);
    Bytes payload;
    CHECK_FALSE(ciphers.client.open(packet, payload));
    CHECK(ciphers.opens(packet));
    CHECK_FALSE(ciphers.opens(packet));
    CHECK(ciphers.host.proof() == ciphers.client.proof());
}

TEST_CASE("packet numbers survive reordering, long gaps and the wrap of their 15 bits") {
    CipherPair ciphers;
    const Bytes oldest = ciphers.sealed();
    REQUIRE(ciphers.opens(oldest));
    for (int round = 0; round < 4; ++round) {
        const Bytes stale = ciphers.sealed();
        for (int lost = 0; lost < 20'000; ++lost) {
            ciphers.sealed();
        }
        const Bytes overtaken = ciphers.sealed();
        CHECK(ciphers.opens(ciphers.sealed()));
        CHECK(ciphers.opens(overtaken));
        CHECK_FALSE(ciphers.opens(stale));
        CHECK_FALSE(ciphers.opens(oldest));
    }
}

TEST_CASE("another password gives other keys, and a weak public key none") {
    CipherPair ciphers(net::Key{1});
    CHECK(ciphers.host.proof() != ciphers.client.proof());
    CHECK_FALSE(ciphers.opens(ciphers.sealed()));
    CHECK_FALSE(net::PacketCipher::agree(net::Side::host, net::make_key_pair(), net::Key{}, {}));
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

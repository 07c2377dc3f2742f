// One connection on difficult links: delivery, congestion control, error correction and outages.

#include <bit>

#include <instep/net/limits.hpp>

#include "connection_pair.hpp"
#include "support/catch.hpp"

namespace instep::test {

using namespace std::chrono_literals;

namespace {

double transfer_seconds(ConnectionPair& pair, std::size_t size) {
    pair.client->set_transfer_limit(size);
    pair.host->transfer(noise(size));
    const net::Time took = pair.run_until([&] { return !pair.client.messages.empty(); }, 120s);
    CHECK((pair.client.messages == std::vector<Bytes>{*noise(size)}));
    return net::seconds(took);
}

// Sends an entry of `size` bytes from the host in each frame until `done`. Returns how many frames each took
// to arrive, in ascending order.
template <class Done>
std::vector<std::size_t> entry_delays(ConnectionPair& pair, std::size_t size, Done done) {
    std::vector<std::size_t> delays;
    std::size_t sent = 0;
    pair.run_until(
        [&] {
            while (delays.size() < pair.client.entries.size()) {
                delays.push_back(sent - 1 - delays.size());
            }
            pair.host->send(net::StreamId::main, net::FrameKind::entry, *noise(size, sent++));
            return done();
        },
        60s);
    for (std::size_t i = 0; i < delays.size(); ++i) {
        if (pair.client.entries[i] != *noise(size, i)) {
            FAIL("entry " << i << " is damaged");
        }
    }
    std::sort(delays.begin(), delays.end());
    return delays;
}

}  // namespace

TEST_CASE("both streams deliver every frame once and in order through loss, repeats and reordering") {
    const int seed = GENERATE(range(1, 11));
    CAPTURE(seed);
    Random random(seed);
    ConnectionPair pair({.round_trip = 1ms * random.below(400),
                         .jitter = 1ms * random.below(60),
                         .loss = 0.03 * seed,
                         .duplicates = 0.1,
                         .bursts = 0.003,
                         .packet_limit = seed % 2 == 0 ? min_packet_bytes : max_packet_bytes},
                        seed);
    std::vector<Bytes> sent;
    const auto send_and_check = [&] {
        if (sent.size() < 200) {
            sent.push_back(*noise(random.below(random.below(8) == 0 ? 5001 : 60), random.next()));
            pair.host->send(net::StreamId::main, net::FrameKind::entry, sent.back());
            pair.client->send(net::StreamId::side, net::FrameKind::message, sent.back());
        }
        return pair.host->is_drained() && pair.client->is_drained();
    };
    pair.run_until(send_and_check, 60s);
    CHECK((pair.client.entries == sent));
    CHECK((pair.host.messages == sent));
}

TEST_CASE("jitter does not slow a transfer much, on a short link or a long one") {
    const auto round_trip = GENERATE(0ms, 100ms, 600ms);
    CAPTURE(round_trip.count());
    ConnectionPair calm({.round_trip = round_trip});
    ConnectionPair rough({.round_trip = round_trip, .jitter = 60ms, .loss = 0.02});
    CHECK(transfer_seconds(rough, 2'000'000) < 1.5 * transfer_seconds(calm, 2'000'000));
    // Headers take 4%, and what is lost 2%. An overtaken packet is not sent again.
    CHECK(rough.host->bytes_sent() < 2'200'000);
}

TEST_CASE("packets that leave together and are read in different frames are not taken for lost") {
    ConnectionPair pair({.round_trip = 100ms, .jitter = 10ms});
    pair.frame = GENERATE(25ms, 50ms);
    transfer_seconds(pair, 2'000'000);
    CHECK(pair.host->bytes_sent() < 2'120'000);
}

TEST_CASE("a long link with jitter and loss carries the highest rate") {
    ConnectionPair pair({.round_trip = 600ms, .jitter = 60ms, .loss = 0.02});
    pair.client->set_transfer_limit(30'000'000);
    pair.host->transfer(std::make_shared<const Bytes>(30'000'000));
    pair.host->disable_compression();
    std::uint64_t best_second = 0;
    for (int second = 0; second < 20 && !pair.host->is_drained(); ++second) {
        const std::uint64_t before = pair.client->bytes_received();
        pair.run(1s);
        best_second = std::max(best_second, pair.client->bytes_received() - before);
    }
    CHECK(pair.client.messages.size() == 1);
    CHECK(static_cast<double>(best_second) == Approx(net::max_stream_rate).epsilon(0.05));
}

TEST_CASE("a transfer fills a narrow link and hardly delays the ticks beside it") {
    const std::uint32_t bytes_per_second = GENERATE(50'000U, 250'000U);
    const auto jitter = GENERATE(0ms, 60ms);
    CAPTURE(bytes_per_second, jitter.count());
    const LinkOptions link{
        .round_trip = 150ms, .jitter = jitter, .loss = 0.02, .bytes_per_second = bytes_per_second};
    ConnectionPair idle(link);
    const std::vector<std::size_t> usual = entry_delays(idle, 2, [&] { return idle.network.now() > 10s; });

    ConnectionPair busy(link);
    busy.run(1s);
    busy.client->set_transfer_limit(10 * bytes_per_second);
    busy.host->transfer(noise(10 * bytes_per_second));
    const std::vector<std::size_t> delays =
        entry_delays(busy, 2, [&] { return !busy.client.messages.empty(); });
    CHECK(busy.network.now() < 15s);
    CHECK(delays[delays.size() / 2] <= usual[usual.size() / 2] + 1);
    CHECK(delays[delays.size() * 9 / 10] <= usual[usual.size() * 9 / 10] + 4);
    CHECK(delays.back() <= usual.back() + 15);
}

TEST_CASE("a route that gets longer is not taken for a queue for long") {
    ConnectionPair pair({.round_trip = 40ms, .bytes_per_second = 200'000});
    pair.client->set_transfer_limit(3'000'000);
    pair.host->transfer(noise(3'000'000));
    pair.run(3s);
    pair.network.set_link(pair.link, {.round_trip = 240ms, .bytes_per_second = 200'000});
    // The link alone needs 15 s in all.
    CHECK(pair.run_until([&] { return !pair.client.messages.empty(); }, 60s) < 25s);
}

TEST_CASE("a link that drops what is too much, with no queue, is not flooded") {
    ConnectionPair pair({.round_trip = 60ms});
    net::TokenBucket policer(200'000, 10'000);
    pair.host.transport->loses = [&](ByteView packet) {
        return !policer.take(pair.network.now(), static_cast<double>(packet.size()));
    };
    CHECK(transfer_seconds(pair, 3'000'000) < 20);
    CHECK(pair.host->bytes_sent() < 4'500'000);
}

TEST_CASE("a loss in a heavy stream costs a few ticks, not a round trip") {
    const std::size_t entry_bytes = GENERATE(150U, 1400U, 5000U);
    CAPTURE(entry_bytes);
    ConnectionPair pair({.round_trip = 300ms, .loss = 0.05});
    pair.run(2s);
    const std::vector<std::size_t> delays =
        entry_delays(pair, entry_bytes, [&] { return pair.network.now() > 12s; });
    // Nine frames one way. Sending a packet again would add eighteen.
    CHECK(delays.front() == 9);
    CHECK(delays.back() <= 9 + 6);
    CHECK(pair.host->bytes_sent() < 600 * (2 * entry_bytes + 300));
}

TEST_CASE("as many repairs as there are lost symbols restore them, whichever they are") {
    constexpr std::size_t symbols = 6;
    for (unsigned lost = 1; lost < 1U << symbols; ++lost) {
        net::SendStream out;
        net::ReceiveStream in;
        net::RepairEncoder encoder;
        net::RepairDecoder decoder;
        in.set_frame_limit(1000);
        for (std::size_t i = 0; i < symbols; ++i) {
            out.push(net::FrameKind::entry, *noise(1 + 70 * (i * 5 % symbols), i));
            const net::Range range = out.next_new(1000);
            out.on_sent(range, i + 1);
            encoder.add_source(range, true);
            if ((lost >> i & 1U) == 0) {
                in.accept({range.begin, out.bytes(range)});
            }
        }
        int repairs = 0;
        for (; in.received() < out.end() && repairs < 20; ++repairs) {
            Bytes repair;
            VectorSink sink(repair);
            Writer writer(sink);
            encoder.write(writer, out);
            writer.flush();
            Reader reader(repair);
            decoder.read(reader, in);
            decoder.restore(in);
        }
        CAPTURE(lost);
        // One set of coefficients in 256 is singular, and takes another repair.
        CHECK(repairs == Approx(std::popcount(lost) + 0.5).margin(0.5));
        const ByteView wanted = out.bytes({0, out.end()});
        const ByteView restored = in.bytes({0, in.received()});
        CHECK(std::equal(wanted.begin(), wanted.end(), restored.begin(), restored.end()));
    }
}

TEST_CASE("the packet number does not wrap in the longest one-way outage, at the highest rates") {
    ConnectionPair pair({.round_trip = 20ms, .packet_limit = min_packet_bytes});
    pair.frame = 4ms;
    pair.cadence.interval = 4ms;
    pair.host->disable_compression();
    pair.client->set_transfer_limit(8'000'000);
    pair.host->transfer(std::make_shared<const Bytes>(8'000'000));
    pair.run(3s);
    std::uint64_t lost = 0;
    pair.host.transport->loses = [&](ByteView /*packet*/) { return ++lost != 0; };
    pair.run(5s);
    pair.frame = 10ms;
    pair.run(max_timeout - 5s);
    CHECK(lost < net::PacketCipher::max_gap / 2);
    pair.host.transport->loses = {};
    pair.run(200ms);
    CHECK(pair.client->silence(pair.network.now()) < 100ms);
    // The timestamps have wrapped nine times meanwhile.
    pair.run_until([&] { return pair.host->is_drained(); }, 30s);
    CHECK(pair.client.messages.size() == 1);
    CHECK(net::seconds(pair.host->meter().round_trip()) == Approx(0.025).margin(0.01));
}

}  // namespace instep::test

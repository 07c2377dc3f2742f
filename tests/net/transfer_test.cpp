// Large messages on one connection: limits, cancelling, progress and compression.

#include <instep/core/fields.hpp>

#include "connection_pair.hpp"
#include "support/catch.hpp"

namespace instep::test {

using namespace std::chrono_literals;

TEST_CASE("a transfer over the limit is skipped once, and the connection goes on") {
    const std::size_t limit = GENERATE(0U, 19'999U);
    ConnectionPair pair({.round_trip = 50ms, .loss = 0.05});
    pair.client->set_transfer_limit(limit);
    pair.host->transfer(noise(20'000));
    pair.run(3s);
    CHECK(pair.host->is_drained());
    CHECK(pair.client.messages.empty());
    CHECK(pair.client->take_skipped_transfer());
    CHECK_FALSE(pair.client->take_skipped_transfer());

    pair.client->set_transfer_limit(20'000);
    pair.host->transfer(noise(20'000, 2));
    pair.run(3s);
    CHECK(pair.client.messages == std::vector<Bytes>{*noise(20'000, 2)});
    CHECK_FALSE(pair.client->take_skipped_transfer());
    CHECK(pair.client->fault().empty());
}

TEST_CASE("a transfer under way is skipped when the limit falls, or forgotten when it is cancelled") {
    const bool cancels = GENERATE(false, true);
    ConnectionPair pair({.round_trip = 50ms});
    pair.client->set_transfer_limit(500'000);
    pair.host->transfer(noise(500'000));
    pair.run(150ms);
    if (cancels) {
        pair.host->transfer(noise(100));
        pair.host->cancel_transfers();
    } else {
        pair.client->set_transfer_limit(1000);
    }
    pair.host->transfer(noise(1000));
    pair.run_until([&] { return pair.host->is_drained(); }, 10s);
    CHECK(pair.client.messages == std::vector<Bytes>{*noise(1000)});
    CHECK(pair.client->take_skipped_transfer() == !cancels);
    CHECK((pair.host->bytes_sent() < 250'000) == cancels);
    CHECK(pair.client->fault().empty());
}

TEST_CASE("a transfer's silence counts from its last progress, at both ends") {
    ConnectionPair pair({.round_trip = 50ms, .bytes_per_second = 100'000});
    pair.client->set_transfer_limit(1'000'000);
    pair.run(2s);
    CHECK(pair.host->transfer_silence(pair.network.now()) >= 2s);
    pair.host->transfer(noise(1'000'000));
    CHECK(pair.host->transfer_silence(pair.network.now()) == 0s);
    pair.run(2s);
    CHECK(pair.host->transfer_silence(pair.network.now()) < 500ms);
    CHECK(pair.client->transfer_silence(pair.network.now()) < 500ms);
    pair.network.set_link(pair.link, {.loss = 1});
    pair.run(3s);
    CHECK(pair.host->transfer_silence(pair.network.now()) > 2s);
    CHECK(pair.client->transfer_silence(pair.network.now()) > 2s);
}

namespace {

// Like a saved world: records that differ in a few bytes.
net::SharedBytes records(std::size_t size) {
    Bytes bytes = *noise(size);
    for (std::size_t i = 0; i < size; ++i) {
        bytes[i] = i % 32 < 2 ? bytes[i] : static_cast<std::uint8_t>(i % 32);
    }
    return std::make_shared<const Bytes>(std::move(bytes));
}

Bytes piece_of(net::PieceKind kind, const Bytes& body) {
    Bytes piece = body;
    piece.insert(piece.begin(), static_cast<std::uint8_t>(kind));
    return piece;
}

// A zstd frame (RFC 8878) that says it holds `stated` bytes, and holds `blocks` runs of 128 KiB of one byte.
Bytes run_length_frame(std::uint32_t stated, int blocks) {
    Bytes frame{0x28, 0xB5, 0x2F, 0xFD, 0xA0};
    const Bytes size = to_bytes(stated);
    frame.insert(frame.end(), size.begin(), size.end());
    for (int block = 1; block <= blocks; ++block) {
        frame.insert(frame.end(), {static_cast<std::uint8_t>(block == blocks ? 3 : 2), 0, 0x10, 7});
    }
    return frame;
}

}  // namespace

TEST_CASE("a transfer is compressed only if both ends can, and arrives either way") {
    const bool host_can = GENERATE(false, true);
    const bool client_can = GENERATE(false, true);
    CAPTURE(host_can, client_can);
    ConnectionPair pair({.round_trip = 50ms, .jitter = 10ms, .loss = 0.05});
    // One block in the middle does not compress.
    Bytes message = *records(600'000);
    std::copy_n(noise(140'000)->begin(), 140'000, message.begin() + 125'000);
    for (const auto& [end, can] : {std::pair(&pair.host, host_can), std::pair(&pair.client, client_can)}) {
        (*end)->set_transfer_limit(message.size());
        if (!can) {
            (*end)->disable_compression();
        }
    }
    pair.run(300ms);
    pair.host->transfer(std::make_shared<const Bytes>(message));
    pair.client->transfer(std::make_shared<const Bytes>(message));
    pair.run_until([&] { return pair.host->is_drained() && pair.client->is_drained(); }, 10s);
    for (const ConnectionEnd* end : {&pair.host, &pair.client}) {
        CHECK((end->messages == std::vector<Bytes>{message}));
        CHECK(((*end)->bytes_sent() < 350'000) == (host_can && client_can && net::has_compression()));
    }
}

TEST_CASE("data that does not compress takes no longer and no more bytes for the attempt") {
    const auto cost = [](bool compress) {
        ConnectionPair pair({.round_trip = 50ms});
        if (!compress) {
            pair.host->disable_compression();
        }
        pair.client->set_transfer_limit(1'000'000);
        pair.run(200ms);
        const std::uint64_t before = pair.host->bytes_sent();
        pair.host->transfer(noise(1'000'000));
        const net::Time took = pair.run_until([&] { return !pair.client.messages.empty(); }, 10s);
        return std::pair(took.count(), pair.host->bytes_sent() - before);
    };
    CHECK(cost(true) == cost(false));
}

TEST_CASE("a compressed block may not unpack to more than a block, or than was announced") {
    using Outcome = net::TransferReceiver::Outcome;
    constexpr std::uint32_t block = net::max_block_bytes;
    const auto outcome = [](std::uint64_t announced, const Bytes& frame) {
        net::TransferReceiver receiver;
        receiver.set_limit(std::size_t{1} << 20U);
        receiver.accept(piece_of(net::PieceKind::begin, to_bytes(announced)));
        return receiver.accept(piece_of(net::PieceKind::packed_end, frame));
    };
    CHECK(outcome(block, run_length_frame(block, 1)) ==
          (net::has_compression() ? Outcome::complete : Outcome::malformed));
    CHECK(outcome(block - 1, run_length_frame(block, 1)) == Outcome::malformed);
    CHECK(outcome(2 * block, run_length_frame(2 * block, 2)) == Outcome::malformed);
    // A gigabyte in 32 kB, with a true size and with a false one.
    CHECK(outcome(8 * block, run_length_frame(8192 * block, 8192)) == Outcome::malformed);
    CHECK(outcome(8 * block, run_length_frame(block, 8192)) == Outcome::malformed);
    CHECK(outcome(block, {}) == Outcome::malformed);
    // One that is announced in full is skipped unread.
    CHECK(outcome(std::uint64_t{8192} * block, run_length_frame(8192 * block, 8192)) == Outcome::partial);
}

TEST_CASE("one update packs and unpacks only a few blocks, however well they compress") {
    if (!net::has_compression()) {
        return;
    }
    constexpr std::size_t blocks = 100;
    ConnectionPair pair({});
    pair.client->set_transfer_limit(blocks * net::max_block_bytes);
    pair.run(100ms);
    const auto updates_taken = [&] {
        return pair.run_until([&] { return !pair.client.messages.empty(); }, 10s) / pair.frame;
    };
    SECTION("by the sender") {
        pair.host->transfer(std::make_shared<const Bytes>(blocks * net::max_block_bytes, 7));
        CHECK(updates_taken() == Approx(25).margin(1));
    }
    SECTION("by the receiver, when they all come in one packet") {
        const auto send = [&](net::PieceKind kind, const Bytes& body) {
            pair.host->send(net::StreamId::side, net::FrameKind::entry, piece_of(kind, body));
        };
        send(net::PieceKind::begin, to_bytes(std::uint64_t{blocks * net::max_block_bytes}));
        for (std::size_t i = 0; i < blocks; ++i) {
            send(net::PieceKind::packed_end, run_length_frame(net::max_block_bytes, 1));
        }
        CHECK(updates_taken() == Approx(4.5).margin(0.5));
    }
    CHECK((pair.client.messages == std::vector<Bytes>{Bytes(blocks * net::max_block_bytes, 7)}));
}

}  // namespace instep::test

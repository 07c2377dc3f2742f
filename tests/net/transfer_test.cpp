// Large messages on one connection: limits, cancelling and progress.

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

}  // namespace instep::test

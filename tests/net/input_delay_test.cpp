// The automatic input delay, and keeping speed under commands.

#include "party.hpp"
#include "support/catch.hpp"

namespace instep::test {
namespace {

struct DelayOutcome {
    double mean_delay = 0;
    std::uint64_t stalls = 0;
};

// Half a minute of a two-player match, after ten seconds to settle.
DelayOutcome measure_delay(const LinkOptions& link, std::uint32_t rollback,
                           std::optional<std::uint32_t> delay) {
    HostOptions options = match_of(2, 0, rollback, delay);
    options.local.history_bytes = 0;
    Party party(options);
    Machine& guest = party.join(link, {.local = options.local});
    party.host.remembers = guest.remembers = false;
    party.run(10s);
    const auto stalls = [&] { return party.host->stats().stalls + guest->stats().stalls; };
    const std::uint64_t before = stalls();
    double sum = 0;
    for (int i = 0; i < 300; ++i, party.run(100ms)) {
        sum += guest->stats().input_delay;
    }
    return {sum / 300, stalls() - before};
}

}  // namespace

TEST_CASE("the automatic delay seldom stalls, and two ticks less would") {
    const std::uint32_t rollback = GENERATE(0U, 6U);
    const LinkOptions link = GENERATE(LinkOptions{130ms}, LinkOptions{120ms, 10ms, 0.02},
                                      LinkOptions{200ms, 60ms, 0.02}, LinkOptions{300ms, 20ms, 0.1});
    CAPTURE(rollback, link.round_trip.count(), link.jitter.count());
    const DelayOutcome automatic = measure_delay(link, rollback, std::nullopt);
    CAPTURE(automatic.mean_delay);
    CHECK(automatic.stalls <= 8);
    CHECK(measure_delay(link, rollback, static_cast<std::uint32_t>(automatic.mean_delay - 1.6)).stalls > 8);
}

TEST_CASE("the automatic delay leaves to rollback what it can hide") {
    CHECK(measure_delay({50ms, 20ms, 0.05}, 8, std::nullopt).mean_delay == 1);
    CHECK(measure_delay({100ms, 10ms, 0.02}, 8, std::nullopt).mean_delay < 2.5);
}

TEST_CASE("the automatic delay follows a spike up, and is down again within seconds") {
    const std::uint32_t rollback = GENERATE(0U, 8U);
    const LinkOptions spike = GENERATE(LinkOptions{600ms}, LinkOptions{300ms, 60ms, 0.2});
    CAPTURE(rollback, spike.loss);
    Party party(match_of(2, 0, rollback));
    Machine& guest = party.join(good_link);
    party.run(10s);
    const std::uint32_t calm = guest->stats().input_delay;
    const std::uint32_t calm_at_host = party.host->stats().input_delay;
    party.network.set_link(0, spike);
    party.run(3s);
    CHECK(guest->stats().input_delay + rollback >= spike.round_trip * 60 / 1s);
    party.run(2s);
    party.network.set_link(0, good_link);
    party.run(1s);
    const std::uint64_t stalls = party.host->stats().stalls + guest->stats().stalls;
    party.run(7s);
    CHECK(guest->stats().input_delay <= calm + 1);
    CHECK(party.host->stats().input_delay <= calm_at_host + 1);
    // Coming down is no cause of stalls.
    CHECK(party.host->stats().stalls + guest->stats().stalls <= stalls + 2);
}

TEST_CASE("a short outage does not raise the automatic delay") {
    Party party(match_of(2, 0));
    Machine& guest = party.join(good_link);
    party.run(10s);
    const std::uint32_t calm = guest->stats().input_delay;
    party.network.cut(0, GENERATE(300ms, 3000ms));
    CHECK_FALSE(party.run_until([&] { return guest->stats().input_delay > calm + 1; }, 8s));
}

TEST_CASE("a game can cap the automatic delay, of guests and of the host's own seats") {
    HostOptions options = match_of(2, 0, GENERATE(0U, 8U));
    options.max_automatic_delay = GENERATE(0U, 3U);
    Party party(options);
    Machine& guest = party.join({.round_trip = 400ms});
    const auto longest = [&] {
        return std::max(party.host->stats().input_delay, guest->stats().input_delay);
    };
    CHECK_FALSE(party.run_until([&] { return longest() > options.max_automatic_delay; }, 8s));
    CHECK(guest->stats().input_delay == options.max_automatic_delay);
    CHECK(party.host->stats().input_delay == options.max_automatic_delay);
    CHECK(guest->confirmed_tick() > 5);
    REQUIRE(guest->set_input_delay(guest.seat(), 20));
    CHECK(guest->stats().input_delay == 20);
}

TEST_CASE("eight seats with 10 kB/s of commands each keep their speed at 300 ms and 5% loss") {
    const auto [rollback, bytes] =
        GENERATE(std::pair(0U, 160U), std::pair(8U, 1000U), std::pair(0U, 30'000U));
    CAPTURE(rollback, bytes);
    HostOptions options = match_of(8, 0, rollback);
    options.local_players = 0;
    Party party(options);
    const Tally::Command command{.units = std::vector<std::uint16_t>(bytes / 2)};
    const std::uint32_t period = (bytes * 60 + 9999) / 10'000;
    party.host.remembers = false;
    for (int i = 0; i < 8; ++i) {
        Machine& guest = party.join({.round_trip = 300ms, .jitter = 10ms, .loss = 0.05});
        guest.remembers = false;
        guest.input = [&](int seat, std::uint32_t tick) {
            if ((tick + 23 * seat) % period == 0 && !guest->submit(seat, command)) {
                FAIL("a command was refused");
            }
            return Tally::Input{};
        };
    }
    REQUIRE(party.run_to_tick(120));
    party.run(6s);
    CHECK(party.host->confirmed_tick() >= 120 + 360 * 95 / 100);
    CHECK(party.host->confirmed().seats[0].commands >= 400 / period);
}

}  // namespace instep::test

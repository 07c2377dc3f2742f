// Long sessions must not grow.

#include "party.hpp"
#include "replay/heap.hpp"
#include "support/catch.hpp"

namespace instep::test {
namespace {

struct Discard final : Output {
    Status write(ByteView /*bytes*/) override { return {}; }
};

// The rings of hashes and records are full by then.
constexpr Duration warm_up = 3min;
constexpr std::size_t allowed_growth = std::size_t{96} * 1024;

}  // namespace

TEST_CASE("memory stays flat through an hour on a bad link") {
    Party party(match_of(2, 0, 8));
    Machine& guest = party.join(bad_link);
    for (Machine& machine : party.machines) {
        machine.remembers = false;
        REQUIRE(machine->record(std::make_unique<Discard>()));
        machine.input = [&machine](int seat, std::uint32_t tick) {
            if (tick % 60 == 0) {
                machine->submit(seat, {tick, {1, 2, 3}});
                machine->send_message("still here");
            }
            return Tally::Input{static_cast<std::uint8_t>(tick / 9),
                                static_cast<Tally::Action>(tick / 7 % 3)};
        };
    }
    party.run(warm_up);
    CHECK(peak_heap_during([&] { party.run(1h - warm_up); }) < allowed_growth);
    CHECK(guest->stats().agreed_tick == Approx(216'000).margin(200));
}

TEST_CASE("memory stays flat through hours with local players only") {
    TallySession session = TallySession::offline({.local_players = 2}).value();
    Duration now{};
    const auto play = [&](Duration until) {
        for (; now < until; now += 100ms) {
            session.update(now, [](int, std::uint32_t tick) {
                return Tally::Input{static_cast<std::uint8_t>(tick),
                                    static_cast<Tally::Action>(tick / 50 % 2)};
            });
        }
    };
    play(warm_up);
    CHECK(peak_heap_during([&] { play(3h); }) < allowed_growth);
    CHECK(session.tick() == Approx(3 * 216'000).margin(10));
}

}  // namespace instep::test

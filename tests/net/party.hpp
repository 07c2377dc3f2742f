#pragma once

#include <deque>
#include <functional>

#include <instep/core/random.hpp>
#include <instep/net/simulated_network.hpp>

#include "tally.hpp"

namespace instep::test {

using namespace std::chrono_literals;
using Duration = std::chrono::nanoseconds;
using Kind = SessionEvent::Kind;

inline constexpr LinkOptions good_link{.round_trip = 40ms};
inline constexpr LinkOptions bad_link{.round_trip = 100ms, .jitter = 10ms, .loss = 0.05, .duplicates = 0.02};

/// One process: a session, its loop, and all that it has seen.
struct Machine {
    struct Confirmed {
        Record record;
        std::uint32_t tick = 0;
        std::uint64_t hash = 0;
    };

    /// Empty after a crash.
    std::optional<TallySession> session;
    /// None on the host.
    std::optional<std::size_t> link;
    Duration frame = 16'666'667ns;
    Duration next_update{};
    /// By default a bot that changes its move several times a second.
    std::function<Tally::Input(int seat, std::uint32_t tick)> input;
    /// Runs after each update.
    std::function<void(std::span<const SessionEvent>)> after_update;
    /// Turn off for runs whose memory is measured.
    bool remembers = true;

    std::vector<SessionEvent> events;
    /// When each of them came, on the host's clock.
    std::vector<Duration> times;
    std::vector<Confirmed> stream;

    TallySession* operator->() { return &*session; }
    const TallySession* operator->() const { return &*session; }

    [[nodiscard]] std::vector<SessionEvent> all(Kind kind) const;
    [[nodiscard]] std::size_t count(Kind kind) const { return all(kind).size(); }
    /// The first event of a kind, or one with no tick and the text "none".
    [[nodiscard]] SessionEvent first(Kind kind) const;
    [[nodiscard]] Duration time_of(Kind kind) const;
    [[nodiscard]] int seat() const { return session->local_seats().at(0); }
};

/// A host and its clients on the simulated network, each with its own frame rate.
class Party {
public:
    explicit Party(HostOptions options, SessionSetup<Tally> setup = {}, std::uint64_t seed = 1);

    Machine& join(const LinkOptions& link = good_link, JoinOptions options = {},
                  SessionSetup<Tally> setup = {});
    /// Runs until the new machine is admitted or refused, so that seats go in order.
    Machine& admit(const LinkOptions& link = good_link, JoinOptions options = {},
                   SessionSetup<Tally> setup = {});

    void run(Duration duration);
    /// False if the limit came first.
    bool run_until(const std::function<bool()>& done, Duration limit = 60s);
    bool run_to_tick(std::uint32_t tick);
    /// Until every live machine has finished the match or closed, and the last hashes have been compared.
    bool finish(Duration limit = 120s);

    /// Empty if all that finished did so on the host's last tick and hash; else it says who did not.
    [[nodiscard]] std::string disagreement() const;

    /// Ends a machine without a word to the others.
    void crash(Machine& machine);

    void freeze(Machine& machine, Duration duration) const { machine.next_update = network.now() + duration; }

    SimulatedNetwork network;
    std::deque<Machine> machines;
    Machine& host;

private:
    void prepare(Machine& machine, LocalOptions& options);
    void step();

    Random random_;
};

/// A match of this many seats and ticks, which starts when all seats are taken.
inline HostOptions match_of(std::uint32_t seats, std::uint32_t ticks, std::uint32_t rollback = 0,
                            std::optional<std::uint32_t> delay = std::nullopt) {
    return {.match = {.seats = seats, .last_tick = ticks}, .input_delay = delay, .rollback = rollback};
}

inline const JoinOptions spectator{.local_players = 0};

/// A setup that adds one to `glitch` after the ticks that `when` picks.
SessionSetup<Tally> with_glitch(std::function<bool(std::uint32_t tick)> when);

inline bool mentions(const std::string& text, std::string_view part) {
    return text.find(part) != std::string::npos;
}

}  // namespace instep::test

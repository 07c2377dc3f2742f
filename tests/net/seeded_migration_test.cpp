#include <set>

#include "migrating_party.hpp"
#include "seeds.hpp"
#include "support/catch.hpp"

namespace instep::test {
namespace {

constexpr std::uint32_t tick_rate = 20;

/// What the seeds have come to, so that it shows if they test nothing.
struct Harvest {
    std::size_t migrated = 0;
    std::size_t migrated_twice = 0;
    std::size_t deposed = 0;
    std::size_t survivors = 0;
    std::size_t lost = 0;
};

/// A match with up to four faults, at any moment from the lobby on and close enough to overlap.
class SeededMigration {
public:
    explicit SeededMigration(std::uint64_t seed)
        : random_(seed),
          options_(draw_options()),
          party_(options_, {.game = {.mix = seed}}, seed, draw_line(), 33ms) {}

    std::string run(Harvest& harvest) {
        for (int guest = 0; guest < 3; ++guest) {
            join({.local_players = guest == 0 ? 1 + random_.below(2) : 1});
        }
        if (chance(3)) {
            join(spectator);
        }
        wait(chance(4) ? 0ms : 1s, 1500ms);
        for (std::uint32_t faults = 1 + random_.below(4); faults > 0; --faults) {
            strike();
            wait(0ms, chance(2) ? 600ms : 3s);
        }
        while (!repairs_.empty()) {
            wait(100ms, 1ms);
        }
        const std::string problem = judge(harvest);
        return problem.empty() ? problem : problem + "\n" + party_.history();
    }

private:
    bool chance(std::uint32_t one_in) { return random_.below(one_in) == 0; }
    Duration up_to(Duration most) { return 1ms * random_.below(static_cast<std::uint32_t>(most / 1ms)); }

    HostOptions draw_options() {
        return {.match = {.tick_rate = tick_rate, .seats = 7},
                .local_players = chance(6) ? 0U : 1U,
                .start_players = 1 + random_.below(2),
                .rollback = chance(2) ? 0U : 4U,
                .repeat_late_inputs = chance(2),
                .timeout = 500ms * (1 + random_.below(4)),
                .seat_hold = chance(4) ? std::optional(1s) : std::nullopt,
                .pause_for_rejoin = chance(6) ? 500ms : 0ms};
    }

    NodeOptions draw_line() {
        return {.nat = static_cast<Nat>(random_.below(3)),
                .latency = 2ms + up_to(30ms),
                .jitter = up_to(10ms),
                .loss = chance(2) ? 0 : 0.02,
                .duplicates = chance(2) ? 0 : 0.02};
    }

    void join(const JoinOptions& options) { party_.join(options, draw_line()); }

    void wait(Duration least, Duration more) {
        const Duration end = party_.internet.now() + least + up_to(more);
        party_.run_until([&] {
            const Duration now = party_.internet.now();
            for (; !repairs_.empty() && repairs_.begin()->first <= now; repairs_.erase(repairs_.begin())) {
                party_.note("a fault is repaired");
                repairs_.begin()->second();
            }
            return now >= end;
        });
    }

    void repair_within(Duration most, std::function<void()> repair) {
        repairs_.emplace(party_.internet.now() + up_to(most), std::move(repair));
    }

    // Without another player that has played, the match may rightly be lost.
    [[nodiscard]] bool has_heir(const RoomMachine& victim) const {
        return std::any_of(party_.machines.begin(), party_.machines.end(), [&](const RoomMachine& machine) {
            return &machine != &victim && machine.is_open() && !disturbed_.contains(machine.number) &&
                   !machine->local_seats().empty() && machine.count(Kind::started) != 0;
        });
    }

    void disturb(const RoomMachine& machine, const char* how) {
        party_.note("machine " + std::to_string(machine.number) + how);
        may_be_lost_ = may_be_lost_ || !has_heir(machine);
        disturbed_.insert(machine.number);
    }

    void kill(RoomMachine& victim) {
        disturb(victim, " is killed");
        const JoinOptions same{.local_players = static_cast<std::uint32_t>(victim->local_seats().size()),
                               .ticket = victim->ticket()};
        party_.crash(victim);
        if (chance(2)) {
            repair_within(4s, [this, same] { join(same); });
        }
    }

    void partition(const RoomMachine& victim) {
        disturb(victim, " is cut off");
        Internet& internet = party_.internet;
        std::vector<Internet::Node> others;
        // From everyone, from the relay alone, or with some of the players on its side.
        const std::uint32_t kind = random_.below(3);
        std::set<Internet::Node> island{victim.node};
        for (const RoomMachine& machine : party_.machines) {
            if (&machine != &victim && kind == 2 && machine.is_open() && chance(3)) {
                disturb(machine, " is cut off with it");
                island.insert(machine.node);
            } else if (&machine != &victim && kind != 1) {
                others.push_back(machine.node);
            }
        }
        others.push_back(party_.relay);
        const auto for_each_pair = [=, &internet](void (Internet::*change)(Internet::Node, Internet::Node)) {
            for (const Internet::Node inside : island) {
                for (const Internet::Node outside : others) {
                    (internet.*change)(inside, outside);
                }
            }
        };
        for_each_pair(&Internet::cut);
        repair_within(4500ms, [=] { for_each_pair(&Internet::heal); });
    }

    void strike() {
        RoomMachine* host = party_.current_host();
        RoomMachine& anyone =
            party_.machines[random_.below(static_cast<std::uint32_t>(party_.machines.size()))];
        // With no host, the next in line is hit while it takes over.
        const auto next = std::find_if(
            party_.machines.begin(), party_.machines.end(),
            [](const RoomMachine& machine) { return machine.is_open() && machine->local_peer() == 1; });
        RoomMachine& target = host != nullptr ? *host : *(next != party_.machines.end() ? &*next : &anyone);
        const std::uint32_t fault = random_.below(10);
        RoomMachine& victim = fault == 3 || fault == 7 ? anyone : target;
        if (fault >= 8) {
            party_.note("the relay is killed");
            party_.internet.kill_relay(party_.relay);
            repair_within(2s, [this] { party_.internet.start_relay(party_.relay); });
        } else if (!victim.is_open()) {
            join({});
        } else if (fault <= 3) {
            kill(victim);
        } else if (fault == 5 && chance(2)) {
            disturb(victim, " freezes");
            victim.next_update = party_.internet.now() + up_to(4s);
        } else if (fault == 4) {
            disturb(victim, " leaves");
            victim->leave();
        } else {
            partition(victim);
        }
    }

    // Lets everyone find the host and play on for a while, and then ends the match.
    bool settle() {
        std::uint32_t calm_since = 0;
        const auto has_settled = [&] {
            const RoomMachine* host = party_.current_host();
            const auto follows = [&](const RoomMachine& machine) {
                return !machine.is_open() ||
                       (machine->phase() == SessionPhase::playing &&
                        machine->current_host() == (*host)->local_peer() &&
                        machine.count(Kind::reconnecting) == machine.count(Kind::reconnected) &&
                        machine.confirmed_at > party_.internet.now() - 400ms);
            };
            if (host == nullptr || !std::all_of(party_.machines.begin(), party_.machines.end(), follows)) {
                calm_since = UINT32_MAX;
                return std::none_of(party_.machines.begin(), party_.machines.end(),
                                    [](const RoomMachine& machine) { return machine.is_open(); });
            }
            calm_since = std::min(calm_since, (*host)->confirmed_tick());
            return (*host)->confirmed_tick() > calm_since + tick_rate;
        };
        calm_since = UINT32_MAX;
        party_.run_until(has_settled, 25s);
        RoomMachine* host = party_.current_host();
        return host != nullptr && (*host)->confirmed_tick() > 0 && (*host)->end_match() && party_.finish(15s);
    }

    std::string judge(Harvest& harvest) {
        if (!settle()) {
            ++harvest.lost;
            return may_be_lost_ || !party_.overlap().empty() ? party_.overlap() : "the match was lost";
        }
        std::string problem = party_.check_match();
        std::size_t migrations = 0;
        for (const RoomMachine& machine : party_.machines) {
            migrations = std::max(migrations, machine.count(Kind::migrated));
            harvest.deposed += machine.number == 0 && machine.is_open() && !machine->is_host() ? 1 : 0;
            // One whose seats were not held for long enough has entered as a newcomer.
            const bool has_own_seats = machine.count(Kind::admitted) == (machine.number == 0 ? 0U : 1U);
            const bool is_whole = machine.is_open() && machine.count(Kind::started) == 1 && has_own_seats &&
                                  machine.count(Kind::finished) == 1;
            const bool must_be_whole =
                !disturbed_.contains(machine.number) && machine.count(Kind::started) != 0 && has_own_seats;
            if (problem.empty() && (is_whole || must_be_whole)) {
                problem = party_.check_survivor(machine);
                ++harvest.survivors;
            }
        }
        harvest.migrated += migrations >= 1 ? 1 : 0;
        harvest.migrated_twice += migrations >= 2 ? 1 : 0;
        return problem;
    }

    Random random_;
    HostOptions options_;
    MigratingParty party_;
    std::multimap<Duration, std::function<void()>> repairs_;
    // The machines that were killed or cut off, or that left.
    std::set<std::uint32_t> disturbed_;
    bool may_be_lost_ = false;
};

}  // namespace

TEST_CASE("seeded matches outlive their hosts, through partitions and restarts of the relay") {
    const auto [first, count] = Seeds{};
    Harvest harvest;
    for (std::uint64_t seed = first; seed < first + count; ++seed) {
        const std::string problem = SeededMigration(seed).run(harvest);
        CAPTURE(seed, problem);
        CHECK(problem.empty());
    }
    if (count > Seeds::usual_count) {
        WARN(count << " matches: " << harvest.migrated << " migrated, " << harvest.migrated_twice
                   << " more than once; " << harvest.deposed << " deposed hosts played on; "
                   << harvest.survivors << " survivors; " << harvest.lost << " lost");
    }
    if (count >= Seeds::usual_count) {
        CHECK(harvest.migrated > count / 2);
        CHECK(harvest.migrated_twice > count / 20);
        CHECK(harvest.deposed > count / 50);
        CHECK(harvest.lost < count / 10);
    }
}

}  // namespace instep::test

#pragma once

#include <map>

#include "internet.hpp"
#include "party.hpp"

namespace instep::test {

/// A machine in a room. It records its first match, and its players give numbered commands.
struct RoomMachine : Machine {
    std::uint32_t number = 0;
    Internet::Node node = 0;
    Bytes recording;
    /// How many commands it has submitted, and the confirmed tick at each.
    std::vector<std::uint32_t> submitted_on;
    /// Counts the hosts in the order in which they began; 0 while it is a client.
    int reign = 0;
    /// When it last confirmed a tick, and the longest time between two.
    std::optional<Duration> confirmed_at;
    Duration longest_stall{};

    [[nodiscard]] bool is_open() const { return session && session->phase() != SessionPhase::closed; }
};

/// Sessions in one room, on the real relay and room transport over the simulated internet.
class MigratingParty {
public:
    /// Runs until the room is open.
    explicit MigratingParty(HostOptions options, SessionSetup<Tally> setup = {}, std::uint64_t seed = 1,
                            const NodeOptions& line = home, Duration frame = 16'666'667ns);

    MigratingParty(const MigratingParty&) = delete;
    MigratingParty& operator=(const MigratingParty&) = delete;
    ~MigratingParty();

    RoomMachine& join(JoinOptions options = {}, const NodeOptions& line = home,
                      SessionSetup<Tally> setup = {});
    /// Runs until the new machine is admitted or refused, so that ids and seats go in order.
    RoomMachine& admit(JoinOptions options = {}, const NodeOptions& line = home,
                       SessionSetup<Tally> setup = {});
    /// Ends a machine without a word to the others.
    void crash(RoomMachine& machine);

    void run(Duration duration);
    /// False if the limit came first.
    bool run_until(const std::function<bool()>& done, Duration limit = 60s);
    bool run_to_tick(const RoomMachine& machine, std::uint32_t tick);
    /// Until every open machine has finished the match, and the last hashes have been compared.
    bool finish(Duration limit = 120s);

    /// The open machine that last became the host, or null.
    [[nodiscard]] RoomMachine* current_host();

    /// Adds a line to the `history`, which also has the main events of all machines.
    void note(const std::string& text);
    [[nodiscard]] const std::string& history() const { return history_; }

    /// Says so if a host has confirmed a tick after a later host had.
    [[nodiscard]] const std::string& overlap() const { return problem_; }
    /// Empty if all is well, and else what is not. All open machines have ended on one state, to which one
    /// stream leads. No command is doubled or out of order in it, and no host has confirmed after a later
    /// one.
    [[nodiscard]] std::string check_match();
    /// After `check_match`: the machine has confirmed only that stream, without a gap and with the same
    /// hosts. Its recording is whole, and none of its commands is lost.
    [[nodiscard]] std::string check_survivor(const RoomMachine& machine) const;

    static constexpr NodeOptions home{.nat = Nat::cone, .latency = 10ms};

    Internet internet;
    Internet::Node relay;
    std::deque<RoomMachine> machines;
    RoomMachine& host;
    std::string code;

private:
    struct Step {
        Record record;
        std::uint64_t hash_before = 0;
    };

    // Who confirmed a tick as the host, and how often a relay had restored the room by then.
    struct Confirmer {
        const RoomMachine* machine = nullptr;
        int reign = 0;
        std::ptrdiff_t restores = 0;
    };

    void prepare(RoomMachine& machine, const NodeOptions& line, LocalOptions& options);
    void on_tick(RoomMachine& machine);
    void step();

    Random random_;
    Duration frame_;
    Tally first_state_;
    int reigns_ = 0;
    Confirmer last_confirmer_;
    std::string problem_;
    std::string history_;
    // Each tick that any host has confirmed, by the hash of the state that it led to.
    std::map<std::uint64_t, Step> steps_;
    // The stream that the match ended on, by tick, and the commands that each machine has in it.
    std::vector<const Record*> stream_;
    std::map<std::uint32_t, std::vector<std::uint32_t>> landed_;
};

}  // namespace instep::test

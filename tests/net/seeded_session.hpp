#pragma once

#include <map>
#include <set>

#include "party.hpp"

namespace instep::test {

/// Every call that changes a session.
enum class Call : std::uint8_t {
    submit,
    send_message,
    set_ready,
    set_profile,
    set_input_delay,
    pause,
    resume,
    set_speed,
    swap_seats,
    record,
    start,
    end_match,
    kick,
    close,
};
inline constexpr std::size_t call_count = 14;

/// Which calls have been made in which phase, and whether on a host.
using Coverage = std::set<std::tuple<Call, SessionPhase, bool>>;

/// A whole session in which a seed decides everything: the options, the links, what goes wrong when, and
/// which calls are made after which update or from which callback. seeded_session.cpp plays it, and
/// seeded_session_checks.cpp judges it.
class SeededSession {
public:
    SeededSession(std::uint64_t seed, Coverage& coverage);

    /// Returns what went wrong, if anything.
    std::string run();

private:
    struct Notes {
        std::deque<Bytes> recordings;
        // Serials count up for each machine, and say which machine it is.
        std::uint32_t number = 0;
        std::uint32_t serial = 0;
        std::uint32_t messages = 0;
        // Bytes of commands a second, on top of those sent now and then.
        std::uint32_t command_rate = 0;
        bool glitches = false;
        bool disturbed = false;
        std::vector<std::uint32_t> due_commands;
        // The seat that they were for. It may be swapped once the match is over.
        int due_seat = 0;
    };

    bool one_in(std::uint32_t count) { return random_.below(count) == 0; }
    Duration up_to(std::chrono::milliseconds limit) {
        return 1ms * random_.below(static_cast<std::uint32_t>(limit.count()));
    }
    void require(bool holds, const std::string& what) {
        if (!holds && problem_.empty()) {
            problem_ = what;
        }
    }

    HostOptions draw_options();
    Tally draw_start();
    LinkOptions draw_link();
    void equip(Machine& machine);
    void add_client(JoinOptions options);
    void harm(Machine& machine);
    void act(Machine& machine);
    void call(Machine& machine, Call which);
    void submit_command(Machine& machine, std::size_t units);
    Status start(Machine& machine);
    void play_match();
    [[nodiscard]] bool is_in_hosts_match(const Machine& machine) const;

    void check_matches();
    void check_stream(const Machine& machine, const std::string& who);
    void check_machine(Machine& machine, const std::set<std::uint32_t>& landed);
    void check_messages();
    void check_effects();
    // How long a seat has been played without a break when the match ends.
    [[nodiscard]] std::uint32_t ticks_since_joining(int seat) const;

    Random random_;
    Coverage* coverage_;
    HostOptions options_;
    // Before the party, whose recordings write into it to the last.
    std::map<const Machine*, Notes> notes_;
    Party party_;
    // Of each match that the host has been told to start.
    std::vector<Tally> starts_;
    // While this is set, machines make calls of their own accord.
    bool restless_ = false;
    // In some sessions, calls that end a match or the session are not rare.
    bool reckless_;
    bool host_closed_ = false;
    std::set<std::uint64_t> host_hashes_;
    std::string problem_;
};

}  // namespace instep::test

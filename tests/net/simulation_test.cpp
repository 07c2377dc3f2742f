// Whole sessions in which a seed decides everything: the options, the links, and what goes wrong when.
// INSTEP_SEEDS=10000 runs more of them, and INSTEP_FIRST_SEED=N starts from a failure.

#include <cstdlib>
#include <map>
#include <set>

#include <instep/replay/verify.hpp>

#include "party.hpp"
#include "support/catch.hpp"

namespace instep::test {
namespace {

class Ordeal {
public:
    explicit Ordeal(std::uint64_t seed)
        : random_(seed), options_(draw_options()), party_(options_, {.game = draw_start()}, seed) {
        equip(party_.host);
    }

    // Returns what went wrong, if anything.
    std::string run() {
        const std::uint32_t matches = 1 + (one_in(3) ? 1 : 0);
        for (std::uint32_t match = 1; match <= matches && problem_.empty(); ++match) {
            play_match(match);
            check_match();
        }
        check_messages();
        check_effects();
        party_.host->close();
        require(party_.run_until([&] { return party_.host->close_reason().has_value(); }, 30s),
                "the host does not close");
        return problem_;
    }

private:
    struct Notes {
        Bytes file;
        // Serials count up for each machine, and say which machine it is.
        std::uint32_t number = 0;
        std::uint32_t serial = 0;
        std::uint32_t messages = 0;
        bool glitches = false;
        bool disturbed = false;
        std::size_t stream_start = 0;
        std::vector<std::uint32_t> due_commands;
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

    HostOptions draw_options() {
        HostOptions options;
        options.match = {.tick_rate = one_in(4) ? 30U : 60U,
                         .seats = 2 + random_.below(5),
                         .last_tick = 200 + random_.below(200)};
        options.local_players = one_in(4) ? 0 : 1;
        options.manual_start = true;
        options.rollback = one_in(2) ? 0 : 1 + random_.below(12);
        options.input_delay = one_in(2) ? std::nullopt : std::optional(random_.below(10));
        options.repeat_late_inputs = one_in(4);
        options.slow_to_slowest = one_in(6);
        options.players_may_pause = true;
        options.timeout = 2s;
        options.pause_for_rejoin = one_in(5) ? 2s : 0s;
        return options;
    }

    Tally draw_start() {
        return {.mix = random_.next(), .ballast = Bytes(one_in(8) ? random_.below(6000) : 0, 1)};
    }

    LinkOptions draw_link() {
        return {.round_trip = up_to(250ms),
                .jitter = up_to(30ms),
                .loss = one_in(2) ? random_.below(26) / 100.0 : 0,
                .duplicates = random_.below(5) / 100.0,
                .bursts = one_in(3) ? 0.005 : 0,
                .burst_length = up_to(300ms),
                .clock_drift = random_.between(-10, 10) / 1000.0,
                .packet_limit = one_in(5) ? min_packet_bytes : max_packet_bytes};
    }

    void equip(Machine& machine) {
        Notes& notes = notes_[&machine];
        notes.number = static_cast<std::uint32_t>(notes_.size());
        machine.frame = 8ms + up_to(26ms);
        machine.input = [bot = machine.input](int seat, std::uint32_t tick) {
            Tally::Input input = bot(seat, tick);
            input.action =
                input.move < 40 ? static_cast<Tally::Action>(1 + input.move % 2) : Tally::Action::none;
            input.action = input.move > 235 ? Tally::Action::block : input.action;
            input.action = tick > 180 && input.move == 100 ? Tally::Action::knock_out : input.action;
            return input;
        };
        machine->record(memory_output(notes.file));
    }

    void add_client(JoinOptions options) {
        options.rejoin_timeout = 20s;
        const bool glitches = one_in(12);
        const std::uint32_t odd_tick = 20 + random_.below(100);
        Machine& machine =
            party_.join(draw_link(), std::move(options),
                        with_glitch([=](std::uint32_t tick) { return glitches && tick == odd_tick; }));
        equip(machine);
        notes_[&machine].glitches = glitches;
    }

    void submit_command(Machine& machine, Notes& notes) {
        if (machine->local_seats().empty() || machine->phase() != SessionPhase::playing) {
            return;
        }
        const std::uint32_t serial = notes.number << 16U | ++notes.serial;
        const std::size_t units = one_in(10) ? random_.below(3000) : random_.below(10);
        if (machine->submit(machine.seat(), {serial, std::vector<std::uint16_t>(units)}) &&
            party_.host->confirmed_tick() < 40) {
            notes.due_commands.push_back(serial);
        }
    }

    void harm(Machine& machine, Notes& notes) {
        const std::uint32_t choice = random_.below(8);
        notes.disturbed = notes.disturbed || choice > 1;
        if (choice == 0) {
            party_.network.set_link(*machine.link, draw_link());
        } else if (choice == 1) {
            party_.freeze(machine, up_to(500ms));
        } else if (choice <= 4) {
            party_.network.cut(*machine.link, up_to(4000ms));
        } else if (choice == 5) {
            const JoinOptions again{
                .local_players = static_cast<std::uint32_t>(machine->local_seats().size()),
                .ticket = machine->ticket()};
            party_.crash(machine);
            party_.run(up_to(3000ms));
            add_client(again);
            // Its seat may have been kicked before the crash.
            notes_[&party_.machines.back()].disturbed = true;
        } else if (choice == 6) {
            machine->close();
        } else {
            party_.host->kick(machine->local_peer());
        }
    }

    // Any of these calls may come at a wrong time and fail, as a user's might.
    void meddle() {
        Machine& machine = party_.machines[random_.below(static_cast<std::uint32_t>(party_.machines.size()))];
        if (!machine.session) {
            return;
        }
        Notes& notes = notes_[&machine];
        const std::uint32_t choice = random_.below(40);
        if (choice < 20) {
            submit_command(machine, notes);
        } else if (choice < 26) {
            notes.messages +=
                machine->send_message(to_bytes(std::pair(notes.number, notes.messages))) ? 1 : 0;
        } else if (choice < 28) {
            machine->set_input_delay(static_cast<int>(random_.below(6)),
                                     one_in(3) ? std::nullopt : std::optional(random_.below(16)));
        } else if (choice == 28) {
            machine->pause();
        } else if (choice == 29) {
            party_.host->set_speed(50 + random_.below(200));
        } else if (choice < 32) {
            add_client({.local_players = random_.below(3)});
        } else if (choice < 36 && machine.link) {
            harm(machine, notes);
        } else {
            machine->set_ready(one_in(2));
        }
    }

    void play_match(std::uint32_t match) {
        for (std::uint32_t clients = match == 1 ? 1 + random_.below(options_.match.seats) : 0; clients > 0;
             --clients) {
            add_client({.local_players = one_in(6) ? 2U : 1U});
        }
        party_.run(up_to(1500ms));
        party_.host->swap_seats(0, static_cast<int>(random_.below(options_.match.seats)));
        start_ = draw_start();
        notes_[&party_.host].stream_start = party_.host.stream.size();
        require(party_.host->start(start_).ok(), "the match does not start");
        for (int round = 0; party_.host.count(Kind::finished) < match && round < 3000; ++round) {
            party_.run(up_to(200ms));
            if (round < 100) {
                meddle();
            }
            if (party_.host->paused() && one_in(5)) {
                party_.host->resume();
            }
        }
        require(party_.host.count(Kind::finished) == match, "the match does not finish");
        const bool finished = party_.finish(60s);
        std::string phases;
        for (const Machine& machine : party_.machines) {
            phases += machine.session ? " " + std::to_string(static_cast<int>(machine->phase())) + "@" +
                                            std::to_string(machine->confirmed_tick())
                                      : " -";
        }
        require(finished, "a client does not finish; phases and ticks:" + phases);
    }

    void check_match() {
        const std::span<const Machine::Confirmed> stream =
            std::span(party_.host.stream).subspan(notes_[&party_.host].stream_start);
        const std::unique_ptr<Simulation> offline = make_simulation(start_);
        std::map<std::uint32_t, std::uint32_t> last_serial;
        std::set<std::uint32_t> landed;
        for (const Machine::Confirmed& entry : stream) {
            offline->tick(entry.tick, entry.record);
            require(offline->hash() == entry.hash, "the host differs from an offline replay");
            host_hashes_.insert(entry.hash);
            for (const StreamEvent& event : entry.record.events) {
                if (event.kind == StreamEvent::Kind::command) {
                    const std::uint32_t serial = from_bytes<Tally::Command>(event.data).value().serial;
                    require(std::exchange(last_serial[serial >> 16U], serial) < serial,
                            "a command is doubled or out of order");
                    landed.insert(serial);
                }
            }
        }
        for (Machine& machine : party_.machines) {
            check_machine(machine, landed);
        }
    }

    void check_machine(Machine& machine, const std::set<std::uint32_t>& landed) {
        Notes& notes = notes_[&machine];
        const std::string who = "machine " + std::to_string(notes.number - 1);
        if (machine.link && !notes.glitches) {
            require(machine.count(Kind::desync) == 0, who + " has a false desync");
            for (const Machine::Confirmed& entry : machine.stream) {
                require(host_hashes_.contains(entry.hash),
                        who + " differs from the host on tick " + std::to_string(entry.tick));
            }
        }
        if (!notes.glitches && machine.count(Kind::started) > 0) {
            const Result<Verification> replayed =
                verify_replay(Source::memory(notes.file), *make_simulation<Tally>());
            require(replayed && !replayed->mismatch && !replayed->damage, who + " has a bad recording");
        }
        const std::vector<std::uint32_t> due = std::exchange(notes.due_commands, {});
        if (!machine.session) {
            return;
        }
        const std::optional<CloseReason> closed = machine->close_reason();
        require(!closed || closed == CloseReason::full ||
                    (notes.disturbed && (closed == CloseReason::quit || closed == CloseReason::kicked)),
                who + " is closed: " + machine->status().error().message);
        if (machine->phase() == SessionPhase::finished &&
            machine->stats().agreed_tick == party_.host->confirmed_tick()) {
            require(machine->confirmed_hash() == party_.host->confirmed_hash(),
                    who + " ends on another hash");
        } else if (machine->phase() == SessionPhase::finished && !notes.disturbed && !notes.glitches) {
            require(machine->confirmed_hash() == party_.host->confirmed_hash(),
                    who + " ends on another match");
        }
        // A command submitted early lands, outages or not, if its player then plays on for long enough.
        if (!due.empty() && !closed && !options_.repeat_late_inputs && machine.count(Kind::admitted) == 1 &&
            ticks_since_joining(machine.seat()) > 150) {
            for (const std::uint32_t serial : due) {
                require(landed.contains(serial), who + " lost a command");
            }
        }
    }

    // How long a seat has been played without a break when the match ends.
    std::uint32_t ticks_since_joining(int seat) {
        const std::uint32_t end = party_.host->confirmed_tick();
        std::uint32_t since = end;
        for (const SessionEvent& event : party_.host.events) {
            if (event.kind == Kind::started || (event.kind == Kind::left && event.seat == seat)) {
                since = end;
            } else if (event.kind == Kind::joined && event.seat == seat) {
                since = event.tick;
            }
        }
        return end - since;
    }

    void check_messages() {
        for (const Machine& machine : party_.machines) {
            std::map<std::uint32_t, std::uint32_t> next;
            for (const SessionEvent& event : machine.all(Kind::message)) {
                const auto [sender, number] =
                    from_bytes<std::pair<std::uint32_t, std::uint32_t>>(event.data).value();
                require(std::exchange(next[sender], number + 1) <= number,
                        "a message is doubled or out of order");
            }
        }
    }

    void check_effects() {
        for (const Machine& machine : party_.machines) {
            std::set<std::uint64_t> open;
            for (const SessionEvent& event : machine.events) {
                if (event.kind == Kind::effect) {
                    require(open.insert(event.handle).second, "an effect is played twice");
                } else if (event.kind == Kind::effect_confirmed || event.kind == Kind::effect_cancelled) {
                    require(open.erase(event.handle) == 1, "an effect is settled twice, or was never played");
                }
            }
            require(open.empty() || !machine.session || machine->phase() == SessionPhase::playing,
                    "an effect is never settled");
        }
    }

    Random random_;
    HostOptions options_;
    // Before the party, whose recordings write into it to the last.
    std::map<const Machine*, Notes> notes_;
    Party party_;
    Tally start_;
    std::set<std::uint64_t> host_hashes_;
    std::string problem_;
};

std::uint64_t number_from_environment(const char* name, std::uint64_t otherwise) {
    const char* text = std::getenv(name);
    return text != nullptr ? std::strtoull(text, nullptr, 10) : otherwise;
}

}  // namespace

TEST_CASE("seeded sessions agree and finish, whatever goes wrong") {
    const std::uint64_t first = number_from_environment("INSTEP_FIRST_SEED", 1);
    const std::uint64_t count = number_from_environment("INSTEP_SEEDS", 200);
    for (std::uint64_t seed = first; seed < first + count; ++seed) {
        const std::string problem = Ordeal(seed).run();
        CAPTURE(seed, problem);
        CHECK(problem.empty());
    }
}

}  // namespace instep::test

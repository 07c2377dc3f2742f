#include "seeded_session.hpp"

#include "readings.hpp"

namespace instep::test {

SeededSession::SeededSession(std::uint64_t seed, Coverage& coverage)
    : random_(seed),
      coverage_(&coverage),
      options_(draw_options()),
      party_(options_, {.game = draw_start()}, seed),
      reckless_(one_in(3)) {
    equip(party_.host);
}

std::string SeededSession::run() {
    for (std::uint32_t clients = 1 + random_.below(options_.match.seats); clients > 0; --clients) {
        add_client({.local_players = one_in(6) ? 2U : 1U});
    }
    for (int matches = one_in(3) ? 2 : 1; matches > 0 && problem_.empty() && !host_closed_; --matches) {
        play_match();
        check_matches();
    }
    check_messages();
    check_effects();
    restless_ = true;
    call(party_.host, Call::close);
    require(party_.run_until([&] { return party_.host->close_reason().has_value(); }, 30s),
            "the host does not close");
    for (std::size_t which = 0; which < call_count; ++which) {
        call(party_.host, static_cast<Call>(which));
    }
    return problem_;
}

HostOptions SeededSession::draw_options() {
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

Tally SeededSession::draw_start() {
    return {.mix = random_.next(), .ballast = Bytes(one_in(8) ? random_.below(6000) : 0, 1)};
}

LinkOptions SeededSession::draw_link() {
    return {.round_trip = up_to(300ms),
            .jitter = up_to(60ms),
            .loss = one_in(2) ? random_.below(26) / 100.0 : 0,
            .duplicates = random_.below(5) / 100.0,
            .bursts = one_in(3) ? 0.005 : 0,
            .burst_length = up_to(300ms),
            .clock_drift = random_.between(-10, 10) / 1000.0,
            .packet_limit = one_in(5) ? min_packet_bytes : max_packet_bytes};
}

void SeededSession::equip(Machine& machine) {
    Notes& notes = notes_[&machine];
    notes.number = static_cast<std::uint32_t>(notes_.size());
    notes.command_rate = one_in(5) ? random_.below(10'001) : 0;
    machine.frame = 8ms + up_to(26ms);
    machine.input = [this, &machine, bot = machine.input](int seat, std::uint32_t tick) {
        if (restless_ && one_in(40)) {
            act(machine);
        }
        Tally::Input input = bot(seat, tick);
        input.action = input.move < 40 ? static_cast<Tally::Action>(1 + input.move % 2) : Tally::Action::none;
        input.action = input.move > 235 ? Tally::Action::block : input.action;
        input.action = tick > 180 && input.move == 100 ? Tally::Action::knock_out : input.action;
        return input;
    };
    machine.after_update = [this, &machine, &notes](std::span<const SessionEvent> events) {
        constexpr std::uint32_t updates_per_command = 6;
        if (restless_ && notes.command_rate != 0 && one_in(updates_per_command)) {
            submit_command(machine, notes.command_rate * updates_per_command * machine.frame / 1s /
                                        sizeof(std::uint16_t));
        }
        // The short phases, and the moments at which something has just happened, get more than their share.
        const bool is_steady =
            machine->phase() == SessionPhase::playing || machine->phase() == SessionPhase::closed;
        if (restless_ && one_in(is_steady ? (events.empty() ? 30 : 15) : 4)) {
            act(machine);
        }
    };
    machine->record(memory_output(notes.recordings.emplace_back()));
}

void SeededSession::add_client(JoinOptions options) {
    // Outages can follow each other closely for as long as the machines are restless.
    options.connect_timeout = 20s;
    options.rejoin_timeout = 20s;
    const bool glitches = one_in(12);
    const std::uint32_t odd_tick = 20 + random_.below(100);
    Machine& machine =
        party_.join(draw_link(), std::move(options),
                    with_glitch([=](std::uint32_t tick) { return glitches && tick == odd_tick; }));
    equip(machine);
    notes_[&machine].glitches = glitches;
}

// False for a guest that is still in an earlier match.
bool SeededSession::is_in_hosts_match(const Machine& machine) const {
    const std::vector<Machine::Confirmed>& stream = party_.host.stream;
    const auto first = std::find_if(stream.rbegin(), stream.rend(),
                                    [](const Machine::Confirmed& entry) { return entry.tick == 0; });
    return starts_.size() == 1 || std::any_of(stream.rbegin(), first, [&](const Machine::Confirmed& entry) {
               return entry.hash == machine->confirmed_hash() && entry.tick <= party_.host->confirmed_tick();
           });
}

void SeededSession::submit_command(Machine& machine, std::size_t units) {
    Notes& notes = notes_[&machine];
    const std::uint32_t serial = notes.number << 16U | ++notes.serial;
    const int seat = machine->local_seats().empty() ? 0 : machine.seat();
    if (machine->submit(seat, {serial, std::vector<std::uint16_t>(units)}) &&
        machine->phase() == SessionPhase::playing && party_.host->phase() == SessionPhase::playing &&
        party_.host->confirmed_tick() < 40 && is_in_hosts_match(machine)) {
        notes.due_commands.push_back(serial);
        notes.due_seat = seat;
    }
}

Status SeededSession::start(Machine& machine) {
    const Tally first = draw_start();
    Status started = machine->start(first);
    if (started) {
        starts_.push_back(first);
        for (auto& [each, notes] : notes_) {
            notes.due_commands.clear();
        }
    }
    return started;
}

// Any of these calls may come at a wrong time and fail, as a user's might.
void SeededSession::call(Machine& machine, Call which) {
    Notes& notes = notes_[&machine];
    const auto any_seat = static_cast<int>(random_.below(7));
    coverage_->emplace(which, machine->phase(), machine->is_host());
    switch (which) {
        case Call::submit:
            return submit_command(machine, one_in(10) ? random_.below(3000) : random_.below(10));
        case Call::send_message:
            notes.messages +=
                machine->send_message(to_bytes(std::pair(notes.number, notes.messages))) ? 1 : 0;
            return;
        case Call::set_ready:
            machine->set_ready(one_in(2));
            return;
        case Call::set_profile:
            machine->set_profile(any_seat, {std::to_string(random_.next())});
            return;
        case Call::set_input_delay:
            machine->set_input_delay(any_seat, one_in(3) ? std::nullopt : std::optional(random_.below(16)));
            return;
        case Call::pause:
            machine->pause();
            return;
        case Call::resume:
            machine->resume();
            return;
        case Call::set_speed:
            machine->set_speed(50 + random_.below(200));
            return;
        case Call::swap_seats: {
            const int first = any_seat;
            machine->swap_seats(first, any_seat);
            return;
        }
        case Call::record:
            machine->record(memory_output(notes.recordings.emplace_back()));
            return;
        case Call::start:
            start(machine);
            return;
        case Call::end_match:
            machine->end_match();
            return;
        case Call::kick: {
            const PeerId victim = random_.below(8);
            const bool kicked = machine->kick(victim).ok();
            for (auto& [each, their_notes] : notes_) {
                // One that is not yet welcomed does not know its id.
                const bool may_be_it = each->session && ((*each)->local_peer() == victim ||
                                                         (*each)->phase() == SessionPhase::connecting);
                their_notes.disturbed = their_notes.disturbed || (kicked && may_be_it);
            }
            return;
        }
        case Call::close:
            machine->close();
            notes.disturbed = true;
            host_closed_ = host_closed_ || machine->is_host();
            return;
    }
}

void SeededSession::act(Machine& machine) {
    const std::string problem = read_everything(*machine.session);
    require(problem.empty(), "machine " + std::to_string(notes_[&machine].number - 1) + ": " + problem);
    const auto which = one_in(3) ? Call::submit : static_cast<Call>(random_.below(call_count));
    const bool is_drastic = which == Call::close || (which >= Call::start && machine->is_host());
    const bool has_had_enough = which == Call::start && starts_.size() >= 4;
    if (!is_drastic || (reckless_ && !has_had_enough && one_in(which == Call::close ? 8 : 2))) {
        call(machine, which);
    }
}

void SeededSession::harm(Machine& machine) {
    Notes& notes = notes_[&machine];
    const std::uint32_t choice = random_.below(8);
    notes.disturbed = notes.disturbed || choice > 1;
    if (choice == 0) {
        party_.network.set_link(*machine.link, draw_link());
    } else if (choice == 1) {
        party_.freeze(machine, up_to(500ms));
    } else if (choice <= 4) {
        party_.network.cut(*machine.link, up_to(4000ms));
    } else if (choice == 5) {
        const JoinOptions again{.local_players = static_cast<std::uint32_t>(machine->local_seats().size()),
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

void SeededSession::play_match() {
    Machine& host = party_.host;
    const auto is_over = [&] { return host.count(Kind::finished) == starts_.size() || host->close_reason(); };
    restless_ = true;
    party_.run(up_to(1500ms));
    require(!is_over() || host_closed_ || start(host).ok(), "the match does not start");
    for (int round = 0; !is_over() && round < 3000; ++round) {
        restless_ = round < 100;
        party_.run(up_to(200ms));
        Machine& machine = party_.machines[random_.below(static_cast<std::uint32_t>(party_.machines.size()))];
        if (restless_ && one_in(20)) {
            add_client({.local_players = random_.below(3)});
        } else if (restless_ && one_in(10) && machine.session && machine.link) {
            harm(machine);
        }
        if (host->paused() && one_in(3)) {
            host->resume();
        }
    }
    restless_ = false;
    require(is_over(), "the match does not finish");
    const auto is_closed = [](const Machine& machine) { return !machine.session || machine->close_reason(); };
    const auto are_closed = [&] {
        return std::all_of(party_.machines.begin(), party_.machines.end(), is_closed);
    };
    const bool finished = host_closed_ ? party_.run_until(are_closed) : party_.finish(60s);
    std::string phases;
    for (const Machine& machine : party_.machines) {
        phases += machine.session ? " " + std::to_string(static_cast<int>(machine->phase())) + "@" +
                                        std::to_string(machine->confirmed_tick())
                                  : " -";
    }
    require(finished, "a client does not finish; phases and ticks:" + phases);
}

}  // namespace instep::test

#include "migrating_party.hpp"

#include <algorithm>

#include <instep/replay/verify.hpp>

namespace instep::test {
namespace {

const char* name_in_history(Kind kind) {
    constexpr std::pair<Kind, const char*> names[] = {
        {Kind::admitted, "admitted"},       {Kind::started, "started"},
        {Kind::finished, "finished"},       {Kind::reconnecting, "reconnecting"},
        {Kind::reconnected, "reconnected"}, {Kind::abandoned, "abandoned"},
        {Kind::closed, "closed"},           {Kind::migrated, "migrated"}};
    const auto* found = std::find_if(std::begin(names), std::end(names),
                                     [&](const auto& name) { return name.first == kind; });
    return found != std::end(names) ? found->second : nullptr;
}

void submit_command(RoomMachine& machine) {
    const auto serial = machine.number << 16U | static_cast<std::uint32_t>(machine.submitted_on.size());
    if (machine->phase() == SessionPhase::playing && !machine->local_seats().empty() &&
        machine->submit(machine->local_seats().back(), {serial})) {
        machine.submitted_on.push_back(machine->confirmed_tick());
    }
}

std::vector<std::pair<std::uint32_t, PeerId>> migrations_after(const RoomMachine& machine,
                                                               std::uint32_t tick) {
    std::vector<std::pair<std::uint32_t, PeerId>> found;
    for (const SessionEvent& event : machine.all(Kind::migrated)) {
        if (event.tick > tick && event.tick < machine->confirmed_tick()) {
            found.emplace_back(event.tick, event.peer);
        }
    }
    return found;
}

}  // namespace

MigratingParty::MigratingParty(HostOptions options, SessionSetup<Tally> setup, std::uint64_t seed,
                               const NodeOptions& line, Duration frame)
    : internet(seed),
      relay(internet.add({.latency = 2ms})),
      machines(1),
      host(machines.front()),
      random_(seed),
      frame_(frame),
      first_state_(setup.game) {
    internet.start_relay(relay);
    prepare(host, line, options.local);
    host.session = TallySession::host(open_room(internet.socket(host.node), Internet::via({relay})).value(),
                                      options, std::move(setup))
                       .value();
    host->record(memory_output(host.recording));
    run_until([&] { return host.count(Kind::room) != 0; });
    code = host.first(Kind::room).text;
}

// Sessions write to their recordings to the last.
MigratingParty::~MigratingParty() {
    for (RoomMachine& machine : machines) {
        machine.session.reset();
    }
}

void MigratingParty::prepare(RoomMachine& machine, const NodeOptions& line, LocalOptions& options) {
    machine.number = static_cast<std::uint32_t>(machines.size() - 1);
    machine.node = internet.add(line);
    machine.frame = frame_;
    machine.next_update = internet.now() + 1us * random_.below(16'000);
    machine.input = [seed = random_.next64()](int seat, std::uint32_t tick) {
        return Tally::Input{.move = static_cast<std::uint8_t>(Random(seed + tick / 5 * 64 + seat).next())};
    };
    options.on_confirmed = [this, &machine](const Record& record, std::uint32_t tick, std::uint64_t hash) {
        // A host's first tick comes behind the notice that names it, or is the match's first.
        if (record.is_tick && machine->is_host()) {
            steps_[hash] = {record, tick > 1 && !machine.stream.empty() ? machine.stream.back().hash : 0};
        }
        machine.stream.push_back({record, tick, hash});
        if (record.is_tick) {
            on_tick(machine);
        }
    };
}

void MigratingParty::on_tick(RoomMachine& machine) {
    const Duration now = internet.now();
    machine.longest_stall = std::max(machine.longest_stall, now - machine.confirmed_at.value_or(now));
    machine.confirmed_at = now;
    if (!machine->is_host()) {
        return;
    }
    machine.reign = machine.reign != 0 ? machine.reign : ++reigns_;
    const auto is_restore = [](const RelayEvent& event) {
        return event.kind == RelayEvent::Kind::room_restored;
    };
    const auto restores =
        std::count_if(internet.relay_events.begin(), internet.relay_events.end(), is_restore);
    const Confirmer last = std::exchange(last_confirmer_, {&machine, machine.reign, restores});
    // Of a later host that has died, a relay that has restarted since may know nothing.
    if (last.reign > machine.reign && (last.machine->is_open() || last.restores == restores)) {
        problem_ = "machine " + std::to_string(machine.number) + " confirmed a tick after its successor had";
    }
}

RoomMachine& MigratingParty::join(JoinOptions options, const NodeOptions& line, SessionSetup<Tally> setup) {
    RoomMachine& machine = machines.emplace_back();
    prepare(machine, line, options.local);
    machine.session =
        TallySession::join(join_room(internet.socket(machine.node), code, Internet::via({relay})).value(),
                           options, std::move(setup))
            .value();
    machine->record(memory_output(machine.recording));
    return machine;
}

RoomMachine& MigratingParty::admit(JoinOptions options, const NodeOptions& line, SessionSetup<Tally> setup) {
    RoomMachine& machine = join(std::move(options), line, std::move(setup));
    run_until([&] { return machine->phase() != SessionPhase::connecting; });
    return machine;
}

void MigratingParty::crash(RoomMachine& machine) {
    internet.unplug(machine.node);
    machine.session.reset();
    machine.next_update = Duration::max();
}

void MigratingParty::note(const std::string& text) {
    history_.append(std::to_string(internet.now() / 1ms)).append(" ms: ").append(text).append("\n");
}

void MigratingParty::step() {
    RoomMachine& next =
        *std::min_element(machines.begin(), machines.end(),
                          [](const Machine& a, const Machine& b) { return a.next_update < b.next_update; });
    if (!next.session) {
        internet.advance(frame_);
        return;
    }
    internet.advance(next.next_update - internet.now());
    next.next_update = internet.now() + next.frame;
    const std::span<const SessionEvent> events = next->update(internet.now(), next.input);
    next.events.insert(next.events.end(), events.begin(), events.end());
    next.times.resize(next.events.size(), internet.now());
    for (const SessionEvent& event : events) {
        if (const char* name = name_in_history(event.kind)) {
            note("machine " + std::to_string(next.number) + " " + name + ", tick " +
                 std::to_string(next->confirmed_tick()) + ", peer " + std::to_string(event.peer) + " " +
                 event.text);
        }
    }
    if (!next->is_host()) {
        next.reign = 0;
    } else if (next.reign == 0) {
        next.reign = ++reigns_;
    }
    if (random_.below(8) == 0) {
        submit_command(next);
    }
    if (next.after_update) {
        next.after_update(events);
    }
}

void MigratingParty::run(Duration duration) {
    run_until([] { return false; }, duration);
}

bool MigratingParty::run_until(const std::function<bool()>& done, Duration limit) {
    for (const Duration end = internet.now() + limit; !done(); step()) {
        if (internet.now() >= end) {
            return false;
        }
    }
    return true;
}

bool MigratingParty::run_to_tick(const RoomMachine& machine, std::uint32_t tick) {
    return run_until([&] { return machine->confirmed_tick() >= tick; });
}

bool MigratingParty::finish(Duration limit) {
    const auto is_done = [&] {
        const RoomMachine* last_host = current_host();
        const bool is_over = last_host != nullptr && (*last_host)->phase() == SessionPhase::finished;
        return std::all_of(machines.begin(), machines.end(), [&](const RoomMachine& machine) {
            return !machine.is_open() || (is_over && (machine->phase() == SessionPhase::finished ||
                                                      machine->phase() == SessionPhase::lobby));
        });
    };
    const bool done = run_until(is_done, limit);
    run(300ms);
    return done;
}

RoomMachine* MigratingParty::current_host() {
    RoomMachine* latest = nullptr;
    for (RoomMachine& machine : machines) {
        if (machine.is_open() && machine.reign > (latest != nullptr ? latest->reign : 0)) {
            latest = &machine;
        }
    }
    return latest;
}

std::string MigratingParty::check_match() {
    const RoomMachine* last_host = current_host();
    if (!problem_.empty() || last_host == nullptr || last_host->count(Kind::finished) == 0) {
        return problem_.empty() ? "no host finished the match" : problem_;
    }
    const SessionEvent end = last_host->first(Kind::finished);
    for (const RoomMachine& machine : machines) {
        const std::string who = "machine " + std::to_string(machine.number);
        if (machine.is_open() && machine.count(Kind::finished) != 0 &&
            machine.first(Kind::finished).hash != end.hash) {
            return who + " finished on another state";
        }
        if (machine.count(Kind::desync) != 0 ||
            (machine.session && machine->close_reason() == CloseReason::protocol)) {
            return who + " saw a desync or nonsense";
        }
    }
    stream_.assign(end.tick + 1, nullptr);
    std::uint64_t hash = end.hash;
    for (std::uint32_t tick = end.tick; tick > 0; --tick) {
        if (!steps_.contains(hash)) {
            return "no host confirmed tick " + std::to_string(tick);
        }
        const Step& found = steps_.at(hash);
        stream_[tick] = &found.record;
        hash = found.hash_before;
    }

    const std::unique_ptr<Simulation> offline = make_simulation(first_state_);
    for (std::uint32_t tick = 1; tick <= end.tick; ++tick) {
        offline->tick(tick, *stream_[tick]);
        for (const StreamEvent& event : stream_[tick]->events) {
            if (event.kind != StreamEvent::Kind::command) {
                continue;
            }
            const std::uint32_t serial = from_bytes<Tally::Command>(event.data).value().serial;
            std::vector<std::uint32_t>& landed = landed_[serial >> 16U];
            if (!landed.empty() && landed.back() >= (serial & 0xFFFFU)) {
                return "a command is doubled or out of order on tick " + std::to_string(tick);
            }
            landed.push_back(serial & 0xFFFFU);
        }
    }
    return offline->hash() == end.hash ? "" : "the stream does not lead to the last state";
}

std::string MigratingParty::check_survivor(const RoomMachine& machine) const {
    const std::string who = "machine " + std::to_string(machine.number);
    if (!machine.is_open() || machine.count(Kind::started) != 1 || machine.count(Kind::finished) == 0) {
        return who + " did not play from its start to the end: " +
               (machine.session && !machine->status() ? machine->status().error().message : "");
    }
    const std::uint32_t first_tick = machine.first(Kind::started).tick;
    std::uint32_t tick = first_tick;
    for (const Machine::Confirmed& entry : machine.stream) {
        if (entry.record.is_tick && (entry.tick != ++tick || entry.record != *stream_[tick])) {
            return who + " confirmed another tick " + std::to_string(tick);
        }
    }
    for (const RoomMachine& other : machines) {
        const std::uint32_t since = std::max(first_tick, other.first(Kind::started).tick);
        if (other.is_open() && other.count(Kind::started) == 1 && other.count(Kind::finished) != 0 &&
            migrations_after(machine, since) != migrations_after(other, since)) {
            return who + " saw other migrations than machine " + std::to_string(other.number);
        }
    }
    const Result<Verification> replayed =
        verify_replay(Source::memory(machine.recording), *make_simulation<Tally>());
    if (!replayed || replayed->mismatch || replayed->damage || !replayed->complete ||
        replayed->hash != machine->confirmed_hash()) {
        return who + " has a bad recording";
    }
    const auto found = landed_.find(machine.number);
    const std::size_t landed = found != landed_.end() ? found->second.size() : 0;
    if (landed != 0 && found->second.back() + 1 != landed) {
        return who + " lost a command";
    }
    // A command may miss the end, and waits while its player is out of the game.
    const int seat = machine->local_seats().empty() ? 0 : machine->local_seats().back();
    std::uint32_t played_since = 0;
    for (tick = landed < machine.submitted_on.size() ? machine.submitted_on[landed] + 1 : UINT32_MAX;
         tick < stream_.size(); ++tick) {
        played_since = (stream_[tick]->present & seat_bit(seat)) != 0 ? played_since + 1 : 0;
    }
    return played_since > 2 * machine->settings().tick_rate ? who + " lost its last commands" : "";
}

}  // namespace instep::test

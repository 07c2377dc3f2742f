#include "party.hpp"

#include <algorithm>

namespace instep::test {

std::vector<SessionEvent> Machine::all(Kind kind) const {
    std::vector<SessionEvent> found;
    std::copy_if(events.begin(), events.end(), std::back_inserter(found),
                 [&](const SessionEvent& event) { return event.kind == kind; });
    return found;
}

SessionEvent Machine::first(Kind kind) const {
    const std::vector<SessionEvent> found = all(kind);
    return found.empty() ? SessionEvent{.text = "none"} : found.front();
}

Duration Machine::time_of(Kind kind) const {
    for (std::size_t i = 0; i < events.size(); ++i) {
        if (events[i].kind == kind) {
            return times[i];
        }
    }
    return 1000h;
}

Party::Party(HostOptions options, SessionSetup<Tally> setup, std::uint64_t seed)
    : network(seed), machines(1), host(machines.front()), random_(seed) {
    prepare(host, options.local);
    host.session = TallySession::host(network.host(), options, std::move(setup)).value();
}

void Party::prepare(Machine& machine, LocalOptions& options) {
    machine.next_update = network.now() + 1us * random_.below(16'000);
    machine.input = [seed = random_.next64()](int seat, std::uint32_t tick) {
        const std::uint32_t phase = Random(seed + seat).below(12);
        return Tally::Input{
            .move = static_cast<std::uint8_t>(Random(seed + (tick + phase) / 12 * 64 + seat).next())};
    };
    options.on_confirmed = [&machine](const Record& record, std::uint32_t tick, std::uint64_t hash) {
        if (machine.remembers) {
            machine.stream.push_back({record, tick, hash});
        }
    };
}

Machine& Party::join(const LinkOptions& link, JoinOptions options, SessionSetup<Tally> setup) {
    Machine& machine = machines.emplace_back();
    machine.link = network.add_link(link);
    prepare(machine, options.local);
    machine.session = TallySession::join(network.client(*machine.link), options, std::move(setup)).value();
    return machine;
}

Machine& Party::admit(const LinkOptions& link, JoinOptions options, SessionSetup<Tally> setup) {
    Machine& machine = join(link, std::move(options), std::move(setup));
    run_until([&] { return machine->phase() != SessionPhase::connecting; });
    return machine;
}

void Party::crash(Machine& machine) {
    for (const Machine& other : machines) {
        if (other.link && (&other == &machine || !machine.link)) {
            network.cut(*other.link, 1ns);
        }
    }
    machine.session.reset();
}

void Party::step() {
    Machine& next =
        *std::min_element(machines.begin(), machines.end(),
                          [](const Machine& a, const Machine& b) { return a.next_update < b.next_update; });
    network.advance(next.next_update - network.now());
    next.next_update = network.now() + next.frame;
    if (!next.session) {
        return;
    }
    const std::span<const SessionEvent> events =
        next->update(next.link ? network.now(*next.link) : network.now(), next.input);
    if (next.remembers) {
        next.events.insert(next.events.end(), events.begin(), events.end());
        next.times.resize(next.events.size(), network.now());
    }
    if (next.after_update) {
        next.after_update(events);
    }
}

void Party::run(Duration duration) {
    run_until([] { return false; }, duration);
}

bool Party::run_until(const std::function<bool()>& done, Duration limit) {
    for (const Duration end = network.now() + limit; !done(); step()) {
        if (network.now() >= end) {
            return false;
        }
    }
    return true;
}

bool Party::run_to_tick(std::uint32_t tick) {
    return run_until([&] { return host->confirmed_tick() >= tick; });
}

bool Party::finish(Duration limit) {
    const auto is_done = [](const Machine& machine) {
        const SessionPhase phase = machine.session ? machine->phase() : SessionPhase::closed;
        return phase == SessionPhase::finished || phase == SessionPhase::closed ||
               (machine.link && phase == SessionPhase::lobby);
    };
    const bool done =
        run_until([&] { return std::all_of(machines.begin(), machines.end(), is_done); }, limit);
    run(1s);
    return done;
}

std::string Party::disagreement() const {
    const std::vector<SessionEvent> ends = host.all(Kind::finished);
    if (ends.empty()) {
        return "the host did not finish";
    }
    for (std::size_t i = 1; i < machines.size(); ++i) {
        const Machine& machine = machines[i];
        if (!machine.session ||
            (machine->phase() == SessionPhase::closed && machine.count(Kind::finished) == 0)) {
            continue;
        }
        const std::vector<SessionEvent> own = machine.all(Kind::finished);
        if (own.empty() || own.back().tick != ends.back().tick || own.back().hash != ends.back().hash) {
            return "machine " + std::to_string(i) +
                   (own.empty() ? " did not finish" : " finished differently");
        }
    }
    return {};
}

SessionSetup<Tally> with_glitch(std::function<bool(std::uint32_t tick)> when) {
    return {.game_options = {.after_tick = [when = std::move(when)](Tally& game, std::uint32_t tick) {
                game.glitch += when(tick) ? 1 : 0;
            }}};
}

}  // namespace instep::test

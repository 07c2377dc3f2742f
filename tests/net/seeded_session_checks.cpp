// What must hold of a seeded session, whatever happened in it.

#include <instep/replay/verify.hpp>

#include "seeded_session.hpp"

namespace instep::test {

void SeededSession::check_matches() {
    auto start = starts_.begin();
    std::unique_ptr<Simulation> offline;
    std::map<std::uint32_t, std::uint32_t> last_serial;
    std::set<std::uint32_t> landed;
    for (const Machine::Confirmed& entry : party_.host.stream) {
        offline = offline ? std::move(offline) : make_simulation(*start++);
        offline->tick(entry.tick, entry.record);
        require(offline->hash() == entry.hash, "the host differs from an offline replay");
        host_hashes_.insert(entry.hash);
        for (const StreamEvent& event : entry.record.events) {
            if (event.kind == StreamEvent::Kind::command) {
                const std::uint32_t serial = from_bytes<Tally::Command>(event.data).value().serial;
                require(std::exchange(last_serial[serial >> 16U], serial) < serial,
                        "a command is doubled or out of order");
                landed.insert(serial);
            } else if (event.kind == StreamEvent::Kind::end) {
                offline.reset();
            }
        }
    }
    for (Machine& machine : party_.machines) {
        check_machine(machine, landed);
    }
}

void SeededSession::check_stream(const Machine& machine, const std::string& who) {
    require(!machine.link || machine.count(Kind::desync) == 0, who + " has a false desync");
    for (const Machine::Confirmed& entry : machine.stream) {
        require(host_hashes_.contains(entry.hash),
                who + " differs from the host on tick " + std::to_string(entry.tick));
    }
    const std::deque<Bytes>& recordings = notes_[&machine].recordings;
    require(machine.count(Kind::started) == 0 || !recordings.front().empty(), who + " has no recording");
    for (const Bytes& file : recordings) {
        if (!file.empty()) {
            const Result<Verification> replayed =
                verify_replay(Source::memory(file), *make_simulation<Tally>());
            require(replayed && !replayed->mismatch && !replayed->damage, who + " has a bad recording");
        }
    }
}

void SeededSession::check_machine(Machine& machine, const std::set<std::uint32_t>& landed) {
    Notes& notes = notes_[&machine];
    const std::string who = "machine " + std::to_string(notes.number - 1);
    if (!notes.glitches) {
        check_stream(machine, who);
    }
    const std::vector<std::uint32_t> due = std::exchange(notes.due_commands, {});
    if (!machine.session) {
        return;
    }
    if (host_closed_) {
        require(machine->phase() == SessionPhase::closed, who + " outlives its host");
        return;
    }
    const std::optional<CloseReason> closed = machine->close_reason();
    require(!closed || closed == CloseReason::full ||
                (notes.disturbed && (closed == CloseReason::quit || closed == CloseReason::kicked)),
            who + " is closed: " + machine->status().error().message);
    if (machine->phase() == SessionPhase::finished &&
        machine->stats().agreed_tick == party_.host->confirmed_tick()) {
        require(machine->confirmed_hash() == party_.host->confirmed_hash(), who + " ends on another hash");
    } else if (machine->phase() == SessionPhase::finished && !notes.disturbed && !notes.glitches) {
        require(machine->confirmed_hash() == party_.host->confirmed_hash(), who + " ends on another match");
    }
    // A command submitted early lands, outages or not, if its player then plays on for long enough.
    if (!due.empty() && !closed && !options_.repeat_late_inputs && machine.count(Kind::admitted) == 1 &&
        ticks_since_joining(notes.due_seat) > 150) {
        for (const std::uint32_t serial : due) {
            require(landed.contains(serial), who + " lost a command");
        }
    }
}

std::uint32_t SeededSession::ticks_since_joining(int seat) const {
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

void SeededSession::check_messages() {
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

void SeededSession::check_effects() {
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

}  // namespace instep::test

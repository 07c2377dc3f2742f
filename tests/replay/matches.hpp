#pragma once

// Scripted matches, recorded to memory.

#include <filesystem>
#include <functional>
#include <random>
#include <system_error>

#include <instep/core/random.hpp>
#include <instep/replay/recorder.hpp>
#include <instep/replay/report.hpp>

#include "games.hpp"

namespace instep::test {

inline bool contains(std::string_view text, std::string_view part) {
    return text.find(part) != std::string_view::npos;
}

/// The record of a tick of a four-seat Skirmish. Seats 0 and 1 play throughout; seat 2 joins on tick 40,
/// drops on 100 and returns on 130.
inline Record skirmish_tick(std::uint32_t tick) {
    using Kind = StreamEvent::Kind;
    const std::size_t size = input_size<Skirmish::Input>();
    const bool third = (tick >= 40 && tick <= 100) || tick >= 130;
    Record record{.present = third ? 0b111U : 0b011U, .inputs = Bytes(4 * size)};
    for (int seat = 0; seat < (third ? 3 : 2); ++seat) {
        Random random(tick / 9 * 4 + seat);
        const Skirmish::Input input{random.below(2) == 0, static_cast<std::int16_t>(random.below(360))};
        encode_input(input, record.input(seat, size));
    }
    if (tick == 1) {
        record.events = {{Kind::join, 0, 0, to_bytes(Skirmish::Profile{"north"})},
                         {Kind::join, 1, 0, to_bytes(Skirmish::Profile{"south"})}};
    } else if (tick == 40 || tick == 130) {
        record.events = {{Kind::join, 2, tick == 130 ? 1U : 0U, to_bytes(Skirmish::Profile{"east"})}};
    } else if (tick == 100) {
        record.events = {{Kind::leave, 2, static_cast<std::uint32_t>(LeaveReason::dropped), {}}};
    } else if (tick % 50 == 25) {
        Random random(tick);
        const Skirmish::Command order{{static_cast<std::uint16_t>(random.below(8)), 7},
                                      random.between(-60, 60)};
        record.events = {{Kind::command, 1, 0, to_bytes(order)}};
    }
    return record;
}

/// How a scripted Skirmish is recorded.
struct Script {
    std::uint32_t first_tick = 0;
    std::uint32_t last_tick = 240;
    /// After this tick the recording peer's `units[3].position` is one too high.
    std::uint32_t glitch_tick = 0;
    /// After this tick it is given the sound state.
    std::uint32_t replace_tick = 0;
    std::function<void(std::uint32_t tick, Record& record)> edit;
    bool finish = true;
    std::uint32_t keyframe_seconds = 1;
};

/// A replay, and the recording peer's hash of each tick from 0.
struct Recording {
    Bytes bytes;
    std::vector<std::uint64_t> hashes;

    [[nodiscard]] Source source() const { return Source::memory(bytes, "match.isr"); }
};

/// Records the script, with a pause after tick 70.
inline Recording record_skirmish(const Script& script = {}) {
    GameSimulation<Skirmish> sound;
    for (std::uint32_t tick = 1; tick <= script.first_tick; ++tick) {
        sound.tick(tick, skirmish_tick(tick));
    }
    GameSimulation<Skirmish> state(sound);
    Recording recording{{}, std::vector(script.first_tick + 1, state.hash())};
    {
        auto recorder =
            Recorder::start(memory_output(recording.bytes), state,
                            {{.seats = 4}, script.first_tick, {{"map", "valley"}}, script.keyframe_seconds});
        for (std::uint32_t tick = script.first_tick + 1; tick <= script.last_tick; ++tick) {
            Record record = skirmish_tick(tick);
            if (script.edit) {
                script.edit(tick, record);
            }
            sound.tick(tick, record);
            state.tick(tick, record);
            state.game().units[3].position += tick == script.glitch_tick ? 1 : 0;
            recording.hashes.push_back(state.hash());
            recorder->append(record, state);
            if (tick == 70) {
                recorder->append({.is_tick = false, .events = {{StreamEvent::Kind::pause, 1, 0, {}}}}, state);
                recorder->append({.is_tick = false, .events = {{StreamEvent::Kind::resume, 1, 0, {}}}},
                                 state);
            }
            if (tick == script.replace_tick) {
                recorder->replace_state(sound, &state);
                state.assign(sound);
            }
        }
        if (script.finish) {
            recorder->finish(&state, {{"winner", "south"}});
        }
    }
    return recording;
}

/// The report of three peers, of whom player 2 has `units[3].position` one too high from tick 45.
inline DesyncReport skirmish_report() {
    GameSimulation<Skirmish> state;
    DesyncReport report{
        .identity = state.identity(), .settings = {.seats = 4}, .tick = 45, .metadata = {{"map", "valley"}}};
    for (std::uint32_t tick = 1; tick <= report.tick; ++tick) {
        state.tick(tick, skirmish_tick(tick));
        if (report.last_agreed) {
            report.records.push_back(skirmish_tick(tick));
        } else if (tick == 38) {
            report.last_agreed = capture_state(state, tick);
        }
    }
    report.sides[0] = {{0b001, true, state.hash()}, "build one", capture_state(state, report.tick)};
    ++state.game().units[3].position;
    report.sides[1] = {{0b100, false, state.hash()}, "build two", capture_state(state, report.tick)};
    report.peers = {report.sides[0].peer, {0b010, false, report.sides[0].peer.hash}, report.sides[1].peer};
    return report;
}

/// A new folder that is removed with all in it.
class ScratchFolder {
public:
    ScratchFolder() {
        do {
            path_ = std::filesystem::temp_directory_path() /
                    ("instep-test-" + std::to_string(std::random_device()()));
        } while (!std::filesystem::create_directory(path_));
    }
    ScratchFolder(const ScratchFolder&) = delete;
    ScratchFolder& operator=(const ScratchFolder&) = delete;
    ~ScratchFolder() {
        std::error_code ignored;
        std::filesystem::remove_all(path_, ignored);
    }

    [[nodiscard]] const std::filesystem::path& path() const { return path_; }

private:
    std::filesystem::path path_;
};

}  // namespace instep::test

// Plays the golden replays on this machine, trades snapshots with another, and reads the frozen files.
// `./dev cross` drives it.
#include <instep/core/world.hpp>
#include <instep/replay/game.hpp>
#include <instep/replay/player.hpp>
#include <instep/replay/recorder.hpp>
#include <instep/replay/snapshot.hpp>
#include <instep/replay/verify.hpp>

#include <cstdio>
#include <fstream>
#include <iterator>

#include "frozen/1.0/games/catalog.hpp"
#include "frozen/1.0/games/physics_game.hpp"
#include "frozen/later_games.hpp"
#include "frozen/observe.hpp"

namespace cross {
namespace {

using instep::Error;
using instep::Status;

// Those of the first release, those of its games under each later rules, and those of later games.
std::vector<Golden> all_goldens() {
    std::vector<Golden> all = value_goldens();
    const auto add = [&](std::vector<Golden> more) {
        std::move(more.begin(), more.end(), std::back_inserter(all));
    };
    add(physics_goldens());
    all.push_back(edits_golden());
    for (std::uint32_t rules = 2; rules <= instep::newest_rules; ++rules) {
        for (Golden& golden : world_goldens_under(rules)) {
            // Whether a body reaches the world's edge is down to chance. With this seed some do.
            if (golden.name.starts_with("extremes")) {
                instep::game_of<Physics>(*golden.start).random = instep::Random(6);
            }
            all.push_back(std::move(golden));
        }
    }
    add(later_goldens());
    return all;
}

Error at_tick(std::uint32_t tick, const std::string& problem) {
    return {"tick " + std::to_string(tick) + ": " + problem};
}

// Two seats that move their sticks about three times a second. No keyframes, to keep the file small.
Status record(const Golden& golden, const std::string& folder) {
    instep::Bytes file;
    const auto state = golden.start->clone();
    auto recorder = instep::Recorder::start(instep::memory_output(file), *state, {.keyframe_seconds = 0});
    if (!recorder) {
        return recorder.error();
    }
    instep::Random random(golden.ticks);
    instep::Record step{.present = 3, .inputs = instep::Bytes(2 * instep::input_size<Stick>())};
    for (const std::uint8_t seat : {std::uint8_t{0}, std::uint8_t{1}}) {
        step.events.push_back({instep::StreamEvent::Kind::join, seat, 0, state->default_profile()});
    }
    for (std::uint32_t tick = 1; tick <= golden.ticks; ++tick) {
        for (std::uint8_t& byte : step.inputs) {
            byte = random.below(40) == 0 ? static_cast<std::uint8_t>(random.next()) : byte;
        }
        state->tick(tick, step);
        recorder->append(step, *state);
        step.events.clear();
    }
    const std::string omission = golden.omission == nullptr ? "" : golden.omission(*state);
    if (!omission.empty()) {
        return Error{omission};
    }
    const Status finished = recorder->finish();
    return finished
               ? instep::write_file(folder + "/" + golden.name + ".isr", file, instep::IfExists::overwrite)
               : finished;
}

struct Folders {
    std::string tests;
    std::string own_snapshots;
    std::string foreign_snapshots;
};

// Writes this machine's snapshot, and loads the other machine's of the same tick into `guest`.
Status trade(const std::string& name, const instep::ReplayPlayer& player, const Folders& folders,
             instep::Simulation& guest) {
    const auto own = instep::encode_snapshot(player.state(), {.tick = player.tick()});
    Status written = own ? instep::write_file(folders.own_snapshots + "/" + name + ".iss", *own,
                                              instep::IfExists::overwrite)
                         : own.error();
    if (!written) {
        return written;
    }
    const std::string path = folders.foreign_snapshots + "/" + name + ".iss";
    const auto foreign = instep::read_snapshot(path);
    if (!foreign) {
        return foreign.error();
    }
    if (foreign->state != instep::capture_state(player.state(), player.tick())) {
        return Error{path + " differs from this machine's snapshot"};
    }
    return guest.load(foreign->state.snapshot);
}

// From halfway on, the state loaded from the other machine runs beside this one's.
Status check(const Golden& golden, const std::string& folder, const Folders& folders) {
    auto player = instep::ReplayPlayer::open(folder + "/" + golden.name + ".isr", *golden.start,
                                             {.checkpoint_bytes = 0});
    if (!player) {
        return player.error();
    }
    const auto guest = golden.start->clone();
    const std::uint32_t halfway = golden.ticks / 2;
    for (std::uint32_t tick = 1; tick <= golden.ticks; ++tick) {
        if (!player->advance()) {
            return at_tick(tick,
                           player->status() ? "the replay ends early" : player->status().error().message);
        }
        if (player->first_mismatch()) {
            return at_tick(tick, "the hash differs from the recorded one");
        }
        if (tick == halfway) {
            if (const Status traded = trade(golden.name, *player, folders, *guest); !traded) {
                return at_tick(tick, traded.error().message);
            }
        } else if (tick > halfway) {
            guest->tick(tick, player->record());
            if (guest->hash() != player->state().hash()) {
                return at_tick(tick, "the state loaded from a snapshot went another way");
            }
        }
    }
    return {};
}

// The faulty game must fail on its tick wherever the machine is unlike the one it was recorded on.
Status check_faulty(const std::string& folder) {
    const auto outcome = instep::verify_replay(folder + "/faulty.isr", *faulty_golden(false).start);
    if (!outcome) {
        return outcome.error();
    }
    const bool caught = outcome->mismatch && outcome->mismatch->tick == faulty_tick;
    if (unlike_reference() ? !caught : !outcome->complete) {
        return Error{"unexpectedly, " + to_string(*outcome)};
    }
    std::printf("faulty=%s\n", caught ? ("caught at tick " + std::to_string(outcome->mismatch->tick)).c_str()
                                      : "agrees, as it should");
    return {};
}

// Prints a failure, and gives the number of them.
int failures_in(const std::string& name, const Status& status) {
    if (!status) {
        std::printf("failure=%s: %s\n", name.c_str(), status.error().message.c_str());
    }
    return status ? 0 : 1;
}

std::string unreleased_folder(const std::string& tests) {
    return tests + "/cross/golden";
}

std::string frozen_folder(const std::string& tests, const char* release) {
    return tests + "/frozen/" + release + "/files";
}

// The folder of the release that has frozen a golden, if one has.
std::optional<std::string> released_in(const std::string& tests, const Golden& golden) {
    for (const char* release : {INSTEP_FROZEN_RELEASES}) {
        if (std::string folder = frozen_folder(tests, release);
            std::ifstream(folder + "/" + golden.name + ".isr")) {
            return folder;
        }
    }
    return std::nullopt;
}

int record_all(const std::string& tests) {
    std::vector<Golden> goldens = all_goldens();
    std::erase_if(goldens, [&](const Golden& golden) { return released_in(tests, golden).has_value(); });
    int failures = 0;
    for (const Golden& golden : goldens) {
        failures += failures_in(golden.name, record(golden, unreleased_folder(tests)));
    }
    std::printf("recorded=%d\n", static_cast<int>(goldens.size()) - failures);
    return failures;
}

int check_goldens(const Folders& folders) {
    std::printf("kernel=%s\n", std::string(to_string(instep::World().kernel())).c_str());
    int failures = failures_in("faulty", check_faulty(frozen_folder(folders.tests, "1.0")));
    std::uint32_t ticks = 0;
    for (const Golden& golden : all_goldens()) {
        const std::string folder =
            released_in(folders.tests, golden).value_or(unreleased_folder(folders.tests));
        failures += failures_in(golden.name, check(golden, folder, folders));
        ticks += golden.ticks;
    }
    if (failures == 0) {
        std::printf("ticks=%s\n", std::to_string(ticks).c_str());
    }
    return failures;
}

int check_frozen(const std::string& tests) {
    int failures = 0;
    for (const char* release : {INSTEP_FROZEN_RELEASES}) {
        failures +=
            failures_in(release, frozen::check_folder(frozen_folder(tests, release), frozen::observe_file));
    }
    if (failures == 0) {
        std::puts("frozen=as released");
    }
    return failures;
}

}  // namespace
}  // namespace cross

int main(int argc, char** argv) {
    const std::vector<std::string> words(argv + 1, argv + argc);
    if (words.size() == 2 && words[0] == "record") {
        return cross::record_all(words[1]) == 0 ? 0 : 1;
    }
    if (words.size() == 4 && words[0] == "check") {
        return cross::check_goldens({words[1], words[2], words[3]}) == 0 ? 0 : 1;
    }
    if (words.size() == 2 && words[0] == "frozen") {
        return cross::check_frozen(words[1]) == 0 ? 0 : 1;
    }
    std::fputs(
        "usage: instep_checker record TESTS_FOLDER\n"
        "       instep_checker check TESTS_FOLDER OWN_SNAPSHOT_FOLDER FOREIGN_SNAPSHOT_FOLDER\n"
        "       instep_checker frozen TESTS_FOLDER\n",
        stderr);
    return 2;
}

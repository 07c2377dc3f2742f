// Completes the frozen set of a release: a sample of each kind of file, and the lists of what this library
// reads from all of them. It never overwrites a file. `./dev freeze` runs it.
#include <instep/replay/detail/partial_description.hpp>
#include <instep/replay/player.hpp>
#include <instep/replay/testing.hpp>

#include <algorithm>
#include <cstdio>
#include <set>

#include "later_games.hpp"
#include "observe.hpp"
#include "replay/matches.hpp"
#include "replay/yard.hpp"
#include "sample_match.hpp"

namespace frozen {
namespace {

namespace fs = std::filesystem;
using instep::Bytes;

/// Larger states, as that of a crowd past the limit on contacts, would swell the repository.
constexpr std::size_t max_sample_state_bytes = std::size_t{1} << 18U;

void require(const instep::Status& status) {
    if (!status) {
        std::fprintf(stderr, "%s\n", status.error().message.c_str());
        std::exit(1);
    }
}

void write_if_missing(const fs::path& path, const Bytes& bytes) {
    if (!fs::exists(path)) {
        require(instep::write_file(path, bytes));
        std::printf("wrote %s\n", path.string().c_str());
    }
}

std::set<fs::path> files_in(const fs::path& folder) {
    return {fs::directory_iterator(folder), fs::directory_iterator()};
}

fs::path sample_path(const fs::path& folder, std::string game, const char* extension) {
    return folder / game.append("-").append(std::to_string(instep::file_format_version)).append(extension);
}

// A game with commands, profiles, a context and effects, whose replay has every kind of chunk.
void write_skirmish(const fs::path& folder) {
    const instep::DesyncReport report = instep::test::skirmish_report();
    instep::GameSimulation<instep::test::Skirmish> game;
    require(game.load(report.last_agreed->snapshot));
    write_if_missing(sample_path(folder, "skirmish", ".isr"),
                     instep::test::record_skirmish({.replace_tick = 150}).bytes);
    write_if_missing(sample_path(folder, "skirmish", ".isd"), encode_report(report).value());
    write_if_missing(sample_path(folder, "skirmish", ".iss"),
                     encode_snapshot(game, {.tick = report.last_agreed->tick}).value());
}

// A replay whose first state holds a furnished world, and a snapshot of its end.
void write_yard(const fs::path& folder) {
    const instep::GameSimulation<instep::test::Yard> start(instep::test::Yard::furnished());
    Bytes replay;
    const auto recorded = record_golden(instep::memory_output(replay), start, {.ticks = 90});
    require(recorded ? instep::Status() : instep::Error{recorded.message});
    auto player = instep::ReplayPlayer::open(instep::Source::memory(replay), start).value();
    require(player.seek(90));
    write_if_missing(sample_path(folder, "yard", ".isr"), replay);
    write_if_missing(sample_path(folder, "yard", ".iss"),
                     encode_snapshot(player.state(), {.tick = 90}).value());
}

// Collects the paths of a description, without their indices and keys.
class PathCollector final : public instep::Describer {
public:
    using Label = instep::Label;

    void begin(Label label) override { open_.push_back(&add(label)); }
    void end() override { open_.pop_back(); }
    void signed_integer(Label label, std::int64_t /*number*/) override { add(label); }
    void unsigned_integer(Label label, std::uint64_t /*number*/) override { add(label); }
    void boolean(Label label, bool /*truth*/) override { add(label); }
    void text(Label label, std::string_view /*characters*/) override { add(label); }
    void fixed(Label label, std::int64_t /*raw*/, int /*fraction_bits*/) override { add(label); }
    void none(Label label) override { add(label); }

    std::set<std::string> paths;

private:
    const std::string& add(Label label) {
        std::string path = open_.empty() ? "" : *open_.back();
        path.append(".").append(label.kind == Label::Kind::field ? label.text : "*");
        return *paths.insert(std::move(path)).first;
    }

    std::vector<const std::string*> open_;
};

// Snapshots that between them hold every path that any small state of the replay has: sleeping islands, edits
// that wait for the next step, each kind of event, and so on. Each is the one that adds most to those before
// it.
void write_snapshots(const fs::path& replay, instep::ReplayPlayer& player) {
    std::vector<std::set<std::string>> uncovered(1);
    while (player.advance()) {
        PathCollector collector;
        if (player.state().save().size() <= max_sample_state_bytes) {
            player.state().describe(collector);
        }
        uncovered.push_back(std::move(collector.paths));
    }
    for (;;) {
        const auto best =
            std::ranges::max_element(uncovered, {}, [](const auto& paths) { return paths.size(); });
        if (best->empty()) {
            return;
        }
        const auto tick = static_cast<std::uint32_t>(best - uncovered.begin());
        require(player.seek(tick));
        write_if_missing(replay.parent_path() / replay.stem().concat("-tick" + std::to_string(tick) + ".iss"),
                         encode_snapshot(player.state(), {.tick = tick}).value());
        const std::set<std::string> covered = *best;
        for (auto& paths : uncovered) {
            std::erase_if(paths, [&](const std::string& path) { return covered.contains(path); });
        }
    }
}

// The report of a guest that ran its last tick twice, whole and in the form that a large state gives it.
void write_report(fs::path replay, instep::ReplayPlayer& player) {
    constexpr std::uint32_t agreed_tick = 341;
    require(player.seek(agreed_tick));
    instep::DesyncReport report{.identity = player.state().identity(),
                                .settings = player.header().settings,
                                .tick = agreed_tick + 8,
                                .last_agreed = capture_state(player.state(), agreed_tick)};
    while (player.tick() < report.tick && player.advance()) {
        report.records.push_back(player.record());
    }
    const auto guest = player.state().clone();
    guest->tick(report.tick, player.record());
    const std::string build = instep::build_description();
    report.sides[0] = {{1, true, player.state().hash()}, build, capture_state(player.state(), report.tick)};
    report.sides[1] = {{2, false, guest->hash()}, build, capture_state(*guest, report.tick)};
    report.peers = {report.sides[0].peer, report.sides[1].peer};
    write_if_missing(replay.replace_extension(".isd"), encode_report(report).value());

    auto& [host, other] = report.sides;
    require(instep::detail::keep_differences(host.state->description, other.state->description, false));
    host.state->snapshot.clear();
    other.state->snapshot.clear();
    report.last_agreed.reset();
    write_if_missing(replay.replace_extension().concat("-partial.isd"), encode_report(report).value());
}

void write_match(const fs::path& release) {
    const instep::Result<SampleMatch> match = play_sample_match();
    require(match ? instep::Status() : match.error());
    write_if_missing(sample_path(release / "files", "outpost", ".isr"), match->replay);
    write_if_missing(sample_path(release / "saves", "outpost", ".iss"), match->save);
}

void write_expected(const fs::path& folder, Observer observe) {
    std::string text;
    for (const fs::path& path : files_in(folder)) {
        if (path.filename() == expected_file) {
            return;
        }
        const auto found = observe(path.string());
        require(found ? instep::Status()
                      : instep::Error{path.string().append(": ").append(found.error().message)});
        for (const auto& [name, value] : *found) {
            text.append(path.filename().string())
                .append(": ")
                .append(name)
                .append(" = ")
                .append(value)
                .append("\n");
        }
    }
    write_if_missing(folder / expected_file, Bytes(text.begin(), text.end()));
}

void freeze(const fs::path& release) {
    const fs::path files = release / "files";
    if (fs::exists(release / "SHA256SUMS") || !fs::is_directory(files) ||
        !fs::is_directory(release / "scenes") || !fs::is_directory(release / "saves")) {
        require(instep::Error{release.string() +
                              " must have the folders files, scenes and saves, and no SHA256SUMS yet"});
    }
    for (const fs::path& path : files_in(files)) {
        const auto game = cross::any_game_named(instep::inspect_file(path).value().header.identity.game);
        auto player = instep::ReplayPlayer::open(path, *game).value();
        write_snapshots(path, player);
        if (path.stem().string().starts_with("edits")) {
            write_report(path, player);
        }
    }
    write_skirmish(files);
    write_yard(files);
    write_match(release);
    write_expected(files, observe_file);
    write_expected(release / "scenes", observe_scene);
    write_expected(release / "saves", observe_save);
}

}  // namespace
}  // namespace frozen

int main(int argc, char** argv) {
    if (argc != 2) {
        std::fputs("usage: instep_freeze RELEASE_FOLDER\n", stderr);
        return 2;
    }
    frozen::freeze(argv[1]);
    return 0;
}

#include <instep/replay/verify.hpp>

#include <fstream>
#include <iterator>

#include "matches.hpp"
#include "support/catch.hpp"

#ifdef __linux__
#include <sys/resource.h>
#include <csignal>
#endif

namespace instep::test {
namespace {

namespace fs = std::filesystem;

std::string text_of_file(const fs::path& path) {
    std::string text;
    std::getline(std::ifstream(path), text);
    return text;
}

/// Appends ticks of the scripted Skirmish up to `last`, and gives the last status.
Status append_until(Recorder& recorder, Simulation& state, std::uint32_t last) {
    Status status;
    for (std::uint32_t tick = recorder.tick() + 1; tick <= last; ++tick) {
        state.tick(tick, skirmish_tick(tick));
        status = recorder.append(skirmish_tick(tick), state);
    }
    return status;
}

#ifdef __linux__
/// While it lives, the system refuses to make any file of this process larger than a size, as a full disk
/// does.
class SmallDisk {
public:
    explicit SmallDisk(rlim_t bytes) : handler_(std::signal(SIGXFSZ, SIG_IGN)) {
        getrlimit(RLIMIT_FSIZE, &before_);
        const rlimit limit{bytes, before_.rlim_max};
        setrlimit(RLIMIT_FSIZE, &limit);
    }
    SmallDisk(const SmallDisk&) = delete;
    SmallDisk& operator=(const SmallDisk&) = delete;
    ~SmallDisk() {
        setrlimit(RLIMIT_FSIZE, &before_);
        static_cast<void>(std::signal(SIGXFSZ, handler_));
    }

private:
    void (*handler_)(int);
    rlimit before_{};
};
#endif

}  // namespace

TEST_CASE("at any moment the file lacks at most half a second") {
    const ScratchFolder folder;
    const fs::path path = folder.path() / u8"gr\u00FCne T\u00FCr.isr";
    GameSimulation<Skirmish> state;
    Recorder recorder = Recorder::start(create_file(path).value(), state, {.settings = {.seats = 4}}).value();
    for (std::uint32_t tick = 0; tick < 100; ++tick) {
        REQUIRE(append_until(recorder, state, tick));
        const Verification result = verify_replay(path, state).value();
        REQUIRE(tick - result.tick < 30);
        REQUIRE_FALSE((result.complete || result.damage));
    }
    REQUIRE(recorder.finish(&state));
    CHECK(verify_replay(path, state)->complete);
    CHECK(recorder.bytes_written() == fs::file_size(path));
}

TEST_CASE("a slowed match is still written every half second") {
    Bytes bytes;
    GameSimulation<Skirmish> state;
    Recorder recorder = Recorder::start(memory_output(bytes), state, {.settings = {.seats = 4}}).value();
    REQUIRE(recorder.append({.is_tick = false, .events = {{StreamEvent::Kind::speed, 0, 10, {}}}}, state));
    REQUIRE(append_until(recorder, state, 7));
    CHECK(inspect_file(Source::memory(bytes))->replay.last_tick == 6);
}

TEST_CASE("a file is not overwritten unasked, nor by an output that is never used") {
    const ScratchFolder folder;
    const fs::path path = folder.path() / "kept";
    REQUIRE(write_file(path, Bytes{'o', 'l', 'd'}));
    CHECK(write_file(path, Bytes{'n'}).error().message.ends_with("kept: it already exists"));
    CHECK(create_file(path, IfExists::overwrite));
    CHECK(text_of_file(path) == "old");

    const auto output = create_file(path, IfExists::overwrite);
    CHECK((*output)->write(Bytes{'n'}));
    CHECK((*output)->write(Bytes{'e', 'w'}));
    CHECK(text_of_file(path) == "new");

    CHECK(create_file(folder.path() / "unused"));
    CHECK(std::distance(fs::directory_iterator(folder.path()), {}) == 1);
}

TEST_CASE("a new file appears only with its first write, and then takes no other file's name") {
    const ScratchFolder folder;
    const fs::path path = folder.path() / "new";
    const auto first = create_file(path).value();
    const auto second = create_file(path).value();
    CHECK(fs::is_empty(folder.path()));
    CHECK(first->write(Bytes{'1'}));
    CHECK(second->write(Bytes{'2'}).error().message.ends_with("new: it already exists"));
    CHECK(first->write(Bytes{'1'}));
    CHECK(text_of_file(path) == "11");
    CHECK(std::distance(fs::directory_iterator(folder.path()), {}) == 1);
}

#ifdef __linux__
TEST_CASE("a file is written through a symbolic link, and under the longest name") {
    const ScratchFolder folder;
    fs::create_symlink("target", folder.path() / "alias");
    CHECK_FALSE(create_file(folder.path() / "alias"));
    const auto output = create_file(folder.path() / "alias", IfExists::overwrite).value();
    CHECK_FALSE(fs::exists(folder.path() / "target"));
    CHECK(output->write(Bytes{'a'}));
    CHECK((fs::is_symlink(folder.path() / "alias") && text_of_file(folder.path() / "target") == "a"));

    CHECK(write_file(folder.path() / std::string(255, 'n'), Bytes{'a'}));
    CHECK(create_file(folder.path() / std::string(256, 'n')).error().message.ends_with("File name too long"));
}
#endif

TEST_CASE("a bad path is named with its cause") {
    const ScratchFolder folder;
    CHECK(create_file(folder.path() / "no" / "such")
              .error()
              .message.ends_with("such: No such file or directory"));
    CHECK(
        inspect_file(folder.path() / "a\x1b").error().message.ends_with("a\\x1b: No such file or directory"));
    CHECK(inspect_file(folder.path()).error().message.ends_with("it is a folder"));
    CHECK_FALSE(create_file(folder.path(), IfExists::overwrite));
    CHECK_FALSE(create_file(folder.path() / "absent" / ""));
    CHECK_FALSE(create_file(""));
}

TEST_CASE("bad settings, metadata and records are refused") {
    Bytes bytes;
    GameSimulation<Skirmish> state;
    CHECK(Recorder::start(memory_output(bytes), state, {.settings = {.seats = 65}}).error().message ==
          "the match has 65 seats; it must have 1 to 64");
    CHECK(contains(Recorder::start(memory_output(bytes), state,
                                   {.metadata = {{"", std::string(max_metadata_bytes, 'x')}}})
                       .error()
                       .message,
                   "the limit is 1048576"));
    CHECK(bytes.empty());

    Recorder recorder = Recorder::start(memory_output(bytes), state, {.settings = {.seats = 4}}).value();
    REQUIRE(append_until(recorder, state, 10));
    CHECK(recorder.append({}, state).error().message.starts_with("cannot record after tick 10"));
    CHECK(verify_replay(Source::memory(bytes), state)->tick == 10);
}

TEST_CASE("metadata that is too large at the end does not cost the ending") {
    Bytes bytes;
    const GameSimulation<Walkers> state;
    Recorder recorder = Recorder::start(memory_output(bytes), state, {}).value();
    CHECK_FALSE(recorder.finish(&state, {{"", std::string(max_metadata_bytes, 'x')}}));
    CHECK(recorder.finish(&state));
    CHECK(verify_replay(Source::memory(bytes), state)->complete);
}

#ifdef __linux__
TEST_CASE("a full disk is reported and leaves a file that opens") {
    const ScratchFolder folder;
    const fs::path path = folder.path() / "match.isr";
    GameSimulation<Skirmish> state;
    Recorder recorder = Recorder::start(create_file(path).value(), state, {.settings = {.seats = 4}}).value();
    Status status;
    {
        const SmallDisk disk(2000);
        status = append_until(recorder, state, 600);
    }
    CHECK(status.error().message.ends_with("match.isr: File too large"));
    CHECK(recorder.finish(&state).error().message == status.error().message);
    const Verification result = verify_replay(path, state).value();
    CHECK(result.tick > 150);
    CHECK_FALSE((result.complete || result.damage || result.mismatch));
}

TEST_CASE("a full disk costs no old file and leaves no useless new one") {
    const ScratchFolder folder;
    REQUIRE(write_file(folder.path() / "old", Bytes{'o', 'l', 'd'}));
    bool written = false;
    {
        const SmallDisk disk(10);
        written = write_file(folder.path() / "old", Bytes(100), IfExists::overwrite).ok() ||
                  write_file(folder.path() / "new", Bytes(100)).ok();
    }
    CHECK_FALSE(written);
    CHECK(text_of_file(folder.path() / "old") == "old");
    CHECK(std::distance(fs::directory_iterator(folder.path()), {}) == 1);
}
#endif

TEST_CASE("a snapshot file loads into its own game only") {
    GameSimulation<Skirmish> state;
    state.tick(1, skirmish_tick(1));
    Bytes bytes = encode_snapshot(state, {.tick = 1, .metadata = {{"slot", "\x1b"}}}).value();
    const Source source = Source::memory(bytes);
    CHECK(file_kind(source).value() == FileKind::snapshot);
    CHECK(read_snapshot(source)->state == capture_state(state, 1));
    CHECK(to_string(inspect_file(source).value()).ends_with(R"(metadata:  slot = "\x1b")"));

    GameSimulation<Skirmish> loaded;
    CHECK(load_snapshot(source, loaded)->tick == 1);
    CHECK(loaded.hash() == state.hash());
    GameSimulation<Walkers> other;
    CHECK(contains(load_snapshot(source, other).error().message, "the game differs"));
    bytes.pop_back();
    CHECK(contains(read_snapshot(Source::memory(bytes)).error().message, "cut short"));
}

}  // namespace instep::test

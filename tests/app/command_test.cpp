#include "process.hpp"

#include "support/catch.hpp"

#include <instep/core/random.hpp>
#include <instep/replay/recorder.hpp>
#include <instep/replay/snapshot.hpp>
#include <instep/replay/testing.hpp>

#include <football.hpp>

#include <cmath>

namespace app_test {
namespace {

constexpr std::string_view falling_ball = "[[body]]\nname = \"ball\"\nshapes = [{ circle = 0.5 }]\n";

/// The fields of the game of that name in games/main.cpp.
struct Sprint {
    static constexpr std::string_view name = "sprint/1";
    struct Input {
        std::int8_t step = 0;
        static void fields(auto& self, auto& f) { f("step", self.step); }
    };
    struct Context {
        std::uint32_t length = 1;
        static void fields(auto& self, auto& f) { f("length", self.length); }
    };

    std::uint32_t covered = 0;

    void tick(instep::Tick<Sprint>& /*tick*/) {}
    static void fields(auto& self, auto& f) { f("covered", self.covered); }
};

void record_football(const Folder& folder, const std::string& name, std::uint32_t ticks) {
    REQUIRE(instep::record_golden(folder.path(name), football::Game::create({}).value(), {.ticks = ticks}));
}

}  // namespace

TEST_CASE("run prints every K-th tick, in numbers that are exact") {
    const Folder folder;
    folder.write("ball.toml", falling_ball);
    Process run(folder, "run ball.toml --ticks 070 --every 30 --json");
    REQUIRE(run.wait() == 0);
    const std::vector<Json> lines = run.lines();
    REQUIRE(lines.size() == 2);
    CHECK(lines[0].at("tick") == 30);
    CHECK(lines[0].at("hash") != lines[1].at("hash"));

    const Json& ball = lines[1].at("bodies").at(0);
    const double speed = ball.at("velocity").at(1);
    CHECK(ball.at("name") == "ball");
    CHECK(ball.at("awake") == true);
    CHECK(speed == Approx(-9.81).margin(0.005));
    CHECK(speed * 65536 == std::round(speed * 65536));
    CHECK(ball.at("position").at(1).get<double>() == Approx(-9.81 / 2).margin(0.05));
    CHECK(lines[1].at("kinetic_energy").get<double>() ==
          Approx(0.5 * 0.785398 * speed * speed).epsilon(0.001));
    CHECK(result_of(folder, "run ball.toml --ticks 60") == lines[1]);
    CHECK(result_of(folder, "run ball.toml --ticks 0").at("hash") ==
          result_of(folder, "info ball.toml").at("hash"));
}

TEST_CASE("names stay text on the terminal and in JSON") {
    const Folder folder;
    folder.write("größe.toml", R"(body = [{ name = "ü\u001b[2J\"\n" }])");
    CHECK(result_of(folder, "run größe.toml --ticks 1").at("bodies").at(0).at("name") == "ü\x1b[2J\"\n");
    Process text(folder, "run größe.toml --ticks 1");
    CHECK(text.wait() == 0);
    CHECK(contains(text.output(), "ü\\x1b[2J"));
    folder.write("\xff.toml", "[world]");
    CHECK(result_of(folder, "info \xff.toml").at("bodies") == 0);
}

TEST_CASE("file names and other values are taken as they are typed") {
    const Folder folder;
    record_football(folder, "a", 1);
    for (const std::string name :
         {"[a]", "[a,a]", "[]", "[[aa]]", "{}", "%%", "++", "info", "\037a", "a=b"}) {
        INFO(name);
        require_refusal(folder, "verify " + name, "No such file");
        std::filesystem::copy_file(folder.path("a"), folder.path(name));
        CHECK(result_of(folder, "verify " + name).at("path") == name);
        CHECK(result_of(folder, "info a " + name).at("path") == name);
        CHECK(Process(folder, Words{"diff", name, name}).wait() == 0);
        std::filesystem::remove(folder.path(name));
    }
    CHECK(result_of(folder, "demo --ticks 1 --players 1 --record=[b]").at("path") == "[b]");
    std::filesystem::rename(folder.path("[b]"), folder.path("--b"));
    CHECK(Process(folder, "verify a -- --b").wait() == 0);
    require_refusal(folder, "demo --record= --ticks 1", "must not be empty");
    require_refusal(folder, "run a --ticks [1]", "--ticks [1]");
    require_refusal(folder, "run a b --ticks 1", "not expected: b");
}

TEST_CASE("bad usage is refused with its cause") {
    const Folder folder;
    folder.write("ball.toml", falling_ball);
    folder.write("bad.toml", "\n[[body]]\npositon = [0, 1]\n");
    folder.write("mine.isr", "my notes");
    const std::string host = "host --bind 127.0.0.1 --port 0 --ticks 1 --players 1 ";
    const std::vector<std::pair<std::string, std::string>> cases{
        {"", "a command is needed"},
        {"fly", "fly"},
        {"run ball.toml", "--ticks"},
        {"run ball.toml --ticks -1", "--ticks -1"},
        {"run ball.toml --ticks 1.5", "--ticks 1.5"},
        {"run ball.toml --ticks 5 --every 0", "--every 0"},
        {"run ball.toml --ticks 5 --every 6", "--every 6"},
        {"run absent.toml --ticks 1", "absent.toml: No such file"},
        {"run . --ticks 1", "directory"},
        {"run bad.toml --ticks 1", "bad.toml:3: positon = [0, 1]"},
        {host + "bad.toml", "bad.toml:3"},
        {host + "--max-players 65", "1 to 64"},
        {host + "--timeout nan", "--timeout nan"},
        {host + "--timeout 1,5", "--timeout 1,5"},
        {host + "--timeout 0x2", "--timeout 0x2"},
        {host + "--dedicated --bot 1", "--dedicated"},
        {host + "--record mine.isr", "--force"},
        {host + "--record absent/a.isr", "absent/a.isr"},
        {host + "--reports absent", "absent"},
        {"host --bind 127.0.0.1 --port 0 --players 3 --max-players 2", "--max-players 2"},
        {"join 127.0.0.1:70000", "1 to 65535"},
        {"join 127.0.0.1:0 --spectate --bot 1", "--spectate"},
        {"verify mine.isr", "mine.isr"},
        {"info mine.isr", "mine.isr"},
        {"diff ball.toml", "ball.toml"},
    };
    for (const auto& [arguments, cause] : cases) {
        require_refusal(folder, arguments, cause);
    }
    CHECK(folder.read("mine.isr") == "my notes");
    CHECK(Process(folder, host + "--bot 1 --record mine.isr --force").wait() == 0);
    CHECK(result_of(folder, "verify mine.isr").at("tick") == 1);
    CHECK(Process(folder, "host --help").wait() == 0);
    CHECK(Process(folder, "--version").wait() == 0);
}

TEST_CASE("the demo plays bots without a display, and never overwrites a replay") {
    const Folder folder;
    folder.write("demo.isr", "an earlier one");
    Process demo(folder, "demo --ticks 30 --json");
    REQUIRE(demo.wait() == 0);
    CHECK(demo.events("joined").size() == 4);
    CHECK(demo.event("verified").at("hash") == demo.event("finished").at("hash"));
    CHECK(demo.event("verified").at("path") == "demo-2.isr");
    CHECK(folder.read("demo.isr") == "an earlier one");

    const Json info = result_of(folder, "info demo-2.isr");
    CHECK(info.at("game") == "football/1");
    CHECK(info.at("last_tick") == 30);
    CHECK(info.at("players") == 4);
    require_refusal(folder, "plain verify demo-2.isr", "football/1", 2, test_game());
    require_refusal(folder, "diff demo-2.isr", "two replays");
}

TEST_CASE("damage never passes for a whole replay") {
    const Folder folder;
    record_football(folder, "whole.isr", 70);
    const std::string whole = folder.read("whole.isr");
    folder.write("short.isr", whole.substr(0, whole.size() - 1));
    CHECK(result_of(folder, "verify short.isr").at("complete") == false);

    instep::Random random(3);
    for (int round = 0; round < 20; ++round) {
        const std::size_t at = random.below(static_cast<std::uint32_t>(whole.size()));
        std::string damaged = whole;
        damaged[at] = static_cast<char>(damaged[at] ^ 1 << random.below(8));
        folder.write("damaged.isr", round % 2 == 0 ? damaged : whole.substr(0, at));
        Process verify(folder, "verify damaged.isr whole.isr --json");
        const int status = verify.wait();
        INFO("round " << round << ", byte " << at);
        REQUIRE(verify.lines().back().at("complete") == true);
        REQUIRE((status == 2 ? contains(verify.errors(), "damaged.isr")
                             : status == 0 && verify.lines().front().at("complete") == false));
    }
}

TEST_CASE("diff names the fields in which two snapshots differ") {
    const Folder folder;
    const auto state = instep::make_simulation(football::Game::create({}).value());
    REQUIRE(instep::write_file(folder.path("a.iss"), instep::encode_snapshot(*state).value()));
    instep::game_of<football::Game>(*state).score[1] = 3;
    REQUIRE(instep::write_file(folder.path("b.iss"), instep::encode_snapshot(*state).value()));
    CHECK(result_of(folder, "diff a.iss a.iss").at("field_count") == 0);
    CHECK(result_of(folder, "diff a.iss b.iss", 1).at("fields") ==
          Json::parse(R"([{"path": "score[1]", "left": "0", "right": "3"}])"));
}

TEST_CASE("long work shows its progress on a terminal") {
    const Folder folder;
    Process run(folder, "run " INSTEP_SOURCE "/scenes/playground.toml --ticks 2000000000",
                {.terminal = true});
    CHECK(eventually([&] { return contains(run.errors(), "\rrunning: 0%, tick "); }));
}

TEST_CASE("synctest passes the demo game, and names a member that is not saved") {
    const Folder folder;
    CHECK(result_of(folder, "synctest --ticks 120 --players 4").at("tick") == 120);
    CHECK(result_of(folder, "synctest --ticks 60 " INSTEP_SOURCE "/scenes/playground.toml").at("passed") ==
          true);
    const Json caught = result_of(folder, "forgetful synctest", 1, test_game());
    CHECK(caught.at("tick") == 21);
    CHECK(caught.at("field") == "total");
}

TEST_CASE("synctest exposes a static cache in a fresh process, and leaves no files") {
    const Folder folder;
    Launch launch = test_game();
    launch.environment = {"TMPDIR=" + folder.path().string()};
    CHECK(result_of(folder, "cached synctest --one-process", 0, launch).at("fresh_processes") == 0);
    CHECK(result_of(folder, "plain synctest", 0, launch).at("fresh_processes") == 4);
    const Json caught = result_of(folder, "cached synctest", 1, launch);
    CHECK(caught.at("tick") == 76);
    CHECK(caught.at("field") == "total");
    CHECK(std::filesystem::is_empty(folder.path()));
    launch.environment = {"TMPDIR=" + folder.path("absent").string()};
    require_refusal(folder, "plain synctest", "--one-process", 2, launch);
}

TEST_CASE("verify checks the first state on request") {
    const Folder folder;
    football::Game start = football::Game::create({}).value();
    REQUIRE(instep::record_golden(folder.path("fair.isr"), start, {.ticks = 5}));
    start.score[1] = 99;
    REQUIRE(instep::record_golden(folder.path("forged.isr"), start, {.ticks = 5}));
    CHECK(result_of(folder, "verify fair.isr --check-start").at("complete") == true);
    CHECK(result_of(folder, "verify forged.isr").at("complete") == true);
    CHECK(result_of(folder, "verify forged.isr --check-start", 1).at("rejection").at("fields") ==
          Json::parse(R"([{"path": "score[1]", "recorded": "99", "expected": "0"}])"));
    CHECK(
        result_of(folder, "verify fair.isr --check-start --scene " INSTEP_SOURCE "/scenes/playground.toml", 1)
            .contains("rejection"));
    const std::string whole = folder.read("fair.isr");
    folder.write("short.isr", whole.substr(0, whole.size() - 1));
    CHECK(result_of(folder, "verify short.isr --check-start", 1).at("complete") == false);
}

TEST_CASE("verify trusts a replay's own context only on request") {
    const Folder folder;
    const Sprint::Context track{.length = 50};
    instep::GameSimulation<Sprint> game({}, {.context = &track});
    REQUIRE(instep::Recorder::start(instep::create_file(folder.path("old.isr")).value(), game,
                                    {.embed_context = true})
                .value()
                .finish());
    CHECK(result_of(folder, "info old.isr").at("context_bytes") > 0);
    CHECK(result_of(folder, "sprint verify old.isr", 0, test_game()).at("embedded_context") == false);
    require_refusal(folder, "patched-sprint verify old.isr", "--embedded-context", 2, test_game());
    CHECK(result_of(folder, "patched-sprint verify old.isr --embedded-context", 0, test_game())
              .at("changed_assets") == Json::array({"length"}));
}

TEST_CASE("a game without a world or hooks gets the commands and bots") {
    const Folder folder;
    folder.write("ball.toml", falling_ball);
    const Json one = result_of(folder, "plain demo --ticks 30 --seed 1", 0, test_game());
    CHECK(one.at("complete") == true);
    CHECK(one.at("hash") != result_of(folder, "plain demo --ticks 30 --seed 2", 0, test_game()).at("hash"));
    require_refusal(folder, "plain demo ball.toml", "takes no scene", 2, test_game());
    require_refusal(folder, "plain host --bind 127.0.0.1 --port 0 --inject-desync 5", "no world", 2,
                    test_game());
}

TEST_CASE("a game's context, tick rate and ending reach the match") {
    const Folder folder;
    CHECK(result_of(folder, "sprint demo", 0, test_game()).at("tick") == 50);
    CHECK(result_of(folder, "info demo.isr").at("tick_rate") == 200);
}

}  // namespace app_test

// A real window on a private X server, with real keys and a real mouse.

#include "match.hpp"

#include "support/catch.hpp"

#include <instep/replay/game.hpp>
#include <instep/replay/player.hpp>

#include <football.hpp>

#include <csignal>
#include <set>

namespace app_test {
namespace {

class Screen {
public:
    explicit Screen(const Folder& folder)
        : folder_(&folder),
          server_(folder, "-displayfd 1 -screen 0 1280x720x24 -nolisten tcp -noreset",
                  {.program = INSTEP_XVFB}) {
        REQUIRE(eventually([&] { return server_.output().ends_with('\n'); }));
        // Software OpenGL is slow to load, and the libraries of X11 never free their tables.
        environment_ = {"DISPLAY=:" + words(server_.output()).at(0), "SDL_FRAMEBUFFER_ACCELERATION=0",
                        "ASAN_OPTIONS=detect_leaks=0"};
    }
    Screen(const Screen&) = delete;
    Screen& operator=(const Screen&) = delete;
    ~Screen() {
        // Asked in this way, it removes its socket.
        server_.signal(SIGTERM);
        eventually([&] { return !server_.running(); });
    }

    [[nodiscard]] Launch launch() const { return {.environment = environment_}; }

    void send(const std::string& command) const {
        INFO(command);
        REQUIRE(Process(*folder_, command, {.program = INSTEP_XDOTOOL, .environment = environment_}).wait() ==
                0);
    }

    /// There is no window manager to do it.
    void focus(const std::string& title) const {
        send("search --sync --onlyvisible --name " + title + " windowfocus --sync");
    }

private:
    const Folder* folder_;
    Process server_;
    Words environment_;
};

}  // namespace

TEST_CASE("the viewer obeys its keys and the mouse") {
    const Folder folder;
    const Screen screen(folder);
    folder.write("ball.toml", "world.gravity = [0, 0]\nbody = [{ shapes = [{ circle = 1 }] }]");
    Process viewer(folder, "view ball.toml --paused --json", screen.launch());
    const Json opening = viewer.event("view");
    screen.focus("ball.toml");
    const auto expect = [&](const std::string& command, const char* key,
                            const std::function<bool(const Json&)>& holds) {
        screen.send(command);
        const bool obeyed = eventually([&] { return holds(viewer.lines().back().at(key)); });
        INFO(command << " led to " << viewer.lines().back());
        REQUIRE(obeyed);
    };
    const auto is = [](const Json& wanted) {
        return [wanted](const Json& value) { return value == wanted; };
    };

    expect("key Right Right Right", "tick", is(3));
    expect("key shift+Right Left", "tick", is(62));
    expect("key End", "tick", is(1800));
    expect("key Home", "tick", is(0));
    expect("mousemove 499 700 click 1", "tick", is(900));
    expect("key 1 5", "overlays", is({"velocities", "energy"}));
    expect("mousemove 640 340 click 1", "body", is(0));
    expect("mousemove 20 400 click 1", "body", is(nullptr));
    expect("click 4", "height", [&](const Json& height) { return height < opening.at("height"); });
    expect("key f mousemove 600 300 mousedown 1 mousemove 400 300 mouseup 1", "center",
           [](const Json& center) { return center.at(0) > 0; });
    expect("key Up Up", "speed", is(4));
    expect("key space", "paused", is(false));
    expect("sleep 0.2 key space", "paused", is(true));
    CHECK(viewer.lines().back().at("tick") > 900);
    screen.send("key Escape");
    CHECK(viewer.wait() == 0);
}

TEST_CASE("keys pressed in the demo's window become the player's inputs") {
    const Folder folder;
    const Screen screen(folder);
    Process demo(folder, "demo --players 2 --stats 0.1 --json", screen.launch());
    await_tick(demo, 1);
    screen.focus("football");
    const auto press = [&](const std::string& command) {
        screen.send(command);
        await_tick(demo, demo.events("stats").back().at("tick").get<int>() + 20);
    };
    press("keydown Left");
    // A tap far shorter than a tick still counts.
    press("keyup Left key --delay 0 space");
    screen.send("key p");
    demo.event("paused");
    screen.send("key Escape");
    REQUIRE(demo.wait() == 0);
    CHECK(demo.event("verified").at("complete") == true);

    auto replay =
        instep::ReplayPlayer::open(folder.path("demo.isr"), *instep::make_simulation<football::Game>())
            .value();
    std::set<int> runs;
    int kicks = 0;
    while (replay.advance()) {
        const auto input = instep::decode_input<football::Game::Input>(replay.record().inputs);
        runs.insert(input.run);
        kicks += input.kick ? 1 : 0;
    }
    CHECK(runs == std::set{-1, 0});
    CHECK(kicks > 0);
}

TEST_CASE("a key that is held gives one command, whose effect is drawn for as long as it lasts") {
    const Folder folder;
    const Screen screen(folder);
    Launch launch = screen.launch();
    launch.program = test_game().program;
    Process demo(folder, "rings demo --players 1 --profile Ann --stats 0.1 --json", launch);
    await_tick(demo, 1);
    screen.focus("rings");
    screen.send("keydown space");
    await_tick(demo, demo.events("stats").back().at("tick").get<int>() + 300);
    screen.send("keyup space key t Escape");
    REQUIRE(demo.wait() == 0);
    CHECK(contains(demo.errors(), "rings of Ann: 1\n"));

    int now = 0;
    REQUIRE(instep::inspect_file(
        folder.path("demo.isr"),
        {.on_record = [&](std::uint32_t tick, const instep::Record& record, std::uint32_t /*hash*/) {
            now = record.seats_with(instep::StreamEvent::Kind::command) != 0 ? static_cast<int>(tick) : now;
        }}));
    const auto picture = [&](int tick) {
        result_of(folder,
                  "rings render demo.isr -o a.png --width 64 --height 64 --tick " + std::to_string(tick), 0,
                  test_game());
        return folder.read("a.png");
    };
    const std::string blank = picture(0);
    CHECK((picture(now + 150) != blank));
    CHECK((picture(now + 201) == blank));
}

}  // namespace app_test

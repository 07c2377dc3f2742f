#include "support/catch.hpp"

#include <instep/app/cli.hpp>

#include <football.hpp>

namespace app_test {
namespace {

using football::Game;
using instep::Vec2;

/// A game of football with no session.
struct Pitch {
    Game game;
    std::vector<instep::Player<Game::Input>> players;
    instep::Random random{1};

    explicit Pitch(std::uint8_t count, const instep::Scene* scene = nullptr)
        : game(Game::create({scene}).value()) {
        for (std::uint8_t seat = 0; seat < count; ++seat) {
            players.push_back({.seat = seat, .joined = true});
        }
    }

    void step(int ticks = 1) {
        for (; ticks > 0; --ticks) {
            instep::Tick<Game::Input> tick({.players = players});
            game.tick(tick);
            for (auto& player : players) {
                player.joined = false;
            }
        }
    }

    void step_bots() {
        for (auto& player : players) {
            player.input = random.below(6) == 0 ? game.bot(player.seat, random) : player.input;
        }
        step();
    }

    [[nodiscard]] Vec2 place_of(instep::BodyId body) const { return game.world.body(body)->position; }
};

}  // namespace

TEST_CASE("bots score at both ends, and nothing leaves the arena or stays stuck") {
    Pitch pitch(GENERATE(std::uint8_t{2}, std::uint8_t{4}));
    std::array<int, 2> goals{};
    int longest_wait = 0;
    for (int tick = 0, wait = 0; tick < 5 * 60 * 60; ++tick) {
        pitch.step_bots();
        const bool scored = pitch.game.cheer_ticks == pitch.game.ticks_in(2);
        goals.at(pitch.game.scorer) += scored ? 1 : 0;
        wait = scored ? 0 : wait + 1;
        longest_wait = std::max(longest_wait, wait);
        for (const instep::BodyId body : pitch.game.world.bodies()) {
            // Below the bridge there would be no way back.
            if (const Vec2 place = pitch.place_of(body); abs(place.x) > 19 || place.y < -2 || place.y > 20) {
                FAIL("body " << body.index << " is at " << place << " on tick " << tick);
            }
        }
    }
    // Play is chaotic, with a goal about every 20 s, so these hold for almost any seed.
    CHECK(goals[0] > 0);
    CHECK(goals[1] > 0);
    CHECK(goals[0] + goals[1] >= 5);
    CHECK(longest_wait < 180 * 60);
}

TEST_CASE("a player runs, jumps twice and no more, and kicks the ball into the goal") {
    const auto scene = instep::parse_scene(R"(
        spawn = [{ position = [0, 0.6] }]
        body = [
            { name = "ball", position = [12, 0.5], shapes = [{ circle = 0.5 }] },
            { name = "right_goal", type = "static", position = [20, 10], shapes = [{ box = [1, 20], sensor = true }] },
            { type = "static", shapes = [{ plane = [0, 1] }] },
        ])");
    Pitch pitch(1, &scene.value());
    pitch.step(5);
    const instep::BodyId body = pitch.game.players[0].body;
    Game::Input& input = pitch.players[0].input;
    for (const bool lifts : {true, true, false}) {
        input.jump = true;
        pitch.step();
        CHECK((pitch.game.world.body(body)->velocity.y > 10) == lifts);
        input.jump = false;
        pitch.step(15);
    }
    pitch.step(200);
    input.run = 127;
    pitch.step(60);
    CHECK(abs(pitch.game.world.body(body)->velocity.x - 9) < instep::Fixed::ratio(1, 10));
    pitch.step(10);
    input = {.kick = true};
    pitch.step(60);
    CHECK(pitch.game.score == std::array<std::uint8_t, 2>{1, 0});

    pitch.players[0].left = true;
    pitch.step();
    CHECK(!pitch.game.world.contains(body));
}

TEST_CASE("players who fall out of an empty scene come back") {
    const instep::Scene empty;
    Pitch pitch(64, &empty);
    for (int tick = 0; tick < 400; ++tick) {
        pitch.step_bots();
    }
    for (const football::Footballer& player : pitch.game.players) {
        CHECK(pitch.place_of(player.body).y > -101);
    }
}

namespace {

struct Unhooked {
    static constexpr std::string_view name = "unhooked/1";

    struct Input {
        std::uint8_t weapon = 4;
        bool fire = false;
        Vec2 move;
        std::int8_t lean = 0;
        bool duck = false;

        static void fields(auto& self, auto& f) {
            f("weapon", self.weapon);
            f("fire", self.fire);
            f("move", self.move);
            f("lean", self.lean);
            f("duck", self.duck);
        }
    };

    void tick(instep::Tick<Input>& /*tick*/) {}
    static void fields(auto& /*self*/, auto& /*f*/) {}
};

}  // namespace

TEST_CASE("without a hook, the stick and the buttons go to an input's fields in order") {
    const instep::detail::AdapterFor<Unhooked> adapter;
    instep::Bytes bytes = instep::encode_input(Unhooked::Input{});
    adapter.controls(*adapter.blank({}), {.stick = {-1, 1}, .buttons = {false, true}}, 0, bytes);
    CHECK(bytes == instep::encode_input(Unhooked::Input{.move = {-1, 1}, .duck = true}));
}

}  // namespace app_test

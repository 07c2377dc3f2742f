#pragma once

// The demo game: side-on football between two teams, on any scene. Bodies with these names play a part:
// "ball"; "left_goal" and "right_goal", which are sensors; and those that begin with "crate".

#include <instep/app/hooks.hpp>
#include <instep/replay/tick.hpp>

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace football {

using instep::BodyId;
using instep::Fixed;
using instep::Vec2;
using namespace instep::literals;

/// In metres.
inline constexpr Fixed player_radius = 0.6_fx;
/// How far from a player's centre a kick reaches the centre of the ball or a crate, m.
inline constexpr Fixed kick_reach = 1.75_fx;
/// The goals that win a round, after which the score begins again.
inline constexpr std::uint8_t winning_score = 5;

/// Even seats defend the left goal and odd seats the right one.
constexpr std::size_t team_of(std::size_t seat) {
    return seat % 2;
}

/// The direction along x in which a team attacks.
constexpr int forward_for(std::size_t team) {
    return team == 0 ? 1 : -1;
}

struct Footballer {
    /// Names nothing while the seat is empty.
    BodyId body;
    std::int8_t facing = 1;
    bool jump_held = false;
    bool can_jump_again = false;
    /// Ticks until the next kick may begin, and whether this one has yet to strike.
    std::uint16_t kick_ticks = 0;
    bool kick_live = false;

    static void fields(auto& self, auto& f) {
        f("body", self.body);
        f("facing", self.facing);
        f("jump_held", self.jump_held);
        f("can_jump_again", self.can_jump_again);
        f("kick_ticks", self.kick_ticks);
        f("kick_live", self.kick_live);
    }
};

/// A body that is put back where it began.
struct Prop {
    BodyId body;
    Vec2 home;

    static void fields(auto& self, auto& f) {
        f("body", self.body);
        f("home", self.home);
    }
};

struct Game {
    static constexpr std::string_view name = "football/1";
    static constexpr std::string_view help = "Left and right run.  Up jumps, twice in a row.  Space kicks.";

    struct Input {
        /// Left if negative, right if positive.
        std::int8_t run = 0;
        bool jump = false;
        bool kick = false;

        static void fields(auto& self, auto& f) {
            f("run", self.run);
            f("jump", self.jump);
            f("kick", self.kick);
        }
    };

    instep::World world;
    /// By seat.
    std::vector<Footballer> players;
    Prop ball;
    std::vector<Prop> crates;
    /// Both by team: the goal that it defends, and the goals that it has scored.
    std::array<BodyId, 2> goals{};
    std::array<std::uint8_t, 2> score{};
    /// Ticks left of the cheering after a goal, and whose goal it was.
    std::uint16_t cheer_ticks = 0;
    std::uint8_t scorer = 0;
    /// Ticks for which the ball has stayed near one place.
    std::uint16_t idle_ticks = 0;
    Vec2 idle_place;
    instep::Random dice;
    /// Whether the scene is the built-in arena, whose shape tags choose colours.
    bool at_home = false;
    std::vector<Vec2> spawns;
    std::vector<instep::SceneAction> actions;

    static void fields(auto& self, auto& f) {
        f("world", self.world);
        f("players", self.players);
        f("ball", self.ball);
        f("crates", self.crates);
        f("goals", self.goals);
        f("score", self.score);
        f("cheer_ticks", self.cheer_ticks);
        f("scorer", self.scorer);
        f("idle_ticks", self.idle_ticks);
        f("idle_place", self.idle_place);
        f("dice", self.dice);
        f("at_home", self.at_home);
        f("spawns", self.spawns);
        f("actions", self.actions);
    }

    static instep::Result<Game> create(const instep::MatchStart& start);
    void tick(instep::Tick<Input>& tick);

    static Input controls(const instep::Controls& controls);
    Input bot(int seat, instep::Random& random) const;
    void draw(instep::Canvas& canvas) const;
    [[nodiscard]] std::optional<instep::Bounds> view() const;

    /// The ticks in a time, s.
    [[nodiscard]] std::uint16_t ticks_in(Fixed seconds) const;
    /// The ticks that a kick takes from start to end.
    [[nodiscard]] std::uint16_t kick_length() const { return ticks_in(0.4_fx); }
};

}  // namespace football

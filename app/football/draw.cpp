#include "football.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <string>

namespace football {
namespace {

using instep::Canvas;
using instep::Paint;
using instep::Pose;
using instep::Spot;
using instep::Style;
using instep::to_double;

constexpr Paint white = Paint::rgb(0xf5f7fa);
constexpr Paint ink = Paint::rgb(0x131a2b);
constexpr std::array team_paints{Paint::rgb(0x4aa8ff), Paint::rgb(0xff7058)};
constexpr std::array team_names{"BLUE", "RED"};

/// By the tag of a shape of the arena: unseen, wall, turf, timber, crate, earth.
constexpr std::array<Style, 6> arena_styles{{{},
                                             {Paint::rgb(0x161c2e), {}},
                                             {Paint::rgb(0x47a85c), {}},
                                             {Paint::rgb(0xb9824a), Paint::rgb(0x5d3c1c)},
                                             {Paint::rgb(0xe0b060), Paint::rgb(0x7d5522), 2},
                                             {Paint::rgb(0x3a2f33), {}}}};

/// A place in a body's frame, in the world.
Spot on(const Pose& pose, double x, double y) {
    const double cos = std::cos(pose.angle);
    const double sin = std::sin(pose.angle);
    return {pose.position.x + cos * x - sin * y, pose.position.y + sin * x + cos * y};
}

void draw_segment(Canvas& canvas, Spot from, Spot to, Paint paint, double width) {
    canvas.line(std::array{from, to}, {.stroke = paint, .stroke_width = width});
}

void draw_scenery(Canvas& canvas) {
    canvas.background(Paint::rgb(0x1a2550), Paint::rgb(0x7fa3d6));
    instep::Random sky(7);
    for (int star = 0; star < 60; ++star) {
        const Vec2 place{sky.between(-17_fx, 17_fx), sky.between(7_fx, 18_fx)};
        canvas.circle(place, 0.04, {white.faded(0.15 + 0.6 * to_double(sky.unit()))});
    }
    for (const int ridge : {0, 1}) {
        std::vector<Spot> hills{{20, -5}, {-20, -5}};
        for (int x = -40; x <= 40; ++x) {
            const double height = 1.1 * std::sin(0.13 * x + 2.4 * ridge) + 0.4 * std::sin(0.31 * x + ridge);
            hills.emplace_back(x / 2.0, 4.6 - 2.2 * ridge + height);
        }
        canvas.polygon(hills, {Paint::rgb(ridge == 0 ? 0x3a5288 : 0x2a3f6c)});
    }
    canvas.polygon(std::array<Spot, 4>{{{-5, -4}, {5, -4}, {5, -2}, {-5, -2}}}, {Paint::rgb(0x3f8fc9)});
    // The trestle of the see-saw stands behind the play.
    for (const double foot : {-5.2, 5.2}) {
        draw_segment(canvas, {foot, -0.5}, {0, 6.5}, Paint::rgb(0x1f2f55), 6);
    }
    for (std::size_t team = 0; team < 2; ++team) {
        const double side = -forward_for(team);
        canvas.polygon(
            std::array<Spot, 4>{{{16 * side, 0}, {18.5 * side, 0}, {18.5 * side, 5.5}, {16 * side, 5.5}}},
            {team_paints[team].faded(0.3)});
        for (int cord = 1; cord < 11; ++cord) {
            draw_segment(canvas, {16 * side, cord / 2.0}, {18.5 * side, cord / 2.0}, white.faded(0.25), 1);
        }
        for (int cord = 1; cord < 5; ++cord) {
            draw_segment(canvas, {(16 + cord / 2.0) * side, 0}, {(16 + cord / 2.0) * side, 5.5},
                         white.faded(0.25), 1);
        }
        draw_segment(canvas, {16 * side, 0}, {16 * side, 5.5}, team_paints[team], 5);
    }
}

void draw_details(const Game& game, Canvas& canvas) {
    for (const Prop& crate : game.crates) {
        if (const auto pose = canvas.pose(crate.body)) {
            for (const double flip : {-0.36, 0.36}) {
                draw_segment(canvas, on(*pose, -0.36, flip), on(*pose, 0.36, -flip), arena_styles[4].stroke,
                             2);
            }
        }
    }
    if (const auto pose = canvas.pose(game.ball.body)) {
        canvas.circle(pose->position, 0.55, {white, ink});
        canvas.circle(pose->position, 0.16, {ink});
        for (int patch = 0; patch < 5; ++patch) {
            const double turn = patch * 2 * std::numbers::pi / 5;
            canvas.circle(on(*pose, 0.41 * std::cos(turn), 0.41 * std::sin(turn)), 0.11, {ink});
        }
    }
}

void draw_player(const Game& game, Canvas& canvas, std::size_t seat, const Pose& pose) {
    const Footballer& player = game.players[seat];
    const Paint paint = team_paints[team_of(seat)];
    const double radius = to_double(player_radius);
    if (player.kick_ticks > 0) {
        const double left =
            std::clamp((player.kick_ticks - canvas.fraction()) / game.kick_length(), 0.0, 1.0);
        canvas.circle(pose.position, radius + 0.7 * (1 - left * left),
                      {paint.faded(0.25 * left), white.faded(left), 2});
    }
    canvas.circle(pose.position, radius, {paint, ink, 2});

    const auto ball = canvas.pose(game.ball.body);
    const Spot sight = ball ? ball->position : on(pose, player.facing, 0);
    const double gaze = std::atan2(sight.y - pose.position.y, sight.x - pose.position.x);
    for (const double eye : {-0.19, 0.19}) {
        const double x = eye + 0.16 * player.facing;
        canvas.circle(on(pose, x, 0.15), 0.17, {white});
        canvas.circle(on(pose, x + 0.07 * std::cos(gaze), 0.15 + 0.07 * std::sin(gaze)), 0.08, {ink});
    }
    canvas.label(on(pose, 0, -0.29), std::to_string(seat), 0.36, ink.faded(0.7));
    if (canvas.is_local(static_cast<int>(seat))) {
        canvas.polygon(std::array{on(pose, 0, 0.85), on(pose, 0.26, 1.25), on(pose, -0.26, 1.25)}, {white});
    }
}

void draw_score(const Game& game, Canvas& canvas) {
    canvas.caption({0, 0.435}, ":", 0.06, white.faded(0.7));
    for (std::size_t team = 0; team < 2; ++team) {
        canvas.caption({-0.06 * forward_for(team), 0.435}, std::to_string(game.score[team]), 0.08,
                       team_paints[team]);
    }
    if (game.cheer_ticks > 0) {
        const std::size_t team = team_of(game.scorer);
        const bool won = game.score[team] >= winning_score;
        canvas.caption({0, 0.25}, won ? std::string(team_names[team]) + " WINS" : "GOAL!", 0.13,
                       team_paints[team]);
    }
}

}  // namespace

void Game::draw(Canvas& canvas) const {
    if (at_home) {
        draw_scenery(canvas);
        canvas.world([](const instep::ShapeState& shape, const Style& usual) {
            return shape.def.tag < arena_styles.size() ? arena_styles[static_cast<std::size_t>(shape.def.tag)]
                                                       : usual;
        });
        draw_details(*this, canvas);
    } else {
        canvas.world();
    }
    for (std::size_t seat = 0; seat < players.size(); ++seat) {
        if (const auto pose = canvas.pose(players[seat].body)) {
            draw_player(*this, canvas, seat, *pose);
        }
    }
    if (goals[0] || goals[1]) {
        draw_score(*this, canvas);
    }
}

std::optional<instep::Bounds> Game::view() const {
    return at_home ? std::optional<instep::Bounds>({{-19, -4.4_fx}, {19, 17}}) : std::nullopt;
}

}  // namespace football

#include "brawler.hpp"

#include <algorithm>
#include <array>

namespace brawler {
namespace {

using instep::Canvas;
using instep::Paint;
using instep::Spot;

constexpr Paint white = Paint::rgb(0xf5f7fa);
constexpr Paint earth = Paint::rgb(0x6b5040);
constexpr Paint fire = Paint::rgb(0xffb040);

Paint paint_of(std::uint64_t seat) {
    constexpr std::array<std::uint32_t, 4> colours{0x4aa8ff, 0xff7058, 0x7fd99a, 0xc9a0ff};
    return Paint::rgb(colours[seat % colours.size()]);
}

/// `at` comes from the canvas, which blends corrections away. The fighter's own position would jump.
void draw_fighter(Canvas& canvas, const Fighter& fighter, Spot at, bool is_local) {
    canvas.circle({at.x + 0.2 * fighter.facing, at.y + 0.4}, 0.1, {white});
    const double health = std::clamp(fighter.health, 0, 100) / 100.0;
    canvas.line(std::array<Spot, 2>{{{at.x - 0.5, at.y + 1.05}, {at.x - 0.5 + health, at.y + 1.05}}},
                {.stroke = white, .stroke_width = 3});
    canvas.label({at.x, at.y + 1.5}, fighter.name, 0.45, is_local ? fire : white.faded(0.7));
}

}  // namespace

void Game::draw(Canvas& canvas) const {
    canvas.background(Paint::rgb(0x141c3c), Paint::rgb(0x5a6ea8));
    canvas.world([](const instep::ShapeState& shape, const instep::Style& /*usual*/) -> instep::Style {
        const std::uint64_t group = shape.def.filter.group;
        const Paint paint = group != 0 ? paint_of(group - 1) : earth;
        return {paint, paint, 1};
    });
    double y = 0.45;
    for (const auto& [seat, fighter] : fighters) {
        if (const auto pose = canvas.pose(fighter.character.body())) {
            draw_fighter(canvas, fighter, pose->position, canvas.is_local(seat));
        }
        canvas.caption({-0.7, std::exchange(y, y - 0.04)},
                       fighter.name + "  " + std::to_string(fighter.kills), 0.03, paint_of(seat));
    }
}

bool Game::draw_effect(Canvas& canvas, const Effect& effect, double seconds) {
    const bool is_hit = effect.kind == Effect::Kind::hit;
    const double done = seconds / (is_hit ? 0.2 : 0.5);
    const Paint paint = effect.kind == Effect::Kind::blast ? fire : paint_of(effect.seat);
    if (done < 1) {
        canvas.circle(effect.place, (is_hit ? 0.4 : 2.5) * (0.4 + 0.6 * done), {paint.faded(1 - done)});
    }
    return done < 1;
}

bool Game::kill_cam(const Effect& effect, int seat) {
    return effect.kind == Effect::Kind::knock_out && effect.seat == seat;
}

instep::Bounds Game::view() {
    return {{-18, -9}, {18, 11}};
}

}  // namespace brawler

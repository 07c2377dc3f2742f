// The characters of the game of edits.
#include "edits_game.hpp"

namespace cross {
namespace {

void note_walker(Edits& game, const instep::Character& character) {
    Answer answer;
    answer.add(character.position(), character.feet(), character.velocity(), character.body(),
               character.shape(), character.def().height);
    game.file("crushed", character.crushed(), answer);
    game.note("ground", character.ground());
    game.note("wall", character.wall());
    game.note("ceiling", character.ceiling());
}

void meddle_with(Edits& game, instep::Character& character) {
    if (game.one_in(50)) {
        const Vec2 goal = game.one_in(20) ? Vec2{31000, 0} : game.place() - Vec2{0, 0.5_fx};
        game.note("teleport", character.teleport(game.world, goal));
    } else if (game.one_in(40)) {
        instep::CharacterDef def = game.one_in(3) ? game.any_character_def() : character.def();
        def.height = game.mostly(0.7_fx, 3);
        game.note("redefine", character.redefine(game.world, def));
    } else if (game.one_in(1500)) {
        game.note("destroy_body", game.world.destroy_body(character.body()));
    }
}

}  // namespace

instep::CharacterDef Edits::any_character_def() {
    if (one_in(3)) {
        return one_in(4) ? instep::CharacterDef{.radius = 0.4_fx, .height = 0.8_fx} : instep::CharacterDef{};
    }
    return {.radius = mostly(0.1_fx, 0.5_fx),
            .height = mostly(1, 2.2_fx),
            .skin = mostly(0.002_fx, 0.05_fx),
            .max_slope = mostly(0.2_fx, 1.4_fx),
            .step_height = one_in(5) ? Fixed{} : mostly(0, 0.6_fx),
            .snap_distance = one_in(5) ? Fixed{} : mostly(0, 0.6_fx),
            .push_force = one_in(5) ? Fixed{} : mostly(0, 900),
            .mass = one_in(5) ? Fixed{} : mostly(0, 100),
            .top_down = one_in(6),
            .filter = any_filter(),
            .tag = random.next64()};
}

void Edits::add_walker() {
    const Vec2 position = place();
    if (const auto made = instep::Character::create(world, position, any_character_def())) {
        walkers.push_back({*made, {}});
        note("Character::create", made->body());
    } else {
        note("Character::create", BodyId{});
    }
}

void Edits::walk(Stick stick) {
    const Fixed fall = world.settings().gravity.y / static_cast<std::int32_t>(world.settings().tick_rate);
    for (Walker& walker : walkers) {
        instep::Character& character = walker.character;
        meddle_with(*this, character);
        if (&walker == &walkers.front()) {
            walker.wish = Vec2{stick.x, stick.y} / 20;
        } else if (one_in(25)) {
            walker.wish = one_in(6) ? Vec2{} : around(one_in(10) ? 30 << random.below(5) : 7);
        }
        Vec2 velocity = walker.wish;
        if (!character.def().top_down) {
            velocity.y = character.ground() && one_in(25) ? mostly(3, 12) : character.velocity().y + fall;
        }
        note("move", character.move(world, velocity, {.drop_through = walker.wish.y < -4}));
        note_walker(*this, character);
    }
}

}  // namespace cross

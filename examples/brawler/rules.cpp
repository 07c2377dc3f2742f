#include "brawler.hpp"

#include <instep/core/explosion.hpp>

#include <algorithm>

namespace brawler {
namespace {

using Tick = instep::Tick<Game>;
using Effect = Game::Effect;

// In m/s, m/s², m and ticks.
constexpr Fixed run_speed = 6;
constexpr Fixed jump_speed = 10;
constexpr Fixed gravity = 20;
constexpr Fixed reach = 1;
constexpr Fixed abyss = -15;
constexpr std::uint32_t time_out = 210;
constexpr std::uint32_t arrow_life = 240;
constexpr std::uint64_t fighter_category = 2;

/// Names a body by its cause: this seat's Nth. Unlike a handle, that is the same when a rollback makes the
/// body again, so views and effects know it by this.
std::uint64_t next_tag(std::uint8_t seat, Fighter& fighter) {
    return std::uint64_t{seat} << 32 | ++fighter.serial;
}

void emit(Tick& tick, std::uint64_t tag, const Effect& effect) {
    // A body has each effect once, so the window can be wide.
    tick.emit(tag * 4 + static_cast<std::uint8_t>(effect.kind), effect, {.window = 12});
}

/// A fighter does not meet what it throws.
instep::Filter filter_of(std::uint8_t seat, std::uint64_t category) {
    return {.category = category, .group = seat + 1U};
}

void spawn(Game& game, std::uint8_t seat, Fighter& fighter) {
    const int side = seat % 2 == 0 ? -1 : 1;
    const Vec2 place{side * (5 + static_cast<int>((seat / 2U + fighter.serial) % 4) * 3), 7};
    const instep::CharacterDef def{.radius = 0.4_fx,
                                   .height = 1.6_fx,
                                   .max_slope = 1,
                                   .filter = filter_of(seat, fighter_category),
                                   .tag = next_tag(seat, fighter),
                                   .dynamic = true};
    if (const auto character = instep::Character::create(game.world, place, def)) {
        fighter.character = *character;
        fighter.facing = static_cast<std::int8_t>(-side);
        fighter.health = 100;
    }
}

void hurt(Game& game, Tick& tick, BodyId body, std::int32_t damage, std::uint8_t attacker) {
    for (auto& [seat, fighter] : game.fighters) {
        if (!body || fighter.character.body() != body || (fighter.health -= damage) > 0) {
            continue;
        }
        emit(tick, fighter.character.def().tag,
             {Effect::Kind::knock_out, fighter.character.position(), seat});
        game.world.destroy_body(body);
        fighter.character = {};
        fighter.ready_at = tick.number() + time_out;
        const auto killer = game.fighters.find(attacker);
        if (attacker != seat && killer != game.fighters.end() &&
            ++killer->second.kills >= tick.context().kills_to_win) {
            tick.finish();
        }
    }
}

void hold_rope(Game& game, Fighter& fighter, bool wanted) {
    if (!wanted) {
        game.world.destroy_joint(std::exchange(fighter.grip, {}));
        return;
    }
    const Vec2 hand = fighter.character.position();
    for (const BodyId link : game.rope) {
        const auto state = game.world.body(link);
        if (state && !game.world.contains(fighter.grip) && distance(state->position, hand) < reach) {
            const auto grip = game.world.create_joint({.type = instep::JointType::distance,
                                                       .body_a = link,
                                                       .body_b = fighter.character.body(),
                                                       .anchor = state->position,
                                                       .anchor_b = hand,
                                                       .limits = instep::JointLimits{0, reach}});
            fighter.grip = grip ? *grip : instep::JointId{};
        }
    }
}

void attack(Game& game, Tick& tick, std::uint8_t seat, Fighter& fighter, const Game::Input& input) {
    if ((!input.shoot && !input.throw_grenade) || tick.number() < fighter.ready_at) {
        return;
    }
    const Balance& balance = tick.context();
    instep::BodyDef def = input.shoot ? balance.arrow : balance.grenade;
    def.position = fighter.character.position() + Vec2{0, 0.3_fx};
    def.velocity = {def.velocity.x * fighter.facing, def.velocity.y + std::clamp<int>(input.aim, -1, 1) * 6};
    def.angle = instep::Angle::of(def.velocity).radians();
    def.tag = next_tag(seat, fighter);
    for (instep::ShapeDef& shape : def.shapes) {
        shape.filter = filter_of(seat, 1);
    }
    if (const auto body = game.world.create_body(def)) {
        game.projectiles.insert({.kind = input.shoot ? Projectile::Kind::arrow : Projectile::Kind::grenade,
                                 .body = *body,
                                 .owner = seat,
                                 .ends_at = tick.number() + (input.shoot ? arrow_life : balance.fuse)});
    }
    fighter.ready_at = tick.number() + balance.reload * (input.shoot ? 1 : 2);
}

void act(Game& game, Tick& tick, std::uint8_t seat, Fighter& fighter, const Game::Input& input) {
    instep::Character& character = fighter.character;
    const int run = std::clamp<int>(input.run, -1, 1);
    fighter.facing = run != 0 ? static_cast<std::int8_t>(run) : fighter.facing;
    hold_rope(game, fighter, input.aim > 0 && !character.ground());
    Vec2 velocity{run * run_speed, max(character.velocity().y - gravity / 60, -40)};
    if (game.world.contains(fighter.grip)) {
        velocity.x = 0;
        game.world.apply_force(character.body(), Vec2{run * 400, 0});
    } else if (input.jump && character.ground()) {
        velocity.y = jump_speed;
    }
    character.move(game.world, velocity, {.drop_through = input.aim < 0});
    attack(game, tick, seat, fighter, input);
    if (character.position().y < abyss) {
        hurt(game, tick, character.body(), fighter.health, seat);
    }
}

void fly(Game& game, Tick& tick, Projectile& arrow, const instep::BodyState& state) {
    instep::World& world = game.world;
    for (const instep::HitEvent& hit : world.events().hits) {
        if (hit.pair.body_a != arrow.body && hit.pair.body_b != arrow.body) {
            continue;
        }
        const BodyId target = hit.pair.body_a == arrow.body ? hit.pair.body_b : hit.pair.body_a;
        const auto weld = world.create_joint({.type = instep::JointType::weld,
                                              .body_a = target,
                                              .body_b = arrow.body,
                                              .anchor = state.position});
        if (!weld) {
            continue;
        }
        arrow.kind = Projectile::Kind::stuck_arrow;
        for (const instep::ShapeId shape : world.shapes(arrow.body)) {
            instep::ShapeDef inert = world.shape(shape)->def;
            inert.filter.mask = 0;
            inert.density = 1;
            world.set_shape(shape, inert);
        }
        emit(tick, state.tag, {Effect::Kind::hit, hit.point, arrow.owner});
        hurt(game, tick, target, tick.context().arrow_damage, arrow.owner);
        return;
    }
    // It turns to follow its path.
    const instep::Angle turn = instep::Angle::of(state.velocity) - instep::Angle::from_radians(state.angle);
    world.set_angular_velocity(arrow.body, turn.radians() * 20);
}

void blow_up(Game& game, Tick& tick, const Projectile& grenade, const instep::BodyState& state) {
    const Balance& balance = tick.context();
    emit(tick, state.tag, {Effect::Kind::blast, state.position, grenade.owner});
    // A carve that would pass a limit changes nothing, on every peer alike.
    static_cast<void>(
        carve(game.world, game.island, instep::Outline::circle(state.position, balance.crater_radius)));
    const instep::Explosion blast{
        .position = state.position, .radius = 1, .falloff = 2, .impulse_per_length = 400};
    if (const auto hits = explode(game.world, blast, {.mask = fighter_category})) {
        for (const instep::ExplosionHit& hit : *hits) {
            hurt(game, tick, hit.body, (hit.strength * balance.blast_damage).to_int(), grenade.owner);
        }
    }
}

void update_projectiles(Game& game, Tick& tick) {
    for (auto [id, projectile] : game.projectiles) {
        const auto state = game.world.body(projectile.body);
        if (state && tick.number() < projectile.ends_at && state->position.y > abyss) {
            if (projectile.kind == Projectile::Kind::arrow) {
                fly(game, tick, projectile, *state);
            }
            continue;
        }
        game.world.destroy_body(projectile.body);
        if (state && projectile.kind == Projectile::Kind::grenade) {
            blow_up(game, tick, projectile, *state);
        }
        game.projectiles.erase(id);
    }
}

/// A dropped player's fighter stays where it is, until the player returns or the seat is given up.
void update_fighters(Game& game, Tick& tick) {
    std::map<std::uint8_t, Game::Input> inputs;
    instep::SeatSet gone = tick.released();
    for (const auto& player : tick.players()) {
        if (player.joined && !player.returned) {
            const std::string& name = player.profile.name;
            game.fighters[player.seat] = {.name =
                                              name.empty() ? "Player " + std::to_string(player.seat) : name};
        }
        inputs[player.seat] = player.input;
        gone |= player.left && player.leave_reason != instep::LeaveReason::dropped
                    ? instep::seat_bit(player.seat)
                    : 0;
    }
    std::erase_if(game.fighters, [&](const auto& entry) {
        const bool is_gone = entry.first >= instep::max_seats || (gone & instep::seat_bit(entry.first)) != 0;
        if (is_gone) {
            game.world.destroy_body(entry.second.character.body());
        }
        return is_gone;
    });
    for (auto& [seat, fighter] : game.fighters) {
        if (fighter.character.body()) {
            act(game, tick, seat, fighter, inputs[seat]);
        } else if (tick.number() >= fighter.ready_at) {
            spawn(game, seat, fighter);
        }
    }
    for (const auto& [seat, command] : tick.commands()) {
        if (const auto own = game.fighters.find(seat); own != game.fighters.end()) {
            hurt(game, tick, own->second.character.body(), own->second.health, seat);
        }
    }
}

}  // namespace

instep::Result<Game> Game::create(const instep::MatchStart& start, const Balance& balance) {
    if (start.scene != nullptr) {
        return instep::Error{"the brawler takes no scene"};
    }
    Game game{.world = instep::World::create({.gravity = {0, -gravity}, .rules = 2}).value()};
    instep::World& world = game.world;
    game.island = world.create_body({.type = instep::BodyType::static_body}).value();
    if (const auto filled = fill(world, game.island, balance.island, {.friction = 0.9_fx}); !filled) {
        return filled.error();
    }
    for (const int x : {-7, 7}) {
        const instep::ShapeDef plank{.geometry = instep::Box{4, 0.2_fx}, .one_way = {0, 1}};
        world.create_body({.type = instep::BodyType::static_body, .position = {x, 2.2_fx}, .shapes = {plank}})
            .value();
    }
    // The rope meets nothing, and is only held.
    const instep::ShapeDef cord{.geometry = instep::Capsule{{0, -0.35_fx}, {0, 0.35_fx}, 0.06_fx},
                                .density = 40,
                                .filter = {.category = 0}};
    for (Fixed top = 9; top > 2; top -= 0.7_fx) {
        const BodyId link =
            world.create_body({.position = {0, top - 0.35_fx}, .linear_damping = 0.3_fx, .shapes = {cord}})
                .value();
        world
            .create_joint({.body_a = game.rope.empty() ? BodyId{} : game.rope.back(),
                           .body_b = link,
                           .anchor = {0, top}})
            .value();
        game.rope.push_back(link);
    }
    return game;
}

void Game::tick(Tick& tick) {
    update_fighters(*this, tick);
    world.profiled_step(tick.profiler());
    update_projectiles(*this, tick);
}

}  // namespace brawler

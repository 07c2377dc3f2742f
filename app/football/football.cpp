#include "football.hpp"

#include <algorithm>

namespace football {
namespace {

using instep::BodyState;
using instep::World;

constexpr std::string_view arena_scene =
#include "arena.inc"
    ;

// In m/s and m/s².
constexpr Fixed run_speed = 9;
constexpr Fixed ground_acceleration = 55;
constexpr Fixed air_acceleration = 30;
constexpr Fixed jump_speed = 11;
constexpr Fixed kick_speed = 17;
// In seconds.
constexpr Fixed cheer_time = 2;
constexpr Fixed idle_time = 6;
/// How far below its start something is taken to have fallen out of the scene, m.
constexpr Fixed lost_depth = 100;

Vec2 spawn_point(const Game& game, std::size_t seat) {
    constexpr Fixed spacing = player_radius * 2.25_fx;
    if (game.spawns.empty()) {
        const std::size_t place = seat % 8;
        return {-forward_for(team_of(seat)) * spacing * (1 + place / 2), spacing * (1 + seat / 8)};
    }
    return game.spawns[seat % game.spawns.size()] + Vec2{0, spacing * (seat / game.spawns.size())};
}

void put_at_rest(World& world, BodyId body, Vec2 position) {
    world.set_transform(body, position, 0);
    world.set_velocity(body, {});
    world.set_angular_velocity(body, 0);
}

bool is_lost(const World& world, BodyId body, Vec2 home) {
    const auto state = world.body(body);
    return state && state->position.y < home.y - lost_depth;
}

void drop_ball(Game& game) {
    put_at_rest(game.world, game.ball.body, game.ball.home);
    if (game.at_home) {
        const Fixed speed = game.dice.between(1_fx, 2.5_fx);
        game.world.set_velocity(game.ball.body, {game.dice.chance(0.5_fx) ? speed : -speed, 0});
    }
    game.idle_ticks = 0;
}

void kick_off(Game& game) {
    if (std::max(game.score[0], game.score[1]) >= winning_score) {
        game.score = {};
    }
    for (std::size_t seat = 0; seat < game.players.size(); ++seat) {
        put_at_rest(game.world, game.players[seat].body, spawn_point(game, seat));
    }
    for (const Prop& crate : game.crates) {
        put_at_rest(game.world, crate.body, crate.home);
    }
    drop_ball(game);
}

void spawn_player(Game& game, std::size_t seat) {
    const auto body = game.world.create_body(
        {.position = spawn_point(game, seat),
         .fixed_rotation = true,
         .shapes = {{.geometry = instep::Circle{player_radius}, .density = 5, .friction = 0.02_fx}}});
    game.players[seat] = {.body = body ? *body : BodyId{},
                          .facing = static_cast<std::int8_t>(forward_for(team_of(seat)))};
}

bool is_grounded(const World& world, BodyId body) {
    const std::vector<instep::Contact> contacts = world.contacts(body);
    return std::any_of(contacts.begin(), contacts.end(), [&](const instep::Contact& contact) {
        const Fixed upward = contact.pair.body_a == body ? contact.normal.y : -contact.normal.y;
        return contact.touching && upward > 0.5_fx;
    });
}

void steer(World& world, Footballer& player, const BodyState& body, const Game::Input& input) {
    const bool grounded = is_grounded(world, player.body);
    const int run = std::clamp<int>(input.run, -1, 1);
    const Fixed most = (grounded ? ground_acceleration : air_acceleration) / world.settings().tick_rate;
    Vec2 velocity = body.velocity;
    velocity.x += clamp(run * run_speed - velocity.x, -most, most);
    player.can_jump_again = player.can_jump_again || grounded;
    if (input.jump && !player.jump_held && player.can_jump_again) {
        velocity.y = jump_speed;
        player.can_jump_again = grounded;
    }
    player.jump_held = input.jump;
    player.facing = run == 0 ? player.facing : static_cast<std::int8_t>(run);
    if (velocity != body.velocity) {
        world.set_velocity(player.body, velocity);
    }
}

/// Sends a body in reach away from the kicker, and somewhat upward.
bool strike(World& world, BodyId target, const BodyState& kicker, Fixed speed) {
    const auto state = world.body(target);
    if (!state || distance(state->center, kicker.center) > kick_reach) {
        return false;
    }
    const Vec2 direction = normalize(normalize(state->center - kicker.center) + Vec2{0, 0.3_fx});
    world.set_velocity(target, direction * speed + kicker.velocity / 3);
    return true;
}

void kick(Game& game, Footballer& player, const BodyState& body, bool pressed) {
    if (player.kick_ticks > 0) {
        --player.kick_ticks;
    } else if (pressed) {
        player.kick_ticks = game.kick_length();
        player.kick_live = true;
    }
    // A kick strikes during its first half, so it forgives a press that comes a little early.
    player.kick_live = player.kick_live && player.kick_ticks > game.kick_length() / 2;
    if (player.kick_live) {
        bool struck = strike(game.world, game.ball.body, body, kick_speed);
        for (const Prop& crate : game.crates) {
            struck = strike(game.world, crate.body, body, kick_speed * 0.6_fx) || struck;
        }
        player.kick_live = !struck;
    }
}

void watch_goals(Game& game) {
    for (const instep::SensorEvent& event : game.world.events().sensor_enter) {
        if (event.sensor_body != game.goals[0] && event.sensor_body != game.goals[1]) {
            continue;
        }
        if (event.visitor_body == game.ball.body && game.cheer_ticks == 0) {
            game.scorer = event.sensor_body == game.goals[0] ? 1 : 0;
            ++game.score[game.scorer];
            game.cheer_ticks = game.ticks_in(cheer_time);
        }
        // A crate must not plug a goal.
        for (const Prop& crate : game.crates) {
            if (crate.body == event.visitor_body) {
                put_at_rest(game.world, crate.body, crate.home + Vec2{0, 6});
            }
        }
    }
}

void referee(Game& game) {
    if (game.cheer_ticks > 0 && --game.cheer_ticks == 0) {
        kick_off(game);
        return;
    }
    watch_goals(game);
    const auto ball = game.world.body(game.ball.body);
    if (!ball || !game.goals[0] || game.cheer_ticks > 0) {
        return;
    }
    if (distance(ball->position, game.idle_place) > 2) {
        game.idle_place = ball->position;
        game.idle_ticks = 0;
    }
    if (++game.idle_ticks > game.ticks_in(idle_time) || is_lost(game.world, game.ball.body, game.ball.home)) {
        drop_ball(game);
    }
}

Game set_up(const instep::Scene& scene) {
    Game game{.world = scene.world,
              .goals = {scene.find("left_goal"), scene.find("right_goal")},
              .spawns = scene.spawns,
              .actions = scene.actions};
    for (const instep::SceneBody& body : scene.bodies) {
        const Prop prop{body.id, scene.world.body(body.id)->position};
        if (body.name == "ball") {
            game.ball = prop;
        } else if (body.name.starts_with("crate")) {
            game.crates.push_back(prop);
        }
    }
    return game;
}

}  // namespace

instep::Result<Game> Game::create(const instep::MatchStart& start) {
    if (start.scene != nullptr) {
        return set_up(*start.scene);
    }
    const auto arena = instep::parse_scene(arena_scene, "the built-in arena");
    if (!arena) {
        return arena.error();
    }
    Game game = set_up(*arena);
    game.at_home = true;
    drop_ball(game);
    return game;
}

void Game::tick(instep::Tick<Input>& tick) {
    for (const auto& seated : tick.players()) {
        players.resize(std::max<std::size_t>(players.size(), seated.seat + 1U));
        if (seated.joined) {
            spawn_player(*this, seated.seat);
        }
        Footballer& player = players[seated.seat];
        if (seated.left) {
            world.destroy_body(player.body);
            player = {};
        } else if (const Vec2 home = spawn_point(*this, seated.seat); is_lost(world, player.body, home)) {
            put_at_rest(world, player.body, home);
        } else if (const auto body = world.body(player.body)) {
            steer(world, player, *body, seated.input);
            kick(*this, player, *body, seated.input.kick);
        }
    }
    instep::apply_actions(world, actions);
    world.profiled_step(tick.profiler());
    referee(*this);
}

Game::Input Game::controls(const instep::Controls& controls) {
    return {.run = static_cast<std::int8_t>(round(controls.stick.x).to_int()),
            .jump = controls.stick.y > 0.6_fx || controls.buttons[2],
            .kick = controls.buttons[0] || controls.buttons[1]};
}

std::uint16_t Game::ticks_in(Fixed seconds) const {
    return static_cast<std::uint16_t>(round(seconds * world.settings().tick_rate).to_int());
}

}  // namespace football
